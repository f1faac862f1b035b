"""What must be decoded for a project: its layers' files, with their envelopes, filters and loops."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from beatwell.errors import Refusal
from beatwell.project.files import ProjectFile
from beatwell.project.layers import Layer, SweptFilter
from beatwell.project.model import Project
from beatwell.project.patches import Patch
from beatwell.renderer.samples import Samples
from beatwell.sources.file_cache import Decoding

MAX_SHAPED_SECONDS = 600
WHOLE_FILE = (0.0, 1e6)
"""As the loop of a `Decoding`: all of the file, whatever loop its tags give."""


@dataclass(frozen=True)
class Shaping:
    """A layer's envelope and filter. They are applied once, so they follow the pitch that it is played at."""

    seconds: float
    attack: float
    decay: float | None
    sustain: float
    filter: SweptFilter | None

    def __call__(self, frames: Samples, sample_rate: int) -> Iterator[Samples]:
        from beatwell.sources.synthesizer import Synthesizer  # pyo is slow to load, and most files need none

        kept = frames[: round(self.seconds * sample_rate) or None]
        if len(kept) > MAX_SHAPED_SECONDS * sample_rate:
            raise Refusal(
                f"an envelope or a filter needs a file of at most {MAX_SHAPED_SECONDS // 60} minutes"
            )
        layer = Layer(tone="sine", level=1.0, seconds=1.0)
        vars(layer).update(vars(self), seconds=self.seconds or len(kept) / sample_rate)  # past a tone's limit
        synthesizer = Synthesizer(sample_rate)
        try:
            yield np.stack(
                [synthesizer.shaped(side, layer, len(kept) < len(frames)) for side in kept.T], axis=1
            )
        finally:
            synthesizer.close()


def decoding_of(patch: Patch, layer: Layer, file: ProjectFile, is_music: bool, is_joined: bool) -> Decoding:
    """As music, a file loops only if its sound is held, since only then does its note end it."""
    is_plain = not (layer.seconds or layer.attack or layer.filter) and layer.sustain == 1
    shaping = Shaping(layer.seconds, layer.attack, layer.decay, layer.sustain, layer.filter)
    loop = False if is_music and patch.length == "fixed" else patch.loop
    return Decoding(
        file, loop, None if is_plain else shaping, is_joined and is_plain and len(patch.layers) == 1
    )


def joined_sounds(patches: Mapping[str, Patch]) -> set[str]:
    """The sounds that a container may play straight after another. Their files are decoded with margins."""
    joined: set[str] = set()
    above = [each for each in patches.values() if each.kind == "sequence" or (each.kind and each.loop)]
    while above:
        names = {child.sound for child in above.pop().children} - joined
        joined |= names
        above += (patches[name] for name in names if name in patches)
    return joined


def decodings(project: Project, with_long: bool = True) -> Iterator[Decoding]:
    """Without `with_long` it leaves out songs and ambiences, but not instruments, whose notes cannot wait."""
    loops = [loop for loop in project.loops.values() if not loop.track.song.problem]
    tracks = [*project.tracks.values(), *(loop.track for loop in loops)]
    instruments = {part.sound for track in tracks for part in track.parts.values()}
    joined = joined_sounds({name: project.sounds[name] for name in project.containers})
    for name, patch in project.sounds.items():
        for layer in patch.recorded:
            for is_music in {False, name in instruments}:
                files = (file for file in layer.file if with_long or is_music or not file.seems_long)
                is_joined = name in joined and not is_music
                yield from (decoding_of(patch, layer, file, is_music, is_joined) for file in files)
    yield from (Decoding(reverb.file) for reverb in project.reverbs.values() if reverb.file)
    yield from (Decoding(loop.file, WHOLE_FILE) for loop in loops if loop.file)
    files = (file for file in project.recorded_files() if with_long or not file.seems_long)
    yield from (Decoding(file, margins=True) for file in files)
