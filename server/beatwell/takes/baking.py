"""Sounds and tracks as finished audio, for platforms that cannot run a server."""

from collections.abc import Callable

import numpy as np

from beatwell.commands.areas.sounds import Play
from beatwell.commands.areas.transport import SetLoop, Start
from beatwell.commands.command import Command
from beatwell.engine.engine import Engine
from beatwell.project.model import Project
from beatwell.renderer.samples import Samples
from beatwell.takes.cues import Cue
from beatwell.takes.offline import play_cues

_INAUDIBLE = 10 ** (-80 / 20)


def _play(
    project: Project, sample_rate: int, commands: list[Command], on_audio: Callable[[Samples], None]
) -> None:
    cues = [Cue(0, 1, command) for command in commands]
    play_cues(Engine(project, sample_rate, 0, on_audio), cues, None, lambda *_: None)


def bake_sound(project: Project, name: str, sample_rate: int, write: Callable[[Samples], None]) -> None:
    """With its reverb, up to where that can no longer be heard."""
    chunks: list[Samples] = []
    _play(project, sample_rate, [Play(name)], chunks.append)
    audio = np.concatenate(chunks)
    audible = np.flatnonzero(np.abs(audio).max(axis=1) > _INAUDIBLE)
    write(audio[: max(round(project.sounds[name].seconds * sample_rate), audible.max(initial=0) + 1)])


def bake_track(project: Project, name: str, sample_rate: int, write: Callable[[Samples], None]) -> None:
    """Once through, without its loop, from beat 0 on the first frame, and the tail."""
    _play(project, sample_rate, [Start(name), SetLoop()], write)
