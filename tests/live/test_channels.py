"""Buses on channels of their own."""

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from beatwell.cli import main
from beatwell.errors import Refusal
from support.listening import peak, pitch_hz
from support.rendering import project_of, write_project

PROJECT = """
    buses:
      cue: {channels: [3, 4]}
      rear: {to: output, channels: [6, 5]}
    sounds:
      front: {layers: [{tone: sine, hz: 300, seconds: 1, sustain: 1, level: 0.2}]}
      behind: {bus: rear, layers: [{tone: sine, hz: 700, seconds: 1, sustain: 1, level: 1}]}
"""


@pytest.fixture
def rendered(tmp_path):
    def render(sheet, *flags):
        (tmp_path / "set.cues").write_text(sheet)
        words = [tmp_path / "set.cues", "-o", tmp_path / "set.wav", "--seconds", 0.5, *flags]
        result = CliRunner().invoke(
            main, ["render", "--project", *map(str, [write_project(tmp_path, PROJECT), *words])]
        )
        return result, soundfile.read(tmp_path / "set.wav")[0] if result.exit_code == 0 else None

    return render


def test_the_click_reaches_its_pair_and_nothing_of_it_the_audience(rendered):
    _, plain = rendered("0 /beat/start 1", "--channels", 4)
    _, clicked = rendered("0 /beat/start 1\n0 /metronome 1", "--channels", 4)
    assert np.array_equal(plain[:, :2], clicked[:, :2]) and peak(plain[:, :2]) > 0.1
    assert peak(plain[:, 2:]) == 0 and peak(clicked[:, 2:]) > 0.2


def test_each_pair_has_its_own_limiter_and_its_sides_in_the_order_given(rendered, tmp_path):
    _, alone = rendered("0 /play front", "--channels", 6)
    _, audio = rendered("0 /play front\n0 /play behind 4 -1", "--channels", 6, "--stems", tmp_path / "stems")
    assert np.array_equal(alone[:, :2], audio[:, :2])
    assert 0.99 < peak(audio[:, 5]) <= 1 and pitch_hz(audio[:, 5]) == pytest.approx(700, abs=1)
    assert peak(audio[:, 2:4]) == 0 and peak(audio[:, 4]) < 1e-6
    assert pitch_hz(soundfile.read(tmp_path / "stems" / "effects.wav")[0]) == pytest.approx(300, abs=1)


def test_a_bus_past_the_last_channel_is_left_out_with_a_warning(rendered):
    result, audio = rendered("0 /play behind")
    assert audio.shape[1] == 2 and peak(audio) == 0
    assert "the bus rear is not heard" in result.output and "--channels 6" in result.output


@pytest.mark.parametrize(
    ("count", "cause"), [(3, "pairs"), (0, "2<=x<=64"), (66, "2<=x<=64"), ("x", "not a valid")]
)
def test_a_count_of_channels_that_cannot_be_is_refused(rendered, count, cause):
    result, _ = rendered("0 /play front", "--channels", count)
    assert result.exit_code == 2 and cause in result.output and "--channels" in result.output


@pytest.mark.parametrize(
    ("bus", "cause"),
    [("cue: {channels: [0, 1]}", "from 1 to 64"), ("music: {channels: [3, 4]}", "`to: output`")],
)
def test_channels_that_cannot_be_are_refused_with_their_line(bus, cause):
    with pytest.raises(Refusal, match=rf"own.yaml:2: buses.\w+.channels: .*{cause}"):
        project_of(f"buses: {{{bus}}}")
