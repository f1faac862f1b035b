"""A few pyo objects in a row, which the core runs with no Python."""

import ctypes
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple

from beatwell.errors import Refusal
from beatwell.renderer.core import ffi, lib
from beatwell.renderer.graph import Node
from beatwell.renderer.pyo_server import DelayLayout, StreamLayout, Table, pyo, select_server
from beatwell.renderer.samples import BLOCK, Samples

_HEAD_BYTES = object.__basicsize__
_pointer = partial(ffi.cast, "void *")
RESETTABLE = {
    "Biquad", "ButLP", "Clip", "Compare", "Compress", "DBToA", "Delay", "Disto", "Dummy", "EQ", "Follower2",
    "InputFader", "Interp", "M_Abs", "M_Pow", "Max", "Min", "Osc", "Sig", "SigTo", "Sine", "TableFill",
    "TableScan",
}  # fmt: skip
"""The pyo classes that start afresh once their structure is copied back and their `reset` is called.

Others, such as `Gate` and `Phaser`, keep state on the heap. So does the audio of `Compress`: use only its
gain (`outputAmp`). A test compares each of these classes with a new one.
"""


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


class ChainRecipe(ABC):
    """A frozen value. Equal ones make the same chain, so a chain that an edit leaves alone is kept."""

    @abstractmethod
    def wire(self, chain: "Chain") -> Sequence[Any]:
        """Makes the pyo objects, and returns the left and right signal."""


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
        streams = select_server(sample_rate, BLOCK).getStreams
        marker = pyo.Sig(0)
        marker_id, sides = StreamLayout.of(marker).id, recipe.wire(self)
        made = takewhile(lambda stream: stream.getId() != marker_id, reversed(streams()))
        objects = [stream.getStreamObject() for stream in made][::-1]
        self._signals += [*sides, *objects]
        self.handle = self._hand_to_core(objects, sides)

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
        self.feeds.append(LaneFeed(StreamLayout.of(signal).samples(), control, node, side))
        return signal

    def _hand_to_core(self, objects: list[Any], sides: Sequence[Any]) -> Any:
        """pyo cannot reset most objects, so the core saves each one's structure, and copies it back."""
        if unknown := {type(each).__name__.removesuffix("_base") for each in objects} - RESETTABLE:
            raise Refusal(f"pyo's {min(unknown)} is not known to reset; see RESETTABLE in renderer/chain.py")
        running = [layout for layout in map(StreamLayout.of, objects) if layout.is_active]
        if any(feed.control < 0 for feed in self.feeds):
            for layout in running:  # one silent block, or a filter takes its first sample for all before it
                layout.run()
        self._reset_callbacks = [each.reset for each in objects if hasattr(each, "reset")]
        self._reset_callbacks += [
            table.pyo.getBaseObjects()[0].reset for table in self.gain_reduction_meters.values()
        ]
        for reset in self._reset_callbacks:  # so that it starts the first time as it does every later time
            reset()
        steps = [(_c_function(each.compute, "void (*)(void *)"), _pointer(each.object)) for each in running]
        state = [
            (_pointer(id(each) + _HEAD_BYTES), type(each).__basicsize__ - _HEAD_BYTES) for each in objects
        ]
        delays = [DelayLayout.of(each) for each in objects if isinstance(each, pyo.Delay_base)]
        self._delay_lines = ffi.new("BwSpan[]", [(_pointer(each.line), each.line_bytes) for each in delays])
        spec = {
            "steps": ffi.new("BwStep[]", steps),
            "step_count": len(steps),
            "output": [_pointer(StreamLayout.of(side).samples().ctypes.data) for side in sides],
            "tail_frames": round(self.tail_seconds * self.sample_rate),
            "state": ffi.new("BwSpan[]", state),
            "state_count": len(state),
            "call": python_function("PyObject_CallNoArgs", "void *(*)(void *)"),
            "reset_callbacks": ffi.new("void *[]", [_pointer(id(each)) for each in self._reset_callbacks]),
            "reset_callback_count": len(self._reset_callbacks),
            "delay_lines": self._delay_lines,
            "delay_line_count": len(delays),
        }
        return lib.bw_chain_new(ffi.new("BwChainSpec *", spec))
