"""Chromium plays the console's Play and Setup views, and a stepped server's events show what came of it."""

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.actions.interaction import POINTER_MOUSE

from support.rendering import write_project
from web.consoles import STARTER, UPRIGHT, Console
from web.games import DRILL

BEAT_SECONDS = 60 / 112
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def console(page, shared):
    return Console(page, shared())


def test_tracks_and_zones_launch_on_the_bar(console):
    console.click("#tracks [value=sunrise-hop]")
    console.settle(1.5 * BEAT_SECONDS)
    console.find("#tracks [value=sunrise-hop][aria-pressed=true]")
    console.until_text("#position", "1.2")
    console.click("#terrains [value=sea]")
    console.find("#terrains [value=sea].queued")
    console.settle(3 * BEAT_SECONDS)
    console.find("#terrains [value=sea][aria-pressed=true]:not(.queued)")
    sea = console.server.sounded("terrain")[-1]
    start = console.server.sounded("transport")[0]["frame"]
    assert (sea["name"], sea["frame"] - start) == ("sea", round(4 * BEAT_SECONDS * 48_000))
    assert "impact" in console.sounded()

    console.find("#launch label").click()
    console.click("#terrains [value=mountain]")
    assert console.settle()["terrain"] == "mountain"


def test_the_transport_by_pointer_and_by_key(console):
    for act, lit in [
        (lambda: console.click("#start"), "start"),
        (lambda: console.press("p"), "pause"),
        (lambda: console.click("#pause"), "start"),
    ]:
        act()
        console.settle()
        console.find(f"#{lit}[aria-pressed=true]")
    console.press("f")
    assert console.settle()["fever"]
    console.press("s")
    console.settle()
    console.until_text("#track", "Stopped")
    assert console.sounded("transport") == ["start", "pause", "resume", "stop"]
    console.press("2")
    console.until_text("#track", "GLASS TIDE")


def test_the_radar_pings_and_its_hunters_are_dragged_alerted_and_removed(console):
    console.stroke("#scope", (-60, 0), kind=POINTER_MOUSE)
    console.click("#hunter-kinds [value=eye]")
    console.stroke(".hunter", (-50, 30), (-60, 30), kind=POINTER_MOUSE)
    console.until(lambda: float(console.find(".hunter").get_attribute("aria-label").split()[3][:-1]) < -2.2)
    assert float(console.find(".hunter").get_attribute("aria-label").split()[4][:-1]) < 0  # down is behind
    console.press(Keys.ENTER)
    assert console.settle(2)["hunters"] == 1
    pans = {event["name"]: event["pan"] for event in console.server.sounded("sound")}
    assert pans["echo"] < -0.3
    assert pans["eye-alarm"] < -0.3
    console.stroke(".hunter", (-60, 0), (-60, 0), kind=POINTER_MOUSE)
    assert console.settle()["hunters"] == 0
    console.until_values(".hunter", [])


def test_every_sound_has_a_pad_that_plays_once_by_click_or_key(console):
    (count,) = console.server.ask("/listed/end", "/list", "sounds")
    assert len(console.all("#sound-pads .pad")) == count
    console.click("#sound-pads [value=drip]")
    console.press(Keys.SPACE, Keys.ENTER)
    console.settle()
    assert console.sounded() == ["drip"] * 3
    console.find("#sound-search").send_keys("Ear_Al")
    console.until_values("#sound-pads .pad", ["ear-alert", "ear-alarm"])


def test_the_spectrum_and_meters_show_the_output(console):
    console.server.send("/play", "moan", 1.0, -1.0)
    console.server.step(0.6)

    def peaks_db():
        return list(map(float, console.values("#output-meters .meter", "ariaValueNow")))

    console.until(lambda: peaks_db()[0] > max(-50, peaks_db()[1]))
    console.until_text("#gauges", f"Voices{console.server.status()['voices']}")
    assert console.run("""
        const canvas = document.getElementById("spectrum");
        const row = canvas.getContext("2d").getImageData(0, canvas.height - 22, canvas.width, 4).data;
        return row.some((value, index) => index % 4 === 3 && value === 255);
    """)


@pytest.mark.parametrize(
    ("late_seconds", "latency_ms", "words"), [(0.3, 300, "Set."), (-0.26, -200, "the limit of -200 ms")]
)
def test_taps_calibrate_the_latency(console, late_seconds, latency_ms, words):
    console.go("setup")
    console.until_text("#latency-kept", "lasts only until the server stops")
    # The page's time stands still with the server's, so a busy machine cannot scatter the taps.
    console.run("const now = performance.now(); performance.now = () => now")
    console.click("#calibrate")
    console.find("#tap:enabled")
    console.settle(0.5 + late_seconds + 1.4)
    for count in range(12):
        console.until_text("#calibration", f"{count} of 12")
        console.press("t")
        console.until(lambda: f" {count} of" not in console.text("#calibration"))  # noqa: B023
        console.server.step(1.4)
    console.until_text("#calibration", words)
    assert console.server.status()["latency_ms"] == pytest.approx(latency_ms, abs=50)


def test_calibrate_says_why_its_clicks_would_not_be_heard(console):
    console.go("setup")
    console.server.send("/mute", "master", 1)
    console.server.step(0.1)
    console.until_text("#calibration", "The clicks cannot be heard: master is muted.")
    console.find("#calibrate:disabled")


def test_names_and_errors_are_shown_as_text(page, stepped, tmp_path):
    project = write_project(tmp_path / "project", "beds: {constructor: {layers: [{sources: [{noise: 1}]}]}}")
    console = Console(page, server := stepped("--project", project))
    console.until_fader("constructor", "off")
    server.send("/terrain", MARKUP)
    console.until_text("#log", MARKUP)
    console.find("#line").send_keys('/track "sunrise hop"', Keys.ENTER)
    console.until_text("#log", "/track/info 1 112 20")
    assert console.settle()["track"] is None  # typing is not a shortcut
    console.go("map")
    server.send("/emitter/move", MARKUP, 1, 1)
    console.until_text("#emitters", "<img")
    server.send("/play", MARKUP)
    console.until_text("#toast", MARKUP)
    (project / "config").mkdir(exist_ok=True)
    (project / "config" / "bad.yaml").write_text(f"version: 1\n'{MARKUP}': 1\n")
    console.until_text("#notice", "<img")
    assert len(console.all("img")) == 1


def test_it_shows_the_users_project_and_a_pack_only_where_it_is_used(page, shared):
    console = Console(page, server := shared(DRILL))
    console.until_values("#tracks .pad", ["drill"])
    assert console.values("#cave, #runner, #sound-pads [value=ping], [name=tension]") == []
    assert console.values("#music a", "textContent") == ["Runner game", "Cave game"]
    console.click("#built-ins")
    console.until_values("#runner, #cave", ["runner", "cave"], "id")
    console.click("#built-ins")
    console.until_values("#cave", [])
    server.send("/hunter", 1, "ear", 3, 0, 0)
    console.until_values("#runner, #cave", ["cave"], "id")


def test_it_links_only_the_games_that_the_project_can_play(page, stepped):
    console = Console(page, stepped("--project", STARTER))
    console.until_values("#runner, #cave", ["runner"], "id")
    assert console.values("#music a", "textContent") == ["Runner game"]


def test_a_phone_plays_by_touch(page, shared):
    console = Console(page, shared(), screen=UPRIGHT)
    for target in ["#sound-pads [value=kick]", "#hunter-kinds [value=ear]"]:
        console.run("document.querySelector(args[0]).scrollIntoView({block: 'center'})", target)
        console.stroke(target)
    console.stroke(".hunter", (-20, 20), (-20, 20))
    console.stroke(".hunter")
    console.find(".hunter[aria-pressed=true]")
    assert console.settle(1)["tension"] > 0.3
    assert console.sounded().count("kick") == 1
    assert "ear-alarm" in console.sounded()

    console.run("document.querySelector('[name=music]').scrollIntoView({block: 'center'})")
    with console.holding(".slot:has([name=music])") as tap:
        tap("#start")
        console.find("#start[aria-pressed=true]")
