"""Clips, synthesized on first use and kept in memory that the renderer reads."""

import math
from collections import OrderedDict
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from contextlib import suppress
from typing import NamedTuple

from beatwell.errors import Refusal
from beatwell.project.languages import Language
from beatwell.project.layers import MAX_SOUND_SECONDS
from beatwell.project.patches import Patch
from beatwell.renderer import ops
from beatwell.renderer.core import ffi, lib
from beatwell.renderer.samples import Samples
from beatwell.sources.allocator import Allocator
from beatwell.sources.clips import ENDLESS_FRAMES, ONCE, SHORTEST_TAIL_SECONDS, Clip, ClipLayer, Variation
from beatwell.sources.layering import Layering
from beatwell.sources.seams import Seam, add_looped_layer
from beatwell.sources.synthesizer import Synthesizer, layers_by_placing

MAX_STRETCHED_SECONDS = 60.0
"""A stretched note has no stretch to loop, so its clip is as long as the note."""

_STRETCH_STEPS_PER_OCTAVE = 8
_HELD_STEPS_PER_OCTAVE = 4

ClipKey = tuple[str, int, int]
"""Patch name, cents of transposition, steps of stretch."""


class ClipNeed(NamedTuple):
    """A clip that a command plays on its very first frame, so that there is no look-ahead to make it in."""

    cache: "ClipCache"
    key: ClipKey
    held_frames: int = 0
    optional: bool = False
    """The command goes ahead even if the cache has no room for it."""


class ClipCache:
    """Fills `memory[start:end]`, then drops the least recently used clips that no voice reads any more.

    With a `worker`, a new clip is returned at once, and its samples follow from that thread.
    """

    def __init__(
        self,
        synthesizer: Synthesizer,
        memory: Samples,
        span: range,
        rendered: Callable[[], int],
        recount: Callable[[], None],
        worker: Executor | None,
        layering: Layering,
    ) -> None:
        """`recount` brings each clip's `busy_until` down to what is really playing."""
        self._synthesizer = synthesizer
        self._memory = memory
        self._allocator = Allocator(span.start, span.stop)
        self._rendered = rendered
        self._recount = recount
        self._worker = worker
        self._layering = layering
        self._patches: Mapping[str, Patch] = {}
        self._clips: OrderedDict[object, Clip] = OrderedDict()
        self._addresses: dict[Clip, list[tuple[int, int]]] = {}
        self._newest: Clip | None = None
        self._dropped = 0
        self.language = ""
        """The folder of `localized/` whose files it gives, unless it is asked for another."""
        self._coming_languages: set[str] = set()
        self.synthesized_seconds = 0.0

    @property
    def is_synthesizing(self) -> bool:
        if self._newest and self._newest.is_ready:
            self._newest = None  # asking a job takes its lock, and every command asks
        return self._newest is not None

    @property
    def changes(self) -> int:
        """It goes up whenever a clip or a file that was ready is dropped."""
        return self._dropped + self._layering.files.changes

    def close(self) -> None:
        if self._worker:
            self._worker.shutdown(cancel_futures=True)
        self._synthesizer.close()

    def use(self, patches: Mapping[str, Patch], languages: Mapping[str, Language] | None = None) -> None:
        for key in [key for key in self._clips if isinstance(key, tuple)]:
            if patches.get(key[0]) != self._patches[key[0]]:
                self._retire(key)
        self._patches = patches
        self._dropped += 1
        self._layering.use(patches, languages or {})

    def set_language(self, name: str) -> None:
        self.language = name
        self._coming_languages.discard(name)
        self._dropped += 1

    def expect_language(self, name: str) -> None:
        """Until it is set, `prepare` makes its files ready too, for the plays that come right after it."""
        self._coming_languages.add(name)
        self._dropped += 1

    def holds(self, key: ClipKey, held_frames: int = 0) -> bool:
        """Whether `get` would return without synthesizing."""
        clip = self._clips.get((*key, "looped") if held_frames == ENDLESS_FRAMES else key)
        patch = self._patches[key[0]]
        longest = _longest_seconds(patch) * self._synthesizer.sample_rate
        return clip.frames >= min(held_frames, longest) if clip else not patch.seconds

    def is_ready(self, key: ClipKey, held_frames: int = 0) -> bool:
        """Whether `get` would give a clip that is whole. That holds until `changes` goes up."""
        try:
            return self.holds(key, held_frames) and all(
                clip.is_ready for clip in self.prepare(key, held_frames)
            )
        except Refusal:
            return False

    def prepare(self, key: ClipKey, held_frames: int = 0) -> list[Clip]:
        """Begins to make all that `get` may need. Once these are ready, it waits for nothing."""
        if not (files := self.prepare_files(key)):
            return [self._synthesized(key, held_frames)]
        for language in self._coming_languages:
            with suppress(Refusal):
                files += self._layering.prepare(key[0], language)
        return [*files, self._synthesized(key, held_frames)] if self._patches[key[0]].seconds else files

    def prepare_files(self, key: ClipKey) -> list[Clip]:
        """Refuses if one of its layers has no file that can be played."""
        return self._layering.prepare(key[0], self.language)

    def get(
        self, key: ClipKey, held_frames: int = 0, variation: Variation = (0,), language: str | None = None
    ) -> Clip:
        """Refuses if there is no room for it, or if its file is bad or, live, is still being decoded."""
        name, cents, steps = key
        if once := held_frames == ONCE:
            held_frames = 0
        if language is None:
            language = self.language
        if not self._layering.choices(name, language):
            return self._synthesized(key, held_frames)
        synthesized = self._synthesized(key, held_frames) if self._patches[name].seconds else None
        return self._layering.get(
            name, language, cents, 2 ** (steps / _STRETCH_STEPS_PER_OCTAVE), variation, synthesized, once
        )

    def _synthesized(self, key: ClipKey, held_frames: int) -> Clip:
        """The clip of its tones and noise. A held patch's is `held_frames` long or more, up to the limit.

        The samples depend on the key alone, so a longer clip can stand in for a shorter one, even mid-note.
        With ENDLESS_FRAMES it loops.
        """
        if held_frames == ENDLESS_FRAMES:
            return self._looped(key)
        rate = self._synthesizer.sample_rate
        if (clip := self._clips.get(key)) is not None:
            if clip.frames >= held_frames or clip.frames >= _longest_seconds(self._patches[key[0]]) * rate:
                self._clips.move_to_end(key)
                return clip
            self._retire(key)
        patch = self._patches[key[0]]
        stretch = 2 ** (key[2] / _STRETCH_STEPS_PER_OCTAVE)
        seconds, longest = patch.seconds * stretch, _longest_seconds(patch)
        if clip is not None:
            # It is the longest, or a half, a quarter... A tempo that eases down then makes few copies.
            seconds = longest / 2 ** max(0, math.floor(math.log2(longest * rate / held_frames)))
        elif held_frames:
            steps = math.ceil(math.log2(held_frames / rate) * _HELD_STEPS_PER_OCTAVE + 0.01)
            seconds = max(seconds, 2 ** (steps / _HELD_STEPS_PER_OCTAVE))
        frames = math.ceil(min(seconds, longest) * rate)
        clip = self._clips[key] = self._make(patch, 2 ** (key[1] / 1200), stretch, frames)
        return clip

    def _looped(self, key: ClipKey) -> Clip:
        if (clip := self._clips.get(own_key := (*key, "looped"))) is None:
            patch, ratio = self._patches[key[0]], 2 ** (key[1] / 1200)
            seam = Seam.of(patch, ratio, self._synthesizer.sample_rate)
            clip = self._clips[own_key] = self._make(patch, ratio, 1.0, seam.loop[1], seam)
        self._clips.move_to_end(own_key)
        return clip

    def _make(
        self, patch: Patch, ratio: float, stretch: float, frames: int, seam: Seam | None = None
    ) -> Clip:
        """A clip's memory is one word that tells the core when it is ready, and a span for each layer."""
        layers = layers_by_placing(patch)
        spans = self._allocate([1 + frames, *[frames] * (len(layers) - 1)])
        word = spans[0][0]
        addresses = [start + size - frames for start, size in spans][: len(layers)]
        ready = word if self._worker else ops.NONE
        clip = Clip(
            ENDLESS_FRAMES if seam else frames,
            [
                ClipLayer(
                    ops.source(0, 1, address, frames, ready), *placing, loop=seam.loop if seam else None
                )
                for address, placing in zip(addresses, layers, strict=True)
            ],
            send=patch.send,
        )
        if seam:
            clip.turn = seam.first, seam.end
            clip.has_tail = patch.seconds - seam.end / self._synthesizer.sample_rate >= SHORTEST_TAIL_SECONDS
        self._addresses[clip] = spans

        def synthesize() -> None:
            for address, alike in zip(addresses, layers.values(), strict=True):
                into = self._memory[address : address + frames]
                into.fill(0)
                for layer in alike:
                    if seam:
                        add_looped_layer(self._synthesizer, into, patch, layer, ratio, seam)
                    else:
                        self._synthesizer.add_layer(into, layer, ratio, stretch, held=patch.length != "fixed")
            if self._worker:
                lib.bw_publish(flag, True)

        if self._worker:
            lib.bw_publish(flag := ffi.from_buffer("float[]", self._memory[word:]), False)
            clip.job, self._newest = self._worker.submit(synthesize), clip
        else:
            synthesize()
        self.synthesized_seconds += len(patch.layers) * frames / self._synthesizer.sample_rate
        return clip

    def _allocate(self, sizes: list[int]) -> list[tuple[int, int]]:
        """Allocates each size apart, as the gaps between playing clips are often too short for their sum."""
        spans: list[tuple[int, int]] = []
        try:
            for size in sizes:
                while (start := self._allocator.take(size)) is None:
                    self._evict()
                spans.append((start, size))
        except Refusal:
            self._free(spans)
            raise
        return spans

    def _free(self, spans: list[tuple[int, int]]) -> None:
        for span in spans:
            self._allocator.give_back(*span)

    def _retire(self, key: object) -> None:
        """Makes a clip the first to be evicted, and takes its key away. Voices may still be reading it."""
        clip = self._clips.pop(key)
        self._clips[clip] = clip
        self._clips.move_to_end(clip, last=False)

    def _evict(self) -> None:
        rendered = self._rendered()
        for is_recounted in (False, True):
            if is_recounted:
                self._recount()
                self._layering.let_go()
            for key, clip in self._clips.items():
                if clip.is_idle(rendered):
                    self._dropped += 1
                    self._free(self._addresses.pop(self._clips.pop(key)))
                    return
        raise Refusal("the clip cache is full of sounds that are playing; raise it in server.yaml")


def _longest_seconds(patch: Patch) -> float:
    return MAX_STRETCHED_SECONDS if patch.length == "stretched" else MAX_SOUND_SECONDS


def stretch_steps(patch: Patch, seconds: float) -> int:
    """The steps of stretch for a note's length. They round down, so that a sweep arrives before the end."""
    if patch.length != "stretched" or not patch.seconds:
        return 0
    seconds = min(max(seconds, 0.01), MAX_STRETCHED_SECONDS)
    return math.floor(math.log2(seconds / patch.seconds) * _STRETCH_STEPS_PER_OCTAVE)
