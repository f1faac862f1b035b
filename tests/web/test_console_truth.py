"""The console shows what the server has, after things that the page did not do itself."""

import shutil
import signal
import sys
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
import pytest
import soundfile
from selenium.webdriver import Keys

from web.consoles import DESK, ROOT, SIDEWAYS, STARTER, UPRIGHT, Console

BAR_SECONDS = 4 * 60 / 112


@pytest.fixture
def console(page, shared):
    return Console(page, shared())


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(STARTER, tmp_path / "project")


@contextmanager
def another_window(console):
    with console.another("window"):
        yield Console(console, console.server)


def test_a_broken_project_has_a_notice_until_it_is_fixed(page, stepped, project):
    console = Console(page, stepped("--project", project))
    assert console.values("#notice") == []
    (file := project / "patches" / "more.yaml").write_text("version: 1\nsounds: {ping: {sned: 1}}\n")
    console.until_text("#notice", "more.yaml:2")
    console.reload()
    console.until_values(
        "#notice-title", ["The last edit was not applied, and the old sound stays."], "innerText"
    )
    file.write_text("version: 1\n")
    console.until_text("#log", "The fix was applied.")
    assert console.values("#notice") == []


def test_after_a_death_it_says_so_and_one_press_starts_a_new_run(console):
    console.click("#hunter-kinds [value=ear]")
    console.find(".hunter")
    console.click("#death")
    console.until_text("#cave-state", "The run is over, and the mix is muffled.")
    assert console.values("#hunter-kinds :enabled, .hunter") == []
    assert console.settle(1)["muffle_hz"] == 260
    console.click("#new-run")
    console.click("#hunter-kinds [value=eye]")
    console.until_values(".hunter", ["eye"], "textContent")
    status = console.settle(1)
    assert (status["muffle_hz"], status["hunters"]) == (20_000, 1)


def test_a_latency_is_typed_in_and_a_calibration_outlasts_a_reload(console):
    console.go("setup")
    console.until_values("#latency", ["0"])
    console.find("#latency").send_keys(Keys.CONTROL, "a", Keys.NULL, "180", Keys.ENTER)
    console.server.until(lambda status: status["latency_ms"] == 180)
    console.server.send("/latency", 40.0)
    console.until_values("#latency", ["40"])

    console.click("#calibrate")
    console.find("#tap:enabled")
    console.reload()
    console.find("#tap:enabled")
    console.click("#calibrate[aria-pressed=true]")
    console.find("#tap:disabled")
    console.settle(3)
    assert console.sounded() == []


def test_pads_blink_for_what_the_server_has_waiting(page, stepped, project):
    console = Console(page, server := stepped("--project", project))
    server.send("/beat/start", 1)
    server.step(0.2)
    console.click("#terrains [value=sea]")
    console.click("#pause")
    console.find("#pause[aria-pressed=true]")
    console.click("#terrains [value=burrow]")
    console.click("#pause")
    console.until_values("#terrains [aria-pressed=true]", ["burrow"])
    assert console.values(".queued") == ["sea"]

    console.click("#tracks [value=first-steps]")
    (project / "patches" / "more.yaml").write_text("version: 2\nterrains: {swamp: {}}\n")
    console.find("#terrains [value=swamp]")
    console.until_values(".queued", ["first-steps", "sea"])
    assert console.settle(BAR_SECONDS)["track"] == "FIRST STEPS"
    console.until_values(".queued", [])


def test_every_radar_shows_every_hunter(console):
    console.click("#hunter-kinds [value=ear]")
    console.find(".hunter")
    with another_window(console) as other:
        other.click("#hunter-kinds [value=ear]")
        other.until_values(".hunter", ["ear", "ear"], "textContent")
        console.server.send("/hunter", 7, "eye", -30, 2, 1)
        other.until_values(".hunter", ["ear", "ear", "eye"], "textContent")
    console.until_values(".hunter", ["false", "false", "true"], "ariaPressed")
    console.find(".hunter[value='7']").send_keys(Keys.DELETE)
    assert console.settle()["hunters"] == 2


def test_what_cannot_work_is_disabled_and_says_why(page, stepped):
    console = Console(page, stepped())
    assert set(console.values("#terrains .pad, #fever", "title")) == {"Start a track first."}
    assert console.values("#terrains :enabled, #fever:enabled, #pause:enabled, #stop:enabled") == []
    assert console.values("#runner-why", "innerText") == ["Start a track first."]
    console.press("f")
    assert console.settle()["fever"] is False
    console.go("song")
    console.find("[name=speed]:disabled")
    console.click("#start")
    console.find("[name=speed]:enabled").send_keys(Keys.END)
    assert console.settle()["speed"] == 4

    console.server.stop()
    console.until_text("#notice", "No server.")
    assert console.values("#controls :is(button, input):enabled") == []


def test_a_fader_shows_its_target_at_once_in_every_tab(page, stepped, project):
    console = Console(page, stepped("--project", project))
    console.find("[name=gust]").send_keys(Keys.END)
    console.find("[name=music]").send_keys(Keys.HOME)
    assert console.settle(0.5)["params"]["gust"]["value"] == pytest.approx(0.632, abs=0.01)  # 1 - 1/e
    with another_window(console) as other:
        other.until_fader("gust", "1")
        other.until_fader("music", "off")
        other.find("[name=music]").send_keys(Keys.END)
    console.until_fader("music", "5 dB")
    console.until_values("[name=gust]", ["now 0.632"], "ariaDescription")
    assert console.values("[name=gust]") == ["100"]


def test_the_starters_faders_are_all_in_reach_with_their_labels_apart(page, stepped):
    console = Console(page, stepped("--project", STARTER), screen=DESK)
    console.until_values("#faders input", ["master", "music", "effects", "ambience", "gust", "wind"], "name")
    labels = [label.rect for label in console.all("#faders .fader > span")]
    assert all(left["x"] + left["width"] + 4 < right["x"] for left, right in pairwise(labels))
    assert console.run("""
        return [...document.querySelectorAll("#faders input")].every((input) => {
          const { x, y, width, height } = input.getBoundingClientRect();
          const isOnTop = (end) => document.elementFromPoint(x + width / 2, end) === input;
          return isOnTop(y + 2) && isOnTop(y + height - 2);
        });
    """)


@pytest.mark.parametrize("screen", [UPRIGHT, SIDEWAYS], ids=["upright", "sideways"])
def test_on_a_phone_swipes_only_scroll_and_messages_and_a_lost_server_can_be_read(page, stepped, screen):
    console = Console(page, server := stepped(), screen=screen)
    console.swipe("#sound-pads [value=gasp]", 60)
    console.swipe("[name=music]", -60)
    assert console.settle()["volumes"]["music"] == 1
    assert console.sounded() == []
    console.run("document.querySelector('[name=music]').scrollIntoView({block: 'center'})")
    console.stroke(".slot:has([name=music])", (-20, 0), (-20, 0))
    assert 0 < console.settle()["volumes"]["music"] < 0.7

    console.go("mixer")
    for _ in range(40):
        server.send("/play", "drip")
    server.send("/play", "moan")
    server.step(0.1)
    console.go("setup")
    console.until_text("#log li:last-child", "moan")
    log = console.find("#log")
    top, height, whole = (log.get_property(key) for key in ("scrollTop", "clientHeight", "scrollHeight"))
    assert top > 0
    assert top + height == pytest.approx(whole, abs=2)

    server.stop()
    console.until_text("#link", "No server")
    assert console.find("#link").rect["width"] > 60
    assert console.find("#notice").text.startswith("No server.")


def test_it_follows_a_restart_with_another_project(page, stepped):
    console = Console(page, server := stepped("--project", ROOT / "examples" / "racer"))
    console.click("#start")
    console.until_text("#track", "RED LINE")
    server.stop()
    console.find("body.offline")
    console.server = stepped("--port", server.server_port, "--project", STARTER)
    console.until_values("#tracks .pad", ["first-steps"])
    console.until_text("#log", "the server has restarted")
    console.click("#start")
    assert console.settle()["track"] == "FIRST STEPS"


@pytest.mark.skipif(sys.platform == "win32", reason="a process cannot be suspended by a signal")
def test_a_server_that_hangs_counts_as_lost_until_it_answers(console):
    console.server.process.send_signal(signal.SIGSTOP)
    try:
        console.until_text("#notice", "No server.")
        console.server.send("/volume", "music", 0.5)
    finally:
        console.server.process.send_signal(signal.SIGCONT)
    console.until_connected()
    console.until_fader("music", "-6 dB")
    assert console.values("#notice") == []


def test_play_starts_the_last_track_even_after_a_reload_and_does_nothing_in_mid_song(console):
    console.click("#tracks [value=glass-tide]")
    console.click("#stop")
    console.find("#stop:disabled")
    console.reload()
    console.click("#start")
    console.find("#start[aria-pressed=true]")
    assert console.settle(1)["track"] == "GLASS TIDE"
    console.click("#start")
    console.settle()
    assert console.sounded("transport") == ["start", "stop", "start"]


def test_a_fade_has_a_white_mark_and_a_double_click_leaves_a_bed_off(console):
    console.server.send("/volume", "master", 0.1, 20.0)
    console.server.step(10)
    console.until_fader("master", "-20 dB")
    for view in ("mixer", "play"):
        console.go(view)
        console.until_values("[name=master]", ["now -5 dB"], "ariaDescription")  # half way is 0.55
        assert console.values(".slot:has([name=master]) .heard", "hidden") == [False]
    console.double_click("#faders .green input")
    assert not any(console.settle()["beds"].values())


def test_a_damaged_file_has_a_standing_notice_and_placing_it_or_a_mistyped_name_makes_no_emitter(
    page, stepped, project
):
    (project / "samples").mkdir(exist_ok=True)
    whole = project / "samples" / "door.wav"
    soundfile.write(whole, np.full(48_000, 0.1), 48_000)
    whole.write_bytes(whole.read_bytes()[:40_000])
    console = Console(page, stepped("--project", project), "map")
    console.until_text("#notice", "door.wav")
    for name in ("dorr", "door"):
        console.find("#placed-sound").send_keys(Keys.CONTROL, "a", Keys.NULL, name, Keys.ENTER)
        console.until_text("#toast", name)
        console.server.until(lambda status: status["emitters"] == 0)
    console.reload()
    console.until_text("#notice", "door.wav")
    console.go("play")
    console.until_values("#sound-pads .damaged", ["door"])
    soundfile.write(whole, np.full(48_000, 0.1), 48_000)
    console.until_values("#notice, .damaged", [])
