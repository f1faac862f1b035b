"""A core, and the building of all that it is handed. The same one plays for a device, a step and a file."""

import mmap
import sys
from collections import deque
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from beatwell.renderer.chain import python_function
from beatwell.renderer.core import ffi, lib
from beatwell.renderer.file_locks import mark_in_use
from beatwell.renderer.graph import Graph
from beatwell.renderer.head import head_at
from beatwell.renderer.plans import RenderPlan
from beatwell.renderer.samples import Samples


class _Region(NamedTuple):
    samples: Any
    """Holding this keeps the memory mapped."""
    handle: Any


@cache
def _allow_many_files() -> None:
    """Python keeps a descriptor open for each mapped file."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 2 * lib.BW_REGIONS
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (max(soft, min(wanted, hard if hard > 0 else wanted)), hard)
        )


class Renderer:
    """The audio thread calls `render`, unless a stream drives `core`.

    The other methods are for one builder thread, which may be the same thread.
    """

    def __init__(
        self,
        shared: Any,
        clips: Samples,
        sample_rate: int,
        channels: int = 2,
        taps: int = 0,
        leaves_gil: bool = False,
    ) -> None:
        """The first `channels` are limited. After them come `taps` more, which are not.

        With `leaves_gil` other threads run on during a render, and must call no method here meanwhile. The
        classes in `RESETTABLE` call nothing of Python's as they make a block.
        """
        lock = {
            "is_only_for_resets": leaves_gil,
            "acquire": python_function("PyGILState_Ensure", "int (*)(void)"),
            "release": python_function("PyGILState_Release", "void (*)(int)"),
            "release_but_stay_known": python_function("PyEval_SaveThread", "void *(*)(void)"),
        }
        self.core = lib.bw_core_new(
            ffi.new("BwSettings *", (sample_rate, channels + taps, channels, lock, shared))
        )
        if not self.core:
            raise ValueError(f"the core cannot play {channels + taps} channels at {sample_rate} Hz")
        self.channels = channels + taps
        self.await_render: Callable[[], None] = self.take_ops
        """Has the core let go of what was replaced. While a stream drives the core, it must only wait."""
        self._rate = sample_rate
        self._shared = shared
        self._plan: RenderPlan | None = None
        self._regions: dict[int, _Region] = {}
        self._replaced: deque[tuple[int, Callable[[], object]]] = deque()
        self._set_region(0, clips)

    @property
    def has_gain_reduction_meters(self) -> bool:
        """Such meters hold what the last `tend` found. Unlike peaks, they are not set back to 0."""
        return bool(self._plan and self._plan.gain_reduction_meters)

    def set_graph(self, graph: Graph) -> None:
        self._free_replaced()
        before, self._plan = self._plan, RenderPlan(graph, self._plan, self._rate)
        last_render = lib.bw_offer_plan(self.core, self._plan.handle)
        if before:
            self._replaced.append((last_render, partial(before.close, self._plan)))

    def load_head(self) -> None:
        """For /headphones. The first call for a sample rate takes some tens of milliseconds."""
        responses, delays = head_at(self._rate)
        spec = (
            ffi.from_buffer("float[]", responses),
            ffi.from_buffer("float[]", delays),
            responses.shape[-1],
        )
        if not lib.bw_set_head(self.core, ffi.new("BwHeadSpec *", spec)):
            raise ValueError("the core refused the head")

    def map_file(self, region: int, path: Path | None) -> None:
        """Raises OSError or ValueError if it cannot be mapped. Its voices are then silent."""
        self._set_region(region, None)
        if path:
            _allow_many_files()
            with path.open("rb") as file:
                mark_in_use(file)
                self._set_region(region, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
            lib.bw_touch(self._regions[region].handle, 0)

    def tend(self) -> None:
        """Frees what the core has let go of, reads in the pages of files that voices will soon reach, and
        copies the chains' gain reductions to their meters."""
        while self._replaced and self._replaced[0][0] < lib.bw_renders_ended(self.core):
            self._replaced.popleft()[1]()
        lib.bw_touch_ahead(self.core)
        for meter, table in self._plan.gain_reduction_meters.items() if self._plan else ():
            self._shared.meters[meter] = table.samples[-1]

    def take_ops(self) -> None:
        """Has the core empty its ring of ops, and take up a new graph, with no time passing."""
        lib.bw_render(self.core, ffi.NULL, 0)

    def render(self, out: Samples) -> None:
        """Fills [frames, channels]. How many frames are asked for at once changes no sample."""
        lib.bw_render(self.core, ffi.from_buffer("float[]", out), len(out))

    def preview(self, out: Samples) -> None:
        """As `render`, but no time passes, so ops may still come for those frames. Not with a stream."""
        if not lib.bw_preview(self.core, ffi.from_buffer("float[]", out), len(out)):
            raise MemoryError

    def close(self) -> None:
        """Only while nothing renders."""
        core, self.core = self.core, ffi.NULL
        lib.bw_core_free(core)
        while self._replaced:
            self._replaced.popleft()[1]()
        if self._plan:
            self._plan.close(None)
        self._regions.clear()

    def _free_replaced(self) -> None:
        while self._replaced:
            self.await_render()
            self.tend()

    def _set_region(self, number: int, memory: Any) -> None:
        before, handle = self._regions.pop(number, None), ffi.NULL
        if memory is not None:
            samples = ffi.from_buffer("float[]", memory)
            handle = ffi.new("BwRegion *", (samples, len(samples)))
            self._regions[number] = _Region(samples, handle)
        last_render = lib.bw_set_region(self.core, number, handle)
        if before:
            self._replaced.append((last_render, lambda: before))
