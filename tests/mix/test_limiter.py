"""What fits passes unchanged, what does not is turned down, and the player's volume does what it says."""

import numpy as np
import pytest
import soundfile
from scipy.signal import resample_poly

from beatwell.errors import Refusal
from beatwell.packs import load_project
from support.listening import cut, decibels, rms
from support.mixing import roughness, tone
from support.rendering import RATE, project_of, render, write_project
from support.stepping import Caller, stepped_dispatcher

LOUD = "0 /set master.gain 4\n0 /beat/start 5\n0 /fever 1\n"


def true_peak_db(audio):
    return decibels(abs(resample_poly(audio.astype(float), 8, 1, axis=0, window=("kaiser", 9))).max())


def test_a_file_that_peaks_at_full_scale_comes_through_unchanged(tmp_path):
    noise = np.random.default_rng(0).uniform(-1, 1, (RATE // 2, 2)).astype(np.float32)
    noise[1000], noise[2000] = 1, -1
    (write_project(tmp_path, "sounds: {}") / "samples").mkdir()
    soundfile.write(tmp_path / "samples/loud.wav", noise, RATE, "FLOAT")
    heard = render("0 /play loud", 0.5, project=load_project(tmp_path))
    assert np.array_equal(heard.master, noise) and not heard.limited_blocks


@pytest.mark.parametrize("rate", [44_100, RATE, 96_000])
def test_a_mix_four_times_too_loud_is_turned_down_and_never_clipped(rate):
    heard = render(LOUD, 3, rate=rate, stems=False)
    assert heard.limited_blocks and 0.999 < abs(heard.master).max() <= 1
    at_top = abs(heard.master) > 1 - 1e-6
    assert not (at_top[2:] & at_top[1:-1] & at_top[:-2]).any()


@pytest.mark.parametrize(
    ("rate", "ceiling_db"), [(16_000, -1), (44_100, -1), (RATE, 0), (RATE, -24), (96_000, -2)]
)
def test_a_ceiling_holds_between_the_samples_too(rate, ceiling_db):
    project = project_of(f"server: {{ceiling_db: {ceiling_db}}}")
    audio = render(LOUD, 3, project=project, rate=rate, stems=False).master
    assert ceiling_db - 0.3 < true_peak_db(audio) <= ceiling_db


@pytest.mark.parametrize("ceiling_db", [1, -25])
def test_a_ceiling_out_of_range_is_refused(ceiling_db):
    with pytest.raises(Refusal, match="ceiling_db"):
        project_of(f"server: {{ceiling_db: {ceiling_db}}}")


def test_an_edit_of_the_ceiling_is_heard_at_once_and_clips_nothing():
    sounds = f"sounds: {{tone: {tone('effects', level=1)}}}\n"
    call = Caller(dispatcher := stepped_dispatcher(project_of(sounds)))
    call("/play", "tone")
    call.step(0.2)
    dispatcher.reload(project_of(sounds + "server: {ceiling_db: -6}"))
    call.step(0.2)
    dispatcher.finish()
    audio = np.concatenate(dispatcher.audio)
    assert true_peak_db(cut(audio, 0.21, 0.39)[:, 0] * np.hanning(8640)) == pytest.approx(-6.1, abs=0.1)
    assert roughness(cut(audio, 0.1, 0.39), 1000) < 0.15


@pytest.mark.parametrize("server", ["{}", "{ceiling_db: -1}"])
@pytest.mark.parametrize("volume", [0.5, 0.01])
def test_the_players_volume_scales_a_mix_that_drives_the_limiter(server, volume):
    project = project_of(f"server: {server}")
    full, turned = (render(f"0 /volume master {each}\n{LOUD}", 2, project=project) for each in (1, volume))
    assert full.limited_blocks and np.allclose(turned.master, volume * full.master, atol=1e-5 * volume)


def test_a_fade_of_the_players_volume_is_heard_all_the_way():
    full, faded = (render(LOUD + fade, 2).master for fade in ("", "0.5 /volume master 0 1"))
    gains = np.clip(1.5 - np.arange(2 * RATE) / RATE, 0, 1)
    assert np.allclose(faded, full * gains[:, None], atol=1e-4)


def test_a_mix_that_the_player_has_turned_off_does_not_turn_down_a_bus_beside_it():
    project = project_of(f"buses: {{ui: {{to: output}}}}\nsounds: {{tone: {tone('ui')}}}")
    heard = render(f"0 /volume master 0\n{LOUD}0 /play tone", 1, project=project)
    assert rms(heard.master, 0.1) > 0.04 and np.array_equal(heard.master, heard.stem("ui"))


def test_a_reset_sets_the_count_of_limited_blocks_back(game):
    game("/play", "death", 4)
    game("/set", "master.gain", 4)
    game.step(0.3)
    assert game.status()["limited"]
    game("/reset")
    game.step(0.1)
    assert game.status()["limited"] == 0


def test_looking_ahead_delays_no_file():
    project = project_of(
        "sounds: {blip: {send: 0, layers: [{noise: 1, seconds: 0.01, attack: 0, level: 1}]}}"
    )
    heard = render("0 /volume master 4\n0.5 /play blip 4", 0.75, project=project)
    assert heard.limited_blocks
    assert len(heard.master) == 0.75 * RATE
    assert np.flatnonzero(heard.master[:, 0])[0] == np.flatnonzero(heard.stem("effects")[:, 0])[0]
    assert np.flatnonzero(heard.master[:, 0])[0] - RATE // 2 in (0, 1)
