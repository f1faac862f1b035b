"""The conductor's copy of each control stands where the core's does, on every frame."""

import random

import numpy as np
import pytest

from beatwell.mix.controls import ControlMirror, NamedTerm
from beatwell.renderer import ops
from beatwell.renderer.core import ffi, lib
from beatwell.renderer.graph import Edge, Graph, Node, Term
from beatwell.renderer.renderer import Renderer
from support.rendering import RATE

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
    draw, shared, mirror = random.Random(seed), ffi.new("BwShared *"), ControlMirror()
    mirror.use(formulas := random_formulas(draw))
    terms = {int(n): tuple(Term(t.kind, int(t.control), *t[2:]) for t in formulas[n]) for n in formulas}
    renderer = Renderer(shared, np.ones(FRAMES, np.float32), RATE, taps=2)
    renderer.set_graph(Graph((Edge(Node("in", bus=0), Node("tap", channels=(2, 3)), gain=0),), terms))
    source, route = ops.source(0, 1, 0, FRAMES), ops.route(0, ops.NONE, [])
    sent = ops.start(ops.START, 0, 0, 0, source, 0, 0, 1, 1, -1, 2e4, 0, 0, 0, route, 0, 0)
    for now in sorted(draw.sample(range(FRAMES), 40)):
        control, frame = draw.randrange(CONTROLS), now + draw.choice([0, 0, 700])
        if draw.random() < 0.2:
            mirror.drop(str(control), frame)
            sent += ops.plain(ops.DROP_RAMPS, control, frame, 0)
        else:
            ramp = random_ramp(draw, frame, mirror.at(str(control), frame))
            mirror.add(str(control), ramp, earliest_frame=0)
            sent += ramp.op(control)
    assert lib.bw_send(shared, sent, len(sent))
    renderer.render(audio := np.zeros((FRAMES, 4), np.float32))
    renderer.close()
    heard = audio[lib.bw_delay_frames(RATE) :, 2]
    assert shared.refused == 0 and np.ptp(heard) > 0.05
    assert np.allclose(heard, [mirror.heard("0", frame) for frame in range(len(heard))], rtol=1e-5, atol=1e-6)
    assert mirror.product(("0",), 3000, 100) == pytest.approx(mirror.heard("0", 3000, 100))
