"""The console's Mixer, Song and Map views."""

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.actions.interaction import POINTER_MOUSE

from support.rendering import write_project
from web.consoles import UPRIGHT, Console

BUSES = """
buses:
  world:
    effects:
      wall: {type: lowpass, hz: 20000}
      speech: {type: duck, key: voice, gain: 0.25}
  voice: {}
  cars: {to: world}
"""
PROJECT = f"""{BUSES}
sounds:
  hum: {{bus: cars, send: 0, loop: true, distance: {{silent: 30}}, layers: [
    {{tone: sine, hz: 500, seconds: 2, sustain: 1, level: 0.5}}]}}
  line: {{bus: voice, send: 0, layers: [{{tone: sine, hz: 300, seconds: 2, sustain: 1, level: 0.5}}]}}
  step: {{cooldown_seconds: 1, layers: [{{noise: 1, seconds: 0.1}}]}}
  shot: {{voices: 1, layers: [{{noise: 1, seconds: 1}}]}}
beds:
  rain: {{bus: cars, fade_seconds: 0.05, layers: [{{sources: [{{noise: 1}}]}}]}}
snapshots:
  menu: {{set: {{world.wall.hz: 500}}}}
actions:
  speak: [/play line]
tracks:
  suite:
    id: 100
    tempo: {{0: 60, 6: 120}}
    meter: {{0: 3/4, 6: 4/4}}
    bars: 6
    sections: {{intro: 0, verse: 6, chorus: 14}}
    parts: {{tune: {{sound: lead, step: 1, notes: c4, gain: 0.5}}}}
"""


@pytest.fixture
def server(shared):
    return shared(PROJECT)


def row(name):
    return f"#tree [data-name={name}]"


def test_the_tree_meters_ducks_mutes_and_solos(page, server):
    console = Console(page, server, "mixer")
    console.until_values(f"{row('world')}, {row('world')} + [data-name=cars]", ["2", "3"], "ariaLevel")
    server.send("/play", "hum", 1.0, -1.0)
    console.click("#action-pads [value=speak]")
    console.settle(0.5)
    console.until_text(f"{row('world')} .ducking", "-12 dB by voice")
    server.step(0.2)
    console.until_values(f"{row('world')} .meter, {row('cars')} .meter", ["-18", "-6"], "ariaValueNow")

    console.click(f"{row('world')} .mute")
    console.find(f"{row('cars')}.silenced")
    console.click(f"{row('voice')} .solo")
    console.find(f"{row('voice')} input").send_keys(Keys.HOME)
    status = console.settle()
    assert (status["mutes"]["world"], status["solos"]["voice"], status["volumes"]["voice"]) == (True, True, 0)
    server.send("/mute", "world", 0)
    console.until_values("#tree [aria-pressed=true]", ["Solo voice"], "ariaLabel")

    server.send("/beat/start", "suite")
    server.send("/at", 8, "/action", "speak")
    console.until_values(".queued", ["speak"])
    console.click("#panic")
    console.until_values(".queued", [])
    assert console.settle()["voices"] == 0


def test_settings_and_snapshots_move_and_the_mix_is_copied_as_yaml(page, server):
    console = Console(page, server, "mixer")
    console.click("#start")
    console.find(row("tune"))
    console.find("#copy:disabled")
    console.click(f"{row('world')} .name")
    console.until_fader("world.wall.hz", "20 kHz")
    console.click("#snapshot-rows [value=menu]")
    assert console.settle(1)["snapshots"] == {"menu": 1}
    console.until_values("[name='world.wall.hz']", ["now 500 Hz"], "ariaDescription")
    console.find("[name='world.speech.gain']").send_keys(Keys.HOME)
    server.send("/set", "world.wall.hz", 800.0)
    server.send("/volume", "cars", 0.5)
    server.send("/snapshot", "menu", 0.25)
    console.until_fader("snapshot menu", "25%")
    console.until_text("#settings", "800 Hz")
    assert console.settle()["settings"]["world.speech.gain"] == 0

    console.until(lambda: "cars: 0.5" in (text := console.values("#yaml")[0]) and "gain: 0\n" in text)
    console.click("#copy")
    console.until_text("#toast", "Save it as config/starting-mix.yaml")
    console.run("document.body.append(Object.assign(document.createElement('textarea'), {id: 'pasted'}))")
    console.find("#pasted").send_keys(Keys.CONTROL, "v")
    assert console.values("#pasted") == console.values("#yaml")


def test_the_copied_mix_is_there_after_a_restart(page, stepped, tmp_path):
    follower = "params: {alert: {}}\n" + PROJECT.replace(
        "  menu:", "  combat: {follows: {param: alert}}\n  menu:"
    )
    project = write_project(tmp_path / "project", follower)
    console = Console(page, server := stepped("--project", project), "mixer")
    for message in [
        ["/beat/start", "suite"],
        ["/set", "world.speech.release_seconds", 0.75],
        ["/set", "parts.tune.gain", 1.0],
        ["/volume", "cars", 0.5],
        ["/mute", "voice", 1],
        ["/solo", "tune", 1],
        ["/snapshot", "menu", 0.25],
        ["/snapshot", "combat", 0.5],
    ]:
        server.send(*message)
    server.step(1)
    console.until(lambda: "combat: 0.5" in console.values("#yaml")[0])
    assert "Save it as config/starting-mix.yaml" in console.text("#yaml-where")
    (project / "config").mkdir()
    (project / "config" / "starting-mix.yaml").write_text(text := console.values("#yaml")[0])
    before = server.until(lambda status: status["reloads"] == 1)

    console = Console(page, server := stepped("--project", project), "mixer")
    server.send("/beat/start", "suite")
    after = server.status()
    for key in ("volumes", "settings", "snapshots", "mutes", "solos"):
        assert after[key] == before[key]
    assert (after["volumes"]["cars"], after["settings"]["parts.tune.gain"]) == (0.5, 1)
    console.until_values("#yaml", [text])

    console.click(f"{row('tune')} .name")
    console.double_click("[name='parts.tune.gain']")
    console.until_fader("parts.tune.gain", "-6 dB")
    assert console.settle()["settings"]["parts.tune.gain"] == 0.5


def test_the_song_view_follows_the_meter_queues_sections_and_loops(page, server):
    console = Console(page, server, "song")
    console.find("#loop:disabled")
    console.click("#start")
    console.settle(4.5)
    console.until_text("#position", "2.2")
    assert len(console.all("#beat-lights i")) == 3
    console.until_values("#sections [aria-pressed=true]", ["intro"])
    assert console.values("#lanes", "ariaLabel") == ["6 bars, starting in 3/4 at 60 bpm"]
    lanes, playhead = console.find("#lanes").rect, console.find("#playhead")
    console.until(lambda: playhead.rect["x"] == pytest.approx(lanes["x"] + lanes["width"] * 4.5 / 22, abs=2))

    console.stroke("#lanes", (400, 0), kind=POINTER_MOUSE)
    console.until_values("#sections .queued", ["chorus"])
    assert console.values("#waiting span", "textContent") == ["/beat/seek chorus", "at 3.1"]
    assert console.settle(1.75)["section"] == "chorus"
    assert server.beat() == pytest.approx(14.5)
    console.until_text("#position", "5.1")
    console.press("l")
    assert console.settle()["loop"] == [14, 22]
    console.click("#loop[aria-pressed=true]")
    console.click("#sections [value=verse]")
    status = console.settle(2)
    assert (status["loop"], status["section"]) == (None, "verse")


def test_loop_takes_the_section_that_is_queued_and_goes_along_with_a_launch(page, server):
    console = Console(page, server, "song")
    console.click("#start")
    console.settle(1)
    console.click("#sections [value=chorus]")
    console.find("#sections .queued")
    console.click("#loop")
    status = console.settle(12)
    assert (status["loop"], status["section"]) == ([14, 22], "chorus")

    console.find("#loop[aria-pressed=true]")
    console.click("#sections [value=verse]")
    status = console.settle(12)
    assert (status["loop"], status["section"]) == ([6, 14], "verse")
    server.send("/beat/seek", "chorus")  # another client leaves the loop behind
    console.find("#loop[aria-pressed=false]")


def test_taps_set_the_tempo_beside_the_metronome_and_link(page, server):
    console = Console(page, server, "song")
    console.click("#start")
    console.run("const now = performance.now(); performance.now = () => now")
    for _ in range(4):
        console.click("#tap-tempo")
        console.settle(0.75)
    console.until_text("#bpm", "80")
    console.click("#metronome")
    console.find("#metronome[aria-pressed=true]")
    assert console.settle()["metronome"]
    assert "Link" in console.text("#peers")


def places(console):
    return console.run("""
        const feed = new WebSocket(`ws://${location.host}/web/feed?parts=emitters`);
        const { data } = await new Promise((resolve) => { feed.onmessage = resolve; });
        feed.close();
        return JSON.parse(data).emitters;
    """)


def test_emitters_and_the_listener_are_dragged_on_the_map(page, server):
    server.send("/emitter/move", "car", 10, 0, 2)
    console = Console(page, server, "map")
    car, listener = console.find(".mark[value=car]"), console.find("#listener")
    pixels = round(car.rect["x"] - listener.rect["x"])
    assert pixels > 100
    assert car.rect["y"] == listener.rect["y"]

    console.stroke(".mark[value=car]", (-pixels, 0), (-pixels, 0), kind=POINTER_MOUSE)
    console.until(lambda: places(console)["places"]["car"] == pytest.approx([-10, 0, 2], abs=0.2))
    server.step(1)
    server.send("/emitter/play", "car", "hum")
    console.settle()
    assert server.sounded("sound")[0]["pan"] < -0.5
    console.until_text("#chosen", "It plays hum.")
    listener.send_keys(Keys.UP)
    console.until(lambda: places(console)["listener"][1] > 0)
    console.find("[name=heading]").send_keys(Keys.END)
    console.until(lambda: places(console)["heading"] == 180)
    car.send_keys(Keys.DELETE)
    console.until_values("#emitters .mark", [])

    console = Console(page, server, "map", UPRIGHT)
    console.find("#placed-sound").send_keys("Hum", Keys.ENTER)
    console.until_text("#sounding", "hum on my-hum")
    before = console.until(lambda: places(console)["places"].get("my-hum"))
    console.find(".mark[value=my-hum]")
    console.run("document.getElementById('view').scrollTop = 0")
    console.stroke(".mark[value=my-hum]", (0, -20), (0, -20))
    console.until(lambda: places(console)["places"]["my-hum"][1] > before[1] + 1)


def test_a_crowd_of_emitters_is_chosen_from_by_list_or_by_dot(page, server):
    for number in range(60):
        server.send("/emitter/move", f"car-{number}", number - 29.5, 10)
    server.send("/emitter/move", "middle", 0, 0)
    server.send("/listener", 0, -10)
    console = Console(page, server, "map")
    console.find("#choice [value=middle]")
    assert console.values("#emitters .mark") == []
    console.stroke("#grid", (30, 0), (30, 0), kind=POINTER_MOUSE)
    console.until(lambda: places(console)["places"]["middle"][0] > 3)
    console.find("#choice [value=car-7]").click()
    console.until_values("#emitters .mark", ["car-7"])
    console.click("#remove-emitter")
    assert console.settle()["emitters"] == 60


def test_the_profiler_says_what_sounds_and_why_the_rest_does_not(page, server):
    console = Console(page, server, "map")
    server.send("/mute", "voice", 1)
    server.send("/emitter/move", "near", 2, 0)
    server.send("/emitter/move", "far", 50, 0)
    for emitter in ("near", "far"):
        server.send("/emitter/play", emitter, "hum")
    for sound in ("line", "step", "step", "shot", "shot"):
        server.send("/play", sound)
        server.step(0.04)
    reasons = {
        "shotvoice limit, 0 s ago",
        "stepcooldown, 0 s ago",
        "linemuted, 0 s ago",
        "Mutedvoice",
        "hum on fartoo far",
    }
    console.until(lambda: reasons <= set(console.values("#left-out li", "textContent")))
    assert "hum on nearcars, -6 dB" in console.values("#sounding li", "textContent")
    console.until_values(".mark.far", ["far"])


def test_the_map_says_which_bus_keeps_an_emitter_a_bed_or_the_track_from_being_heard(page, server):
    def rows(selector):
        return console.values(f"{selector} li", "textContent")

    console = Console(page, server, "map")
    server.send("/beat/start", "suite")
    server.send("/bed", "rain", 1.0)
    console.find("#placed-sound").send_keys("hum", Keys.ENTER)
    console.click(".mark[value=my-hum]")
    for on, off, why in [
        (["/mute", "master", 1], ["/mute", "master", 0], "master is muted"),
        (["/solo", "voice", 1], ["/unsolo"], "voice is soloed"),
        (["/bus/pause", "master", 1], ["/bus/pause", "master", 0], "master is paused"),
        (["/volume", "master", 0.0], ["/volume", "master", 1.0], "master is turned down"),
    ]:
        server.step(0.1)
        console.find(".mark.heard")
        console.until(lambda: {"suitetrack", "rainbed, cars, 0 dB"} < set(rows("#sounding")))
        server.send(*on)
        server.step(0.1)
        console.find(".mark.quiet")
        console.until_text("#chosen", f"It is not heard: {why}.")
        console.until_values("#sounding li", [])
        assert rows("#left-out")[:3] == [f"suitetrack, {why}", f"rainbed, {why}", f"hum on my-hum{why}"]
        server.send(*off)

    server.send("/set", "world.gain", 0.0)  # above the bus that they play on, and beside the music's
    server.step(0.1)
    console.until_text("#chosen", "world is turned down")
    console.until_values("#sounding li", ["suitetrack"], "textContent")
