"""MIDI files, as DAWs export them."""

import pytest

from beatwell.errors import Refusal
from support.rendering import RATE, conduct
from support.songs import chunk, marker, meta, meter, midi_file, name, note, tempo, track
from support.stepping import sent

PEDAL_DOWN, PEDAL_UP = b"\xb0\x40\x7f", b"\xb0\x40\x00"


@pytest.fixture
def play(song):
    def played(content, keys="", seconds=10):
        return conduct(
            "0 /beat/start song", seconds, project=song(f"midi: a.mid, {keys}", {"a.mid": content})
        )

    return played


def notes(heard):
    return [
        (event["name"], event["beat"], event["beats"], event["midi"]) for event in heard.events(kind="note")
    ]


def test_tempo_meter_markers_and_parts_come_from_the_file(song, game_of):
    conductor = track(
        (0, tempo(100)), (0, meter(6, 8)), (0, marker("Intro")), (6, tempo(150)), (6, meter(4, 4)),
        (6, marker("Verse 1!")), (10, marker("intro")), (12, marker("2")),
    )  # fmt: skip
    content = midi_file(conductor, track((0, name("Bass Line")), *note(1, 2, 40)), track(*note(13, 0.5, 72)))
    game = game_of(song("midi: a.mid", {"a.mid": content}))
    assert game("/track/map", "song") == [
        ("/map/tempos", [0, 0, 100, 6, 0, 150]),
        ("/map/meters", [0, 0, 6, 8, 6, 0, 4, 4]),
        ("/map/section", [0, 0, "intro"]),
        ("/map/section", [6, 0, "verse-1"]),
        ("/map/section", [10, 0, "intro-2"]),
        ("/map/section", [12, 0, "marker-2"]),
        ("/map/end", [8, 14, 0]),
    ]
    assert sent(game("/chart", 0, 16, "song"), "/chart/note") == [
        [1, 0, 40, 2, "bass-line"],
        [13, 0, 72, 0.5, "track-3"],
    ]
    assert game("/track", "song") == [("/track/info", [100, 100, 4, 60, 0, 1, "song"]), ("/track/end", [0])]


def test_a_type_0_file_has_a_part_for_each_channel_and_drums_on_the_tenth(play):
    drums = [
        event for n, key in enumerate((36, 38, 42, 46, 45, 81)) for event in note(n, 0.1, key, channel=9)
    ]
    heard = play(
        midi_file(track((0, name("all")), *note(0, 1, 60), *note(0, 1, 64, channel=2), *drums), kind=0)
    )
    assert [(event["name"], event["sound"]) for event in heard.events(kind="note")] == [
        ("channel-1", "lead"),
        ("channel-3", "lead"),
        *(("channel-10", sound) for sound in ("kick", "snare", "hat", "open-hat", "tom", "hat")),
    ]


def test_velocity_is_gain_and_a_part_may_be_given_a_sound(play):
    content = midi_file(track((0, name("bass")), *note(0, 1, 40, 127), *note(1, 1, 40, 32)))
    heard = play(content, "parts: {bass: {sound: organ, gain: 0.5, transpose: 12}}")
    assert [(e["sound"], e["midi"], e["gain"]) for e in heard.events("bass")] == [
        ("organ", 52, 0.5),
        ("organ", 52, pytest.approx(0.5 * 32 / 127)),
    ]


def test_a_note_that_was_played_by_hand_keeps_its_time(play):
    heard = play(midi_file(track((0, tempo(60)), *note(961 / 960, 1, 60), pulses=960), pulses=960))
    assert heard.frames("track-1") == [RATE + 50]


def test_the_pedal_holds_notes_until_it_is_let_up_or_they_are_struck_again(play):
    pedal = track((0.25, PEDAL_DOWN), (3, PEDAL_UP))
    keys = track(
        *note(0, 0.5, 60), *note(1, 0.5, 64), *note(2, 0.5, 60), *note(2.5, 1, 67), *note(1, 1, 72, channel=1)
    )
    assert [each[1:] for each in notes(play(midi_file(pedal, keys)))] == [
        (0, 2, 60), (1, 1, 72), (1, 2, 64), (2, 1, 60), (2.5, 1, 67),
    ]  # fmt: skip


def test_running_status_unknown_chunks_and_odd_text_lose_no_note(play):
    events = [
        (0, name(b"Fl\xf6te\0")), (0, b"\x90\x3c\x40"), (1, b"\x3c\x00"), (1, meta(0x01, b"\x83\x65")),
        (1, b"\x3e\x40"), (2, b"\xf0\x03\x7e\x00\xf7"), (2, b"\x3e\x00"), (2, b"\xc0\x05"),
        (2, b"\xe0\x00\x40"),
        (2, b"\x90\x40\x40"), (3, b"\x40\x40"), (3, b"\x40\x00"), (4, meta(0x7F, b"abc")),
    ]  # fmt: skip
    content = midi_file(chunk(b"XFIH", b"12345"), track(*events), chunk(b"XFKM", b"")) + b"\0\0"
    assert notes(play(content)) == [
        ("fl-te", beat, 1, key) for beat, key in ((0, 60), (1, 62), (2, 64), (3, 64))
    ]


def test_tracks_of_one_name_stay_apart_and_a_name_may_be_in_any_script(play):
    tracks = [track((0, name(title)), *note(0, 1, 60)) for title in ("Piano", "piano", "ピアノ", "7", "***")]
    assert [part for part, *_ in notes(play(midi_file(*tracks)))] == [
        "piano",
        "piano-2",
        "ピアノ",
        "track-7",
        "track-5",
    ]


def test_yaml_overrides_the_file(play):
    heard = play(midi_file(track((0, tempo(60)), *note(1, 1, 60))), "bpm: 240, meter: 2/4")
    assert (heard.times("track-1"), heard.times("stop")) == ([0.25], [0.5])


WHOLE = midi_file(track(*note(0, 1, 60)), track(*note(0, 1, 62)))


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (b"", "not a MIDI file"),
        (b"RIFF" + bytes(40), "not a MIDI file"),
        (WHOLE[:-3], "track 2 lacks its last 3 bytes"),
        (WHOLE[: WHOLE.rindex(b"MTrk")], "says 2 tracks, and it holds 1"),
        (midi_file(track(), kind=2), "type 2"),
        (midi_file(track(), pulses=0xE728), "SMPTE"),
        (midi_file(chunk(b"MTrk", b"\0\x90\x3c")), "track 1 ends in the middle of an event"),
        (midi_file(track((0, b"\x3c\x40"))), "follows no status"),
        (midi_file(track((0, meta(0x51, bytes(3))))), "the tempo at beat 0 is empty"),
        (midi_file(track((2, tempo(5000)))), "at beat 2, got 5000"),
        (midi_file(track(*note(0, 500_000, 60))), "limit is 4"),
        (midi_file(track(*(event for _ in range(4097) for event in note(8, 1, 60)))), "limit of 4,096 notes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(song, content, text):
    (problem,) = song("midi: a.mid", {"a.mid": content}).origin.problems
    assert problem.startswith("a.mid: ") and text in problem


@pytest.mark.parametrize(
    ("event", "told"),
    [(b"\1\x90\x3c\x40", "500,000 notes"), (b"\1\xb0\x40\x7f", "500,000 tempos, markers and pedal changes")],
)
def test_reading_ends_at_a_limit_and_never_reaches_the_damage_after_it(song, event, told):
    content = midi_file(chunk(b"MTrk", event * 500_001 + b"\xff" * 9))
    assert song("midi: a.mid", {"a.mid": content}).origin.problems == (
        f"a.mid: it has more than the limit of {told}",
    )


def test_a_track_that_the_header_does_not_count_is_not_played(play):
    one = track(*note(0, 1, 60))
    assert notes(play(midi_file(one) + one)) == [("track-1", 0, 1, 60)]


def test_an_unknown_part_is_refused(play):
    with pytest.raises(Refusal, match=r"tracks\.song\.parts\.bas: .*did you mean bass"):
        play(midi_file(track((0, name("Bass")), *note(0, 1, 40))), "parts: {bas: {sound: bass}}")


def test_an_hour_with_100_000_notes_and_10_000_tempo_changes_is_whole(song, game_of):
    tempos = track(*((n * 0.75, tempo((100, 150)[n % 2])) for n in range(10_000)))
    keys = track(*(event for n in range(100_000) for event in note(n * 0.075, 0.05, 40 + n % 50)))
    game = game_of(song("midi: a.mid, parts: {track-2: {sound: tick}}", {"a.mid": midi_file(tempos, keys)}))
    replies = game("/track/map", "song")
    assert sum(map(len, sent(replies, "/map/tempos"))) == 30_000
    assert replies[-1] == ("/map/end", [10_001, 7500, 0])
    game("/beat/start", "song", 7497)
    game.step(0.45 + 0.3)
    assert game.poll()[0] == pytest.approx(7498.5, abs=1e-5)
    assert len(sent(game("/chart", 7497, 7500), "/chart/note")) == 40
