"""Audio is a function of the project, the seed and the frames of the commands."""

import random
from functools import cache

import numpy as np
import pytest
import soundfile

from beatwell.takes.cues import read_sheet
from beatwell.takes.recorder import TakeFiles
from support.commands import COMMANDS
from support.rendering import RATE, project_of, render
from support.stepping import Caller, stepped_dispatcher

SCENE = """
0    /beat/start 5
0    /zones 6 sea
0.3  /hunter 1 eye 3 1 1
0.5  /ping 3 7.5 12
1.01 /beat/speed 1.3
1.5  /fever 1
2    /flashlight 0
2.2  /play moan 1 0.3 2.5
3.1  /death
"""


def test_two_renders_are_identical_with_or_without_stems():
    assert np.array_equal(render(SCENE, 4).master, render(SCENE, 4, stems=False).master)


def test_the_seed_moves_the_cave_and_never_the_music():
    one, other = render(SCENE, 3), render(SCENE, 3, seed=1)
    assert np.array_equal(one.stem("music"), other.stem("music"))
    assert not np.array_equal(one.stem("effects"), other.stem("effects"))


def test_the_stems_add_up_to_the_master():
    heard = render("0 /beat/start 2\n0 /terrain sea\n0 /tension 1\n0 /ping 4", 2)
    total = sum(heard.stem(name) for name in ("music", "effects", "ambience", "reverb"))
    assert np.corrcoef(total[:, 0], heard.master[:, 0])[0, 1] > 0.9999


def test_a_small_cache_changes_no_sample():
    sheet = [f"{n / 4} /play rockfall 0.3 0 {n % 24 / 4}" for n in range(48)]
    small = project_of("server: {sound_cache_seconds: 30}")
    assert np.array_equal(render(sheet, 13, project=small).master, render(sheet, 13).master)


def test_after_a_reset_it_plays_as_a_new_server_does():
    later = [
        f"{float(time) + 4} {rest}"
        for time, rest in (line.split(None, 1) for line in SCENE.strip().splitlines())
    ]
    again = render([SCENE, "3.5 /volume lead 0.2", "3.9 /ping 30", "4 /reset", *later], 8).master
    assert np.array_equal(again[4 * RATE :], render(SCENE, 4).master)


@pytest.mark.parametrize("before", ["/beat/start 3 0 2", "/tension 1", "/volume master 0.1"])
def test_what_is_sent_on_the_frame_of_a_reset_finds_every_control_at_rest(before):
    def start(at):
        return [f"{at} /beat/start", f"{at} /ambience/start", f"{at} /ping 3 7"]

    again = render([f"0 {before}", "1.6 /reset", *start(1.6)], 2.6).master
    assert np.array_equal(again[round(1.6 * RATE) :], render(start(0), 1).master)


def test_a_command_within_the_fade_of_a_panic_replays_exactly():
    game = Caller(stepped_dispatcher())
    for address, seconds in (("/death", 0.05), ("/panic", 0.002), ("/death", 0.01)):
        game(address)
        game.step(seconds)
    game.dispatcher.finish()
    replay = render("0 /death\n0.05 /panic\n0.052 /death", 0.062, stems=False)
    assert np.array_equal(np.concatenate(game.dispatcher.audio), replay.master)


def test_a_first_move_that_is_replaced_on_its_frame_changes_nothing_before_it():
    first = "0 /beat/start last-light 0 0.25\n0.001 /beat/stop\n"
    twice = first + "0.02 /beat/start glass-tide\n0.02 /beat/start last-light"
    before = slice(0, round(0.015 * RATE))
    assert np.array_equal(*(render(sheet, 0.03, stems=False).master[before] for sheet in (first, twice)))


def test_a_reset_is_silent_at_once():
    assert not render(f"{SCENE}2.501 /reset", 3).master[round(2.501 * RATE) :].any()


MIX = """
    buses:
      world:
        effects:
          wall: {type: lowpass, hz: 20000}
          echo: {type: delay, beats: 0.5}
          talk: {type: duck, key: music, gain: 0.5}
      effects: {to: world}
    snapshots:
      indoors: {set: {world.wall.hz: 600, parts.lead.gain: 2}}
    actions:
      enter: [/play click, /snapshot indoors 1]
    loops:
      riff: {sound: bass, notes: c2 . eb2, step: 1/2, bus: world}
"""


@cache
def mixed():
    return project_of(MIX, ["fr"])


def random_value(chance, argument, wild):
    if chance.random() < wild:
        return chance.choice([float("nan"), float("inf"), -1e30, 1e30, 1e-30, "", "x", -1, 0, True])
    if argument.kind:
        return chance.choice(mixed().names(argument.kind))
    if choices := getattr(argument, "choices", ()):
        return chance.choice(choices)
    if argument.name == "port":
        return 0
    if argument.name in ("beat", "from", "to"):
        return chance.uniform(-2, 12)
    low, high = (
        (-8 if argument.low is None else argument.low),
        (8 if argument.high is None else argument.high),
    )
    return (
        chance.randint(low, high)
        if argument.tag != "f"
        else chance.choice([low, high, chance.uniform(low, high)])
    )


def random_message(chance, wild):
    command = chance.choice([c for c in COMMANDS.values() if c.address not in ("/step", "/link")])
    if chance.random() < 0.05:
        command = COMMANDS["/beat/start"]
    args = [
        random_value(chance, a, wild) for a in command.args * (chance.randrange(5) if command.repeats else 1)
    ]
    return (
        [command.address, *args[:-1], *random_message(chance, wild)]
        if command.wraps
        else [command.address, *args]
    )


@pytest.mark.parametrize("rate", [22_050, 44_100, 48_000, 96_000])
@pytest.mark.parametrize("seed", range(2))
def test_random_commands_stay_under_the_ceiling_and_replay_exactly(rate, seed, tmp_path, caplog):
    chance = random.Random(f"{rate}/{seed}")
    files = TakeFiles(record=tmp_path / "take.wav", journal=tmp_path / "take.cues")
    game = Caller(stepped_dispatcher(mixed(), rate=rate, seed=seed, files=files))
    game("/play", "click")  # the draws may mute everything from the start
    game.step(0.02)
    for _ in range(250):
        game(*random_message(chance, wild=0.08))
        if chance.random() < 0.6:
            game.step(chance.choice([0, 0.001, chance.random() / 10]))
    game.dispatcher.finish()

    assert not [record for record in caplog.records if record.exc_info]
    take, _ = soundfile.read(files.record, dtype="float32")
    assert 0.01 < np.abs(take).max() <= 1
    sheet = read_sheet(files.journal, mixed())
    replay = render(
        files.journal.read_text(), sheet.end_seconds, project=mixed(), seed=seed, rate=rate, stems=False
    )
    assert np.array_equal(replay.master, take)
    assert replay.log == game.dispatcher.log
