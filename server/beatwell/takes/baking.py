"""Sounds and tracks as finished audio, for platforms that cannot run a server."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace

import numpy as np

from beatwell.commands.areas.emitters import PlayOnEmitter, ReleaseEmitter
from beatwell.commands.areas.sounds import Play, SetParam
from beatwell.commands.areas.transport import SetLoop, Start
from beatwell.commands.command import Command
from beatwell.engine.engine import Engine
from beatwell.project.buses import CUE
from beatwell.project.model import Project
from beatwell.renderer.samples import Samples
from beatwell.sources.clips import ENDLESS_FRAMES, Clip
from beatwell.takes.cues import Cue
from beatwell.takes.offline import play_cues
from beatwell.takes.renditions import Rendition, sounds_of

_INAUDIBLE = 10 ** (-80 / 20)

Write = Callable[[Samples], None]


class _Trimmer:
    """Writes the frames of `span`. With `rings_out` it goes on to the last frame that is audible."""

    def __init__(self, write: Write) -> None:
        self.span, self.rings_out = range(0), True
        self._write = write
        self._frame = 0
        self._quiet_end: list[Samples] = []

    def add(self, audio: Samples) -> None:
        first, end = (max(0, frame - self._frame) for frame in (self.span.start, self.span.stop))
        self._frame += len(audio)
        if self.rings_out:
            end = max(end, int(np.flatnonzero(np.abs(audio).max(axis=1) > _INAUDIBLE).max(initial=-1)) + 1)
        if end > first:
            for piece in (*self._quiet_end, audio[first:end]):
                self._write(piece)
            self._quiet_end = []
        self._quiet_end.append(audio[end:] if self.rings_out else audio[:0])


def _play(engine: Engine, commands: list[Command], seconds: float | None = None) -> None:
    play_cues(engine, [Cue(0, 1, command) for command in commands], seconds, lambda *_: None)


def _in_stereo(project: Project, but_for: str = "") -> Project:
    """A copy in which every bus goes to the first pair of channels, which is all that a baked file has."""
    folded = copy(project)
    vars(folded)["buses"] = {
        name: replace(bus, channels=None) if bus.channels and name != but_for else bus
        for name, bus in project.buses.items()
    }
    return folded


def _second_pass(clip: Clip) -> range:
    """The second pass of the clip's longest loop, which holds the seam and the reverb of the first."""
    loops = (range(*clip_layer.loop) for clip_layer in clip.layers if clip_layer.loop)
    loop = max(loops, key=len)
    start = loop.stop + max(clip_layer.delay_frames for clip_layer in clip.layers)
    return range(start, start + len(loop))


def bake_sound(
    project: Project, rendition: Rendition, repeat_seconds: float, sample_rate: int, write: Write
) -> None:
    """Renders a sound until its reverb is inaudible. A loop is one pass, which repeats with no seam.

    A container that repeats is released after `repeat_seconds`, as its loops need not end together.
    """
    name, trimmer, sounds = rendition.name, _Trimmer(write), sounds_of(project, rendition)
    if not (patch := sounds[name]).kind:
        sounds[name] = patch.altered(moves=())
    engine = Engine(_in_stereo(project).altered(sounds=sounds), sample_rate, 0, trimmer.add)
    if patch.kind:
        start = [*(SetParam(*each) for each in rendition.labels.items()), PlayOnEmitter("baked", name)]
        cues = [*(Cue(0, 1, command) for command in start), Cue(repeat_seconds, 1, ReleaseEmitter("baked"))]
        play_cues(engine, cues, None, lambda *_: None)
        return
    clip = engine.conductor.sound_clips.get((name, 0, 0), ENDLESS_FRAMES if patch.loop else 0)
    if patch.loop:
        trimmer.span, trimmer.rings_out = _second_pass(clip), False
    else:
        trimmer.span = range(clip.frames if patch.recorded else round(patch.seconds * sample_rate))
    _play(engine, [Play(name)], trimmer.span.stop / sample_rate if patch.loop else None)


def bake_track(project: Project, name: str, sample_rate: int, write: Write) -> None:
    """Renders a track once, without its loop, from beat 0 on the first frame to the end of its tail."""
    if (track := project.tracks.get(name)) and track.next:
        project = project.altered(tracks={**project.tracks, name: track.altered(next=())})
    _play(Engine(_in_stereo(project, but_for=CUE), sample_rate, 0, write), [Start(name), SetLoop()])
