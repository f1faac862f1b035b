"""Recorded songs and stems."""

import io
import random
from fractions import Fraction

import numpy as np
import pytest
import soundfile

from beatwell.engine.engine import Engine
from beatwell.errors import Refusal
from beatwell.sources.stretching import Stretch
from beatwell.takes.offline import play_cues
from support import songs
from support.listening import cut, pitch_hz, rms
from support.rendering import RATE, cues_of, render
from support.songs import click_frames, click_track, frames_near, seconds_at, tone, wav
from support.stepping import sent

CD = 44_100
TEMPO = {0: 97, 6: 131}
OFFSET = Fraction(35, 100)
MAPPED = (
    f"file: a.wav, offset_seconds: 0.35, tempo: {TEMPO}, meter: {{0: 3/4, 6: 4/4}}, sections: {{verse: 6}}"
)
CLICKS = {"a.wav": click_track([OFFSET + seconds_at(beat, TEMPO) for beat in range(14)], 7.6, CD)}
NOISE = np.random.default_rng(0).uniform(-0.2, 0.2, (4 * RATE, 2)).astype(np.float32)


def steepest(audio):
    return np.abs(np.diff(audio[:, 0])).max()


def levels(audio, frames=480):
    """Of each hundredth of a second."""
    return np.sqrt((audio[: len(audio) // frames * frames, 0].reshape(-1, frames) ** 2).mean(axis=1))


def test_every_click_of_ten_minutes_is_on_its_beat(song):
    tempo = {beat: 80 + beat * 7 % 90 for beat in range(0, 1300, 21)}
    seconds = [at for beat in range(1300) if (at := seconds_at(beat, tempo)) < 600]
    keys = f"file: a.wav, offset_seconds: 0.35, tempo: {tempo}, meter: {{0: 3/4, 300: 7/8, 650: 4/4}}"
    project = song(keys, {"a.wav": click_track([OFFSET + at for at in seconds], 600.4, CD)})
    loud = []
    engine = Engine(project, RATE, 0, lambda audio: loud.append(np.abs(audio[:, :1]) > 0.1))
    play_cues(engine, cues_of("0 /beat/start song", project), 600.05, pytest.fail)
    assert frames_near(click_frames(np.concatenate(loud).view(np.int8)), seconds, RATE, within=0.0001 * RATE)


def test_every_click_is_on_its_beat_after_100_loops(song):
    lap = seconds_at(7, TEMPO) - seconds_at(5, TEMPO)
    audio = render(
        "0 /beat/start song 5",
        float(101 * lap) - 0.1,
        project=song(f"{MAPPED}, loop: [5, 7]", CLICKS),
        stems=False,
    ).master
    seconds = [count * lap + at for count in range(101) for at in (0, Fraction(60, 97))]
    assert frames_near(click_frames(audio), seconds, RATE, within=0.0001 * RATE)
    assert np.ptp([audio[frame : frame + 48, 0].max() for frame in click_frames(audio)]) < 0.05


@pytest.mark.parametrize(("speed", "keep_pitch", "within_ms"), [
    (0.5, "true", 5), (0.75, "true", 5), (1.5, "true", 5), (0.833, "true", 5),
    (0.25, "false", 0.3), (1.37, "false", 0.3), (4, "false", 0.3),
])  # fmt: skip
def test_at_another_speed_clicks_are_on_the_beat_and_the_pitch_is_kept_or_moved(
    song, speed, keep_pitch, within_ms
):
    keys = f"{MAPPED.replace('file: a.wav', 'stems: {clicks: a.wav, tone: b.wav}')}, keep_pitch: {keep_pitch}"
    project = song(keys, {**CLICKS, "b.wav": tone(443, 4, CD)})
    start = f"0 /beat/start song 0 {speed}"
    clicks = render(f"0 /volume tone 0\n{start}", project=project, stems=False).master
    seconds = [seconds_at(beat, TEMPO) / speed for beat in range(14)]
    assert frames_near(click_frames(clicks), seconds, RATE, within_ms * RATE / 1000)
    audio = render(f"0 /volume clicks 0\n{start}", 3 / speed, project=project, stems=False).master
    expected_hz = 443 if keep_pitch == "true" else 443 * speed
    assert abs(1200 * np.log2(pitch_hz(audio, 0.1) / expected_hz)) < 5
    assert levels(cut(audio, 0.1), 4800) == pytest.approx(0.3 / 2, rel=0.1)


def test_a_change_of_speed_goes_on_from_the_same_place(song):
    audio = render(
        "0 /beat/start song\n2 /beat/speed 0.75\n4 /beat/speed 1", project=song(MAPPED, CLICKS)
    ).master
    seconds = [
        at if at < 2 else 2 + (at - 2) / 0.75 if at < 3.5 else at + 0.5
        for at in (seconds_at(beat, TEMPO) for beat in range(14))
    ]
    assert frames_near(click_frames(audio), seconds, RATE, 0.005 * RATE)


def test_a_song_that_keeps_its_pitch_has_a_narrower_range_of_speeds(song, game_of):
    game = game_of(song(MAPPED, CLICKS))
    game("/beat/start", "song", 0, 4)
    assert (game.poll()[1], game.status()["speed"]) == (97 * 1.5, 1.5)
    game("/beat/bpm", 10)
    assert game.poll()[1] == 97 * 0.5


def test_the_pieces_of_a_long_stretch_join_without_a_dip():
    source = 0.3 * np.sin(2 * np.pi * 443 * np.arange(4 * RATE) / RATE, dtype=np.float64)[:, None]
    audio = np.concatenate(list(Stretch(0.8, piece_seconds=1.1)(source.astype(np.float32), RATE)))
    assert len(audio) == 5 * RATE
    assert levels(cut(audio, 0.2, 4.8), 1300) == pytest.approx(0.3 / np.sqrt(2), rel=0.05)


def test_a_stereo_song_comes_through_unchanged(song):
    audio = render(
        "0 /beat/start song", project=song("file: a.wav, bpm: 120", {"a.wav": wav(NOISE, RATE)})
    ).master
    assert np.allclose(audio[: len(NOISE)], NOISE, atol=1e-5)
    assert not audio[len(NOISE) + 480 :].any()


SHEETS = {
    "pause": "0 /beat/start song\n0.7 /beat/pause\n0.9013 /beat/resume",
    "seek": "0 /beat/start song\n0.7 /beat/seek 2.3",
    "loop": "0 /beat/start song\n0 /beat/loop 0.5 1.7",
    "mute": "0 /beat/start song\n0.2 /volume up 0\n0.5 /volume up 1",
    "count-in": "0 /beat/start song -1",
}


@pytest.mark.parametrize("sheet", SHEETS.values(), ids=SHEETS)
def test_stems_of_other_lengths_and_rates_stay_locked(song, sheet):
    def sine(sign, seconds, rate):
        return wav(sign * 0.3 * np.sin(2 * np.pi * 1000 * np.arange(seconds * rate) / rate), rate)

    files = {"a.wav": sine(1, 4, CD), "b.wav": sine(-1, 5, 96_000)}
    project = song("stems: {up: a.wav, down: b.wav}, bpm: 113, offset_seconds: 0.1", files)
    assert rms(render(f"0 /volume down 0\n{sheet}", 2, project=project).master, 1) > 0.2
    assert rms(render(sheet, 2, project=project).master, 1) < 1e-4, "one sample apart, they would leave 0.03"


@pytest.mark.parametrize(
    "sheet",
    [
        "0 /beat/loop 0.5 1.7",
        "0.1 /next/beat/beat/seek 3.3\n0.7 /next/beat/beat/start song 1.1",
        "0.5 /beat/speed 1.01\n0.9 /beat/speed 1",
    ],
)
def test_loops_and_jumps_have_no_gap_or_click(song, sheet):
    project = song("file: a.wav, bpm: 113, keep_pitch: false", {"a.wav": tone(220, 4, RATE)})
    audio = render(f"0 /beat/start song\n{sheet}", 2, project=project).master
    assert steepest(audio) < 1.3 * steepest(cut(audio, 0.1, 0.3))
    assert levels(cut(audio, 0.1)).min() > 0.5 * levels(cut(audio, 0.1)).max()


def test_a_loop_of_the_first_part_of_a_seamless_file_has_no_click(song):
    seamless = 0.3 * np.cos(2 * np.pi * 220 * np.arange(4 * RATE) / RATE)
    project = song("file: a.wav, bpm: 113, loop: [0, 1.3]", {"a.wav": wav(seamless, RATE)})
    audio = render("0 /beat/start song", 2, project=project).master
    assert steepest(cut(audio, 0.1)) < 1.3 * steepest(cut(audio, 0.1, 0.3))


@pytest.mark.parametrize("speed", [0.5, 0.9, 1.1, 1.3, 1.5])
def test_a_loop_of_a_whole_file_has_no_click_or_gap_at_a_practice_speed(song, speed):
    project = song("file: a.wav, bpm: 120, loop: true", {"a.wav": tone(200, 2, RATE)})
    audio = render(f"0 /beat/start song 0 {speed}", 2 / speed + 0.3, project=project).master
    steady, turn = cut(audio, 0.5, 1), cut(audio, 2 / speed - 0.1, 2 / speed + 0.1)
    assert steepest(turn) < 2.5 * steepest(steady)
    assert levels(turn).min() > 0.3 * rms(steady)


def test_a_downbeat_that_is_jumped_away_from_is_not_heard(song):
    files = {"a.wav": click_track([0.5, 2], 4, CD)}
    for command in ("beat/seek 0.5", "beat/pause", "beat/stop"):
        sheet = f"0 /beat/start song\n0.1 /next/bar/{command}"
        audio = render(sheet, 2.1, project=song("file: a.wav, bpm: 120", files)).master
        assert np.abs(cut(audio, 1.9)).max() < 0.25 * np.abs(audio).max()


def test_a_file_that_is_looped_whole_is_joined_exactly(song):
    project = song("file: a.wav, bpm: 240, loop: true", {"a.wav": wav(NOISE[:RATE], RATE)})
    audio = render("0 /beat/start song", 3, project=project).master
    assert np.allclose(audio, np.tile(NOISE[:RATE], (3, 1)), atol=1e-5)


@pytest.mark.parametrize(
    "sheet",
    [
        "0.7 /beat/pause\n0.7 /beat/resume",
        "0.7 /beat/speed 0.5\n0.7 /beat/speed 1",
        "0 /beat/loop 0 2\n0.95 /beat/loop",
        "0 /beat/loop 0 2\n0.1 /next/section/beat/loop",
    ],
)
def test_a_change_that_is_taken_back_changes_no_sample(song, sheet):
    project = song("file: a.wav, bpm: 120", {"a.wav": wav(NOISE, RATE)})
    plain, changed = (
        render(f"0 /beat/start song\n{more}", 2, project=project).master for more in ("", sheet)
    )
    assert np.array_equal(plain, changed)


def test_a_pause_and_a_stop_fade(song):
    project = song("file: a.wav, bpm: 120", {"a.wav": tone(220, 4, RATE)})
    audio = render(
        "0 /beat/start song\n0.5011 /beat/pause\n1 /beat/resume\n1.5 /beat/stop", 2, project=project
    ).master
    assert steepest(audio) < 1.3 * steepest(cut(audio, 0.1, 0.3))
    assert max(rms(audio, 0.52, 1), rms(audio, 1.52)) < 1e-6


def test_the_count_in_leads_into_the_file_and_the_track_ends_on_a_bar_line(song):
    heard = render("0 /beat/start song -2", project=song(MAPPED, CLICKS))
    assert heard.frames("click") == [0, round(60 / 97 * RATE)]
    assert heard.frames("stop") == [round((Fraction(120, 97) + seconds_at(14, TEMPO)) * RATE)]
    assert [event["frame"] for event in heard.events("song")] == [round((Fraction(120, 97) - OFFSET) * RATE)]


def test_beside_stems_a_midi_file_is_the_chart(song, game_of):
    lanes = songs.track((0, songs.name("Lanes")), *songs.note(1, 0.5, 60), *songs.note(2, 0.5, 62))
    files = {"a.wav": wav(np.zeros(3 * RATE), RATE), "a.mid": songs.midi_file(lanes)}
    game = game_of(song("stems: {band: a.wav}, midi: a.mid", files))
    game("/beat/start", "song")
    game.step(1.01)
    assert sent(game("/chart", 0, 16), "/chart/note") == [[1, 0, 60, 0.5, "lanes"], [2, 0, 62, 0.5, "lanes"]]
    assert game("/hit/note", "lanes", 62)[0][1][1:] == [2, 0, pytest.approx(10, abs=0.05), "perfect"]
    assert not np.concatenate(game.dispatcher.audio).any()
    voiced = song("stems: {band: a.wav}, midi: a.mid, parts: {lanes: {sound: organ}}", files)
    assert rms(render("0 /beat/start song", 1, project=voiced).master, 0.5, 0.7) > 0.05


def test_gains_of_the_track_and_the_part_multiply(song):
    project = song(
        "stems: {band: a.wav}, bpm: 120, gain: 0.5, parts: {band: {gain: 0.5}}", {"a.wav": wav(NOISE, RATE)}
    )
    assert np.allclose(render("0 /beat/start song", 1, project=project).master, NOISE[:RATE] / 4, atol=1e-5)


@pytest.mark.parametrize(
    ("keys", "where", "text"),
    [
        ("bars: 4", "bpm", "missing"),
        ("bpm: 90, file: a.wav, offset_seconds: 9", "offset_seconds", "past the end"),
        ("bpm: 90, stems: {band: a.wav}, parts: {bend: {gain: 2}}", "parts.bend", "did you mean band"),
        (f"bpm: 90, stems: {dict.fromkeys([f'a{n}' for n in range(33)], 'a.wav')}", "stems", "at most 32"),
    ],
)
def test_a_mistake_is_refused_with_its_file_and_line(song, keys, where, text):
    with pytest.raises(Refusal) as refusal:
        song(keys, {**CLICKS, "b.wav": b"not a sound, though it is long enough to be one"})
    assert f"own.yaml:4: tracks.song.{where}: " in str(refusal.value)
    assert text in str(refusal.value)


def test_a_snapshot_layers_a_stem_in_by_a_parameter(song):
    more = (
        "params: {alert: {id: 100, range: [0, 1], follow: 100}}\n"
        "snapshots: {calm: {follows: {param: alert, range: [0.6, 0.3]}, set: {parts.drums.gain: 0}}}"
    )
    files = {"a.wav": wav(NOISE[:, :1] * [1, 0], RATE), "b.wav": wav(NOISE[:, 1:] * [0, 1], RATE)}
    project = song("stems: {band: a.wav, drums: b.wav}, bpm: 120", files, more)
    audio = render("0 /beat/start song\n1 /param alert 1", 2, project=project).master
    assert np.allclose(audio[:, 0], NOISE[: 2 * RATE, 0], atol=1e-5)
    assert not audio[:RATE, 1].any()
    assert np.allclose(cut(audio, 1.5), cut(NOISE, 1.5, 2), atol=1e-5)


def test_a_stem_may_have_a_bus_of_its_own(song):
    keys = "stems: {band: a.wav, voice: a.wav}, bpm: 120, parts: {voice: {bus: effects, gain: 0.5}}"
    heard = render("0 /beat/start song", 1, project=song(keys, {"a.wav": wav(NOISE, RATE)}))
    assert np.allclose(heard.stem("music"), NOISE[:RATE], atol=1e-5)
    assert np.allclose(heard.stem("effects"), NOISE[:RATE] / 2, atol=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_after_any_commands_the_sample_that_plays_is_that_of_the_polled_beat(song, game_of, seed):
    """The file is a slope, so each sample says where it lies."""
    slope = np.repeat(np.arange(8 * RATE)[:, None] / (16 * RATE), 2, axis=1)
    game = game_of(song(f"{MAPPED}, keep_pitch: false", {"a.wav": wav(slope, RATE)}))
    chance, expected = random.Random(seed), {}
    for _ in range(80):
        beat = chance.randrange(48) / 4
        command = chance.choice(
            [
                ("/beat/start", "song", beat),
                ("/beat/start", "song", beat),
                ("/beat/seek", beat),
                ("/beat/pause",),
                ("/beat/resume",),
                ("/beat/resume",),
                ("/beat/speed", chance.uniform(0.25, 4)),
                ("/beat/speed", 1),
                ("/beat/loop", beat / 2, beat / 2 + 0.5),
                ("/beat/loop",),
                ("/bus/pause", "music", chance.random() < 0.2),
            ]
        )
        game(*chance.choice([[], [], ["/next/beat"]]), *command)
        game.step(chance.randrange(4000) / RATE)
        before = game.poll()
        game.step(0.012)
        beat, *rest = game.poll()
        if rest == list(before[1:]):
            expected[game.status()["frame"]] = float(OFFSET + seconds_at(beat, TEMPO)) if rest[1] == 1 else 0
    game.step(0.1)
    audio = np.concatenate(game.dispatcher.audio)
    heard = {frame: audio[frame, 0] * 16 for frame in expected}
    assert sum(map(bool, expected.values())) > 20
    assert heard == pytest.approx(expected, abs=1 / RATE)


def test_an_hour_of_sixteen_stems_with_a_long_chart_and_tempo_map(song, game_of):
    marks = songs.track(*((beat, songs.tempo((150, 200)[beat % 2])) for beat in range(10_000)))
    chart = songs.track(*(event for n in range(100_000) for event in songs.note(n / 10, 0.05, 60 + n % 4)))
    stems = {"long": "long.wav"} | {f"short{n}": "a.wav" for n in range(15)}
    last_seconds = 4999 * 0.7 + 0.4  # of beat 9999
    files = {"a.wav": tone(220, 1, RATE), "a.mid": songs.midi_file(marks, chart)}
    project = song(
        f"stems: {stems}, midi: a.mid", files | {"long.wav": click_track([last_seconds], 3600, 1000)}
    )
    game = game_of(project, rate=16_000)
    game("/beat/start", "song", 9998)
    game.step(0.41)
    assert game("/hit/note", "track-2", 62)[0][1][1:] == [9999, 0, pytest.approx(10, abs=0.2), "perfect"]
    game.step(0.1)
    assert np.concatenate(game.dispatcher.audio)[:, 0].argmax() == pytest.approx(0.4 * 16_000, abs=16)


@pytest.mark.parametrize("ending", ["/panic", "/reset", "/bus/stop music 0.02"])
def test_an_ending_silences_a_looped_song_and_it_can_be_started_again(song, ending):
    project = song("file: a.wav, bpm: 120, loop: [0, 2]", {"a.wav": wav(NOISE, RATE)})
    audio = render(f"0 /beat/start song\n0.9 {ending}\n2 /beat/start song", 2.9, project=project).master
    assert not cut(audio, 0.95, 2).any()
    assert np.allclose(cut(audio, 2.03), cut(NOISE, 0.03, 0.9), atol=1e-5)


def test_a_stem_that_breaks_off_refuses_the_start_and_the_music_goes_on(song):
    stream = io.BytesIO()
    soundfile.write(stream, NOISE, RATE, format="FLAC")
    project = song("file: a.flac, bpm: 120", {"a.flac": stream.getvalue()[:100_000]})
    heard = render("0 /beat/start 1\n0.1 /beat/start song\n0.2 /beat/start song 0 0.5", 1.5, project=project)
    assert len(heard.refusals) == 2
    assert all(text.startswith("/beat/start: a.flac: it is") and "cut off" in text for text in heard.refusals)
    assert heard.times("kick")[-1] > 1


def test_a_stem_of_a_few_frames_can_be_stretched(song):
    project = song(
        "stems: {a: a.wav, b: b.wav}, bpm: 120", {"a.wav": wav(NOISE[:1], RATE), "b.wav": tone(443, 1, CD)}
    )
    heard = render("0 /beat/start song 0 1.5", 0.6, project=project)
    assert not heard.refusals
    assert pitch_hz(heard.master, 0.1) == pytest.approx(443, abs=1.2)
