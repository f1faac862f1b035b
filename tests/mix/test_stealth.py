"""The stealth game's cue sheet, against what its YAML says."""

from functools import cache

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from beatwell import DEFAULTS
from beatwell.cli import main
from beatwell.packs import load_project
from support.listening import band, cut, decibels, last_frame, peak, rms
from support.rendering import RATE, render

FOLDER = DEFAULTS / "examples" / "stealth"
SHEET = (FOLDER / "heist.cues").read_text("utf-8")


@cache
def heist(without="no line has this", seconds=26):
    lines = [line for line in SHEET.splitlines() if without not in line]
    return render(lines, seconds, project=load_project(FOLDER))


def test_it_plays_clean_to_its_end():
    heard = heist()
    assert (heard.refusals, heard.limited_blocks, heard.times("stop")) == ([], 0, [21.5])
    assert peak(heard.master, 24) < 1e-3


def test_dialogue_ducks_the_world_and_the_music():
    heard, plain = heist(), heist("/play handler", 4.5)
    for bus, gain in (("world", 0.35), ("music", 0.5)):
        assert np.allclose(cut(heard.stem(bus), 2.1, 2.5), gain * cut(plain.stem(bus), 2.1, 2.5), atol=1e-6)
        assert np.allclose(cut(heard.stem(bus), 3.9, 4.5), cut(plain.stem(bus), 3.9, 4.5), atol=1e-6)


def test_indoors_the_rain_is_dull_from_the_next_beat_and_steps_have_a_room():
    heard, beat = heist(), 9 * 60 / 104
    rain = heard.stem("outside")
    assert band(rain, 3000, start=5, end=beat) == pytest.approx(band(rain, 3000, end=5, start=4), rel=0.1)
    assert decibels(band(rain, 3000, start=6, end=7) / band(rain, 3000, start=4, end=5)) < -35
    room = heard.stem("world") - heard.stem("effects") - heard.stem("ambience")
    assert peak(room, 4.5, 5) < 1e-6 and peak(room, 7, 7.5) > 0.005


def test_the_band_plays_only_in_combat():
    for part in ("kick", "snare", "bass"):
        begun = [event["frame"] / RATE for event in heist().events(part) if not event.get("unmuted")]
        assert 9.1 < begun[0] < 10 and 15 < begun[-1] < 16.41
        assert heist().times(part)[0] > 9  # a note that is ringing as the band comes in is heard from then


def test_the_menu_holds_the_world_and_turns_the_music_down():
    heard, plain = heist(), heist('menu"', 12)
    assert peak(heard.stem("world"), 10.5, 12) < 1e-6 < 0.1 < peak(heard.stem("ui"), 9.5, 9.7)
    assert rms(heard.stem("music"), 10, 12) == pytest.approx(0.4 * rms(plain.stem("music"), 10, 12))
    alarm_end = last_frame(cut(heard.stem("effects"), 0, 17)) / RATE
    assert alarm_end == pytest.approx(9 + 2 + 2.5, abs=0.01)


def test_render_writes_each_bus_beside_the_four_stems(tmp_path):
    words = ["render", FOLDER / "heist.cues", "--project", FOLDER, "--seconds", 3, "--stems", tmp_path]
    assert CliRunner().invoke(main, [*map(str, words), "-o", str(tmp_path / "out.wav")]).exit_code == 0
    assert {path.stem for path in tmp_path.glob("*.wav")} == {"out", "music", "effects", "ambience", "reverb"}
    assert {path.stem for path in (tmp_path / "buses").iterdir()} == set(heist().buses)
    for bus in ("voice", "outside"):
        written = soundfile.read(tmp_path / "buses" / f"{bus}.wav", dtype="float32")[0]
        assert peak(written) > 0.01 and np.array_equal(written, cut(heist().stem(bus), 0, 3))
