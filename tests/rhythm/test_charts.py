"""The readers of charts. Every time here is worked out by hand from the chart's text."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beatwell.errors import Refusal
from beatwell.project.charts.chart import merged
from beatwell.project.charts.reading import READERS
from support import songs
from support.charts import (
    CLONE_HERO,
    EACH_FORMAT,
    OSU,
    SILENCE,
    SM,
    SM_NOTES,
    SONG_INI,
    library,
    notes_mid,
    timed_notes,
    write_song,
)

each_format = pytest.mark.parametrize(("files", "part"), EACH_FORMAT.values(), ids=EACH_FORMAT)


@pytest.fixture
def read(tmp_path):
    return lambda files: library(tmp_path, up=files).track("up")


def assert_notes(track, part, expected):
    np.testing.assert_allclose(timed_notes(track, part), expected, atol=2e-5)


def ssc(*difficulties, song="#BPMS:0=60;"):
    """Each difficulty is its name, its own tags and its rows."""
    steps = (
        f"#NOTEDATA:;#STEPSTYPE:dance-single;#DIFFICULTY:{name};{tags}\n#NOTES:{rows};\n"
        for name, tags, rows in difficulties
    )
    return {"up.ssc": f"#VERSION:0.83;#MUSIC:song.wav;{song}\n{''.join(steps)}"}


@each_format
def test_each_format_gives_the_same_song(read, files, part):
    track = read(files)
    assert_notes(track, part, SM_NOTES)
    listing = track.song.listing
    assert (listing.title, listing.artist, listing.bpm) == ("Up Hill", "The Slopes", 120)
    assert listing[4:8] == pytest.approx((4, 0.25, 1.25, 2))
    assert [(each.name, each.notes) for each in listing.parts] == [(part, 5)]


@each_format
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", " \n\n").rstrip().encode(),
        lambda text: text.replace("Hill", "H\xe9ll").encode("cp1252"),
        lambda text: text.replace("song.wav", "SONG.Wav").encode("utf-16"),
        lambda text: text.replace("song.wav", "song.mp3").encode(),
    ],
    ids=["BOM and CRLF", "blank lines", "not UTF-8", "UTF-16 and letter case", "converted audio"],
)
def test_a_chart_loads_as_its_editor_saved_it(read, files, part, saved):
    track = read(
        {name.upper(): saved(each) if isinstance(each, str) else each for name, each in files.items()}
    )
    assert_notes(track, part, SM_NOTES)
    assert track.song.listing.title in ("Up Hill", "Up H\ufffdll")


def test_a_stop_follows_its_notes_and_a_delay_comes_before_them(read):
    timing = "#BPMS:0=60;#STOPS:1=0.5,1.333=0.1;#DELAYS:0=0.125,2=0.25;"
    track = read(
        ssc(("Easy", "", " ".join(["1000", "0000", "0000"] * 4).replace("0000", "0100", 3)), song=timing)
    )
    times = [seconds - 0.125 for seconds, _, _ in timed_notes(track, "dance-single-easy")]
    assert times == pytest.approx([0, 1 / 3, 2 / 3, 1, 4 / 3 + 0.5, 2.85, 3.85], abs=2e-5)


def test_rolls_lifts_fakes_keysounds_and_two_players(read):
    rows = "4[3]F00 0K{drunk:1}L0 3000 0001 & 0100"
    track = read(ssc(("Edit", "#FAKES:3=1;", rows), ("Edit", "", "1000")))
    assert_notes(track, "dance-single-edit", [(0, 2, 0), (0, 0, 1), (1, 0, 2)])
    assert track.song.notes.parts == ("dance-single-edit", "dance-single-edit-2")


@pytest.mark.parametrize(("rows", "has_stop"), [("1000", True), ("0000 0000 0000 1000", False)])
def test_difficulties_with_their_own_timing_keep_their_times(read, rows, has_stop):
    own = ("Easy", "#OFFSET:-0.5;#BPMS:0=240;", rows)
    shared = [(name, "", "1000 0100 0010 0001") for name in ("Medium", "Hard")]
    track = read(ssc(own, *shared, song="#BPMS:0=60;#STOPS:1=0.5;"))
    assert_notes(track, "dance-single-easy", [(0.5 if has_stop else 1.25, 0, 0)])
    assert_notes(track, "dance-single-hard", [(0, 0, 0), (1, 0, 1), (2.5, 0, 2), (3.5, 0, 3)])
    assert bool(track.song.form.tempo.stop_ticks) == has_stop


def test_each_osu_timing_point_begins_a_bar(read):
    form = read({"up.osu": OSU}).song.form
    assert (form.tempo.seconds_at(4 * 96), form.meter.bar_at(4 * 96)) == (pytest.approx(1.85), (1, 384, 288))


def test_other_osu_modes_have_one_lane_with_sliders_and_spinners_as_holds(read):
    objects = "400,9,100,1,0\n9,9,500,2,0,L|9:9,1,50\n9,9,1500,6,0,L|9:9,2,100\n256,192,3000,12,0,3500\n"
    track = read({"up.osu": OSU.replace("Mode: 3", "Mode: 0").split("64,192")[0] + objects})
    assert_notes(track, "hard", [(0.1, 0, 0), (0.5, 0.25, 0), (1.5, 0.5, 0), (3, 0.5, 0)])
    assert track.offset_seconds == -1.75  # a bar before the first timing point, so that no note is negative


def test_the_osu_files_of_a_folder_are_its_difficulties(read):
    files = {
        "a.osu": OSU,
        "b.osu": OSU.replace("Hard", "Mia's 4K").replace("250,500,", "130,333.3,"),
        "c.osu": OSU.replace("Hard", "Faster").replace("song.wav", "fast.wav"),
        "d.osu": "not a map",
    }
    track = read(files)
    assert track.song.notes.parts == ("hard", "mia-s-4k")
    assert_notes(track, "mia-s-4k", SM_NOTES)
    faster, broken = track.song.listing.left_out
    assert (faster, broken[:29]) == ("'Faster' is for another recording", "d.osu: it has no timing point")


def test_a_band_song_has_its_stems_sections_instruments_and_levels(read):
    drums = songs.track((0, songs.name("PART DRUMS")), *songs.note(1, 2, 96), *songs.note(1, 1, 110))
    vocals = songs.track((0, songs.name("PART VOCALS")), *songs.note(1, 2, 60))
    stems = dict.fromkeys(["Guitar.wav", "drums_1.wav", "preview.wav"], SILENCE)
    track = read({"notes.mid": notes_mid("PART GUITAR", drums, vocals), "Song.ini": SONG_INI} | stems)
    assert sorted(track.recordings) == ["drums-1", "guitar", "song"]
    assert track.song.form.sections == ((4 * 96, "big-chorus"),)
    assert track.song.listing.parts == ((4, 5, 5, "hard"), (0, 5, 1, "drums-expert"))
    assert_notes(track, "drums-expert", [(0.75, 0, 0)])


def test_a_notes_mid_that_names_no_instrument_is_the_guitar_s(read):
    assert_notes(read({"notes.mid": notes_mid(""), "song.ini": SONG_INI}), "hard", SM_NOTES)


def test_an_open_note_has_the_lane_after_the_frets(read):
    track = read({"notes.chart": CLONE_HERO.replace("720 = N 3", "720 = N 7")})
    assert (timed_notes(track, "hard")[2][2], track.song.listing.parts[0].lanes) == (5, 6)
    assert [str(change.signature) for change in track.song.form.meter.changes] == ["4/4", "6/8"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("4.000=240", "4.000=-240", "a negative tempo at beat 4"),
        ("=0.300", "=-0.300", "a negative stop at beat 2: a warp"),
        ("#STOPS:", "#WARPS:", "a warp at beat 2"),
        ("4.000=240", "4.000=99999", "a tempo of 1 to 10,000 bpm at beat 4"),
        ("4.000=240.000", "4.000=nan", "#BPMS: expected a number, got 'nan'"),
        ("#BPMS", "#BMPS", "no #BPMS"),
        ("0M00", "0M0", "the rows of measure 1 differ in length"),
        ("-0.25", "-60", "its offset of 60 is past the end of the audio"),
        ("song.wav", "../other/song.wav", "outside its own folder"),
        ("song.wav", "a\\\\..\\\\..\\\\song.wav", "outside its own folder"),
        ("song.wav", "/etc/song.wav", "outside its own folder"),
        ("song.wav", "C:song.wav", "outside its own folder"),
    ],
)
def test_what_cannot_be_played_right_is_refused_by_name(read, old, new, cause):
    with pytest.raises(Refusal, match=rf"songs/up/up\.sm: .*{cause}"):
        read({"up.sm": SM.replace(old, new)})


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"up.sm": SM, "song.wav": None}, "up.sm: its audio, 'song.wav', is not in its folder"),
        ({"up.sm": SM, "song.wav": b"junk" * 99}, "up/song.wav: "),
        ({"notes.mid": notes_mid(), "song.wav": None}, "notes.mid: it has no audio"),
        ({"up.sm": SM.replace("1000\n", "1111\n" * 130_000)}, "the limit of 500,000 notes"),
        ({"up.osu": b" " * 17 * 2**20}, "larger than the limit of 16 MiB"),
    ],
    ids=["missing audio", "bad audio", "no stems", "too many notes", "too large"],
)
def test_a_bad_file_is_named(read, files, cause):
    with pytest.raises(Refusal, match=cause):
        read(files)


def test_a_track_s_yaml_names_a_chart_and_adds_to_it(tmp_path, song):
    write_song(tmp_path / "charts", {"up.sm": SM})
    project = song("chart: Charts/UP.sm, offset_seconds: 0.01, sections: {drop: 4}")
    track = project.track("song")
    assert_notes(track, "dance-single-hard", [(seconds + 0.01, *rest) for seconds, *rest in SM_NOTES])
    assert {"charts/up.sm", "charts/song.wav"} <= set(project.origin.files)
    assert ("dance-single-hard" in project.parts, track.song.form.section_ticks) == (True, {"drop": 384})


def test_a_bad_chart_in_yaml_costs_only_its_track(song):
    project = song("chart: up.sm", {"up.sm": b"#TITLE:x;"})
    assert project.origin.problems == ("up.sm: it has no #BPMS",)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.sampled_from([(".sm", SM), (".osu", OSU), (".chart", CLONE_HERO)]),
    st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 6), st.sampled_from([*"-0,:;=\\\n#", "1e9", "inf", ""]))
    ),
)
def test_a_damaged_chart_is_read_or_refused(chart, edits):
    suffix, text = chart
    for share, length, new in edits:
        text = text[: (at := int(share * len(text)))] + new + text[at + length :]
    try:
        read = merged([READERS[suffix](text.encode())])
    except Refusal:
        return
    assert all(note.beat > -1e-5 and note.beats >= 0 for each in read.difficulties for note in each.notes)
