"""Runs commands and timers in frame order.

What it sends to the renderer depends only on the project, the seed and the frames of the commands: never
on a wall clock, or on how time is cut into calls of `advance`.
"""

from typing import Any, TypeVar

from beatwell.engine.faders import Faders
from beatwell.engine.metronome import Metronome
from beatwell.engine.notes import Notes
from beatwell.engine.pack import Host, Pack
from beatwell.engine.sounds import Sounds, clip_key
from beatwell.engine.stage import Stage
from beatwell.engine.transport import Transport
from beatwell.project.model import Project
from beatwell.renderer.ops import GraphSpec, Reset, Rewire, Sink
from beatwell.renderer.samples import Samples
from beatwell.sources.cache import ClipCache
from beatwell.sources.synthesizer import Synthesizer
from beatwell.time.playhead import Playhead, State

_WARM_SECONDS = 40
"""Of synthesized layers: all of the default sounds, and a bound on start-up for a large project."""

PackT = TypeVar("PackT", bound=Pack[Any])


class Conductor:
    """To give a command on a frame, `advance` to it and call the part that it belongs to."""

    def __init__(self, project: Project, sample_rate: int, seed: int, sink: Sink, memory: Samples) -> None:
        self.stage = Stage(project, sample_rate, sink)
        self.playhead = Playhead(sample_rate)
        self._seed = seed
        self._synthesizer = Synthesizer(sample_rate)
        split = round(project.server.music_cache_seconds * sample_rate)
        self.music_clips = ClipCache(self._synthesizer, memory, 0, split, sink.rendered)
        self.sound_clips = ClipCache(self._synthesizer, memory, split, len(memory), sink.rendered)
        self._use_patches()
        self._begin()

    def _begin(self) -> None:
        stage = self.stage
        self.faders = Faders(stage)
        self.sounds = Sounds(stage, self.sound_clips)
        self._notes = Notes(stage, self.music_clips)
        self.transport = Transport(
            stage.project, stage, stage.events, self.faders, self._notes, self.playhead
        )
        self.metronome = Metronome(stage, self.sounds)
        host = Host(stage, self._seed, self.sounds, self.faders, self.transport)
        self.packs: list[Pack[Any]] = [pack(stage.project, host) for pack in stage.project.packs]
        self._timed: list[Transport | Pack[Any] | Metronome] = [self.transport, *self.packs, self.metronome]
        """All that have timers, in the order in which they fire on one frame."""

    def pack(self, kind: type[PackT]) -> PackT:
        return next(pack for pack in self.packs if isinstance(pack, kind))

    def set_param(self, name: str, value: float) -> None:
        share = self.stage.project.params[name].share(value)
        if not any(pack.set_param(name, share) for pack in self.packs):
            self.faders.set_param(name, share)

    def next_frame(self) -> float:
        """When the next /at, pack's timer or click is due."""
        return min([part.next_frame() for part in self._timed])

    def advance(self, frame: int) -> None:
        """Runs all that is due up to and on that frame. A frame in the past means the present."""
        stage = self.stage
        frame = max(frame, stage.frame)
        while (due := self.next_frame()) <= frame:
            self._reach(max(int(due), stage.frame))
            next(part for part in self._timed if part.next_frame() == due).fire()
        if frame > stage.frame:
            self._reach(frame)

    def _reach(self, frame: int) -> None:
        scheduler = self.transport.scheduler
        scheduler.schedule_to(frame)
        self.stage.frame = frame
        scheduler.top_up()
        self.stage.events.commit(frame)

    def reset(self) -> None:
        if self.transport.state != State.STOPPED:
            self.transport.stop()
        self.sounds.cut_all()
        self.stage.sink.send(Reset(self.stage.frame, GraphSpec.of(self.stage.project)))
        self._begin()

    def reload(self, project: Project) -> None:
        """Swaps the project at the present frame. The beat, the packs and every fader go on."""
        stage = self.stage
        if GraphSpec.of(project) != GraphSpec.of(stage.project):
            stage.sink.send(Rewire(GraphSpec.of(project)))
        before, stage.project = stage.project, project
        self._use_patches()
        self.faders.reload(before)
        self.transport.reload(project)
        for pack in self.packs:
            pack.project = project
            pack.reload()

    def rejoin(self) -> None:
        """Hands the present state to a renderer that has just started."""
        self.faders.rejoin()
        self._notes.rejoin()
        self.sounds.rejoin()

    def warm(self) -> None:
        """Synthesizes the fixed sounds, so that none is late the first time."""
        until = self.sound_clips.synthesized_seconds + _WARM_SECONDS
        for name, patch in self.stage.project.sounds.items():
            if patch.length == "fixed" and patch.seconds < 4 and self.sound_clips.synthesized_seconds < until:
                self.sound_clips.get(clip_key(name))

    def close(self) -> None:
        self._synthesizer.close()

    def _use_patches(self) -> None:
        self.music_clips.use(self.stage.project.sounds)
        self.sound_clips.use(self.stage.project.sounds)
