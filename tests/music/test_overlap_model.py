"""Random transitions, loops, seeks and pauses, against a plain model. The files tell their own position."""

import math
import random

import numpy as np
import pytest

from beatwell.engine.engine import Engine
from beatwell.takes.offline import play_cues
from beatwell.takes.recorder import TakeFiles
from support.overlapping import overlapping, seconds_in_file, slope
from support.rendering import RATE, cues_of, render
from support.stepping import Caller, stepped_dispatcher

TEXT = """
tracks:
  a: {file: a.wav, bpm: 240, loop: true, bus: one, keep_pitch: false}
  b: {file: b.wav, bpm: 300, loop: true, bus: two, keep_pitch: false}
transitions:
  up: {to: b, at: bar, fade_seconds: 0.05}
  down: {from: b, at: beat, enter: same}
loops:
  x: {file: a.wav, beats: 4, bus: three, warp: turntable}
  y: {file: b.wav, beats: 3, bus: three, warp: turntable}
  z: {file: a.wav, beats: 16, bus: four, warp: turntable}
  w: {file: a.wav, beats: 5, bus: one}
  v: {sound: organ, notes: c4 - e4, step: 2/3, bus: two}
"""
TRACKS = {"a": (240, "one"), "b": (300, "two")}
LOOPS = {"x": (4, 2.0, "three"), "y": (3, 1.6, "three"), "z": (16, 2.0, "four")}
LAP = 8


class Model:
    def __init__(self):
        self.track, self.beat, self.paused, self.wanted = None, 0.0, False, None
        self.origins, self.booked, self.changed_at, self.seconds = {}, {}, 0.0, 0.0

    def send(self, address, *args):
        self.changed_at = self.seconds
        if address == "/music" and not self.track:
            self.track, self.beat, self.paused = args[0], 0.0, False
        elif address == "/music":
            self.wanted = None if args[0] == self.track else args[0]
        elif address == "/beat/stop":
            self.track, self.wanted, self.origins, self.booked = None, None, {}, {}
        elif address == "/beat/seek":
            self.beat = args[0]
        elif address == "/loop/start":
            self.booked[LOOPS[args[0]][2]] = args[0]
        elif address == "/loop/stop":
            self.booked[args[0]] = None
        else:
            self.paused = address == "/beat/pause"

    def run(self, seconds):
        end = self.seconds + seconds
        while self.track and not self.paused:
            line, beats_a_second = math.floor(self.beat) + 1, TRACKS[self.track][0] / 60
            if (at := self.seconds + (line - self.beat) / beats_a_second) > end:
                self.beat += (end - self.seconds) * beats_a_second
                break
            self.seconds, self.beat = at, line
            self._cross_line()
        self.seconds = end

    def _cross_line(self):
        before = self.beat
        if before % 4 == 0:
            self.origins |= {bus: (name, before) for bus, name in self.booked.items()}
            self.booked, self.changed_at = {}, self.seconds
        if self.wanted == "a" or (self.wanted and before % 4 == 0):
            self.track, self.beat, self.wanted = self.wanted, before if self.wanted == "a" else 0, None
            self.changed_at = self.seconds
        self.beat %= LAP
        self.origins = {bus: (name, at + self.beat - before) for bus, (name, at) in self.origins.items()}

    def positions(self):
        """In each bus's file."""
        heard = dict.fromkeys(["one", "two", "three", "four"])
        if self.track and not self.paused:
            heard[TRACKS[self.track][1]] = self.beat * 60 / TRACKS[self.track][0]
            for bus, (name, origin) in self.origins.items():
                if name:
                    beats, seconds, _ = LOOPS[name]
                    heard[bus] = (self.beat - origin) % beats / beats * seconds
        return heard


def random_command(chance, model):
    if not model.track:
        return "/music", chance.choice("ab")
    return chance.choice([
        *[("/music", chance.choice("ab")), ("/loop/start", chance.choice("xyz")), ("/beat/resume",)] * 4,
        ("/loop/stop", chance.choice(["three", "four"])), ("/beat/seek", chance.randrange(LAP) + 0.25),
        ("/beat/pause",), ("/beat/stop",) if chance.random() < 0.3 else ("/beat/resume",),
    ])  # fmt: skip


@pytest.fixture
def project(tmp_path):
    return overlapping(tmp_path, TEXT, {"a.wav": slope(2), "b.wav": slope(1.6)})


@pytest.mark.parametrize("seed", range(6))
def test_what_sounds_is_what_a_plain_model_says(project, seed):
    chance, model, sheet, expected, frame = random.Random(seed), Model(), [], {}, 0
    for _ in range(90):
        command = random_command(chance, model)
        sheet.append(f"{frame / RATE} {' '.join(map(str, command))}")
        model.send(*command)
        frames = chance.randrange(3001, 16_000, 2)
        model.run(frames / RATE)
        frame += frames
        if model.seconds - model.changed_at > 0.06 and not (model.paused and model.wanted):
            expected[frame] = model.positions()
    heard = render([*sheet, f"{frame / RATE} /beat/stop"], frame / RATE + 0.5, project=project)
    assert heard.refusals == []
    checked = 0
    for at, positions in expected.items():
        for bus, seconds in positions.items():
            found = seconds_in_file(heard.stem(bus), at - 1)
            if seconds is None:
                assert found is None, (at, bus)
            elif 0.03 < seconds % 0.4 < 0.39:  # away from the step at either file's end
                assert found == pytest.approx(seconds, abs=3e-4), (at, bus)
                checked += 1
    assert checked > 60
    assert not heard.master[frame + 480 :].any()


def wild_sheet(seed):
    chance, sheet = random.Random(seed), []
    for step in range(150):
        command = chance.choice([
            f"/music {chance.choice(['a', 'b', '1', '2'])} {chance.choice([0, 0.3, 2])}",
            f"/loop/start {chance.choice('xyzwv')}", f"/loop/start {chance.choice('wv')}",
            f"/loop/stop {chance.choice(['w', 'v', 'master'])}", f"/beat/seek {chance.randrange(-4, 40) / 4}",
            f"/beat/bpm {chance.uniform(60, 400)} {chance.choice([0, 2])}", "/beat/pause", "/beat/resume",
            "/beat/resume", f"/beat/loop 1 {chance.randrange(5, 20) / 4}", "/beat/loop", "/beat/start a",
            f"/bus/stop {chance.choice(['one', 'two', 'music'])} 0.2",
        ])  # fmt: skip
        sheet.append(f"{step // 2 * 0.125} {chance.choice(['', '', '/next/beat ', '/next/bar '])}{command}")
    return [*sheet, "10 /beat/stop"]


@pytest.mark.parametrize("seed", range(4))
def test_any_mix_of_commands_replays_from_its_journal_and_a_stop_leaves_nothing(project, tmp_path, seed):
    journal, chance = tmp_path / "take.cues", random.Random(seed)
    game = Caller(stepped_dispatcher(project, files=TakeFiles(journal=journal)))
    conductor = game.dispatcher.conductor
    for cue in cues_of(wild_sheet(seed), project):
        while (frames := round(cue.seconds * RATE) - conductor.clock.frame) > 0:
            game.step(min(frames, chance.randrange(1, 9000)) / RATE)
        game(*cue.command.words())
    game.step(0.5)
    assert not [each.name for each in conductor.instances]
    assert conductor.scheduler.players == [conductor.scheduler.lead]
    played = np.concatenate(game.dispatcher.audio)
    game.dispatcher.finish()
    chunks = []
    play_cues(
        Engine(project, RATE, 0, chunks.append), cues_of(journal.read_text(), project), 10.5, lambda *_: None
    )
    assert np.array_equal(np.concatenate(chunks)[: len(played)], played)
