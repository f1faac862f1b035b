"""What every effect does, whatever its type. A new type needs one entry in EXAMPLES."""

import itertools

import numpy as np
import pytest

from beatwell.project.buses import Effect
from support.listening import cut, last_frame, onset_frames, peak
from support.mixing import roughness, through
from support.rendering import RATE, render
from support.stepping import Caller, stepped_dispatcher

EXAMPLES = {
    "lowpass": "hz: 800, q: 2",
    "highpass": "hz: 800, q: 2",
    "bandpass": "hz: 800, q: 2",
    "eq": "hz: 800, db: 9",
    "compressor": "threshold_db: -35",
    "duck": "key: key",
    "delay": "seconds: 0.0503, feedback: 0.2",
    "drive": "amount: 0.6",
    "chorus": "amount: 0.6",
    "pump": "part: kick",
}
BUSY = "0 /play speech\n0 /beat/start\n0 /volume music 0\n"
"""It gives a duck and a pump something to follow."""

each_type = pytest.mark.parametrize("kind", EXAMPLES)


def project_with(kind, count=1):
    return through(*[f"{{type: {kind}, {EXAMPLES[kind]}}}"] * count)


def settings_of(project):
    return {name: setting for name, setting in project.settings.items() if name.startswith("wet.fx")}


def test_every_type_has_an_example():
    assert EXAMPLES.keys() == Effect.types.keys()


@each_type
def test_it_is_silent_until_the_very_frame_of_a_sound_and_then_changes_it(kind):
    heard = render(BUSY + "0.1001 /play noise", 0.5, project=project_with(kind))
    dry, wet = heard.stem("dry"), heard.stem("wet")
    assert onset_frames(wet)[0] == onset_frames(dry)[0] > 0.1 * RATE
    assert peak(wet - dry) > 0.01


@each_type
def test_it_keeps_the_sides_apart(kind):
    wet = render(BUSY + "0 /play tone 1 -1", 0.3, project=project_with(kind)).stem("wet")
    assert peak(wet[:, 1]) < 1e-6 < 0.01 < peak(wet[:, 0])


@each_type
def test_its_tail_ends_when_it_says_and_leaves_nothing_behind(kind):
    project = project_with(kind)
    wet = render("0 /play blip\n12 /play blip", 13, project=project).stem("wet")
    tail_seconds = project.buses["wet"].effects["fx0"].tail_seconds
    assert peak(wet, 0.021 + tail_seconds, 12) < 1e-4
    assert last_frame(cut(wet, 0, 12)) < 11 * RATE
    assert np.array_equal(cut(wet, 12, 12.5), cut(wet, 0, 0.5))


@each_type
@pytest.mark.parametrize("ending", ["/reset", "/panic"])
def test_a_reset_and_a_panic_empty_it(kind, ending):
    project = project_with(kind)
    used = render(BUSY + f"0 /play noise\n0.3 {ending}\n0.4 /play blip", 0.8, project=project).stem("wet")
    assert peak(used, 0.31, 0.4) == 0
    assert np.array_equal(cut(used, 0.4), render("0 /play blip", 0.4, project=project).stem("wet"))


@each_type
def test_each_setting_changes_the_sound_as_its_key_does(kind):
    project = project_with(kind)
    sheet = BUSY + "0 /play noise\n0.3 /bus/stop key\n0.3 /play noise 2"
    plain = render(sheet, 0.6, project=project).stem("wet")
    for name, setting in settings_of(project).items():
        key = name.rpartition(".")[2]
        value = {"threshold_db": -10, "ratio": 2}.get(key, setting.value / 2)
        keys = dict(pair.split(": ") for pair in EXAMPLES[kind].split(", ")) | {key: value, "type": kind}
        written = through("{" + ", ".join(f"{each}: {keys[each]}" for each in keys) + "}")
        moved = render(f"0 /set {name} {value}\n{sheet}", 0.6, project=project).stem("wet")
        assert np.array_equal(moved, render(sheet, 0.6, project=written).stem("wet")), name
        assert peak(moved - plain) > 1e-4, name


@pytest.mark.parametrize("kind", [kind for kind in EXAMPLES if kind != "drive"])
def test_moving_its_settings_makes_no_click(kind):
    project = project_with(kind)
    moves = [f"0.2 /set {name} {each.value * 0.99} 0" for name, each in settings_of(project).items()]
    wet = render(["0 /play tone", *moves], 0.5, project=project).stem("wet")
    assert roughness(cut(wet, 0.15), 1000) < 0.02


@each_type
@pytest.mark.parametrize("rate", [16_000, 192_000])
def test_no_extreme_gives_a_nan_or_an_over(kind, rate):
    """Three in a row, at every corner of their ranges in turn, on noise that is far too loud."""
    project = project_with(kind, 3)
    ranges = {name[8:]: (s.low, s.high) for name, s in settings_of(project).items() if "fx0" in name}
    corners = list(itertools.product(*ranges.values()))
    sheet = [BUSY, "0 /set dry.gain 4", "0 /set wet.gain 4", "0 /play noise 4", "0 /play tone 4"]
    for step, corner in enumerate(corners):
        for index, (key, value) in itertools.product(range(3), zip(ranges, corner, strict=True)):
            sheet.append(f"{step * 0.06} /set wet.fx{index}.{key} {value} 0")
    master = render(sheet, 0.06 * len(corners) + 0.2, project=project, rate=rate, stems=False).master
    assert 0.1 < np.abs(master).max() <= 1


@each_type
def test_how_time_is_cut_changes_no_sample(kind):
    def played(steps):
        dispatcher = stepped_dispatcher(project_with(kind))
        call = Caller(dispatcher)
        call("/play", "speech")
        call("/play", "noise")
        for seconds in steps:
            call.step(seconds)
        dispatcher.finish()
        return np.concatenate(dispatcher.audio)

    assert np.array_equal(played([0.25]), played([1 / 128, 3 / 128, 1 / 32, 3 / 16]))
