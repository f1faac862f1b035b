"""However quickly a filter is told to move, and by whatever means, it neither clicks nor thumps."""

import numpy as np
import pytest
from scipy.signal import butter, sosfiltfilt

from support.listening import cut, decibels
from support.mixing import LEVEL, amplitude, tone
from support.rendering import RATE, project_of, render
from support.stepping import Caller, stepped_dispatcher

HZ, PEAK = 220, LEVEL * 0.5**0.5


def assert_smooth(audio, most=1.15):
    left = audio[:, 0].astype(float) / PEAK
    above_3_khz = sosfiltfilt(butter(8, 3000, "high", fs=RATE, output="sos"), left)
    assert decibels(abs(cut(above_3_khz, 0.2, 0.55)).max()) < -70
    assert abs(cut(left, 0.2)).max() < most


def project_with(effects="", snapshot=""):
    return project_of(f"""
        buses: {{world: {{effects: {{{effects}}}}}}}
        snapshots: {{shut: {{set: {{{snapshot}}}}}}}
        sounds: {{tone: {tone("world", HZ)}}}
        """)


@pytest.mark.parametrize("command", ["/set master.muffle.hz 100 0", "/muffle 100 0", "/snapshot shut 1 0"])
def test_the_muffle_closes_at_once_with_no_click(command):
    audio = render(
        f"0 /play tone\n0.3011 {command}", 0.6, project=project_with("", "master.muffle.hz: 100")
    ).master
    assert_smooth(audio)
    assert amplitude(audio, HZ, 0.36, 0.6) == pytest.approx((1 + 2.2**4) ** -0.5, rel=0.02)


@pytest.mark.parametrize("kind", ["lowpass", "highpass", "bandpass", "eq, db: -12"])
@pytest.mark.parametrize(("start", "end"), [(20_000, 20), (20, 20_000)])
@pytest.mark.parametrize("other", ["", ", b: {type: drive, amount: 0}"])
def test_each_filter_crosses_its_whole_range(kind, start, end, other):
    project = project_with(f"a: {{type: {kind}, hz: {start}}}{other}")
    assert_smooth(render(f"0 /play tone\n0.3011 /set world.a.hz {end} 0", 0.6, project=project).master)


def test_a_filter_that_is_moved_in_silence_is_there_at_once():
    moved = render("0.1 /set master.muffle.hz 50 0\n0.1 /play tone", 0.3, project=project_with())
    assert np.array_equal(
        moved.master,
        render("0 /set master.muffle.hz 50 0\n0.1 /play tone", 0.3, project=project_with()).master,
    )


def test_how_time_is_cut_changes_no_sample_of_a_sweep():
    def played(steps):
        call = Caller(dispatcher := stepped_dispatcher(project_with()))
        for command in (("/play", "tone"), ("/muffle", 60, 0), ("/muffle", 20_000, 0)):
            call(*command)
            for _ in range(steps):
                call.step(0.125 / steps)
                call.status()
        dispatcher.finish()
        return np.concatenate(dispatcher.audio)

    assert np.array_equal(played(1), played(128))
