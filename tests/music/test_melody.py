from collections import Counter
from datetime import date, timedelta
from functools import cache
from itertools import pairwise

import pytest

from beatwell.packs.runner.daily import daily_track
from beatwell.packs.runner.harmony import is_chord_tone, voiced_chord
from beatwell.packs.runner.melody import melody
from beatwell.random_streams import Stream
from support.rendering import defaults

TUNES = {
    "sunrise-hop": "999.874.778.9aa.a.b.db9.9...a8646.55756.8.9.9...a...a....a.a....",
    "glass-tide": "97..a.c.c.cacca.9..74...4...5.7.7..8..7.6.4.6......89c997.9.....",
    "neon-warren": "8.7797.77.7..9...88.7...5...6.....8.66..4...6...6..868..a.a.....",
    "cloud-ladder": "9b..bb..9.9797..9b..b.d.b.b96....4577..7557.7...88b.b.cba.......",
    "iron-current": "9bbb99b..b..b9b.d.bab9.77.4...545.5.7.8.7..9cc.ca8..a..8766.....",
    "last-light": "8...7.5.5...5...6.866..7....6...8.744..44...446.8646888.8.......",
}


def written(track):
    return "".join("." if index is None else f"{index:x}" for index in melody(track, defaults().music.melody))


@cache
def dailies():
    return [daily_track(date(2026, 1, 1) + timedelta(days), defaults().music.daily) for days in range(400)]


def tunes():
    return [(track, melody(track, defaults().music.melody)) for track in dailies()]


def test_the_generator_is_splitmix64():
    stream = Stream("")
    stream._state = 0
    assert stream.unit() == (0xE220A8397B1DCDAF >> 11) / 2**53  # its published first value for seed 0


def test_the_tunes_never_change():
    assert {name: written(track) for name, track in defaults().tracks.items()} == TUNES


def test_a_date_always_gives_the_same_song():
    track = daily_track(date(2027, 3, 14), defaults().music.daily)
    assert (track.id, track.bpm, track.root, track.mode, track.prog, track.style) == (
        270314,
        123.0,
        56,
        "minor",
        (5, 6, 0, 0),
        "synth",
    )
    assert written(track) == "9.9.98..655.75..666.5...6...56679.97.8.6.45.779.7.744..5..47...."


def test_the_first_track():
    track = defaults().tracks["sunrise-hop"]
    assert (track.id, track.title, track.bpm, track.root, track.mode) == (1, "SUNRISE HOP", 112, 60, "major")
    assert (track.prog, track.style, track.bars) == ((0, 4, 5, 3), "pop", 20)
    assert (track.plan, track.difficulty) == (("field", "burrow", "field"), (0.15, 0.4))


def test_the_other_five_use_every_style_mode_and_terrain():
    _, *others = defaults().tracks.values()
    assert [track.id for track in others] == [2, 3, 4, 5, 6]
    assert {track.style for track in others} == set(defaults().styles) == {"pop", "synth", "drive"}
    assert {track.mode for track in others} == {"major", "minor"}
    assert {terrain for track in others for terrain in track.plan} == set(defaults().terrains)
    assert defaults().styles["drive"].kick == "x...x...x...x..."


def test_daily_tracks_vary_within_their_ranges():
    assert {track.bpm for track in dailies()} == set(range(118, 139))
    assert len({(track.mode, track.style) for track in dailies()}) == 6
    assert len({tune for _, tune in tunes()}) == len(dailies())


@pytest.mark.parametrize(
    ("steps", "chance"), [(range(0, 60, 4), 0.85), (range(2, 60, 4), 0.55), (range(1, 60, 2), 0.3)]
)
def test_chance_of_a_note(steps, chance):
    notes = [tune[step] is not None for _, tune in tunes() for step in steps]
    assert sum(notes) / len(notes) == pytest.approx(chance, abs=0.02)


def test_range_and_breath():
    assert {index for _, tune in tunes() for index in tune} == {None, *range(4, 14)}
    assert all(tune[60:] == (None,) * 4 for _, tune in tunes())


def test_without_the_pull_each_note_is_within_two_steps_of_the_last():
    rules = type(defaults().music.melody)(**vars(defaults().music.melody) | {"chord_pull": 0})
    lines = [[index for index in melody(track, rules) if index is not None] for track in dailies()]
    assert {b - a for line in lines for a, b in pairwise(line)} == {-2, -1, 0, 1, 2}


def test_the_pull_adds_at_most_a_step_and_seldom():
    lines = [[index for index in tune if index is not None] for _, tune in tunes()]
    leaps = Counter(abs(b - a) for line in lines for a, b in pairwise(line))
    assert max(leaps) == 3
    assert leaps[3] / leaps.total() < 0.1


def test_65_percent_are_pulled_to_the_chord():
    on_chord = [
        is_chord_tone(index, track.prog[step // 16])
        for track, tune in tunes()
        for step, index in enumerate(tune)
        if index is not None
    ]
    by_luck = 0.5  # of the free notes: about half of the steps from a chord tone land on another
    assert sum(on_chord) / len(on_chord) == pytest.approx(0.65 + 0.35 * by_luck, abs=0.02)


def test_pad_voices_move_by_a_third_at_most():
    for track in (*defaults().tracks.values(), *dailies()):
        chords = [voiced_chord(track, degree, 61) for degree in track.prog]
        for before, after in pairwise([*chords, chords[0]]):
            assert max(min(abs(new - old) for old in before) for new in after) <= 4
