"""A bare renderer, for tests that send the core its ops themselves."""

import numpy as np

from beatwell.renderer import ops
from beatwell.renderer.core import ffi, lib
from beatwell.renderer.graph import Edge, Graph, Node
from beatwell.renderer.renderer import Renderer
from support.rendering import RATE

BUS, TAP = Node("in", bus=0), Node("tap", channels=(2, 3))


def shape(rate=1, gain=1, pan=0, cutoff_hz=20_000, send=0, width=1, direction=(0, 0, 0)):
    return rate, gain, pan, cutoff_hz, send, width, *direction


def start(clip, id=0, frame=0, position=0, loop=(0, 0), bus=0, **own):
    """Plays a clip that lies at the start of the clip memory."""
    source, route = ops.source(0, clip.ndim, 0, len(clip)), ops.route(bus, ops.NONE, [])
    return ops.start_voice(ops.START, id, frame, 0, source, 0, 0, *shape(**own), position, *loop, route, 0)


def move(frame, frames, id=0, **own):
    return ops.move_voice(ops.MOVE, id, frame, frames, *shape(**own))


def headphones(frame, on):
    return ops.Ramp(frame, 0, on, on).op(0)


def play(clip, sent, frames, graph=None, rate=RATE, has_head=False):
    """The tap's two channels from frame 0, with no limiter. With a head, headphones begin on."""
    shared, delay = ffi.new("BwShared *"), lib.bw_delay_frames(rate)
    renderer = Renderer(shared, np.ascontiguousarray(clip, np.float32).ravel(), rate, taps=2)
    renderer.set_graph(graph or Graph((Edge(BUS, TAP),), {}, headphones=0))
    if has_head:
        renderer.load_head()
    assert lib.bw_send(shared, sent, len(sent))
    renderer.render(audio := np.zeros((delay + frames, 4), np.float32))
    renderer.close()
    assert shared.refused == 0
    return audio[delay:, 2:]
