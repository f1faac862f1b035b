"""The conductor's copy of each control stands where the core's does, on every frame."""

import random

import numpy as np
import pytest

from beatwell.mix.controls import ControlMirror, NamedTerm
from beatwell.renderer import ops
from beatwell.renderer.graph import Edge, Graph, Term
from support import core

FRAMES, CONTROLS = 6400, 4


def random_formulas(draw):
    """Each control's terms read only later ones."""

    def term(after):
        kind, control = draw.choice(["times", "blend", "blend-octaves"]), draw.randrange(after + 1, CONTROLS)
        return NamedTerm(kind, str(control), draw.uniform(-2, 2), draw.uniform(-1, 1), draw.uniform(0.1, 2))

    return {str(n): tuple(term(n) for _ in range(draw.randint(0, 3))) for n in range(CONTROLS - 1)}


def random_ramp(draw, frame, start):
    curve, frames = draw.choice(list(ops.CURVES)), draw.choice([0, 1, draw.randint(2, 1500)])
    if curve == "dip":
        return ops.Ramp(frame, frames + 2, start, draw.uniform(0.1, 1), curve, draw.randint(1, frames + 1))
    return ops.Ramp(frame, frames, start, draw.uniform(0.1, 2), curve)


@pytest.mark.parametrize("seed", range(12))
def test_ramps_cancellations_and_formulas_give_the_same_values(seed):
    draw, mirror = random.Random(seed), ControlMirror()
    mirror.use(formulas := random_formulas(draw))
    terms = {int(n): tuple(Term(t.kind, int(t.control), *t[2:]) for t in formulas[n]) for n in formulas}
    sent = core.start(ones := np.ones(FRAMES), pan=-1)
    for now in sorted(draw.sample(range(FRAMES), 40)):
        control, frame = draw.randrange(CONTROLS), now + draw.choice([0, 0, 700])
        if draw.random() < 0.2:
            mirror.drop(str(control), frame)
            sent += ops.plain(ops.DROP_RAMPS, control, frame, 0)
        else:
            ramp = random_ramp(draw, frame, mirror.at(str(control), frame))
            mirror.add(str(control), ramp, earliest_frame=0)
            sent += ramp.op(control)
    heard = core.play(ones, sent, FRAMES, Graph((Edge(core.BUS, core.TAP, gain=0),), terms))[:, 0]
    assert np.ptp(heard) > 0.05
    assert np.allclose(heard, [mirror.heard("0", frame) for frame in range(len(heard))], rtol=1e-5, atol=1e-6)
    assert mirror.product(("0",), 3000, 100) == pytest.approx(mirror.heard("0", 3000, 100))
