"""What is drawn from the seed, and which sounds are left out."""

import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from beatwell.takes.recorder import TakeFiles
from support.listening import band, decibels, pitch_hz, rms
from support.rendering import RATE, project_of, render
from support.stepping import Caller, stepped_dispatcher
from support.tones import HZ, LEVEL, hear, tones

STEP = "  step: {file: samples/step-*.wav, %s}\n"
PIP = "  pip: {layers: [{tone: sine, hz: 500, level: 0.25, seconds: 0.09, sustain: 1}], %s}\n"


def every_tenth(name, count):
    return [f"{n / 10} /play {name}" for n in range(count)]


def steps_heard(cues, count, seed=0, keys=""):
    audio = hear(cues, count / 10, more=STEP % keys, seed=seed).audio
    return [round(pitch_hz(audio, n / 10, n / 10 + 0.05), -2) for n in range(count)]


def test_each_variation_is_drawn_and_never_twice_running():
    heard = steps_heard(every_tenth("step", 80), 80)
    assert all(first != second for first, second in pairwise(heard))
    assert Counter(heard).keys() == {400, 600, 800, 1000} and min(Counter(heard).values()) > 10


def test_each_layer_draws_by_itself():
    left, right = ("[" + ", ".join(f"samples/step-{n}.wav" for n in range(count)) + "]" for count in (3, 2))
    more = f"  pair: {{layers: [{{file: {left}, pan: -1}}, {{file: {right}, pan: 1}}]}}\n"
    audio = hear(every_tenth("pair", 30), 3, more=more).audio
    sides = [[round(pitch_hz(side, n / 10, n / 10 + 0.05), -2) for n in range(30)] for side in audio.T]
    assert all(first != second for side in sides for first, second in pairwise(side))
    assert set(zip(*sides, strict=True)) == {(a, b) for a in (400, 600, 800) for b in (400, 600)}


def test_a_play_that_is_not_heard_does_not_let_a_variation_repeat():
    far = ["0 /emitter/move far 0 99", *(f"{n / 10 + 0.07} /emitter/play far step" for n in range(30))]
    assert all(first != second for first, second in pairwise(steps_heard(every_tenth("step", 30) + far, 30)))


def test_draws_come_from_the_seed_and_no_other_sound_moves_them():
    def drawn(cues, seed):
        heard = hear(cues, 1.2, "vary: {db: 3}", STEP % "vary: {semitones: 2, db: 2}", seed)
        return [(event["gain"], event["semitones"]) for event in heard.events("step")]

    steps = every_tenth("step", 6)
    assert drawn(steps, 5) == drawn([*steps, "0.15 /play hum"], 5) != drawn(steps, 6)
    again = ["0.6 /reset", *(f"{0.6 + n / 10} /play step" for n in range(6))]
    assert drawn(steps + again, 5) == 2 * drawn(steps, 5)


@pytest.mark.parametrize(
    "sound", ["  pip: {file: samples/hum.wav, %s}\n", PIP], ids=["recorded", "synthesized"]
)
def test_pitch_and_level_vary_each_way_and_the_log_says_how(sound):
    heard = hear(every_tenth("pip", 60), 6, more=sound % "vary: {semitones: 1, db: 2}")
    spans = [(n / 10 + 0.01, n / 10 + 0.07) for n in range(60)]
    semitones = [12 * np.log2(pitch_hz(heard.audio, *span) / HZ) for span in spans]
    db = [decibels(rms(heard.audio, *span) * np.sqrt(2) / LEVEL) for span in spans]
    assert -1.02 < min(semitones) < -0.8 and 0.8 < max(semitones) < 1.02
    assert -2.05 < min(db) < -1.6 and 1.6 < max(db) < 2.05
    assert [event["semitones"] for event in heard.log] == pytest.approx(semitones, abs=0.02)
    assert [decibels(event["gain"]) for event in heard.log] == pytest.approx(db, abs=0.05)


def test_a_second_play_within_the_cooldown_is_left_out():
    cues = [f"{at} /play pip" for at in (0, 0, 0.04, 0.06, 0.09, 0.12)] + ["0.15 /emitter/play a pip"]
    assert hear(cues, 0.3, more=PIP % "cooldown_seconds: 0.06").times("pip") == [0, 0.06, 0.12]


def test_a_play_that_is_too_far_starts_no_cooldown():
    cues = ["0 /emitter/move a 0 99", "0 /emitter/play a pip", "0.01 /play pip"]
    assert hear(cues, 0.2, more=PIP % "cooldown_seconds: 1").times("pip") == [0.01]


def survivors(plays, voices=2, at=0.3):
    """Plays a tone for each (keys of its layer, keys of its sound, gain), and says which still sound."""
    sounds = "".join(
        f"  t{n}: {{layers: [{{tone: sine, hz: {1000 * (n + 1)}, seconds: 2, {layer}}}], {keys}}}\n"
        for n, (layer, keys, _) in enumerate(plays)
    )
    cues = [f"{n / 20} /play t{n} {gain}" for n, (_, _, gain) in enumerate(plays)]
    audio = render(
        cues, at + 0.1, project=project_of(f"server: {{voices: {voices}}}\nsounds:\n{sounds}")
    ).master
    return [n for n in range(len(plays)) if band(audio, 1000 * n + 900, 1000 * n + 1100, at) > 1e-5]


STEADY, FAINT, DYING = "sustain: 1", "sustain: 1, level: 0.01", "sustain: 0.02, decay: 0.005"


@pytest.mark.parametrize(
    ("plays", "left"),
    [
        ([(STEADY, "", 1), (STEADY, "", 1), (STEADY, "", 1)], [1, 2]),
        ([(STEADY, "", 1), (STEADY, "", 0.3), (STEADY, "", 0.5)], [0, 2]),
        ([(STEADY, "", 1), (STEADY, "", 0.5), (STEADY, "", 0.3)], [0, 1]),
        ([(STEADY, "", 0.5), (FAINT, "", 1), (STEADY, "", 0.5)], [0, 2]),
        ([(STEADY, "", 0.5), (DYING, "", 1), (STEADY, "", 0.2)], [0, 2]),
        ([(STEADY, "priority: 1", 0.1), (STEADY, "", 1), (STEADY, "", 1)], [0, 2]),
        ([(STEADY, "", 1), (STEADY, "", 0.9), (STEADY, "priority: 1", 0.1)], [0, 2]),
        ([(STEADY, "", 0.1), (STEADY, "", 0.1), (STEADY, "priority: -1", 1)], [0, 1]),
    ],
    ids=["oldest", "quietest", "newcomer", "faint", "decayed", "kept", "important", "unimportant"],
)
def test_past_the_limit_the_least_important_gives_way_and_then_the_quietest(plays, left):
    assert survivors(plays) == left


def test_a_sounds_own_limit_follows_the_same_rule_and_takes_no_other():
    cues = ["0 /play hum 0.01", "0 /play pip 1", "0.01 /play pip 0.5", "0.02 /play pip 1"]
    heard = hear(cues, 0.3, more=PIP % "voices: 1")
    assert heard.times("pip") == [0, 0.02] and rms(heard.audio, 0.2) > 0


def test_a_random_level_does_not_keep_a_sound_from_cutting_off_itself():
    cues = [f"{n / 100} /play pip" for n in range(20)]
    assert len(hear(cues, 0.3, more=PIP % "voices: 1, vary: {db: 6}").events("pip")) == 20


def test_a_muted_sound_gives_way_first():
    cues = ["0 /volume ambience 0", "0.1 /play hum", "0.2 /play pip 0.01"]
    assert hear(cues, 0.3, "bus: ambience", PIP % "" + "server: {voices: 1}").times("pip") == [0.2]


def test_status_says_what_sounds_and_why_others_did_not():
    game = Caller(
        stepped_dispatcher(tones(more=PIP % "cooldown_seconds: 1, bus: ambience" + "server: {voices: 2}"))
    )
    game("/volume", "ambience", 0)
    game("/emitter/move", "far", 0, 99)
    game("/emitter/move", "radio", 0, 2)
    game("/emitter/play", "far", "beep")
    game("/emitter/play", "radio", "hum")
    for name in ("pip", "pip", "beep"):
        game("/play", name)
    status = game.status()
    assert status["sounding"] == [
        {"name": "beep", "emitter": None, "bus": "effects", "gain": 1},
        {"name": "hum", "emitter": "radio", "bus": "effects", "gain": 0.5},
    ]
    assert [(each["name"], each["emitter"], each["reason"]) for each in status["left_out"]] == [
        ("beep", "far", "too far"),
        ("pip", None, "muted"),
        ("pip", None, "cooldown"),
        ("pip", None, "voice limit"),
    ]
    for _ in range(100):
        game("/play", "pip")
    assert len(game.status()["left_out"]) == 8


@pytest.mark.parametrize("seed", [1, 2])
def test_a_journal_of_emitters_and_variations_replays_to_the_same_samples(tmp_path, seed):
    project = tones("doppler: 1, voices: 2", STEP % "vary: {semitones: 1, db: 2}, cooldown_seconds: 0.03")
    game = Caller(stepped_dispatcher(project, seed=seed, files=TakeFiles(journal=tmp_path / "take.cues")))
    dice = random.Random(seed)
    for _ in range(500):
        id, number = dice.choice("abcd"), dice.uniform(-1, 1)
        messages = [
            *[("/emitter/move", id, 3 * number, dice.choice([2, 3, 4, 5, 40]))] * 4,
            *[("/listener", number, 0, 0, 40 * number)] * 2,
            *[("/emitter/play", id, dice.choice(["hum", "step", "beep", "drip"]))] * 3,
            (
                "/emitter/set",
                id,
                dice.choice(["gain", "semitones", "pan", "occlusion"]),
                number,
                dice.random() / 3,
            ),
            ("/emitter/pause", id, int(number > 0.5)),
            dice.choice([("/emitter/stop", id, dice.random() / 3), ("/emitter/remove", id)]),
        ]
        assert game(*dice.choice(messages)) == []
        if dice.random() < 0.5:
            game.step(dice.randrange(1, 1000) / RATE)
    game.dispatcher.finish()
    live = np.concatenate(game.dispatcher.audio)
    replay = render(
        (tmp_path / "take.cues").read_text(), len(live) / RATE, project=project, seed=seed, stems=False
    )
    assert rms(live) > 0.02 and np.array_equal(live, replay.master)
    assert replay.log == game.dispatcher.log
