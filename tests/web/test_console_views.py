"""The console's Mixer, Song and Map views."""

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.interaction import POINTER_MOUSE

from beatwell.packs import load_project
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
def project(tmp_path):
    return write_project(tmp_path / "project", PROJECT)


@pytest.fixture
def server(stepped, project):
    return stepped("--project", project)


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


def test_settings_and_snapshots_move_and_the_mix_is_copied_as_yaml(page, server, tmp_path):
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

    console.until(
        lambda: "/volume cars" in console.values("#yaml")[0] and "gain: 0," in console.values("#yaml")[0]
    )
    console.click("#copy")
    console.go("setup")
    console.run("document.body.append(Object.assign(document.createElement('textarea'), {id: 'pasted'}))")
    console.find("#pasted").send_keys(Keys.CONTROL, "v")
    pasted = console.values("#pasted")[0].replace("buses:", "buses:\n  voice: {}\n  cars: {}")
    copy = load_project(write_project(tmp_path / "copy", f"snapshots: {{menu: {{}}}}\n{pasted}"))
    effects = copy.buses["world"].effects
    assert (effects["wall"].hz, effects["speech"].gain, effects["speech"].key) == (800, 0, "voice")
    assert list(copy.actions["my-mix"]) == ["/volume cars 0.5", "/snapshot menu 0.25"]


def test_a_copy_keeps_every_key_of_a_built_in_bus_and_all_that_was_moved(page, stepped, tmp_path):
    rest = """
params: {alert: {}}
snapshots: {combat: {follows: {param: alert}, set: {music.gain: 0.5}}}
tracks: {solo: {id: 100, bpm: 120, parts: {tune: {notes: c4, gain: 0.25}}}}
"""
    own = """
buses:
  ducked: {to: master}
  cue: {to: master, send: 1, effects: {low: {type: lowpass, hz: 12345}}}"""
    server = stepped("--project", write_project(tmp_path / "own", own + rest))
    console = Console(page, server, "mixer")
    server.send("/beat/start", "solo")
    for setting in ("ducked.gain", "cue.gain"):
        server.send("/set", setting, 0.5)
    server.send("/set", "parts.tune.gain", 1.0)
    server.send("/snapshot", "combat", 0.5)
    console.until(lambda: "/snapshot" in console.values("#yaml")[0])
    copy = load_project(write_project(tmp_path / "copy", rest + console.values("#yaml")[0]))
    ducked, cue = copy.buses["ducked"], copy.buses["cue"]
    assert (ducked.to, ducked.gain, cue.to, cue.send) == ("master", 0.5, "master", 1)
    assert cue.effects["low"].hz == 12345
    assert list(copy.actions["my-mix"]) == ["/set parts.tune.gain 1", "/snapshot combat 0.5"]

    console.click(f"{row('tune')} .name")
    ActionChains(console.driver).double_click(console.find("[name='parts.tune.gain']")).perform()
    console.until_fader("parts.tune.gain", "-12 dB")
    assert console.settle()["settings"]["parts.tune.gain"] == 0.25


def test_the_song_view_follows_the_meter_queues_sections_and_loops(page, server):
    console = Console(page, server, "song")
    console.find("#loop:disabled")
    console.click("#start")
    console.settle(4.5)
    server.send("/beat/pause")
    server.send("/beat/seek", 4.5)  # the page's clock runs on between steps, and only a seek takes it back
    console.until_text("#position", "2.2")
    assert len(console.all("#beat-lights i")) == 3
    console.until_values("#sections [aria-pressed=true]", ["intro"])
    assert console.values("#lanes", "ariaLabel") == ["6 bars, starting in 3/4 at 60 bpm"]
    lanes, playhead = console.find("#lanes").rect, console.find("#playhead")
    console.until(lambda: playhead.rect["x"] == pytest.approx(lanes["x"] + lanes["width"] * 4.5 / 22, abs=2))

    server.send("/beat/resume")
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
        "voicemuted",
        "hum on fartoo far: 50 of 30",
    }
    console.until(lambda: reasons <= set(console.values("#left-out li", "textContent")))
    assert "hum on nearcars, -6 dB" in console.values("#sounding li", "textContent")
    assert console.values(".mark.far") == ["far"]
