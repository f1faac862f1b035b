"""What each kind of container plays, against sums of its files."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
import soundfile

from beatwell.packs import load_project
from support.containers import CENTRE, FILES, TONES, hear, laid, level, write
from support.listening import cut, pan_of, peak, pitch_hz
from support.rendering import RATE, render
from support.tones import LEVEL, assert_no_click, sine


def same(audio, expected):
    assert np.abs(audio - expected).max() < 1e-5


def chosen(heard, name):
    return [event["child"] for event in heard.events(name)]


def test_all_plays_its_children_together_with_their_gains_and_delays():
    heard = hear("x: {all: [a, {sound: b, delay: 0.05, gain: 0.5}], gain: 0.8}", "0.1 /play x 0.5", 0.5)
    same(heard.left, 0.4 * laid(0.5, (0.1, "a"), (0.15, 0.5 * FILES["b"])))


def test_a_sequence_has_no_gap_and_no_overlap():
    heard = hear("x: {sequence: [a, b, {sound: a, delay: 0.1}, c]}", "0.01 /play x", 1)
    same(heard.left, laid(1, (0.01, "a"), (0.11, "b"), (0.41, "a"), (0.51, "c")))


def test_containers_nest_with_gains_multiplied_and_semitones_added():
    sounds = """
        x: {sequence: [{sound: y, gain: 0.5, semitones: 7}, a], gain: 0.5}
        y: {all: [{sound: long, semitones: 5, gain: 2}], gain: 0.5}
    """
    heard = hear(sounds, "0 /play x 1 0 -24", 5)
    assert level(heard.left, 1000, 0.5, 3.5) == pytest.approx(0.25, rel=0.01)
    assert heard.times("a") == [4.0]
    assert level(heard.left, 125, 4.05, 4.35) == pytest.approx(0.5, rel=0.01)


def test_a_looping_sequence_begins_again_on_the_frame():
    heard = hear("x: {sequence: [a, b], loop: true}", "0 /play x", 0.9)
    same(heard.left, np.tile(laid(0.3, (0, "a"), (0.1, "b")), 3))


@pytest.mark.parametrize("semitones", [0, -5, 0.37, 7])
@pytest.mark.parametrize("file_rate", [48_000, 44_100, 22_050])
def test_a_tone_that_is_cut_into_a_sequence_stays_whole(tmp_path, file_rate, semitones):
    """The cuts fall anywhere in its cycle. The loop is whole cycles, and a tail follows it in its file."""
    tone = LEVEL * np.cos(2 * np.pi * 450 * np.arange(2 * file_rate) / file_rate)
    write(tmp_path, "x: {sequence: [one, two, three, four]}\nthree: {loop: [0.1, 0.3]}")
    for name, piece in zip(
        ("one", "two", "three", "four"), np.split(tone, [3001, 5555, 5555 + file_rate // 2]), strict=True
    ):
        soundfile.write(tmp_path / "samples" / f"{name}.wav", piece, file_rate, "FLOAT")
    cues = [f"0 /emitter/play e x 1 {semitones}", "0.9 /emitter/release e"]
    audio = render(cues, 1.8, project=load_project(tmp_path)).master[:, 0] / CENTRE
    expected = LEVEL * np.cos(2 * np.pi * 450 * 2 ** (semitones / 12) * np.arange(len(audio)) / RATE)
    assert np.abs(audio - expected).max() < 1e-3 * LEVEL


def test_a_random_never_draws_the_same_twice_running():
    heard = hear("x: {random: [a, b, c]}", [f"{n * 0.4} /play x" for n in range(60)], 24)
    draws = chosen(heard, "x")
    assert all(one != next_one for one, next_one in pairwise(draws)) and set(draws) == {"a", "b", "c"}
    same(heard.left, laid(24, *((n * 0.4, name) for n, name in enumerate(draws))))


def test_a_random_draws_by_weight():
    heard = hear(
        "x: {random: [a, {sound: b, weight: 3}], voices: 99}",
        [f"{n / 100} /play x 0.01" for n in range(800)],
        8,
    )
    assert Counter(chosen(heard, "x"))["b"] == pytest.approx(600, abs=4 * (800 * 0.25 * 0.75) ** 0.5)


def test_a_looping_random_draws_again_with_no_gap_and_a_release_lets_its_child_end():
    heard = hear("x: {random: [a, b], loop: true}", "0 /emitter/play e x; 0.95 /emitter/release e", 2)
    children = [event["name"] for event in heard.log if event.get("parent")]
    starts = np.cumsum([0, *(TONES[name][1] for name in children)])
    assert starts[-2] < 0.95 < starts[-1]
    same(heard.left, laid(2, *zip(starts, children, strict=False)))


def test_draws_come_from_the_seed_and_from_no_other_sound():
    def draws(seed, more=()):
        sounds, cues = (
            "x: {random: [a, b, c]}\ny: {random: [a, b, c]}",
            [f"{n / 2} /play x" for n in range(12)],
        )
        return chosen(hear(sounds, [*cues, *more], 6, seed=seed), "x")

    assert draws(1) == draws(1, [f"{n / 3} /play y" for n in range(12)]) != draws(2)


SWITCH = "x: {switch: surface, cases: {grass: a, metal: b}, otherwise: c}"


@pytest.mark.parametrize(
    ("cues", "child"),
    [
        ("0 /param rpm 0", "c"),
        ("0 /param surface grass", "a"),
        ("0 /param surface METAL", "b"),
        ("0 /param surface 2", "b"),
        ("0 /param surface metal; 0 /emitter/param e surface grass", "a"),
        ("0 /emitter/param e surface 1; 0 /param surface metal", "a"),
        ("0 /emitter/param other surface grass", "c"),
    ],
)
def test_a_switch_plays_the_case_of_the_emitters_label_or_else_the_global_one(cues, child):
    heard = hear(SWITCH, f"{cues}; 0 /emitter/play e x; 0.05 /param surface stone", 0.5)
    same(heard.left, laid(0.5, (0, child)))
    assert chosen(heard, "x") == [child]


def test_a_switch_with_no_case_plays_nothing_and_ends_at_once():
    heard = hear("x: {switch: surface, cases: {grass: a}}", "0.1 /emitter/play e x", 0.5)
    assert peak(heard.left) == 0 and [(each["kind"], each["frame"]) for each in heard.log] == [
        ("left out", 4800),
        ("emitter", 4800),
    ]


def test_a_looping_case_crossfades_when_the_label_changes():
    sounds = "x: {switch: surface, cases: {stone: low, grass: high}}"
    cues = "0 /emitter/play e x; 0.5 /param surface grass; 1 /param surface metal; 1.5 /param surface stone"
    audio = hear(sounds, cues, 2).left
    levels = [
        [level(audio, hz, at - 0.02, at + 0.02) for hz in (300, 700)] for at in (0.4, 0.6, 0.8, 1.3, 1.8)
    ]
    assert np.allclose(levels, [[1, 0], [0.5, 0.5], [0, 1], [0, 0], [1, 0]], atol=0.01)
    assert_no_click(audio)


def test_a_scatter_plays_a_child_after_each_gap_round_its_emitter():
    sounds = """
        x: {scatter: [a, b], gap_seconds: [0.3, 0.5], radius: [4, 4], distance: {silent: 1000}}
    """
    heard = hear(sounds, "0 /emitter/move e 0 10; 0 /emitter/play e x", 30)
    children = [event for event in heard.log if event.get("parent")]
    gaps = np.diff([0, *(event["frame"] / RATE for event in children)])
    assert 0.3 <= gaps.min() < 0.32 and 0.48 < gaps.max() <= 0.5
    assert all(one["name"] != next_one["name"] for one, next_one in pairwise(children))
    places = []
    for event in children[:-1]:
        start = event["frame"] / RATE
        distance, pan = (
            LEVEL / peak(heard.master, start, start + 0.1),
            pan_of(heard.master, start, start + 0.1),
        )
        places.append((distance * pan, distance * (1 - pan**2) ** 0.5 - 10))
    assert np.allclose(np.hypot(*np.transpose(places)), 4, atol=0.02)
    assert len({(x > 0, y > 0) for x, y in places}) == 4


def test_a_scatter_with_no_emitter_is_round_the_listener():
    sounds = "x: {scatter: [a], gap_seconds: [0.2, 0.2], radius: [2, 8]}"
    heard = hear(sounds, "0 /listener 500 500; 0 /play x", 8)
    distances = [1 / event["gain"] for event in heard.events("a")]
    assert len(distances) == 39 and 2 <= min(distances) < 3 and 7 < max(distances) <= 8


MINIGUN = "x: {sequence: [a, low, b]}"


@pytest.mark.parametrize(("released", "turns"), [(0.05, 1), (0.15, 1), (0.33, 3), (0.3999, 3)])
def test_a_sequence_stays_on_its_loop_until_a_release_ends_the_turn(released, turns):
    heard = hear(MINIGUN, f"0 /emitter/play e x; {released} /emitter/release e", 1)
    end = 0.1 + turns / 10
    same(heard.left, laid(1, (0, "a"), (0.1, np.tile(FILES["low"], turns)), (end, "b")))
    assert heard.events(kind="emitter")[0]["frame"] == round((end + 0.2) * RATE)


@pytest.mark.parametrize("released", [0.1, 0.45, 0.595, 0.6])
def test_a_released_loop_goes_on_to_the_rest_of_its_file(released):
    """Its loop is whole cycles of a tone that grows louder after it."""
    heard = hear(
        "x: {file: samples/long.wav, loop: [0.2, 0.3]}",
        f"0 /emitter/play e x; {released} /emitter/release e",
        3,
    )
    end = 2 + max(0, (released + 1e-9 - 0.2) // 0.1) * 0.1
    same(heard.left, laid(3, (0, sine(2000, end))))


def test_a_released_loop_with_nothing_after_it_fades_over_its_release():
    audio = hear("low: {loop: true, release: 0.4}", "0 /emitter/play e low; 0.25 /emitter/release e", 1).left
    assert level(audio, 300, 0.43, 0.47) == pytest.approx(0.5, abs=0.01) and peak(audio, 0.651) == 0


def test_a_synthesized_loop_ends_its_turn_with_no_click():
    tone = "{loop: true, layers: [{tone: sine, hz: 333, seconds: 0.25, sustain: 1, attack: 0.02}]}"
    heard = hear(f"x: {{sequence: [hum, a]}}\nhum: {tone}", "0 /emitter/play e x; 0.6 /emitter/release e", 1)
    assert heard.times("a") == [0.75]
    assert peak(np.diff(heard.left)) < 1.1 * 2 * np.pi * (0.2 * 333 + LEVEL * 500) / RATE


@pytest.mark.parametrize(
    ("name", "from_seconds", "expected"),
    [
        ("ramp", 0.25, laid(1, (0, FILES["ramp"][12_000:]))),
        ("ramp", 1.5, laid(1)),
        ("low", 1000.025, laid(1, (0, np.tile(FILES["low"], 11)[1200:]))),
        ("steps", 0.15, laid(1, (0, FILES["b"][2400:]), (0.15, "c"))),
        ("both", 0.15, laid(1, (0, FILES["c"][7200:]), (0.05, "a"))),
        ("round", 30.15, np.tile(laid(0.3, (0, "a"), (0.1, "b")), 4)[7200:][:RATE]),
    ],
)
def test_a_play_starts_from_a_given_time(name, from_seconds, expected):
    sounds = """
        steps: {sequence: [a, b, c]}
        both: {all: [c, {sound: a, delay: 0.2}]}
        round: {sequence: [a, b], loop: true}
    """
    audio = hear(sounds, f"0 /emitter/play e {name} 1 0 {from_seconds}", 1).left
    same(cut(audio, 0.006), cut(expected, 0.006))
    assert abs(audio[0]) < 1e-3


def test_the_time_in_a_transposed_file_is_its_own():
    audio = hear("", "0 /emitter/play e ramp 1 12 0.5", 0.3).left
    assert audio[4800] / LEVEL == pytest.approx(0.7, abs=1e-3)


def test_a_looping_container_that_plays_nothing_does_not_spin():
    sounds = "x: {sequence: [y], loop: true}\ny: {switch: surface, cases: {grass: a}}"
    heard = hear(sounds, "0 /play x; 0.52 /param surface grass", 1)
    assert heard.times("a") == pytest.approx([0.55, 0.65, 0.75, 0.85, 0.95])


def test_a_render_with_no_length_waits_for_the_last_child():
    heard = hear("x: {sequence: [long, long, {sound: long, delay: 3}]}", "0 /play x", None)
    assert pitch_hz(heard.left, 7, 9) == pytest.approx(2000, abs=1) and len(heard.left) < 14 * RATE
