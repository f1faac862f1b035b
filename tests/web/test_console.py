"""Chromium plays the console, and a stepped server's events show what came of it."""

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.actions.interaction import POINTER_MOUSE

from web.browsers import DESKTOP, PHONE

BEAT_SECONDS = 60 / 112


@pytest.fixture
def server(stepped):
    return stepped()


@pytest.fixture
def console(page, server):
    page.open(server.server_port)
    page.find("#flashlight[aria-pressed]")
    page.find("#sound-pads .pad")
    page.until_text("#output", "stepped")
    return page


def settle(page, server, seconds=0.1):
    """Steps the server from the console's own prompt, and so after all that the console has sent."""
    frame = server.status()["frame"]
    page.run(
        "const [line] = document.forms.prompt; line.value = args[0]; line.form.requestSubmit(); line.blur()",
        f"/step {seconds}",
    )
    return server.until(lambda status: status["frame"] > frame)


def names(server, kind):
    return [event["name"] for event in server.sounded(kind)]


def test_tracks_and_zones_launch_on_the_bar(console, server):
    console.click("#tracks [value='SUNRISE HOP']")
    settle(console, server, 1.5 * BEAT_SECONDS)
    console.find("#tracks [value='SUNRISE HOP'][aria-pressed=true]")
    console.find("#beat-lights .lit")
    console.click("#terrains [value=sea]")
    console.find("#terrains [value=sea].queued")
    settle(console, server, 3 * BEAT_SECONDS)
    console.find("#terrains [value=sea][aria-pressed=true]:not(.queued)")
    sea = server.sounded("terrain")[-1]
    assert (sea["name"], sea["frame"]) == ("sea", round(4 * BEAT_SECONDS * 48_000))
    assert "impact" in names(server, "sound")

    console.click("#on-bar")
    console.click("#terrains [value=mountain]")
    assert settle(console, server)["terrain"] == "mountain"


def test_the_transport_by_pointer_and_by_key(console, server):
    for act, state in [
        (lambda: console.click("#play"), "play"),
        (lambda: console.press("p"), "pause"),
        (lambda: console.click("#pause"), "play"),
    ]:
        act()
        settle(console, server)
        console.find(f"#{state}[aria-pressed=true]")
    console.press("f")
    assert settle(console, server)["fever"]
    console.press("s")
    settle(console, server)
    console.until_text("#track", "Stopped")
    assert names(server, "transport") == ["start", "pause", "resume", "stop"]


def test_faders_drive_the_server_and_follow_other_clients(console, server):
    console.click("#play")
    console.find("[name=music]").send_keys(Keys.HOME)
    console.find("[name=tension]").send_keys(Keys.END)
    console.stroke("[name=speed]", (0, -30), kind=POINTER_MOUSE)
    status = settle(console, server, 4)
    assert status["volumes"]["music"] == 0
    assert status["tension"] == pytest.approx(1, abs=0.01)
    assert status["speed"] > 1.1
    server.send("/volume/effects", 0.5)
    console.until(lambda: console.find("[name=effects]").get_attribute("aria-valuetext") == "-6 dB")


def test_the_radar_pings_and_its_hunters_are_dragged_alerted_and_removed(console, server):
    console.stroke("#scope", (-60, 0), kind=POINTER_MOUSE)
    console.click("#hunter-kinds [value=eye]")
    console.stroke(".hunter", (-60, 30), (-70, 30), kind=POINTER_MOUSE)
    console.press(Keys.ENTER)
    assert settle(console, server, 2)["hunters"] == 1
    pans = {event["name"]: event["pan"] for event in server.sounded("sound")}
    assert pans["echo"] < -0.3
    assert pans["eye-alarm"] < -0.3
    console.stroke(".hunter", (-60, 0), (-60, 0), kind=POINTER_MOUSE)
    assert settle(console, server)["hunters"] == 0
    assert console.all(".hunter") == []


def test_every_sound_has_a_pad_that_plays_once_by_click_or_key(console, server):
    (count,) = server.ask("/listed/end", "/list", "sounds")
    assert len(console.all("#sound-pads .pad")) == count
    console.click("#sound-pads [value=drip]")
    console.press(Keys.SPACE, Keys.ENTER)
    settle(console, server)
    assert names(server, "sound") == ["drip"] * 3


def test_the_spectrum_and_meters_show_the_output(console, server):
    server.send("/play", "moan", 1.0, -1.0)
    server.step(0.6)

    def peaks_db():
        return [float(meter.get_attribute("aria-valuenow") or -96) for meter in console.all(".meter")]

    console.until(lambda: peaks_db()[0] > max(-50, peaks_db()[1]))
    console.until_text("#voices", str(server.status()["voices"]))
    assert console.run("""
        const canvas = document.getElementById("spectrum");
        const row = canvas.getContext("2d").getImageData(0, canvas.height - 22, canvas.width, 4).data;
        return row.some((value, index) => index % 4 === 3 && value === 255);
    """)


def test_taps_calibrate_the_latency(console, server):
    # The page's time stands still with the server's, so a busy machine cannot scatter the taps.
    console.run("const now = performance.now(); performance.now = () => now")
    console.click("#calibrate")
    while not server.sounded("sound"):
        settle(console, server, 0.5)
    first_click_seconds = server.sounded("sound")[0]["frame"] / 48_000
    now_seconds = server.status()["frame"] / 48_000
    settle(console, server, first_click_seconds + 0.3 - now_seconds + 1.4)
    for _ in range(12):
        console.press("t")
        settle(console, server, 1.4)
    console.until_text("#calibration", "Set.")
    assert server.status()["latency_ms"] == pytest.approx(300, abs=50)


def test_the_log_shows_replies_and_errors_as_text(console, server):
    server.send("/terrain", "<img src=x onerror=alert(1)>")
    console.until_text("#log", "<img src=x onerror=alert(1)>")
    console.find("#prompt input").send_keys('/track "sunrise hop"', Keys.ENTER)
    console.until_text("#log", "/track/info 1 112 20")
    assert console.all("#log img") == []
    assert settle(console, server)["fever"] is False  # typing is not a shortcut


def test_pads_follow_a_live_edit_and_a_restart(page, stepped, tmp_path):
    (project := tmp_path / "project" / "config").mkdir(parents=True)
    server = stepped("--project", project.parent)
    page.open(server.server_port)
    page.find("#terrains [value=sea]")
    (project / "terrains.yaml").write_text("version: 1\nterrains: {swamp: {}}\n")
    page.find("#terrains [value=swamp]")
    server.stop()
    page.find("body.offline")
    stepped("--port", server.server_port)
    page.until_text("#log", "the server has restarted")
    page.until(lambda: not page.all("#terrains [value=swamp]"))


def test_a_phone_plays_by_touch(page, server):
    page.open(server.server_port, screen=PHONE)
    page.stroke("#tabs label:has([value=sounds])")
    page.stroke("#sound-pads [value=kick]")
    page.stroke("#tabs label:has([value=cave])")
    page.stroke("#hunter-kinds [value=ear]")
    page.stroke(".hunter", (-40, 30), (-40, 30))
    page.stroke(".hunter")
    page.find(".hunter[aria-pressed=true]")
    assert settle(page, server, 1)["tension"] > 0.3
    assert names(server, "sound").count("kick") == 1
    assert "ear-alarm" in names(server, "sound")


@pytest.mark.parametrize(
    "screen", [DESKTOP, {**DESKTOP, "width": 800}, PHONE], ids=["dispatcher", "tablet", "phone"]
)
def test_no_page_scrolls_sideways(page, server, screen):
    for path in ["/", "/web/runner.html", "/web/cave.html"]:
        page.open(server.server_port, path, screen)
        page.until_text("#link", "Connected")
        assert page.run("return document.documentElement.scrollWidth") <= screen["width"]
