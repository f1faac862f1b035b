"""Commands that fall on the very frame of something else."""

import numpy as np
import pytest

from support.listening import cut, rms
from support.rendering import RATE, conduct, render, solo

BEAT = 60 / 112


@pytest.mark.parametrize("planned", ["/zones 4 sea", "/at 4 /terrain sea"])
def test_a_terrain_sent_on_a_boundary_wins(planned):
    heard = conduct(f"0 /beat/start\n0 {planned}\n{4 * BEAT} /terrain mountain", 4)
    assert heard.events(kind="terrain")[-1]["name"] == "mountain"


def test_a_fever_sent_on_the_beat_of_a_waiting_one_wins():
    assert not conduct(f"0 /beat/start\n0 /at 4 /fever 1\n{4 * BEAT} /fever 0", 4).events("arp")


def test_a_seek_keeps_the_fever_that_began_on_its_beat():
    assert conduct("0 /beat/start\n0 /at 4 /fever 1\n0 /at 4 /beat/seek 0", 4).events("arp")


def test_a_pause_does_not_hold_back_the_other_commands_of_its_beat():
    heard = conduct("0 /beat/start\n0 /at 2 /beat/pause\n0 /at 2 /play drip\n0 /at 2.5 /ping", 3)
    assert (heard.frames("drip"), heard.frames("ping")) == ([round(2 * BEAT * RATE)], [])


def test_a_riser_that_never_began_is_not_joined_on_resume():
    sheet = f"{solo()}0 /beat/start\n{3.6 * BEAT} /zones 4 sea\n{3.7 * BEAT} /beat/pause\n3 /beat/resume"
    heard = render(sheet, 3.1)
    assert not heard.events("riser")
    assert rms(heard.stem("music"), 3) < 1e-6


def test_a_reset_within_a_block_fades_up_to_its_frame():
    frame = 800 * 64 + 50
    whole = render("0 /beat/start", 1.2).master
    reset = render(f"0 /beat/start\n{frame / RATE} /reset", 1.2).master
    assert np.array_equal(reset[: frame - 50], whole[: frame - 50])
    fade = np.linspace(1, 0, 50, endpoint=False)[:, None]
    assert np.allclose(reset[frame - 50 : frame], whole[frame - 50 : frame] * fade, atol=1e-6)
    assert not cut(reset, frame / RATE).any()
