"""pyo, driven by hand. Its own audio back ends can crash without a device, and report no DAC time."""

import contextlib
import ctypes
import gc
import io
import os
from collections import defaultdict
from functools import cache
from itertools import takewhile
from typing import Any
from weakref import WeakSet

import numpy as np

from beatwell.errors import Refusal
from beatwell.renderer.samples import Samples

os.environ["PYO_GUI_WX"] = "0"
with contextlib.redirect_stdout(io.StringIO()):  # it prints advice on GUI toolkits
    import pyo

# On Windows every new server would write and delete one fixed file, so two processes at once would collide.
pyo.lib.server.pa_get_default_devices_from_host = lambda _host: (-1, -1)

__all__ = ["BIQUAD_TYPES", "PyoServer", "StreamLayout", "Table", "block_of", "pyo"]

PYO_VERSION = "1.1.0"
BIQUAD_TYPES = {"lowpass": 0, "highpass": 1, "bandpass": 2}

_FADE_IN_FRAMES = 4096
_MOST_SERVERS = 256
_servers: WeakSet[Any] = WeakSet()
_idle_servers: dict[tuple[int, int, int], list[Any]] = defaultdict(list)


class StreamLayout(ctypes.Structure):
    """pyo's private `Stream`. pyo offers no view of an object's block, and its server's own loop is slow."""

    _fields_ = (
        ("head", ctypes.c_char * object.__basicsize__),
        ("object", ctypes.c_void_p),
        ("compute", ctypes.PYFUNCTYPE(None, ctypes.c_void_p)),
        *((name, ctypes.c_int) for name in ("id", "channel", "block_frames", "is_active")),
        ("unused", ctypes.c_int * 4),
        ("block", ctypes.POINTER(ctypes.c_float)),
    )

    @classmethod
    def of(cls, stream: Any) -> "StreamLayout":
        return cls.from_address(id(stream))


class PyoServer:
    """One pyo server. New pyo objects join the server that was last selected, and run in creation order."""

    def __init__(self, sample_rate: int, block: int, channels: int) -> None:
        self._shape = (sample_rate, block, channels)
        idle = _idle_servers[self._shape]
        self._server = idle.pop() if idle else _boot(*self._shape)
        address = int(self._server.getOutputAddr(), 16)
        buffer = (ctypes.c_float * (block * channels)).from_address(address)
        self.output: Samples = np.ctypeslib.as_array(buffer).reshape(block, channels)
        self.process = self._server.process

    def select(self) -> None:
        self._server.setServer()

    def streams_since(self, first: Any) -> list[Any]:
        """The streams of the objects that were made after that one, in the order in which they run."""
        first_id = first.getBaseObjects()[0]._getStream().getId()
        streams = takewhile(lambda stream: stream.getId() != first_id, reversed(self._server.getStreams()))
        return list(streams)[::-1]

    def release(self) -> None:
        """Call once its objects are dropped. pyo has room for 256 servers, so they are used again."""
        if not self._server.getNumberOfStreams():
            _idle_servers[self._shape].append(self._server)


def _boot(sample_rate: int, block: int, channels: int) -> Any:
    if len(_servers) >= _MOST_SERVERS:  # idle ones of other shapes, and those of dropped engines, give way
        _idle_servers.clear()
        gc.collect()
    server = pyo.Server(
        sr=sample_rate, nchnls=channels, buffersize=block, duplex=0, audio="manual", verbosity=1
    )
    _servers.add(server)
    server.deactivateMidi()
    server.boot()
    server.start()
    _check_layout()
    for _ in range(0, _FADE_IN_FRAMES, block):  # a new server fades in
        server.process()
    return server


def block_of(signal: Any) -> Samples:
    """The memory that holds a pyo object's last block, for as long as the object lives."""
    stream = StreamLayout.of(signal.getBaseObjects()[0]._getStream())
    return np.ctypeslib.as_array(stream.block, (stream.block_frames,))


@cache
def _check_layout() -> None:
    """Refuses a pyo whose private structures are not the ones that the core reads and writes."""
    if pyo.PYO_VERSION == PYO_VERSION and pyo.Stream.__basicsize__ == ctypes.sizeof(StreamLayout):
        signal = pyo.Sig_base(0.25).play()
        stream = StreamLayout.of(signal._getStream())
        if (stream.object, stream.id, stream.is_active) == (id(signal), signal._getStream().getId(), 1):
            stream.compute(stream.object)
            if stream.block[stream.block_frames - 1] == 0.25:
                return
    raise Refusal(
        f"Beatwell relies on the inner layout of pyo {PYO_VERSION}, which this pyo ({pyo.PYO_VERSION}) does"
        f" not have. Run `pip install --force-reinstall pyo=={PYO_VERSION}`"
    )


class Table:
    """A pyo table that is written as a NumPy array. It must outlive the pyo objects that read it."""

    def __init__(self, frames: int) -> None:
        self.pyo = pyo.DataTable(frames)
        address = np.asarray(self.pyo.getBuffer()).ctypes.data
        # Not pyo's own buffer object: dropping that after its table crashes the process.
        self._with_guard = np.ctypeslib.as_array((ctypes.c_float * (frames + 1)).from_address(address))
        self.samples: Samples = self._with_guard[:frames]

    def hold_cycle(self, cycle: Samples) -> None:
        """Fills it for an oscillator, which interpolates towards one sample past the end."""
        self.samples[:] = cycle
        self._with_guard[-1] = cycle[0]
