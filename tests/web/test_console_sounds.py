"""The console's Sounds view, an emitter's own parameters, and projects of many thousand names."""

import numpy as np
import pytest
import soundfile
from selenium.webdriver import Keys

from support.charts import SM, write_song
from web.consoles import Console

TONE = "send: 0, layers: [{tone: sine, hz: 300, seconds: 4, sustain: 1, level: 0.1}]"
PROJECT = f"""
params:
  rpm: {{range: [0, 8000], follow: 500}}
  surface: {{labels: [stone, grass, "wet metal", mud]}}
buses:
  voice: {{queue: {{wait_seconds: 6}}}}
sounds:
  engine:
    all:
      - {{sound: idle, moves: [{{param: rpm, target: gain, points: {{0: 1, 4000: 0}}}}]}}
      - {{sound: roar, gain: 0.5, moves: [{{param: rpm, target: gain, points: {{0: 0, 4000: 1}}}}]}}
      - tyres
  tyres: {{switch: surface, cases: {{grass: idle, "wet metal": idle}}, otherwise: roar}}
  gun: {{sequence: [hello, idle, bye]}}
  idle: {{loop: true, {TONE}}}
  roar: {{loop: true, {TONE}}}
  horn: {{loop: true, cone: {{inner: 40, outer: 90, db: -20}}, distance: {{full: 9, silent: 12}}, {TONE}}}
  hello: {{{TONE}}}
  bye: {{{TONE}}}
  "vo/*": {{bus: voice}}
  vo/hi you: {{{TONE}}}
  vo/later: {{{TONE}}}
  vo/alarm: {{priority: 2, {TONE}}}
"""


@pytest.fixture
def server(shared):
    return shared(PROJECT)


def test_a_tree_shows_the_children_that_play_and_its_parameters_move_them(page, server):
    console = Console(page, server, "sounds")
    names = ["engine", "idle", "roar", "tyres", "grass: idle", "wet metal: idle", "otherwise: roar"]
    console.until_values("#nodes b", names, "textContent")
    assert console.values("#nodes li", "ariaLevel") == list("1222333")
    assert console.values("#nodes small", "textContent")[2:4] == [
        "loops · -6 dB · gain by rpm · on effects",
        "switch by surface",
    ]

    server.send("/play", "engine")
    server.step(0.1)
    console.until_values(
        "#nodes .state", ["0 dB", "0 dB", "turned down", "0 dB", "", "", "0 dB"], "textContent"
    )
    console.find("[name='tree rpm']").send_keys(Keys.END)
    console.find("[name='tree surface']").send_keys(Keys.RIGHT, Keys.RIGHT)
    console.until_fader("tree surface", "wet metal")
    assert console.settle(1)["params"]["surface"]["label"] == "wet-metal"
    console.until_values(
        "#nodes .state", ["0 dB", "turned down", "-6 dB", "0 dB", "", "0 dB", ""], "textContent"
    )
    console.find("[name='tree surface']").send_keys(Keys.END)
    console.click("#tree-stop")
    status = console.settle(1)
    assert (status["params"]["surface"]["label"], status["sounds"]["playing"]) == ("mud", 0)
    console.until_values("#nodes .heard, #nodes .unheard", [])


def test_a_pad_beside_the_tree_only_chooses_and_a_sequence_is_played_and_released(page, server):
    console = Console(page, server, "sounds")
    console.click("#sound-pads [value=gun]")
    console.until_text("#tree-name", "gun")
    assert console.settle()["sounds"]["playing"] == 0
    for key, child in [("#tree-play", "hello"), (None, "idle"), ("#tree-release", "bye")]:
        if key:
            console.click(key)
        console.settle(1 if child == "hello" else 4)
        console.until_values("#nodes .heard b", ["gun", child], "textContent")
    assert console.settle(4)["emitters"] == 0

    console.find("#sound-search").send_keys("you VO")
    console.click("#sound-pads [value^='vo/hi']:only-child")
    console.until_values("#nodes b", ["vo/hi you"], "textContent")


def test_the_queue_shows_the_line_that_plays_and_those_that_wait(page, server):
    def until_rows(*rows):
        console.until_values("#queues li", list(rows), "textContent")

    console = Console(page, server, "sounds")
    console.until_values("#queues h3", ["voice"], "textContent")
    assert console.values("#language") == []
    server.send("/emitter/play", "<b>guard", "vo/hi you")
    server.send("/play", "vo/later")
    server.step(1.5)
    until_rows("vo/hi you on <b>guard3 s left", "vo/laterwaits up to 5 s")
    server.send("/play", "vo/alarm")
    server.send("/mute", "voice", 1)
    server.step(0.1)
    until_rows("vo/alarmpriority 2, voice is muted", "vo/laterwaits up to 5 s")
    server.send("/mute", "voice", 0)
    server.step(4.1)
    until_rows("vo/later4 s left")


def test_an_emitters_own_parameter_moves_only_its_sound_and_headphones_are_a_key(page, server):
    for car, x in (("red,1:%", -1), ("blue", 1)):
        server.send("/emitter/move", car, x, 0)
        server.send("/emitter/play", car, "engine")
    console = Console(page, server, "map")
    console.find("#choice [value^=red]").click()
    console.until_values("#emitter-faders input[name^=own]", ["global", "global"], "ariaDescription")
    console.find("[name='own rpm']").send_keys(Keys.END)
    console.until_values("[name='own rpm']", ["its own"], "ariaDescription")
    console.click("#headphones")
    status = console.settle(1)
    gains = {each["emitter"]: each["children"] for each in status["sounding"]}
    assert ("idle" in gains["red,1:%"], "idle" in gains["blue"]) == (False, True)
    assert (status["params"]["rpm"]["value"], status["headphones"]) == (0, True)
    console.find("#headphones[aria-pressed=true]")
    console.go("sounds")
    console.until_text("#tree-why", "It is playing 2 times")
    console.until_text("#tree-why", "red,1:% has its own rpm.")


def test_a_cone_is_drawn_where_its_emitter_faces_and_a_fader_turns_it(page, server):
    def sides_in_the_cone():
        return console.run("""
            const [mark, map] = [".mark[value=car]", "#grid"].map((each) => document.querySelector(each));
            const [box, corner] = [mark, map].map((each) => each.getBoundingClientRect());
            const [x, y] = [box.x + 20 - corner.x, box.y + 20 - corner.y];
            const sides = { east: [28, 3], south: [3, 28], west: [-28, 3], north: [3, -28] };
            return Object.keys(sides).filter((side) => {
              const [right, down] = sides[side];
              const [red, green] = map.getContext("2d").getImageData(x + right, y + down, 1, 1).data;
              return red > green;
            });
        """)

    server.send("/emitter/move", "car", 0, 5)
    server.send("/emitter/face", "car", 90.0)
    server.send("/emitter/play", "car", "horn")
    server.step(0.5)
    console = Console(page, server, "map")
    console.click(".mark[value=car]")
    console.until_text("#chosen", "Its cone is 40° wide, and fades out to 90°.")
    console.until(lambda: sides_in_the_cone() == ["east"])
    console.until_text("#sounding", "effects, -20 dB")
    console.find("[name=facing]").send_keys(Keys.END)
    console.settle(0.5)
    console.until(lambda: sides_in_the_cone() == ["south"])
    console.until_text("#sounding", "effects, 0 dB")


def test_a_language_is_chosen_and_thousands_of_names_are_found_by_typing(page, stepped, tmp_path):
    project = tmp_path / "project"
    for folder, seconds in (("samples", 0.1), ("localized/fr", 2)):
        (project / folder / "vo").mkdir(parents=True)
        soundfile.write(project / folder / "vo" / "hello.wav", np.full(round(48_000 * seconds), 0.1), 48_000)
    for number in range(2000):
        (project / "samples" / "vo" / f"line {number} a.wav").hardlink_to(project / "samples/vo/hello.wav")
    for number in range(200):
        write_song(project / "songs" / f"Song {number:03}", {"chart.sm": SM})
    (project / "songs" / "Song 007" / "chart.sm").write_text("#BPMS:nonsense;")
    console = Console(page, server := stepped("--project", project))

    console.until_text("#sounds-why", "1,882 more")  # the folder is a sound too
    console.until_text("#tracks-why", " more")
    console.until_text("#notice", "Song 007")
    console.find("#track-search").send_keys("199 Song")
    console.click("#tracks [value=song-199]:only-child")
    console.find("#track-search").send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.BACKSPACE)
    console.find("#tracks [value=song-199][aria-pressed=true]:first-child + [value=song-000]")

    console.go("sounds")
    console.find("#language [value=fr]").click()
    console.find("#sound-search").send_keys("hello")
    console.click("#sound-pads [value='vo/hello']:only-child")
    console.until_text("#tree-name", "vo/hello")
    console.click("#tree-play")
    status = console.settle(1)
    assert (status["language"], status["sounds"]["playing"]) == ("fr", 1)  # only the French line is so long
    server.send("/language")
    console.until_values("#language", [""])
