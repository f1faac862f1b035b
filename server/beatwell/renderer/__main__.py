"""The renderer's own process. pyo takes the GIL for each block, so it cannot share the conductor's.

The main thread builds what the conductor asks for, and hands it to the core. The audio thread is the core's.
"""

import logging
import os
import sys
import threading
import time
from functools import partial
from typing import Any

from beatwell.gc_tuning import finish_start_up
from beatwell.renderer import streams
from beatwell.renderer.core import ffi, lib
from beatwell.renderer.device_watcher import exit_with_parent
from beatwell.renderer.graph import Graph
from beatwell.renderer.messages import MappedFile, Setup
from beatwell.renderer.renderer import Renderer
from beatwell.renderer.samples import BLOCK
from beatwell.renderer.shared_memory import SharedMemory

_TEND_SECONDS = 0.25
_GAUGE_SECONDS = 0.04
_RENDER_SECONDS = 0.002
_SWITCH_SECONDS = 0.0001
"""The longest that building keeps the GIL from the audio thread."""

_log = logging.getLogger(__name__)


def _stream(renderer: Renderer, memory: SharedMemory, setup: Setup) -> Any:
    stream = ffi.new("BwStream *", {"core": renderer.core, "buffer_frames": setup.device.buffer_frames})
    stream.history, stream.history_frames = ffi.from_buffer("float[]", memory.history), len(memory.history)
    late = memory.core.late
    renderer.take_ops()
    memory.core.late = late  # the state that it is handed may have begun long ago
    if setup.anchor:
        frame, heard_at = setup.anchor
        lib.bw_skip(renderer.core, frame // BLOCK)
        stream.next_heard_at = (
            heard_at - lib.bw_delay_frames(setup.device.sample_rate) / setup.device.sample_rate
        )
    return stream


def _build(renderer: Renderer, message: Graph | MappedFile) -> None:
    if isinstance(message, Graph):
        renderer.set_graph(message)
        return
    try:
        renderer.map_file(*message)
    except (OSError, ValueError) as error:
        _log.warning("%s cannot be played: %s", message.path, error)


def _play(stream: Any, setup: Setup, memory: SharedMemory) -> None:
    try:
        streams.play(stream, setup, memory.notices.put)
    finally:
        _log.exception("the renderer's stream failed")
        os._exit(1)


def main(clip_frames: int, channels: int, handle: str) -> None:
    called = threading.Event()
    exit_with_parent(called.set)
    sys.setswitchinterval(_SWITCH_SECONDS)
    memory = SharedMemory(clip_frames, channels, handle)
    memory.claim()
    stream, has_graph = None, False
    while True:
        called.clear()
        for message in memory.messages.take():
            if isinstance(message, Setup):
                setup = message
                renderer = Renderer(memory.core, memory.clips, setup.device.sample_rate, channels)
                renderer.load_head()  # now, so that /headphones acts on its very frame
            else:
                _build(renderer, message)
                has_graph |= isinstance(message, Graph)
        if has_graph and stream is None:
            finish_start_up()
            stream = _stream(renderer, memory, setup)
            renderer.await_render = partial(time.sleep, _RENDER_SECONDS)
            threading.Thread(target=_play, args=(stream, setup, memory), daemon=True).start()
        renderer.tend()
        called.wait(_GAUGE_SECONDS if renderer.has_gain_reduction_meters else _TEND_SECONDS)


if __name__ == "__main__" and (sizes := os.read(0, 64).split()):  # none if the conductor could not start
    main(int(sizes[0]), int(sizes[1]), sys.argv[1])
