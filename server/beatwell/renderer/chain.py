"""A few pyo objects in a row, which the core runs with no Python."""

import ctypes
from functools import cache
from typing import Any, NamedTuple

from beatwell.errors import Refusal
from beatwell.renderer.core import ffi, lib
from beatwell.renderer.graph import ChainRecipe, Node
from beatwell.renderer.pyo_server import PyoServer, StreamLayout, Table, block_of, pyo
from beatwell.renderer.samples import BLOCK, Samples

_OBJECT_HEAD_BYTES = object.__basicsize__
RESETTABLE = {
    "Biquad", "ButLP", "Clip", "Compare", "Compress", "DBToA", "Delay", "Disto", "Dummy", "EQ", "Follower2",
    "InputFader", "Interp", "M_Abs", "M_Pow", "Max", "Min", "Osc", "Sig", "SigTo", "Sine", "TableFill",
    "TableScan",
}  # fmt: skip
"""The pyo classes that start afresh once their structure is copied back and their `reset` is called.

Others, such as `Gate` and `Phaser`, keep state on the heap. So does the audio of `Compress`: use only its
gain (`outputAmp`). A test compares each of these classes with a new one.
"""


@cache
def _workbench(sample_rate: int) -> PyoServer:
    """The server on which chains are built. It never runs: the core calls each object itself."""
    return PyoServer(sample_rate, BLOCK, channels=1)


def _c_function(function: Any, signature: str) -> Any:
    return ffi.cast(signature, ctypes.cast(function, ctypes.c_void_p).value)


def python_function(name: str, signature: str) -> Any:
    """A function of Python's own C API, for the core to call."""
    return _c_function(getattr(ctypes.pythonapi, name), signature)


class LaneFeed(NamedTuple):
    """A block that the core fills for pyo: from a control, or else from a node. None is the chain's own."""

    lane: Samples
    control: int = -1
    node: Node | None = None
    side: int = 0


class Chain:
    """Built off the audio thread, by its recipe; after that, only the core touches its pyo objects."""

    pyo = pyo

    def __init__(self, recipe: ChainRecipe, sample_rate: int) -> None:
        self.sample_rate = sample_rate
        self.feeds: list[LaneFeed] = []
        self.tail_seconds = 0.0
        """How long the chain can be silent and still give sound later. Its recipe raises this."""
        self.gain_reduction_meters: dict[int, Table] = {}
        """By meter number: a table that holds the last block of the metered signal."""
        self._tables: list[Table] = []
        self._signals: list[Any] = []
        """Keeps the pyo objects alive while the core uses them."""
        self._controls: dict[int, Any] = {}
        _workbench(sample_rate).select()
        marker = pyo.Sig(0)
        sides = recipe.wire(self)
        self._signals += sides
        streams = _workbench(sample_rate).streams_since(marker)
        self.handle = self._hand_to_core(streams, [block_of(side) for side in sides])

    def table(self, frames: int) -> Table:
        """Makes a table that lives as long as the chain."""
        self._tables.append(Table(frames))
        return self._tables[-1]

    def audio(self, node: Node | None = None) -> list[Any]:
        """The left and right of the chain's input, or of another node, which then also keeps it awake."""
        return [self._lane(node=node, side=side) for side in (0, 1)]

    def control(self, number: int) -> Any:
        if number not in self._controls:
            self._controls[number] = self._lane(number)
            self.feeds[-1].lane[:] = 1  # for the block that it runs first: a Q of 0 would leave a NaN
        return self._controls[number]

    def add_gain_reduction_meter(self, meter: int, signal: Any) -> None:
        self.gain_reduction_meters[meter] = self.table(BLOCK)
        self._signals.append(pyo.TableFill(signal, self.gain_reduction_meters[meter].pyo))

    def close(self) -> None:
        """Call it once the core has let go of it. The objects must go before the tables that they read."""
        lib.bw_chain_free(self.handle)
        del self._reset_callbacks, self._signals, self._controls

    def _lane(self, control: int = -1, node: Node | None = None, side: int = 0) -> Any:
        """A signal that pyo does not compute, since the core writes its blocks."""
        self._signals.append(signal := pyo.Sig(0).stop())
        self.feeds.append(LaneFeed(block_of(signal), control, node, side))
        return signal

    def _hand_to_core(self, streams: list[Any], outputs: list[Samples]) -> Any:
        # pyo cannot reset most of its objects, and building new ones is too slow for a /reset. Each keeps its
        # state in its own structure, which the core copies back. Those with a delay line have a `reset`.
        objects = [stream.getStreamObject() for stream in streams]
        self._signals += objects
        if unknown := {type(each).__name__.removesuffix("_base") for each in objects} - RESETTABLE:
            raise Refusal(f"pyo's {min(unknown)} is not known to reset; see RESETTABLE in renderer/chain.py")
        running = [layout for layout in map(StreamLayout.of, streams) if layout.is_active]
        if any(feed.control < 0 for feed in self.feeds):
            for layout in running:  # one silent block, or a filter takes its first sample for all before it
                layout.compute(layout.object)
        self._reset_callbacks = [each.reset for each in objects if hasattr(each, "reset")]
        self._reset_callbacks += [
            table.pyo.getBaseObjects()[0].reset for table in self.gain_reduction_meters.values()
        ]
        for reset in self._reset_callbacks:  # so that it starts the first time as it does every later time
            reset()
        spans = [
            (ffi.cast("void *", id(each) + _OBJECT_HEAD_BYTES), type(each).__basicsize__ - _OBJECT_HEAD_BYTES)
            for each in objects
        ]
        state = ffi.new("BwSpan[]", spans)
        reset_callbacks = ffi.new(
            "void *[]", [ffi.cast("void *", id(reset)) for reset in self._reset_callbacks]
        )
        steps = ffi.new(
            "BwStep[]",
            [
                (_c_function(each.compute, "void (*)(void *)"), ffi.cast("void *", each.object))
                for each in running
            ],
        )
        spec = {
            "steps": steps,
            "step_count": len(steps),
            "output": [ffi.cast("float *", block.ctypes.data) for block in outputs],
            "tail_frames": round(self.tail_seconds * self.sample_rate),
            "state": state,
            "state_count": len(state),
            "call": python_function("PyObject_CallNoArgs", "void *(*)(void *)"),
            "reset_callbacks": reset_callbacks,
            "reset_callback_count": len(reset_callbacks),
        }
        return lib.bw_chain_new(ffi.new("BwChainSpec *", spec))
