"""Taps, a held tempo, a nudge and the metronome."""

import pytest

from beatwell.packs import load_project
from support.listening import onset_frames, peak, pitch_hz
from support.rendering import RATE, project_of, render, write_project
from support.sound_files import sine, write
from support.stepping import Caller, stepped_dispatcher

SONGS = """
    tracks:
      slow: {id: 100, bpm: 100, bars: 64, parts: {kick: {step: 1, notes: x}}}
      waltz: {id: 101, bpm: 150, meter: 3/4, bars: 64, parts: {kick: {step: 1, notes: x}}}
      odd: {id: 102, bpm: 120, meter: 7/8, bars: 64, parts: {kick: {step: 1/2, notes: x}}}
"""


def tap(game, *gaps):
    game("/beat/tap")
    for seconds in gaps:
        game.step(seconds)
        game("/beat/tap")
    game.step(0.01)
    return game.poll()[1]


@pytest.mark.parametrize(
    ("gaps", "bpm"),
    [
        ([0.4, 0.4], 100),
        ([0.4, 0.4, 0.4], 150),
        ([0.41, 0.39, 0.39, 0.41], 60 / 0.398),  # the least-squares line through the five taps
        ([0.4, 0.02, 0.38, 0.4], 150),  # a pad that bounces
        ([0.4, 0.4, 5, 0.5, 0.5], 100),
        ([0.4, 0.4, 0.4, 1, 1, 1], 60),
        ([0.4, 0.4, 0.4, 0.8, 0.4], 150),  # a tap that was missed
    ],
)
def test_four_even_taps_set_the_tempo(player, gaps, bpm):
    game = player(SONGS)
    game("/beat/start", "slow")
    assert tap(game, *gaps) == pytest.approx(bpm, abs=0.01)


def test_a_tap_counts_from_when_it_was_made(player):
    game = player(SONGS)
    game("/beat/start", "slow")
    for seconds, age in [(1, 0.0), (0.6, 0.1), (0.4, 0.0), (0.7, 0.2)]:
        game.step(seconds)
        game("/beat/tap", age)
    assert game.poll()[1] == pytest.approx(120, abs=0.01)


def test_taps_before_a_start_count_it_in_once(player):
    game = player(SONGS)
    tap(game, 0.5, 0.5, 0.5)
    game("/beat/start", "slow")
    assert game.poll()[1] == pytest.approx(120, abs=0.01)
    game("/beat/start", "slow")
    assert game.poll()[1] == 100


@pytest.mark.parametrize(("hold", "gap_seconds"), [(0, 0.4), (1, 0.5)])
def test_a_held_tempo_outlasts_a_launch(hold, gap_seconds):
    sheet = f"0 /beat/hold {hold}\n0 /beat/start slow\n0 /beat/bpm 120\n1 /next/bar/beat/start/waltz"
    kicks = render(sheet, 3.1, project=project_of(SONGS), keep_audio=False).times("kick")
    assert kicks == pytest.approx([0, 0.5, 1, 1.5, 2, 2 + gap_seconds, 2 + 2 * gap_seconds], abs=1 / RATE)


def test_a_nudge_gains_time_and_leaves_the_speed(player):
    game = player(SONGS)
    game("/beat/start", "slow")
    game("/beat/nudge", 0.05)
    game.step(1.2)
    assert game.status()["speed"] == 1
    game("/beat/nudge", 0)
    game.step(0.6)
    assert game.poll()[:2] == pytest.approx((2 * 1.05 + 1, 100), abs=1e-4)
    game("/beat/nudge", 0.05)
    game("/beat/seek", 0)
    assert game.poll()[1] == 100


def test_a_nudge_bends_a_recording_that_would_keep_its_pitch_at_another_speed(tmp_path):
    write(tmp_path / "tone.wav", sine(1000, 2))
    project = load_project(write_project(tmp_path, "tracks: {tone: {id: 100, file: tone.wav, bpm: 120}}"))
    audio = render("0 /beat/start tone\n0.5 /beat/nudge 0.05\n1 /beat/nudge 0", 1.5, project=project).master
    assert [pitch_hz(audio, at + 0.1, at + 0.4) for at in (0, 0.5, 1)] == pytest.approx(
        [1000, 1050, 1000], abs=1
    )


@pytest.mark.parametrize(
    ("cues", "clicks", "accents"),
    [
        ("0 /beat/start waltz", [0, 0.4, 0.8, 1.2, 1.6, 2.0, 2.4], [0, 1.2, 2.4]),
        ("0 /beat/start odd", [0, 0.5, 1, 1.5, 1.75, 2.25], [0, 1.75]),
        ("0 /beat/start slow -2", [0, 0.6, 1.2, 1.8, 2.4], [1.2]),
        ("0 /beat/start slow\n0.9 /beat/bpm 150", [0, 0.6, 1.1, 1.5, 1.9, 2.3], [0, 1.9]),
        ("0 /beat/start slow\n0.9 /beat/pause\n2 /beat/resume", [0, 0.6, 2.3], [0]),
        ("0 /beat/start slow\n0 /beat/loop 0 2", [0, 0.6, 1.2, 1.8, 2.4], [0, 1.2, 2.4]),
        ("0 /beat/start slow\n1.2 /beat/start waltz", [0, 0.6, 1.2, 1.6, 2, 2.4], [0, 1.2, 2.4]),
        ("0 /beat/start slow\n0 /solo kick 1\n1 /metronome 0", [0, 0.6], [0]),
    ],
)
def test_the_metronome_clicks_on_the_cue_bus_and_accents_the_bar_line(cues, clicks, accents):
    heard = render(f"0 /metronome on\n{cues}", 2.6, project=project_of(SONGS))
    cue = heard.stem("cue")
    assert [frame / RATE for frame in onset_frames(cue)] == pytest.approx(clicks, abs=2 / RATE)
    for at in clicks:
        assert pitch_hz(cue, at, at + 0.04) == pytest.approx(1500 * 2 ** (7 / 12 * (at in accents)), rel=0.01)
        assert (peak(cue, at, at + 0.04) > 0.35) == (at in accents)


@pytest.fixture
def held_at_170(tmp_path):
    """A recording of 97 bpm is playing, which reaches 145.5 at most."""
    write(tmp_path / "tone.wav", sine(1000, 2))
    tracks = SONGS + "      tone: {id: 103, file: tone.wav, bpm: 97, loop: true}"
    game = Caller(stepped_dispatcher(load_project(write_project(tmp_path, tracks))))
    for command in [("/beat/start", "slow"), ("/beat/bpm", 170), ("/beat/hold", 1), ("/beat/start", "tone")]:
        game(*command)
        game.step(0.1)
    yield game
    game.dispatcher.finish()


def test_a_held_tempo_outlasts_a_recording_that_cannot_reach_it(held_at_170, caplog):
    game = held_at_170
    assert game.poll()[1] == pytest.approx(145.5) and game.status()["unreached_bpm"] == 170
    assert "the held 170.0 bpm is beyond the speeds of tone" in caplog.get_records("setup")[0].message
    for command in [("/beat/seek", 1), ("/beat/pause",), ("/beat/start", "tone"), ("/beat/start", "slow")]:
        game(*command)
        game.step(0.1)
    assert game.poll()[1] == pytest.approx(170) and game.status()["unreached_bpm"] is None


@pytest.mark.parametrize(
    ("commands", "bpm"),
    [
        ([("/beat/bpm", 97)], 97),
        ([("/beat/hold", 0), ("/beat/hold", 1)], 145.5),
        ([("/beat/stop",)], 100),
    ],
)
def test_the_performer_s_later_choice_replaces_a_tempo_that_was_out_of_reach(held_at_170, commands, bpm):
    for command in [*commands, ("/beat/start", "slow")]:
        held_at_170(*command)
        held_at_170.step(0.1)
    assert held_at_170.poll()[1] == pytest.approx(bpm)
