"""The runner and the cave in Chromium, on a stepped server."""

from selenium.webdriver import Keys

BEAT_SECONDS = 60 / 112
RUNNER, CAVE = "/web/runner.html", "/web/cave.html"
SMALL = {"width": 480, "height": 300, "mobile": False}
"""Quick to draw with no GPU."""
STOPPED, PLAYING, PAUSED = range(3)
DRILL = """
tracks:
  drill: {id: 100, bpm: 112, meter: 3/4, bars: 4, parts: {tune: {sound: lead, notes: c4 . e4 . . .}}}
"""
"""A track with no lead, and notes on beats 0, 2, 6 and 8."""


def follow_link(page, server, path):
    page.open(server.server_port, "/", SMALL)
    page.run("args[0].click()", page.find(f"a[href='{path}']"))
    page.until(lambda: page.driver.current_url.endswith(path))
    start(page)


def start(page):
    page.until(lambda: page.all("#tracks option, #ping"))
    page.click("#start")
    page.until(lambda: page.text("#start") == "Stop" and page.text("#news") == "")


def play(page, server, path):
    """The page's clock stands still, so that its beat is exactly that of a stepped server."""
    page.open(server.server_port, path, SMALL)
    page.run("const now = performance.now(); performance.now = () => now;")
    start(page)
    server.until(lambda status: status["track"] if path.startswith(RUNNER) else status["hunters"] == 2)
    settle(page)


def settle(page):
    """Until the server has all that the page sent, and the page has drawn all that the server sent."""
    page.run("""
        const { client } = await import("/web/games/session.js");
        for (const _ of [1, 2]) {
            await client.sync();
            await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
        }
    """)


def state(server):
    return server.ask("/beat", "/beat/poll")[4]


def step_beats(page, server, beats):
    server.step(max(0, beats) * BEAT_SECONDS)
    settle(page)


def is_quiet(status):
    is_open = status["muffle_hz"] == 20_000
    return is_open and not (status["ambience"] or any(status["beds"].values()) or status["fever"])


def jump_at(page, server, beat):
    step_beats(page, server, beat - server.beat())
    page.press(Keys.SPACE)
    settle(page)
    return page.text("#news"), page.text("#streak")
