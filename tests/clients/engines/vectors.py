"""The timing vectors that every client's beat clock must pass, and their rules."""

import json
from itertools import pairwise
from pathlib import Path

import pytest

CLIENTS = Path(__file__).parents[3] / "clients"
CASES = json.loads((CLIENTS / "timing-vectors.json").read_text())["cases"]
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])


def assert_passes(case, reads):
    """`reads` has the clock's (beat, bpm, run) at each of the case's read steps."""
    wanted, resets = [], 0
    for kind, *values in case["steps"]:
        resets += kind == "reset"
        if kind == "read":
            wanted.append((*values, resets))
    seen = []
    for (now, true_beat, tolerance, resets), (beat, bpm, run) in zip(wanted, reads, strict=True):
        assert beat == pytest.approx(true_beat, abs=tolerance), f"at {now} s"
        seen.append((now, beat, bpm, (resets, run)))
    for (then, before, _, old_run), (now, beat, bpm, run) in pairwise(seen):
        assert beat >= before or run != old_run, f"backwards at {now} s"
        if case["smooth"]:
            assert beat - before == pytest.approx((now - then) * bpm / 60, rel=0.11), f"at {now} s"
