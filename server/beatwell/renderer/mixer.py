"""Sums voices into lanes.

All clips lie in one array, so one indexing fetches a block of every voice, and one matrix product pans
and sums them. A block's samples depend only on which voices sound in it, and on their order.
"""

import math
from collections import defaultdict
from functools import lru_cache

import numpy as np

from beatwell.renderer.controls import SPAN, Controls
from beatwell.renderer.ops import Voice
from beatwell.renderer.samples import BLOCK, Samples

Route = tuple[str, str]
Mixed = list[tuple[Route, Samples]]
"""Four lanes for each route that sounds: left, right, and the two sides of its send."""

JOIN_SECONDS = 0.005
_ROWS = 256
"""Voices in one product: few enough to stay in the CPU's cache, and on one BLAS thread."""
_SPAN_ROWS = 48
_BLOCK_STARTS = np.arange(0, SPAN, BLOCK)[:, None]
_ID, _BASE, _END = range(3)


@lru_cache(maxsize=32)
def _fade_out(frames: int) -> Samples:
    """With a span of ones before it and of zeros after it."""
    curve = np.cos(np.arange(frames) * (math.pi / 2 / frames)) ** 2
    return np.concatenate([np.ones(SPAN), curve, np.zeros(SPAN)], dtype=np.float32)


class _Bank:
    """The voices that sound on one route, in order of id."""

    def __init__(self) -> None:
        self.table = np.empty((0, 3), np.int64)
        self.gains = np.empty((0, 4), np.float32)
        self.shaped: dict[int, tuple[int, Voice]] = {}
        """Row and voice of those that fade or have faders."""
        self.faders: set[str] = set()
        self.first_end = math.inf
        self.arrivals: list[tuple[int, list[Voice]]] = []
        """Those that join in the blocks being mixed, by their block's frame."""
        self.summed = np.empty((4, 0), np.float32)
        """Lanes that were summed ahead, between these frames. Any change to the voices discards them."""
        self.summed_from = self.summed_until = 0

    def reach(self, frame: int) -> None:
        while self.arrivals and self.arrivals[0][0] <= frame:
            self.admit(self.arrivals.pop(0)[1])
        if self.first_end <= frame:
            self.sweep(frame)

    def admit(self, voices: list[Voice]) -> None:
        for row, voice in enumerate(voices, len(self.table)):
            if voice.fades or voice.faders or voice.start > voice.origin:
                self.shaped[voice.id] = (row, voice)
                self.faders.update(voice.faders)
        self.summed_until = 0
        rows = [n for voice in voices for n in (voice.id, voice.address - voice.origin, voice.end)]
        gains = [gain for voice in voices for gain in voice.gains]
        self.table = np.concatenate([self.table, np.array(rows, np.int64).reshape(-1, 3)])
        self.gains = np.concatenate([self.gains, np.array(gains, np.float32).reshape(-1, 4)])
        self.first_end = min(self.first_end, *rows[_END::3])

    def row_of(self, id: int) -> int | None:
        if id in self.shaped:
            return self.shaped[id][0]
        rows = (self.table[:, _ID] == id).nonzero()[0]
        return int(rows[0]) if len(rows) else None

    def change(self, row: int, voice: Voice) -> None:
        self.table[row] = (voice.id, voice.address - voice.origin, voice.end)
        self.shaped[voice.id] = (row, voice)
        self.first_end = min(self.first_end, voice.end)
        self.summed_until = 0

    def sweep(self, frame: int) -> None:
        alive = self.table[:, _END] > frame
        kept = alive.nonzero()[0]
        self.table, self.gains = self.table.take(kept, 0), self.gains.take(kept, 0)
        if self.shaped:
            new_rows = alive.cumsum()
            self.shaped = {
                id: (new_rows.item(row) - 1, v) for id, (row, v) in self.shaped.items() if v.end > frame
            }
        self.first_end = int(self.table[:, _END].min()) if len(kept) else math.inf


class Mixer:
    def __init__(self, memory: Samples, controls: Controls, sample_rate: int) -> None:
        # Item n of this view is the block of samples that starts at address n.
        self._blocks_at = np.ndarray((len(memory) - BLOCK + 1,), f"V{4 * BLOCK}", memory, strides=(4,))
        self._controls = controls
        self._join_frames = round(JOIN_SECONDS * sample_rate)
        self._waiting: dict[int, Voice] = {}
        self._starting: dict[int, list[int]] = defaultdict(list)
        self._banks: dict[Route, _Bank] = {}
        self._newest_id = -1

    @property
    def voices(self) -> int:
        return sum(len(bank.table) for bank in self._banks.values())

    @property
    def is_empty(self) -> bool:
        return not (self._waiting or self.voices)

    def fader_moved(self, name: str) -> None:
        for bank in self._banks.values():
            if name in bank.faders:
                bank.summed_until = 0

    def is_new(self, voice: Voice) -> bool:
        return voice.id > self._newest_id

    def put(self, voice: Voice, frame: int) -> bool:
        """Adds or changes a voice, with `frame` the next to be rendered. Says whether it came too late."""
        if voice.id > self._newest_id:
            self._newest_id = voice.id
            self._waiting[voice.id] = voice
            self._starting[max(voice.start, frame) // BLOCK].append(voice.id)
            return voice.start < frame
        if voice.id in self._waiting:
            self._waiting[voice.id] = voice
            return False
        bank = self._banks.get(voice.route)
        if bank is None or (row := bank.row_of(voice.id)) is None:
            return voice.end > frame
        before = bank.shaped[voice.id][1].fades if voice.id in bank.shaped else ()
        bank.change(row, voice)
        return any(start < frame for start, _ in set(before) ^ set(voice.fades))

    def drop(self, id: int, frame: int) -> bool:
        """Says whether it came too late. A note that has begun is faded, as a cut would click."""
        if self._waiting.pop(id, None) is not None:
            return False
        for bank in self._banks.values():
            if id in bank.shaped:
                row, voice = bank.shaped[id]
                bank.change(row, voice.faded((frame, self._join_frames)))
        return True

    def reach(self, frame: int, most: int) -> int:
        """For how many blocks the same few voices sound. Any of those blocks may be mixed more than once."""
        block = frame // BLOCK
        self._hand_over(frame + BLOCK)
        for bank in self._banks.values():
            bank.reach(frame)
            if rows := len(bank.table):
                most = 1 if rows > _SPAN_ROWS else min(most, -((frame - int(bank.first_end)) // BLOCK))
        return next((ahead for ahead in range(1, most) if block + ahead in self._starting), most)

    def mix(self, frame: int, blocks: int = 1) -> Mixed:
        end, mixed = frame + blocks * BLOCK, []
        self._hand_over(end)
        for route, bank in self._banks.items():
            if bank.summed_from <= frame and end <= bank.summed_until and not bank.arrivals:
                mixed.append((route, bank.summed[:, frame - bank.summed_from : end - bank.summed_from]))
            elif (bank.arrivals or len(bank.table)) and (lanes := self._lanes(bank, frame, end)) is not None:
                mixed.append((route, lanes))
        return mixed

    def _hand_over(self, end: int) -> None:
        """Gives the banks the voices that start before this frame."""
        last = end // BLOCK
        for block in sorted([block for block in self._starting if block < last]):
            arrivals: dict[Route, list[Voice]] = defaultdict(list)
            for id in self._starting.pop(block):
                if (voice := self._waiting.pop(id, None)) is not None:
                    arrivals[voice.route].append(voice)
            for route, voices in arrivals.items():
                if route not in self._banks:
                    self._banks = dict(sorted((self._banks | {route: _Bank()}).items()))
                self._banks[route].arrivals.append((block * BLOCK, voices))

    def _lanes(self, bank: _Bank, frame: int, end: int) -> Samples | None:
        """Puts them together from pieces in which no voice starts or ends."""
        lanes, at = None, frame
        while at < end:
            bank.reach(at)
            horizon = bank.arrivals[0][0] if bank.arrivals else frame + SPAN
            stop = min(horizon, end)
            if len(bank.table):
                if not bank.summed_from <= at < bank.summed_until:
                    self._sum(bank, at, min(horizon, int(bank.first_end)))
                stop = min(stop, bank.summed_until)
                piece = bank.summed[:, at - bank.summed_from : stop - bank.summed_from]
                if stop - at == end - frame:
                    return piece
                if lanes is None:
                    lanes = np.zeros((4, end - frame), np.float32)
                lanes[:, at - frame : stop - frame] = piece
            at = stop
        return lanes

    def _sum(self, bank: _Bank, frame: int, until: int) -> None:
        """Each block is a product of its own, so how many are summed at once changes no sample."""
        blocks = 1 if len(bank.table) > _SPAN_ROWS else -((frame - until) // BLOCK)
        bank.summed = np.empty((4, blocks * BLOCK), np.float32)
        bank.summed_from, bank.summed_until = frame, frame + blocks * BLOCK
        lanes = bank.summed.reshape(4, blocks, BLOCK).transpose(1, 0, 2)
        addresses = bank.table[:, _BASE] + (_BLOCK_STARTS[:blocks] + frame)
        shapes = self._shapes(bank, frame, blocks) if bank.shaped else ()
        for first in range(0, len(bank.table), _ROWS):
            fetched = self._blocks_at[addresses[:, first : first + _ROWS]]
            rows = fetched.view(np.float32).reshape(blocks, -1, BLOCK)
            for row, shape in shapes:
                if 0 <= row - first < _ROWS:
                    samples = rows[:, row - first]
                    samples *= shape if isinstance(shape, float) else shape.reshape(blocks, BLOCK)
            gains = bank.gains[first : first + _ROWS].T
            if first:
                lanes += gains @ rows
            elif len(bank.table) == 1:  # NumPy's product does not use BLAS for one row, and is slow
                np.multiply(gains, rows.ravel(), bank.summed)
            else:
                np.matmul(gains, rows, lanes)

    def _shapes(self, bank: _Bank, frame: int, blocks: int) -> list[tuple[int, float | Samples]]:
        def fade(start: int, frames: int) -> Samples:
            at = frame - start + SPAN
            return _fade_out(frames)[at : at + blocks * BLOCK]

        shapes: list[tuple[int, float | Samples]] = []
        faders, end = self._controls.away_from_one(bank.faders, frame, blocks), frame + blocks * BLOCK
        for row, voice in bank.shaped.values():
            for start, frames in voice.fades:
                if start < end:
                    shapes.append((row, fade(start, frames)))
            if voice.start > voice.origin and frame < voice.start + self._join_frames:
                shapes.append((row, 1 - fade(voice.start, self._join_frames)))
            if faders:
                shapes += [(row, faders[name]) for name in voice.faders if name in faders]
        return shapes
