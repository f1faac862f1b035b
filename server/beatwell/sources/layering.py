"""The clips of sounds that have files: a clip layer for each file, beside those of any synthesized layers."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import cycle

from beatwell.errors import Refusal
from beatwell.project.languages import Language
from beatwell.project.layers import Layer
from beatwell.project.patches import Patch
from beatwell.sources.clips import ENDLESS_FRAMES, Clip, ClipLayer, Variation
from beatwell.sources.file_cache import Decoding
from beatwell.sources.file_clips import FileClips, NotDecoded
from beatwell.sources.file_layers import decoding_of, joined_sounds

_MOST_PREPARED = 256
"""How many of one layer's variations are mapped ahead. Any others are mapped as they are drawn."""
_LEAST_KEPT = 1024

Choices = list[tuple[Layer, list[Decoding]]]
"""Each layer that is a file, with its variations."""


class Layering:
    """Joins clips into one that holds no samples, and keeps its parts while a voice may read them."""

    def __init__(
        self, files: FileClips, sample_rate: int, rendered: Callable[[], int], is_music: bool
    ) -> None:
        self.files = files
        self._rate = sample_rate
        self._rendered = rendered
        self._is_music = is_music
        self._patches: Mapping[str, Patch] = {}
        self._languages: Mapping[str, Language] = {}
        self._joined: set[str] = set()
        self._choices: dict[tuple[str, str], Choices] = {}
        self._clips: dict[object, Clip] = {}
        self._parts: dict[Clip, list[Clip]] = {}
        self._let_go_at = _LEAST_KEPT
        files.on_full.append(self.let_go)

    def use(self, patches: Mapping[str, Patch], languages: Mapping[str, Language]) -> None:
        self._patches, self._languages, self._choices, self._clips = patches, languages, {}, {}
        self._joined = set() if self._is_music else joined_sounds(patches)

    def choices(self, name: str, language: str) -> Choices:
        """A language that the project does not have gives the files of `samples/`."""
        if (choices := self._choices.get((name, language))) is None:
            patch = self._patches[name]
            if language in self._languages:
                patch = self._languages[language].translated(patch)
            choices = self._choices[name, language] = [
                (
                    layer,
                    [
                        decoding_of(patch, layer, file, self._is_music, name in self._joined)
                        for file in layer.file
                    ],
                )
                for layer in patch.recorded
            ]
        return choices

    def prepare(self, name: str, language: str) -> list[Clip]:
        """Maps every variation, as none is drawn yet. Refuses if a layer has none that can play."""
        clips: list[Clip] = []
        for _, variations in self.choices(name, language):
            refusals = []
            for wanted in variations[:_MOST_PREPARED]:
                try:
                    clips.append(self.files.prepare(wanted))
                except Refusal as refusal:
                    refusals.append(refusal)
            if len(refusals) == len(variations):
                raise refusals[0]
        return clips

    def get(
        self,
        name: str,
        language: str,
        cents: int,
        stretch: float,
        variation: Variation,
        synthesized: Clip | None,
        once: bool,
    ) -> Clip:
        """With `once`, its files do not loop."""
        key = (name, language, cents, stretch, variation, synthesized, once)
        if (clip := self._clips.get(key)) is not None:
            return clip
        if len(self._parts) >= self._let_go_at:
            self.let_go()
        patch, ratio = self._patches[name], 2 ** (cents / 1200)
        parts: list[Clip] = []
        layers: list[ClipLayer] = []
        draws = cycle(variation)
        try:
            for layer, variations in self.choices(name, language):
                drawn = next(draws) if len(variations) > 1 else 0
                parts.append(part := self._playable(variations, drawn, once))
                part.users += 1
                delay_frames = round(layer.delay * stretch * self._rate)
                source, loop = part.layers[0].source, part.layers[0].loop
                layers.append(
                    ClipLayer(
                        source, layer.pan, layer.send, layer.ducked, layer.level, ratio, delay_frames, loop
                    )
                )
        except Refusal:
            _release(parts)
            raise
        clip = _joined(parts, layers, synthesized.frames if synthesized else 0)
        clip.send, clip.lead_in, clip.own_frames = patch.send, parts[0].lead_in, parts[0].own_frames
        if synthesized:
            parts.append(synthesized)
            synthesized.users += 1
            clip = replace(clip, layers=synthesized.layers + layers, job=synthesized.job)
        self._clips[key], self._parts[clip] = clip, parts
        return clip

    def let_go(self) -> None:
        """Forgets the clips that no voice reads, so that their parts may be dropped."""
        rendered = self._rendered()
        for clip in [clip for clip in self._parts if clip.busy_until <= rendered]:
            _release(self._parts.pop(clip))
        self._clips = {key: clip for key, clip in self._clips.items() if clip in self._parts}
        self._let_go_at = 2 * len(self._parts) + _LEAST_KEPT

    def _playable(self, variations: list[Decoding], drawn: int, once: bool) -> Clip:
        """The next variation stands in for one whose file is bad."""
        refusals = []
        for step in range(min(len(variations), _MOST_PREPARED)):
            try:
                wanted = variations[(drawn + step) % len(variations)]
                clip = self.files.get(wanted._replace(loop=False) if once else wanted)
                if clip.has_tail:  # a release goes on to it
                    with suppress(Refusal):
                        self.files.prepare(wanted._replace(loop=False))
                return clip
            except NotDecoded:
                raise
            except Refusal as refusal:
                refusals.append(refusal)
        raise refusals[0]


def _release(parts: list[Clip]) -> None:
    for part in parts:
        part.users -= 1


def _joined(parts: list[Clip], layers: list[ClipLayer], least_frames: int) -> Clip:
    pairs = list(zip(parts, layers, strict=True))
    if any(clip_layer.loop for clip_layer in layers):
        peak = sum(clip_layer.level * part.peaks[0] for part, clip_layer in pairs)
        end, first, has_tail = max(
            (
                each.delay_frames + part.turn[1] / each.rate,
                each.delay_frames + part.turn[0] / each.rate,
                part.has_tail,
            )
            for part, each in pairs
        )
        return Clip(ENDLESS_FRAMES, layers, peaks=(peak,), turn=(first, end), has_tail=has_tail)
    length = max(
        least_frames,
        *(each.delay_frames + (part.own_frames or part.frames) / each.rate for part, each in pairs),
    )
    frames = math.ceil(length)
    peaks = [0.0] * len(parts[0].peaks)
    for part, clip_layer in pairs:
        for stretch in range(len(peaks)):
            position = max(0, frames * stretch / len(peaks) - clip_layer.delay_frames) * clip_layer.rate
            position += part.lead_in
            if position < part.frames:
                peaks[stretch] += clip_layer.level * part.peaks[int(position / part.frames * len(part.peaks))]
    return Clip(frames, layers, peaks=tuple(peaks), overhang=frames - length)
