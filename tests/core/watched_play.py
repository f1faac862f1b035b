"""Plays music and the cave through the device callback, under allocations.c, and prints what that counted."""

import ctypes
import json
import sys

import numpy as np

from beatwell.commands.command import Context
from beatwell.engine.engine import Engine
from beatwell.renderer.core import ffi, lib
from support.rendering import RATE, cues_of, defaults

SHEET = """
    0    /beat/start 5
    0    /zones 4 sea
    0    /hunter 1 eye 3 1 1
    0.5  /ping 3 7.5 12
    1    /beat/speed 1.3
    1.5  /fever 1
    2    /flashlight 0
    2.5  /volume master 4
    3    /death
    3.5  /reset
    3.6  /beat/start
"""
SECONDS = 4

engine = Engine(defaults(), RATE, 0, print)
for cue in cues_of(SHEET, defaults()):
    engine.conductor.advance(round(cue.seconds * RATE))
    cue.command.perform(Context(engine.conductor, sys.exit))
engine.conductor.advance(SECONDS * RATE)
in_python = ffi.callback("void(void *)", lambda _: [0.5] * 100 and None)
if "--with-a-python-callback" in sys.argv:
    for chain in engine.renderer._plan.processors.values():
        if chain.feeds:
            first_step = ffi.cast("BwStep **", ffi.cast("BwChainSpec *", chain.handle) + 1)[0]
            first_step.compute = in_python

history = np.zeros((SECONDS * RATE, 2), np.float32)
stream = ffi.new(
    "BwStream *", (engine.renderer.core, ffi.from_buffer("float[]", history), len(history), 256, 2)
)
addresses = [int(ffi.cast("intptr_t", each)) for each in (lib.bw_device_callback, stream)]
watch = (ctypes.c_long * 5)(*addresses, SECONDS * RATE // 256)
ctypes.CDLL(None).play_watched(watch)
print(json.dumps({"allocations": watch[3], "frames": watch[4], "peak": float(abs(history).max())}))
