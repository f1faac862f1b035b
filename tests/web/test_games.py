from selenium.webdriver import Keys

from web.browsers import PHONE

BEAT_SECONDS = 60 / 112


def follow_link(page, server, path):
    page.open(server.server_port)
    page.find(f"nav a[href='{path}']").click()
    page.until(lambda: page.driver.current_url.endswith(path))
    page.click("#start")


def test_the_runner_scores_a_jump_on_the_leads_note(page, serve, tmp_path):
    server = serve("--output", "null", "--events", tmp_path / "events.jsonl")
    follow_link(page, server, "/web/runner.html")
    server.until(lambda status: status["track"] == "SUNRISE HOP")
    server.send("/beat/speed", 4)
    # At this speed no moment is more than 67 ms from a beat, so any press near a spike clears it.
    page.until(lambda: page.press(Keys.SPACE) or int(page.text("#score")) > 0)
    server.send("/beat/seek", 78)
    page.until_text("#news", "Finished")
    assert "Finished: 0 of" not in page.text("#news")
    server.stop()
    events = (tmp_path / "events.jsonl").read_text()
    assert '"click"' in events
    assert '"lead"' in events


def test_the_cave_pings_its_walls_and_a_hunter_ends_the_run(page, stepped):
    server = stepped()
    follow_link(page, server, "/web/cave.html")
    server.until(lambda status: status["hunters"] == 2)
    page.press(Keys.SPACE, "f")
    server.until(lambda status: not status["flashlight"])
    server.step(1)
    names = [event["name"] for event in server.sounded("sound")]
    assert names.count("ping") == 1
    assert names.count("echo") >= 2
    assert "flashlight-off" in names

    # Walk to the ear's chamber and ping until it comes, with the page's clock at ten times the speed.
    page.run("""
        const realNow = performance.now.bind(performance);
        performance.now = () => 10 * realNow();
        const press = (key) => dispatchEvent(new KeyboardEvent("keydown", { key }));
        const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
        for (const key of "ssdddddsssddssddw") {
            press(key);
            await pause(15);
        }
        while (!document.getElementById("news").textContent) {
            press(" ");
            await pause(50);
        }
    """)
    assert "found you" in page.text("#news")
    server.until(lambda status: status["hunters"] == 0)
    server.step(0.5)
    assert {"footstep", "death"} <= {event["name"] for event in server.sounded("sound")}


def test_the_cave_is_played_by_touch(page, stepped):
    server = stepped()
    page.open(server.server_port, "/web/cave.html", PHONE)
    for button in ["#start:enabled", "#down", "#ping", "#flashlight"]:
        page.stroke(button)
    server.until(lambda status: not status["flashlight"])
    server.step(0.1)
    names = [event["name"] for event in server.sounded("sound")]
    assert (names.count("footstep"), names.count("ping")) == (1, 1)
