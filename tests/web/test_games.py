"""The runner and the cave, played in Chromium."""

import os
import signal

import pytest
from selenium.webdriver import ActionChains, Keys

from web.browsers import BROKEN_WORDS, PHONE
from web.games import (
    CAVE,
    DRILL,
    PAUSED,
    PLAYING,
    RUNNER,
    SMALL,
    STOPPED,
    follow_link,
    is_quiet,
    jump_at,
    play,
    settle,
    start,
    state,
    step_beats,
)

SCREENS = [(1280, 800), (375, 667), (320, 568), (750, 342), (667, 375)]


def test_the_runner_scores_a_jump_on_the_leads_note(page, serve, tmp_path):
    server = serve("--output", "null", "--events", tmp_path / "events.jsonl")
    follow_link(page, server, RUNNER)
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


@pytest.fixture
def drill(shared):
    return shared(DRILL)


def test_a_jump_with_no_spike_near_says_why_the_streak_ended(page, drill):
    play(page, drill, RUNNER + "?track=drill")
    assert [jump_at(page, drill, beat)[1] for beat in (0, 2)] == ["1", "2"]
    assert jump_at(page, drill, 4) == ("No spike there, so the streak is over.", "0")
    assert jump_at(page, drill, 6)[1] == "1"
    assert jump_at(page, drill, 6) == ("One jump for each spike, so the streak is over.", "0")
    for _ in range(2):
        step_beats(page, drill, 2.75)
    drill.step(1)
    page.until_text("#news", "Finished: 3 of 4")


@pytest.mark.parametrize("how", ["button", "key", "hidden tab", "/beat/pause", "/beat/stop", "/beat/start"])
def test_the_runner_holds_and_goes_on_from_there_after_a_count_in(page, drill, how):
    play(page, drill, RUNNER + "?track=drill")
    jump_at(page, drill, 0)
    step_beats(page, drill, 1)
    if how == "button":
        page.click("#pause")
    elif how == "key":
        page.press("p")
    elif how == "hidden tab":
        with page.another():
            page.until(lambda: state(drill) == PAUSED)
    else:
        drill.send(how, *["sunrise hop"] * (how == "/beat/start"))
    page.until_text("#news", "Resume goes on from here")
    step_beats(page, drill, 9)
    page.click("#pause")
    settle(page)
    assert drill.status()["track"] == "drill" and state(drill) == PLAYING
    assert (drill.beat(), page.text("#count")) == (pytest.approx(1 - 4, abs=0.05), "4")
    assert jump_at(page, drill, -0.5)[1] == "1"  # a jump in the count-in costs nothing
    assert page.text("#count") == "2"
    assert jump_at(page, drill, 2)[1] == "2"


def test_the_runner_follows_another_clients_resume_and_its_stop_button_stops(page, drill):
    play(page, drill, RUNNER)
    page.click("#pause")
    settle(page)
    drill.send("/beat/resume")
    page.until(lambda: page.text("#pause") == "Pause")
    page.click("#start")
    settle(page)
    assert (state(drill), page.text("#start")) == (STOPPED, "Start")


def test_the_cave_holds_while_its_tab_is_hidden(page, shared):
    server = shared(DRILL)
    play(page, server, CAVE)
    page.press("f")

    def ten_seconds_are_silent():
        before = len(server.sounded("sound"))
        server.step(10)
        return len(server.sounded("sound")) == before and not server.status()["voices"]

    server.until(lambda status: not status["flashlight"])
    assert not ten_seconds_are_silent()
    with page.another():
        page.until(ten_seconds_are_silent)
    page.until_text("#news", "Paused while you were away")
    page.press("s", "p")
    settle(page)
    server.step(0.1)
    status = server.status()
    assert (status["ambience"], status["hunters"], status["flashlight"]) == ("cave", 2, False)
    assert "footstep" not in {event["name"] for event in server.sounded("sound")}


def test_the_cave_pings_its_walls_and_a_hunter_ends_the_run_which_then_falls_silent(page, shared):
    server = shared(DRILL)
    follow_link(page, server, CAVE)
    server.until(lambda status: status["hunters"] == 2)
    page.press(Keys.SPACE, "f", "h")
    server.until(lambda status: not status["flashlight"] and status["headphones"])
    page.find("#headphones[aria-pressed=true]")
    server.send("/headphones", 0)
    page.find("#headphones[aria-pressed=false]").click()
    server.until(lambda status: status["headphones"])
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
        const { client } = await import("/web/games/session.js");
        const death = client.death.bind(client);
        client.death = () => [death(), client.step(0.5)];
        for (const key of "ssdddddsssddssddw") {
            press(key);
            await pause(15);
        }
        while (!document.getElementById("news").textContent.includes("found you")) {
            press(" ");
            await pause(50);
        }
    """)
    page.until(lambda: server.step(0.1) or is_quiet(server.status()))
    assert {"footstep", "death"} <= {event["name"] for event in server.sounded("sound")}


@pytest.mark.parametrize("path", [RUNNER, CAVE])
def test_each_game_starts_clean_keeps_the_volumes_and_leaves_nothing_playing(page, shared, path):
    server = shared(DRILL)
    for message in (
        ["/beat/start", 3],
        ["/fever", 1],
        ["/ambience/start"],
        ["/death"],
        ["/volume", "master", 0.5],
    ):
        server.send(*message)
    server.step(2)
    play(page, server, path)
    server.step(1)
    status = server.status()
    assert (status["muffle_hz"], status["fever"], status["volumes"]["master"]) == (20_000, False, 0.5)
    assert (state(server), any(status["beds"].values())) == (
        (PLAYING, False) if path == RUNNER else (STOPPED, True)
    )
    page.driver.get("about:blank")
    server.until(lambda status: is_quiet(status) and state(server) == STOPPED)


@pytest.mark.skipif(os.name != "posix", reason="needs SIGSTOP")
def test_a_stalled_server_pauses_the_run_with_no_miss_and_no_song_left_playing(page, drill):
    play(page, drill, RUNNER + "?track=drill")
    jump_at(page, drill, 0)
    drill.process.send_signal(signal.SIGSTOP)
    try:
        page.until_text("#news", "No server")
    finally:
        drill.process.send_signal(signal.SIGCONT)
    page.until_text("#news", "as the server was away")
    settle(page)
    assert (state(drill), page.text("#streak")) == (STOPPED, "1")
    page.click("#pause")
    settle(page)
    assert state(drill) == PLAYING and drill.beat() < 1


def test_back_and_a_restart_keep_the_track_and_a_true_message(page, stepped):
    server = stepped()
    page.open(server.server_port, RUNNER, SMALL)
    (option := page.find("#tracks option:nth-child(3)")).click()
    track = option.get_property("value")
    start(page)
    page.find("nav a").click()
    page.until(lambda: RUNNER not in page.driver.current_url)
    page.driver.back()
    page.until(
        lambda: page.text("#link") == "Connected" and page.find("#tracks").get_property("value") == track
    )
    page.until(lambda: page.text("#news").startswith(("Press Start", "Paused while you were away")))
    page.press("n")
    page.until(lambda: state(server) == PLAYING)
    server.stop()
    page.until_text("#news", "No server")
    server = stepped("--port", server.server_port)
    page.until_text("#news", "The server restarted")
    start(page)
    server.until(lambda status: status["track"] == track.upper().replace("-", " "))


@pytest.mark.parametrize("path", [RUNNER, CAVE])
def test_space_presses_the_focused_button(page, shared, path):
    server = shared(DRILL)
    page.open(server.server_port, path, SMALL)
    page.until(lambda: page.all("#tracks option, #ping"))
    for button, label in (("#start", "Stop"), ("#pause", "Resume"), ("#pause", "Pause"), ("#start", "Start")):
        page.find(f"{button}:enabled").send_keys(Keys.SPACE)
        page.until(lambda: page.text(button) == label and page.text("#news") != "Get ready.")  # noqa: B023


def test_the_cave_is_played_with_two_fingers_and_a_held_arrow_or_key_repeats(page, shared):
    server = shared(DRILL)

    def count(name):
        server.step(0.1)
        return [event["name"] for event in server.sounded("sound")].count(name)

    page.open(server.server_port, CAVE, PHONE)
    page.stroke("#start:enabled")
    server.until(lambda status: status["hunters"] == 2)
    for button in ["#ping", "#flashlight"]:
        page.stroke(button)
    server.until(lambda status: not status["flashlight"])
    assert count("ping") == 1
    with page.holding("#down") as tap:
        page.until(lambda: count("footstep") == 2)  # which reaches the wall
        tap("#flashlight")
        server.until(lambda status: status["flashlight"])
        tap("#ping")
        tap("#pause")
        page.until_text("#pause", "Resume")
    assert count("ping") == 2

    # WebDriver sends one keydown, and no repeats. A ping in between would also end a system's repeats.
    page.press("p")
    ActionChains(page.driver, duration=0).key_down("d").send_keys(Keys.SPACE).perform()
    page.until(lambda: count("footstep") == 2 + 6)  # to the end of the passage
    ActionChains(page.driver).key_up("d").perform()


def test_a_double_click_starts_once(page, drill):
    page.open(drill.server_port, RUNNER, SMALL)
    page.find("#start:enabled")
    page.double_click("#start")
    page.until(lambda: state(drill) == PLAYING)
    settle(page)
    assert (page.text("#start"), state(drill)) == ("Stop", PLAYING)


def test_the_keys_are_the_games_after_a_pick_from_the_list(page, drill):
    page.open(drill.server_port, RUNNER + "?track=sunrise-hop", SMALL)
    page.find("#start:enabled")
    assert page.text("#tracks option") == "drill"  # the project's own comes first
    page.find("#tracks").send_keys(Keys.UP)  # a keyboard steps through the list, and stays on it
    assert page.driver.switch_to.active_element == page.find("#tracks")
    page.run("const now = performance.now(); performance.now = () => now;")
    page.press("n")
    drill.until(lambda status: status["track"] == "drill")
    settle(page)
    step_beats(page, drill, 4)
    page.find("#tracks").click()
    page.press(Keys.DOWN, Keys.ENTER, Keys.UP)
    page.until_text("#streak", "1")
    page.press("p")
    page.until_text("#pause", "Resume")
    assert page.find("#tracks").get_property("value") == "sunrise-hop"


def test_a_project_with_no_packs_has_a_runner_whose_list_follows_a_rename(page, stepped, tmp_path):
    (tmp_path / "game/config").mkdir(parents=True)
    (file := tmp_path / "game/config/song.yaml").write_text(f"version: 2\n{DRILL}")
    server = stepped("--project", tmp_path / "game")
    page.open(server.server_port, CAVE, SMALL)
    page.click("#start")
    page.until_text("#news", "This project has no cave. Add `packs: [cave]`")

    follow_link(page, server, RUNNER)
    server.until(lambda status: status["track"] == "drill")
    file.write_text(file.read_text().replace("drill:", "march:"))
    page.until_text("#news", "The track drill is no longer in the project.")
    assert page.text("#tracks") == "march"
    start(page)
    assert server.until(lambda status: status["track"] == "march")["rejected"] == 0


@pytest.mark.parametrize(
    ("path", "words"),
    [(RUNNER, ["Space", "P pauses"]), (CAVE, ["WASD", "exit", "blue ring", "red triangle", "violet disc"])],
)
def test_each_game_explains_itself_and_fits_every_screen(page, shared, path, words):
    server = shared(DRILL)
    play(page, server, path)
    page.press("p")
    page.until_text("#pause", "Resume")
    for width, height in SCREENS:
        page.resize({"width": width, "height": height, "mobile": width < 1000})
        shown = page.find("#help").text
        assert all(word in shown for word in ["from the server", *(words if width > 1000 else [])])
        assert page.run(BROKEN_WORDS) == []
        for control in page.all("button, select, #screen, #help, #news"):
            x, y, across, down = map(control.rect.get, ("x", "y", "width", "height"))
            assert 0 <= x <= width - across and 0 <= y <= height - down, control.get_property("id")
            if control.tag_name in ("button", "select"):
                assert min(across, down) >= 44 and control.accessible_name.isalpha()
