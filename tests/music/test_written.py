"""Notes that are written in YAML."""

import numpy as np
import pytest

from beatwell.errors import Refusal
from support.listening import hz_of, onset_frames, pitch_hz, rms
from support.rendering import RATE, conduct, project_of, render
from support.stepping import sent

WALTZ = """bpm: 120, meter: 3/4, bars: 4, parts: {
      tune: {sound: organ, step: 1/2, notes: c4 - e4 . g4 - | c4+e4+g4 - - - . .},
      kick: {step: 1, notes: x . o}}"""


def notes(heard, part):
    return [(event["beat"], event["midi"], event["beats"]) for event in heard.events(part)]


def test_each_part_repeats_to_the_end_and_the_track_stops_there(song):
    heard = conduct("0 /beat/start song", 8, project=song(WALTZ))
    bars = [(0, 60, 1), (1, 64, 0.5), (2, 67, 1), (3, 60, 2), (3, 64, 2), (3, 67, 2)]
    assert notes(heard, "tune") == bars + [(beat + 6, midi, beats) for beat, midi, beats in bars]
    kicks = [(event["beat"], event["midi"], event["sound"], event["gain"]) for event in heard.events("kick")]
    assert kicks == [(3 * bar + at, 36, "kick", gain) for bar in range(4) for at, gain in ((0, 1), (2, 0.45))]
    assert [(e["name"], e["frame"]) for e in heard.events(kind="transport")] == [
        ("start", 0),
        ("stop", 6 * RATE),
    ]
    assert not heard.events(kind="terrain") + heard.events(kind="sound")


def test_notes_sound_at_their_pitch_for_their_length(song):
    audio = render("0 /volume kick 0\n0 /beat/start song", 1.5, project=song(WALTZ)).stem("music")
    for start, end, midi in ((0.02, 0.48, 60), (0.52, 0.73, 64), (1.02, 1.48, 67)):
        assert pitch_hz(audio, start, end) == pytest.approx(hz_of(midi), rel=0.002)
    assert rms(audio, 0.76, 0.99) < 1e-5


def test_a_part_has_a_volume_and_is_listed(song, game_of):
    project = song(WALTZ)
    assert (
        rms(render("0 /volume kick 0\n0 /volume tune 0\n0 /beat/start song", 1, project=project).master) == 0
    )
    assert [-1, "tune"] in sent(game_of(project)("/list", "volumes"), "/listed/item")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C4 F#3 Bb2 c-1 g9 e♭4", [(0, 60, 1), (1, 54, 1), (2, 46, 1), (3, 0, 1), (4, 127, 1), (5, 63, 1)]),
        ("| a4-- .|b4 . - . |", [(0, 69, 3), (4, 71, 1)]),
        ("x.x- \\n x...", [(0, 60, 1), (2, 60, 2), (4, 60, 1)]),
    ],
)
def test_notes_may_be_typed_loosely(song, text, expected):
    heard = conduct("0 /beat/start song", 2, project=song(f'bpm: 240, parts: {{a: {{notes: "{text}"}}}}'))
    assert notes(heard, "a")[: len(expected)] == expected


def test_steps_between_ticks_are_exact_and_survive_changes_of_speed(song):
    project = song("bpm: 100, bars: 2, parts: {a: {sound: tick, step: 1/7, notes: x}}")
    audio = render("0 /beat/start song", 4.8, project=project).stem("music")
    assert onset_frames(abs(audio) > 1e-5) == pytest.approx([n / 7 * 0.6 * RATE for n in range(56)], abs=0.7)
    changes = [f"{n * 0.0143} /beat/speed {1 + n % 3}" for n in range(1, 150)]
    pauses = ["2.2 /beat/pause", "2.3 /beat/resume"]
    heard = conduct(["0 /beat/start song", *changes, *pauses], 6, project=project)
    assert [round(beat * 7) for beat, *_ in notes(heard, "a")] == list(range(56))


def test_the_last_note_rings_on_past_the_end(song):
    project = song("bpm: 240, parts: {a: {sound: impact, notes: . . . x}}")
    assert rms(render("0 /beat/start song", project=project).stem("music"), 1.1, 1.3) > 0.01


def test_a_written_track_has_terrains_if_it_asks(song):
    project = song("bpm: 240, bars: 4, plan: [field, sea], parts: {a: {notes: c4}}")
    heard = conduct("0 /beat/start song", 5, project=project)
    assert [(e["name"], e["frame"]) for e in heard.events(kind="terrain")] == [
        ("field", 0),
        ("sea", 2 * RATE),
    ]
    assert (heard.times("riser"), heard.times("impact")) == ([1], [2])


def test_the_mix_of_a_generated_track_does_not_stay_on_a_written_one(song):
    project = song("bpm: 120, bars: 1, parts: {a: {sound: tick, notes: x}}")
    alone = render("5 /beat/start song", 6, project=project).stem("music")
    sheet = "0 /beat/start 1\n0 /terrain burrow\n0.5 /beat/stop\n5 /beat/start song"
    assert render(sheet, 6, project=project).stem("music")[5 * RATE :] == pytest.approx(
        alone[5 * RATE :], abs=1e-4
    )


@pytest.mark.parametrize(
    ("track", "where", "text"),
    [
        ("bpm: 90, meter: 3/4, parts: {a: {notes: c4 d4 e4 | f4 g4}}", "parts.a.notes", "bar 2 has 2 steps"),
        ("bpm: 90, meter: 6/8, parts: {a: {step: 1/2, notes: x.x.x.x |}}", "parts.a.notes", "has 3 beats"),
        (
            "bpm: 90, meter: {0: 1/4, 1: 3/4}, bars: 5, parts: {a: {notes: g4 | c5 - - | e5 - -}}",
            "parts.a.notes",
            "as it repeats, bar 4 has 1 step, which is 1 beat; its meter has 3 beats",
        ),
        (
            "bpm: 90, meter: {0: 4/4, 32: 3/4}, bars: 9, parts: {a: {notes: x . o . |}}",
            "parts.a.notes",
            "as it repeats, bar 9 has 4 steps",
        ),
        ("bpm: 90, parts: {a: {notes: c4 h4}}", "parts.a.notes", "unknown note 'h4' at step 2"),
        ("bpm: 90, parts: {a: {notes: b9}}", "parts.a.notes", "outside MIDI's"),
        ("bpm: 90, parts: {a: {notes: x, step: 1/0}}", "parts.a.step", "such as 0.5 or 1/3"),
        ("bpm: 90, parts: {a: {notes: x, sound: orgen}}", "parts.a.sound", "did you mean organ"),
        ("bpm: 90, bars: 2, parts: {a: {sound: lead}}", "parts.a", "expected `notes`"),
        ("bpm: 90, bars: 4, sections: {verse: 4}, loop: [vers, 8]", "loop", "did you mean verse"),
        ("bpm: 90, bars: 4, sections: {a: 4, b: 8}, loop: [b, a]", "loop", "got beat 8 to 4"),
        ("bpm: 90, bars: 4, sections: {a: 17}", "sections.a", "past the track's end"),
        ("bpm: 90, bars: 4, sections: {4: 4}", "sections.4", "not a number"),
        ("bpm: 90, bars: 4, meter: 4/5", "meter", "such as 3/4"),
        ("bpm: 90, bars: 4, meter: {0: 3/4, 4: 4/4}", "meter.4", "such as beat 3 or 6"),
        ("bars: 4, tempo: {4: 90}", "tempo", "at beat 0"),
        ("bars: 4, tempo: {0: 90, 4: 0}", "tempo.4", "4 to 1,000 bpm"),
        ("bars: 4, bpm: 90, tempo: {0: 90}", "tempo", "as there is a bpm"),
        ("bars: 4", "bpm", "missing"),
        ("bpm: 90", "bars", "needs a length"),
        ("bpm: 10, bars: 5000", "bars", "limit is 4"),
        ("bpm: 900, bars: 9000, parts: {a: {step: 1/96, notes: x}}", "parts.a.notes", "limit is 500,000"),
        ("bpm: 90, mode: major, prog: [0], root: 60, bars: 1, plan: [sea]", "style", "missing"),
    ],
)
def test_a_mistake_is_refused_with_its_file_and_line(song, track, where, text):
    with pytest.raises(Refusal) as refusal:
        song(track)
    assert f"own.yaml:4: tracks.song.{where}: " in str(refusal.value)
    assert text in str(refusal.value)


@pytest.mark.parametrize(("bpm", "change"), [(60, ""), (120, "4 /beat/speed 0.33333333")])
def test_a_held_note_of_16_seconds_lasts(song, bpm, change):
    project = song(f"bpm: {bpm}, bars: 5, parts: {{a: {{sound: organ, step: 16, notes: a4 .}}}}")
    left = render(f"0 /beat/start song\n{change}", 16.5, project=project).master[:, 0]
    tenths = np.abs(left).reshape(-1, RATE // 10).max(axis=1)
    assert tenths[1:160] == pytest.approx(tenths[1], rel=0.02) and tenths[161:].max() < tenths[1] / 100
    assert pitch_hz(left, 15, 15.9) == pytest.approx(440, abs=0.5)


def test_a_stretched_note_of_16_seconds_sweeps_for_all_of_them():
    sweep = "{length: stretched, layers: [{tone: sine, hz: 440, to_hz: 880, seconds: 1, sustain: 1}]}"
    track = "{bpm: 60, bars: 5, parts: {a: {sound: sweep, step: 16, notes: a4 .}}}"
    project = project_of(f"sounds: {{sweep: {sweep}}}\ntracks: {{song: {track}}}")
    left = render("0 /beat/start song", 16.5, project=project).master[:, 0]
    assert [pitch_hz(left, at - 0.1, at + 0.1) for at in (4, 12, 15.8)] == pytest.approx(
        [440 * 2 ** (at / 16) for at in (4, 12, 15.8)], rel=0.002
    )
    assert rms(left, 15.8, 15.9) == pytest.approx(rms(left, 1, 2), rel=0.02)
