"""/emitters/move, and that a batch of moves sounds exactly as the same moves do one by one."""

import math
import random
import struct

import numpy as np
import pytest

from beatwell.engine.parked_sounds import ParkedSounds
from beatwell.errors import Refusal
from beatwell.takes.recorder import TakeFiles
from support.rendering import render
from support.servers import bundle, packet
from support.stepping import Caller, sent, stepped_dispatcher
from support.tones import hear, tones

SOUNDS = """\
  horn:
    file: samples/hum.wav
    loop: true
    voices: 99
    cone: {inner: 40, outer: 200, db: -9, occlusion: 0.5}
    distance: {silent: 25, air: 0.6}
    size: 4
    send: 0.1
  siren: {file: samples/beep.wav, doppler: 2, voices: 99}
  chirp: {file: samples/beep.wav, voices: 99}
  pair: {loop: true, layers: [{file: samples/hum.wav, pan: -0.5}, {file: samples/ramp.wav, level: 0.5}]}
  whine:
    file: samples/hum.wav
    loop: true
    moves: [{param: emitter.speed, target: speed, points: {0: 1, 50: 2}}]
"""


def places(game):
    game("/sync")
    return game.dispatcher.conductor.emitters.places()


def batch(tags, *entries):
    """In those OSC types, which `packet` cannot all choose."""

    def padded(text):
        return text.encode() + bytes(4 - len(text.encode()) % 4)

    ids = (padded(id) if tags[0] == "s" else struct.pack(">i", id) for id, *_ in entries)
    numbers = (struct.pack(">" + tags[1:], *place) for _, *place in entries)
    body = b"".join(id + place for id, place in zip(ids, numbers, strict=True))
    return padded("/emitters/move") + padded("," + tags * len(entries)) + body


@pytest.mark.parametrize("tags", ["sfff", "sddd", "ifff", "iddd", "siii"])
def test_it_places_each_emitter_whichever_of_them_a_message_names(tags):
    game, dice, expected = Caller(stepped_dispatcher(tones())), random.Random(1), {}
    ids = range(256) if tags[0] == "i" else [f"{'é' * (n % 5)}Car{n}" for n in range(256)]
    for count in (256, 256, 1, 40, 3):
        entries = [(id, *(dice.randrange(-99, 99) for _ in "xyz")) for id in dice.sample(ids, count)]
        assert game.raw(batch(tags, *entries)) == []
        expected |= {str(id).lower(): tuple(place) for id, *place in entries}
        assert places(game) == expected


@pytest.mark.parametrize("bad", [math.nan, math.inf, -2e9])
@pytest.mark.parametrize("is_known", [False, True])
def test_a_bad_entry_is_named_and_the_rest_are_applied(bad, is_known):
    game = Caller(stepped_dispatcher(tones()))
    if is_known:
        game.raw(batch("sfff", ("a", 0, 0, 0), ("b", 9, 9, 9), ("c", 0, 0, 0)))
    ((text,),) = sent(game.raw(batch("sfff", ("a", 1, 2, 3), ("b", 4, bad, 6), ("c", 7, 8, 9))), "/error")
    assert text.startswith("/emitters/move: entry 2, 'b': y: expected a finite number")
    assert places(game) == {"a": (1, 2, 3), "c": (7, 8, 9)} | ({"b": (9, 9, 9)} if is_known else {})


@pytest.mark.parametrize("z", [(), (3.0,)])
def test_a_long_bundle_of_known_moves_keeps_the_rules_of_a_short_one(z):
    game = Caller(stepped_dispatcher(tones()))

    def moves(x, bad=None, **timetag):
        xs = [math.nan if id == bad else x for id in range(20)]
        return game.raw(
            bundle(*(packet("/emitter/move", id, x, 2.0, *z) for id, x in enumerate(xs)), **timetag)
        )

    for x in (1.0, 5.0):
        assert moves(x) == [] and set(places(game).values()) == {(x, 2, *(z or [0]))}
    ((text,),) = sent(moves(6.0, bad=7), "/error")
    assert text.startswith("/emitter/move: x: expected")
    moves(9.0, in_seconds=5)
    assert [x for x, _, _ in places(game).values()] == [5 if id == 7 else 6 for id in range(20)]


def test_a_journal_of_many_lone_moves_replays_to_the_same_samples(tmp_path):
    project = tones("doppler: 1, voices: 99")
    game = Caller(stepped_dispatcher(project, files=TakeFiles(journal=tmp_path / "take.cues")))
    for turn in range(5):
        for id in range(300):
            game("/emitter/move", id, id / 20 + turn / 3, 2.0)
        game("/emitter/play", turn, "hum", 0.1)
        game.step(0.032)
    game.dispatcher.finish()
    journal, audio = (tmp_path / "take.cues").read_text("utf-8"), np.concatenate(game.dispatcher.audio)
    assert np.array_equal(audio, render(journal, 0.16, project=project).master) and audio.any()
    assert journal.count("/emitters/move") == 8


def test_the_rest_of_a_batch_waits_for_its_beat():
    game = Caller(stepped_dispatcher(tones()))
    game("/beat/start")
    text = game.error("/at", 1, "/emitters/move", "", 1, 1, 1, "b", 1, 2, 3, "c", "left", 0, 0)
    assert "entry 1, '': id: expected" in text and text.endswith("1 more were left out too")
    assert places(game) == {}
    game.step(1)
    assert places(game) == {"b": (1, 2, 3)}


def test_a_cue_sheet_with_a_bad_entry_is_refused():
    with pytest.raises(Refusal, match="entry 2, 'b': x: expected a finite number"):
        hear(["0 /emitters/move a 1 2 3 b nan 0 0"], 0.1)


def test_a_batch_that_is_cut_short_or_too_long_is_refused_whole():
    game = Caller(stepped_dispatcher(tones()))
    entries = [(id, 1, 2, 3) for id in range(257)]
    game.raw(batch("ifff", *entries[:256]))
    game.raw(batch("ifff", *entries[1:]))
    game("/emitter/remove")
    assert "expected id x y z for each, got 7" in game.error("/emitters/move", "a", 1, 2, 3, "b", 1, 2)
    assert "at most 256" in sent(game.raw(batch("ifff", *entries)), "/error")[0][0]
    assert "malformed" in sent(game.raw(batch("ifff", *entries[:9])[:-4]), "/error")[0][0]
    assert game("/emitters/move") == [] and places(game) == {}


def test_the_last_place_of_an_emitter_that_comes_twice_counts():
    game = Caller(stepped_dispatcher(tones()))
    game.raw(batch("ifff", *((id % 20, id, 0, 0) for id in range(40))))
    assert places(game) == {str(id): (id + 20, 0, 0) for id in range(20)}


def test_past_the_limit_on_emitters_those_that_exist_are_still_moved():
    game = Caller(stepped_dispatcher(tones()))
    for first in range(0, 4096, 256):
        game.raw(batch("ifff", *((id, 0, 0, 0) for id in range(first, first + 256))))
    replies = game("/emitters/move", "new", 1, 1, 1, 7, 1, 2, 3) + game("/sync")
    assert "'new': at most 4,096 emitters" in sent(replies, "/error")[0][0]
    assert places(game)["7"] == (1, 2, 3)


def play_a_scene(seed, voices, in_batches):
    """Sixty emitters wander in and out of earshot, while all else that can be done to them is done."""
    game = Caller(
        stepped_dispatcher(tones("doppler: 1, voices: 99", f"{SOUNDS}server: {{voices: {voices}}}"))
    )
    dice, ids = random.Random(seed), range(60)
    at = {id: [dice.uniform(-22, 22), dice.uniform(-22, 22), dice.uniform(-3, 3)] for id in ids}
    game("/headphones", seed % 2)
    for id in ids:
        game("/emitter/move", id, *at[id])
        game("/emitter/play", id, dice.choice(["hum", "hum", "hum", "horn", "horn", "pair", "whine"]), 0.05)
    for turn in range(80):
        game.step(dice.choice([0, 0.01, 0.016, 0.03]))
        moved = dice.sample(ids, dice.choice([5, 50, 60, 60]))
        for id in moved:
            at[id] = [each + dice.uniform(-0.7, 0.7) for each in at[id]]
        packets = [packet("/emitter/move", id, *at[id]) for id in moved]
        if in_batches:
            for data in (
                [
                    batch("ifff", *((id, *at[id]) for id in half))
                    for half in (moved[:1], moved[1:25], moved[25:])
                ],
                [bundle(*packets)],
                packets,
            )[turn % 3]:
                game.raw(data)
        for data in () if in_batches else packets:
            game.raw(data)
            game("/sync")
        for id in moved if turn % 5 == 0 else ():
            game("/emitter/face", id, dice.uniform(0, 360))
            if not in_batches:
                game("/sync")
        id = dice.choice(ids)
        message = dice.choice(
            [
                *[("/emitter/play", id, dice.choice(["siren", "chirp", "hum"]), 0.05)] * 3,
                ("/listener", dice.random(), dice.random(), 0, 9.0 * turn, 20, 5),
                ("/emitter/set", id, dice.choice(["gain", "semitones", "pan"]), dice.random(), turn % 2 / 5),
                ("/emitter/reverb", id, "cave", dice.random()),
                ("/emitter/pause", id, turn % 2),
                ("/bus/pause", "effects", int(turn % 7 == 0)),
                ("/emitter/stop", id, 0.2),
                ("/emitter/free", id),
                ("/emitter/jump", id, 1, 2),
            ]
        )
        assert sent(game(*message), "/error") == []
    status = game.status()
    game.dispatcher.finish()
    assert status["faults"] == 0
    return np.concatenate(game.dispatcher.audio), game.dispatcher.log, status["sounding"], status["dropped"]


@pytest.mark.parametrize(("seed", "voices"), [(0, 128), (1, 128), (2, 30), (3, 30)])
def test_a_batch_gives_the_samples_of_its_moves_one_by_one(seed, voices, monkeypatch):
    move, in_columns = ParkedSounds.move, []

    def counted(parked, seats, heard):
        in_columns.append(np.count_nonzero(seats))
        return move(parked, seats, heard)

    audio, *rest = play_a_scene(seed, voices, in_batches=False)
    monkeypatch.setattr(ParkedSounds, "move", counted)
    batch_audio, *batch_rest = play_a_scene(seed, voices, in_batches=True)
    assert sum(in_columns) > 500 and np.abs(audio).max() > 0.005
    assert np.array_equal(audio, batch_audio) and rest == batch_rest
