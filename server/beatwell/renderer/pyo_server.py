"""pyo, driven by hand. Its own audio back ends can crash without a device, and report no DAC time."""

import contextlib
import ctypes
import io
import os
import sys
from functools import cache
from typing import Any

import numpy as np

from beatwell.errors import Refusal
from beatwell.renderer.samples import Samples

os.environ["PYO_GUI_WX"] = "0"
_tkinter = sys.modules.setdefault("tkinter", None)  # type: ignore[arg-type]  # pyo's windows would take 3 MB
with contextlib.redirect_stdout(io.StringIO()):  # it prints advice on GUI toolkits
    import pyo
if _tkinter is None:
    del sys.modules["tkinter"]

# On Windows every new server would write and delete one fixed file, so two processes at once would collide.
pyo.lib.server.pa_get_default_devices_from_host = lambda _host: (-1, -1)

__all__ = ["BIQUAD_TYPES", "StreamLayout", "Table", "pyo", "select_server"]

PYO_VERSION = "1.1.0"
BIQUAD_TYPES = {"lowpass": 0, "highpass": 1, "bandpass": 2}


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
    def of(cls, signal: Any) -> "StreamLayout":
        """Takes a pyo object of one channel, or the C object under it."""
        base = signal.getBaseObjects()[0] if isinstance(signal, pyo.PyoObject) else signal
        return cls.from_address(id(base._getStream()))

    def samples(self) -> Samples:
        """The memory that holds the object's last block, for as long as the object lives."""
        return np.ctypeslib.as_array(self.block, (self.block_frames,))

    def run(self) -> None:
        self.compute(self.object)


class DelayLayout(ctypes.Structure):
    """The last fields of pyo's private `Delay`, whose line is on the heap."""

    _fields_ = (
        ("frames", ctypes.c_long),
        ("written_frame", ctypes.c_long),
        ("modes", ctypes.c_int * 4),
        ("line", ctypes.c_void_p),
    )

    @classmethod
    def of(cls, delay: Any) -> "DelayLayout":
        return cls.from_address(id(delay) + pyo.Delay_base.__basicsize__ - ctypes.sizeof(cls))

    @property
    def line_bytes(self) -> int:
        """It has a copy of its first sample at its end."""
        return int(self.frames + 1) * ctypes.sizeof(ctypes.c_float)


@cache
def _server(sample_rate: int, block_frames: int) -> Any:
    server = pyo.Server(sample_rate, 1, block_frames, duplex=0, audio="manual", verbosity=1)
    server.deactivateMidi()
    server.boot()
    _check_layout()
    return server


def select_server(sample_rate: int, block_frames: int) -> Any:
    """New pyo objects join this server. It never runs: their owner calls each one's `compute`."""
    _server(sample_rate, block_frames).setServer()
    return _server(sample_rate, block_frames)


@cache
def _check_layout() -> None:
    """Refuses a pyo whose private structures are not the ones that the core reads and writes."""
    if pyo.PYO_VERSION == PYO_VERSION and pyo.Stream.__basicsize__ == ctypes.sizeof(StreamLayout):
        signal = pyo.Sig_base(0.25).play()
        stream = StreamLayout.of(signal)
        if (stream.object, stream.id, stream.is_active) == (id(signal), signal._getStream().getId(), 1):
            stream.run()
            if stream.samples()[-1] == 0.25:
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
