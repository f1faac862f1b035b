"""Random launches, seeks, stops and terrain changes, against a plain model of the rules."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest

from support.rendering import RATE, project_of, render
from support.stepping import Caller, stepped_dispatcher

BPM = {1: 240, 2: 300}
OPEN_HZ, DEAD_HZ = 20_000, 260
JUMPS = ("/beat/start", "/beat/seek", "/beat/stop", "/reset")


@pytest.fixture(scope="module")
def project():
    return project_of("""
        tracks: {sunrise hop: {bpm: 240, plan: [field]}, glass tide: {bpm: 300, plan: [sea]}}
        sounds:
          under the kick: {bus: ducked, layers: [{tone: sine, hz: 300, seconds: 0.2, sustain: 1}]}
          bright: {layers: [{noise: 1, seconds: 0.1}]}
    """)


class Model:
    def __init__(self):
        self.frame = self.origin_frame = self.origin_beat = 0
        self.bpm, self.terrain, self.muffle_hz = None, "field", OPEN_HZ
        self.waiting, self.drips, self.impacts, self.echoes = [], [], [], []

    def frame_of(self, beat):
        return self.origin_frame + round(Fraction((beat - self.origin_beat) * 60 * RATE, self.bpm))

    def send(self, grid, command):
        if not (grid and self.bpm):
            return self.run(*command)
        beat = self.origin_beat + Fraction((self.frame - self.origin_frame) * self.bpm, 60 * RATE)
        self.waiting.append((math.ceil(beat / grid) * grid, command))

    def advance(self, frame):
        while self.waiting and self.frame_of(beat := min(beat for beat, _ in self.waiting)) <= frame:
            due = [command for at, command in self.waiting if at == beat]
            self.waiting = [each for each in self.waiting if each[0] != beat]
            self.frame, before = self.frame_of(beat), self.terrain
            for command in due:
                self.run(*command)
            if self.terrain != before and not any(address in JUMPS for address, *_ in due):
                self.impacts.append(self.frame)
        self.frame = frame

    def run(self, address, *args):
        if address == "/beat/start":
            self.bpm, self.terrain = BPM[args[0]], ("field", "sea")[args[0] - 1]
        if address in ("/beat/stop", "/reset"):
            self.bpm = None
        if address in JUMPS:
            self.waiting, self.origin_frame, self.origin_beat = [], self.frame, args[-1] if args else 0
        if address in ("/terrain", "/reset"):
            self.terrain = args[0] if args else "field"
        if address == "/play":
            self.drips.append((self.frame, args[1]))
        if address == "/reset":
            self.drips = [drip for drip in self.drips if drip[0] < self.frame]
        if address == "/ping":
            self.echoes.append(self.frame + RATE // 2)
        if address in ("/death", "/ambience/start", "/ambience/stop", "/reset"):
            self.muffle_hz = DEAD_HZ if address == "/death" else OPEN_HZ
            self.echoes = [frame for frame in self.echoes if frame < self.frame]


def random_command(chance, number):
    commands = {
        ("/beat/start", chance.choice([1, 2]), chance.randrange(8)): 3,
        ("/beat/seek", chance.randrange(16)): 1,
        ("/beat/stop",): 0.5,
        ("/reset",): 0.3,
        ("/terrain", chance.choice(["field", "sea", "burrow"])): 8,
        ("/play", "drip", number / 256): 5,
        ("/ping", 7): 1,
        (chance.choice(["/death", "/ambience/start", "/ambience/stop"]),): 2,
    }
    return chance.choices(list(commands), list(commands.values()))[0]


@pytest.mark.parametrize("seed", range(8))
def test_the_server_agrees_with_the_model(project, seed):
    chance, model = random.Random(seed), Model()
    game = Caller(stepped_dispatcher(project))
    for number in range(1, 120):
        frames = 2 * chance.randrange(3000) + 2 + (number == 1)  # so that no command is sent on a beat
        game.step(frames / RATE)
        model.advance(game.status()["frame"])
        grid, command = chance.choice([0, 1, 1, 4, 4]), random_command(chance, number)
        game(*{0: [], 1: ["/next/beat"], 4: ["/next/bar"]}[grid], *command)
        model.send(grid, command)
        assert game.status()["terrain"] == model.terrain
    game.step(1.1)
    model.advance(game.status()["frame"])
    game.step(0.7)
    assert game.status()["muffle_hz"] == model.muffle_hz
    game.dispatcher.finish()

    def heard(name):
        return [event for event in game.dispatcher.log if event["name"] == name]

    assert [(event["frame"], event["gain"]) for event in heard("drip")] == model.drips
    assert [event["frame"] for event in heard("impact")] == model.impacts
    assert [event["frame"] for event in heard("echo")] == model.echoes
    assert model.drips


GRIDS = {0: "", 1: "/next/beat ", 4: "/next/bar "}


def random_sheet(chance, count):
    """Each command with its frame, its grid and whether the music is playing when it is sent."""
    model, frame = Model(), 1
    for number in range(1, count):
        model.advance(frame := frame + 2 * chance.randrange(3000) + 2)
        grid, command = chance.choice([0, 1, 1, 4, 4]), random_command(chance, number)
        yield frame, grid, command, bool(model.bpm)
        model.send(grid, command)


def cue(frame, grid, *command):
    return f"{frame / RATE} {GRIDS[grid]}{' '.join(map(str, command))}"


TAKEN_BACK = [
    ("/beat/pause", "/beat/resume"),
    ("/beat/speed 0.5", "/beat/speed 1"),
    ("/fever 1", "/fever 0"),
    ("/beat/loop 0 64", "/beat/loop"),
    ("/next/beat /fever 1", "/next/beat /fever 0"),
    ("/next/bar /beat/pause", "/next/bar /beat/resume"),
]


@pytest.mark.parametrize("seed", range(4))
def test_changes_that_are_taken_back_alter_no_sample_and_no_note(project, seed):
    chance, plain, wavering = random.Random(seed), [], []
    for frame, grid, command, is_playing in random_sheet(chance, 70):
        if is_playing:
            wavering += [cue(frame, 0, each) for each in chance.choice(TAKEN_BACK)]
        if command[0] == "/terrain":
            wavering.append(cue(frame, grid, "/terrain", "mountain"))
        for sheet in (plain, wavering):
            sheet.append(cue(frame, grid, *command))
    one, other = (render(sheet, 5.5, project=project, stems=False) for sheet in (plain, wavering))
    assert len(wavering) > len(plain) + 40 and other.refusals == one.refusals
    for kind in ("note", "sound", "terrain"):
        assert other.events(kind=kind) == one.events(kind=kind)
    assert np.array_equal(one.master, other.master)


@pytest.mark.parametrize("seed", range(6))
def test_an_ending_leaves_no_duck_muffle_or_echo_behind(project, seed):
    chance = random.Random(seed)
    sheet = [cue(frame, grid, *command) for frame, grid, command, _ in random_sheet(chance, 30)]
    sheet += ["4 /beat/start 1", "4 /ambience/start", "4 /ping 14", *["4.01 /death"] * (seed % 2)]
    endings = (["/reset"], ["/beat/stop", "/ambience/stop"], ["/ambience/stop", "/beat/stop"])[seed % 3]
    sheet += [f"4.02 {ending}" for ending in endings]  # while the first kick dips the music
    probes = ["4.035 /play under-the-kick", "12 /play bright"]
    after, fresh = (render(cues, 12.1, project=project) for cues in (sheet + probes, probes))
    assert after.frames("kick")[-1] == 4 * RATE
    assert not [frame for frame in after.frames("echo") if frame >= 4.02 * RATE]
    ducked, tails_over = slice(round(4.035 * RATE), None), slice(12 * RATE, None)
    assert np.allclose(after.stem("ducked")[ducked], fresh.stem("ducked")[ducked], atol=1e-6)
    assert np.allclose(after.master[tails_over], fresh.master[tails_over], atol=1e-4)
    assert np.abs(fresh.stem("ducked")).max() > 0.05
