import subprocess

import numpy as np
import pytest

from clients.engines.vectors import CLIENTS, assert_passes, each_case
from clients.python.timing import ROUGH, START, Scene, steps
from support.programs import need
from support.servers import PATIENCE_SECONDS

pytestmark = pytest.mark.realtime

PATCH = """#N canvas 0 0 400 300 12;
#X obj 0 0 r go;
#X msg 0 0 read steps.txt \\, bang \\; pd quit;
#X obj 0 0 qlist;
#X obj 0 0 r clock;
#X obj 0 0 beatwell-clock;
#X obj 0 0 list append;
#X obj 0 0 list;
#X obj 0 0 r show;
#X obj 0 0 print read;
#X connect 0 0 1 0;
#X connect 1 0 2 0;
#X connect 3 0 4 0;
#X connect 4 0 5 0;
#X connect 4 1 5 1;
#X connect 5 0 6 1;
#X connect 7 0 6 0;
#X connect 6 0 8 0;
"""


@pytest.fixture
def follow(tmp_path):
    """Gives steps to [beatwell-clock], with times as differences, and returns each (beat, bpm, run) read."""

    def run(scene_steps):
        lines, then = [], scene_steps[0][1]
        for kind, now, *values in scene_steps:
            lines.append(f"clock advance {now - then};")
            then = now
            if kind == "poll":
                values[0] = now - values[0]
            lines.append("show bang;" if kind == "read" else f"clock {kind} {' '.join(map(str, values))};")
        (tmp_path / "steps.txt").write_text("\n".join(lines))
        (tmp_path / "follow.pd").write_text(PATCH)
        command = [need("pd"), "-batch", "-noprefs", "-path", CLIENTS / "pd", "-send", "go bang", "follow.pd"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
        printed = [line.split() for line in done.stderr.splitlines()]
        assert [words for words in printed if words[0] != "read:"] == []
        return [(int(whole) + float(part), float(bpm), run) for _, whole, part, bpm, _, run in printed]

    return run


@each_case
def test_timing_vectors(follow, case):
    assert_passes(case, follow(case["steps"]))


def test_within_3_ms_on_a_rough_network(follow):
    scene = steps(Scene([START], [(3, 60, 3)], ROUGH, drift=1e-4, read_seconds=1 / 60), 0)
    true_beats = [step[2] for step in scene if step[0] == "read"]
    beats, bpms, _ = zip(*follow(scene), strict=True)
    assert np.percentile(np.abs(np.subtract(beats, true_beats)) * 60_000 / bpms[-1], 95) < 3
    assert min(np.diff(beats)) > 0
