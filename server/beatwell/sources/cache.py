"""Clips, synthesized on first use and kept in memory that the renderer reads."""

import math
from collections import OrderedDict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from beatwell.errors import Refusal
from beatwell.project.patches import MAX_SOUND_SECONDS, Patch
from beatwell.renderer.samples import BLOCK, Samples
from beatwell.sources.allocator import Allocator
from beatwell.sources.synthesizer import Placing, Synthesizer, strands_of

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


@dataclass(slots=True, eq=False)
class Clip:
    frames: int
    strands: list[tuple[int, Placing]]
    """Each strand's address in the clip memory. A block of silence lies on either side of it."""
    busy_until: int = -1
    """The last frame on which a voice reads it. Whoever plays it must raise this."""


class ClipCache:
    """Fills `memory[start:end]`, then drops the least recently used clips that no voice reads any more."""

    def __init__(
        self, synthesizer: Synthesizer, memory: Samples, start: int, end: int, rendered: Callable[[], int]
    ) -> None:
        self._synthesizer = synthesizer
        self._memory = memory
        self._allocator = Allocator(start, end)
        self._rendered = rendered
        self._patches: Mapping[str, Patch] = {}
        self._clips: OrderedDict[object, Clip] = OrderedDict()
        self.synthesized_seconds = 0.0

    def use(self, patches: Mapping[str, Patch]) -> None:
        for key in [key for key in self._clips if isinstance(key, tuple)]:
            if patches.get(key[0]) != self._patches[key[0]]:
                self._retire(key)
        self._patches = patches

    def holds(self, key: ClipKey, held_frames: int = 0) -> bool:
        """Whether `get` would return without synthesizing."""
        clip = self._clips.get(key)
        longest = MAX_SOUND_SECONDS * self._synthesizer.sample_rate
        return clip is not None and clip.frames >= min(held_frames, longest)

    def get(self, key: ClipKey, held_frames: int = 0) -> Clip:
        """The clip for this key. That of a held patch is at least `held_frames` long, up to the limit.

        The samples depend on the key alone, so a longer clip can stand in for a shorter one, even mid-note.
        """
        rate = self._synthesizer.sample_rate
        if (clip := self._clips.get(key)) is not None:
            if clip.frames >= held_frames or clip.frames >= MAX_SOUND_SECONDS * rate:
                self._clips.move_to_end(key)
                return clip
            self._retire(key)
        patch = self._patches[key[0]]
        stretch = 2 ** (key[2] / _STRETCH_STEPS_PER_OCTAVE)
        seconds = patch.seconds * stretch
        if held_frames:
            steps = math.ceil(math.log2(held_frames / rate) * _HELD_STEPS_PER_OCTAVE + 0.01)
            seconds = max(seconds, 2 ** (steps / _HELD_STEPS_PER_OCTAVE))
        frames = math.ceil(min(seconds, MAX_SOUND_SECONDS) * rate)
        clip = self._clips[key] = self._synthesize(patch, 2 ** (key[1] / 1200), stretch, frames)
        return clip

    def _synthesize(self, patch: Patch, ratio: float, stretch: float, frames: int) -> Clip:
        clip = Clip(frames, [])
        strands = strands_of(patch)
        for placing in strands:
            while (address := self._allocator.take(frames + 2 * BLOCK)) is None:
                if not self._evict():
                    self._free(clip)
                    raise Refusal(
                        "the clip cache is full of sounds that are playing; raise it in server.yaml"
                    )
            clip.strands.append((address + BLOCK, placing))
        for address, placing in clip.strands:
            self._memory[address - BLOCK : address + frames + BLOCK] = 0
            for layer in strands[placing]:
                into = self._memory[address : address + frames]
                self._synthesizer.add_layer(into, layer, ratio, stretch, held=patch.length != "fixed")
        self.synthesized_seconds += len(patch.layers) * frames / self._synthesizer.sample_rate
        return clip

    def _retire(self, key: object) -> None:
        """Nobody will ask for it again, but voices may still be reading it."""
        clip = self._clips.pop(key)
        self._clips[clip] = clip
        self._clips.move_to_end(clip, last=False)

    def _evict(self) -> bool:
        rendered = self._rendered()
        for key, clip in self._clips.items():
            if clip.busy_until < rendered:
                self._free(self._clips.pop(key))
                return True
        return False

    def _free(self, clip: Clip) -> None:
        for address, _ in clip.strands:
            self._allocator.give_back(address - BLOCK, clip.frames + 2 * BLOCK)


def stretch_steps(patch: Patch, seconds: float) -> int:
    """Rounded down, so that a sweep arrives before its note ends."""
    if patch.length != "stretched":
        return 0
    seconds = min(max(seconds, 0.01), MAX_SOUND_SECONDS)
    return math.floor(math.log2(seconds / patch.seconds) * _STRETCH_STEPS_PER_OCTAVE)
