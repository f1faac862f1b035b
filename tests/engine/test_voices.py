import numpy as np
import pytest

from support.listening import band, cut, onset_frames, pan_of, peak, pitch_hz, rms
from support.rendering import RATE, project_of, render

HUMS = """
    sounds:
      hum: {voices: 2, layers: [{tone: sine, hz: 400, seconds: 2, sustain: 1, level: 0.1}]}
      other: {layers: [{tone: sine, hz: 3000, seconds: 2, sustain: 1, level: 0.1}]}
"""


def test_play_takes_gain_pan_and_semitones_and_starts_on_its_frame():
    audio = render("0.1001 /play hum 0.5 -0.4 7", 1, project=project_of(HUMS)).stem("effects")
    assert onset_frames(audio) == [round(0.1001 * RATE)]
    assert peak(audio) == pytest.approx(0.05, rel=0.01)
    assert pan_of(audio) == pytest.approx(-0.4, abs=0.001)
    assert pitch_hz(audio, 0.2) == pytest.approx(400 * 2 ** (7 / 12), rel=0.001)


def test_gain_zero_plays_nothing():
    heard = render("0 /play drip 0", 0.3)
    assert not heard.log and not heard.master.any()


def test_past_a_sounds_limit_its_oldest_voice_fades():
    sheet = "0 /play other\n0 /play hum\n0.1 /play hum 1 0 12\n0.5 /play hum 1 0 24"
    audio = render(sheet, 1, project=project_of(HUMS)).stem("effects")
    assert [band(audio, hz - 50, hz + 50, 0.52, 1) > 0.04 for hz in (400, 800, 1600, 3000)] == [
        False,
        True,
        True,
        True,
    ]
    assert band(audio, 6000, start=0.49, end=0.52) < 1e-4  # no click


def test_past_the_overall_limit_the_oldest_of_all_fades():
    project = project_of(HUMS + "    server: {voices: 2}")
    audio = render("0 /play other\n0.1 /play hum\n0.5 /play hum 1 0 12", 1, project=project).stem("effects")
    assert [band(audio, hz - 50, hz + 50, 0.52, 1) > 0.04 for hz in (400, 800, 3000)] == [True, True, False]


def test_a_flood_of_sounds_takes_no_note_from_the_music():
    flood = [f"{n / 500} /play {('kick', 'moan', 'pad')[n % 3]} 1 0 {n % 97 / 10}" for n in range(1000)]
    project = project_of("server: {sound_cache_seconds: 30}")
    heard, alone = render(["0 /beat/start", *flood], 2, project=project), render("0 /beat/start", 2)
    assert np.array_equal(heard.stem("music"), alone.stem("music"))
    assert heard.limited_blocks > 0
    assert np.abs(heard.master).max() <= 1


def test_a_sound_chooses_its_reverb():
    tails = {}
    for reverb in ("hall", "cave"):
        project = project_of(f"sounds: {{click: {{reverb: {reverb}, send: 1}}}}")
        tails[reverb] = rms(cut(render("0 /play click", 3, project=project).stem("reverb"), 1.95, 2.2))
    assert tails["hall"] < 1e-7 < 1e-5 < tails["cave"]
