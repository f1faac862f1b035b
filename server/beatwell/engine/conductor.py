"""Runs commands and timers in frame order.

What it sends to the renderer depends only on the project, the seed and the frames of the commands: never
on a wall clock, or on how time is cut into calls of `advance`.
"""

from beatwell.engine.ambience import Ambience
from beatwell.engine.faders import Faders
from beatwell.engine.metronome import Metronome
from beatwell.engine.notes import Notes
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
        self.transport = Transport(stage, self.faders, self._notes, self.playhead)
        self.ambience = Ambience(stage, self.faders, self.sounds, self._seed)
        self.metronome = Metronome(stage, self.sounds)

    def next_frame(self) -> float:
        """When the next /at, cave timer or click is due."""
        return min(self.transport.next_frame(), self.ambience.next_frame(), self.metronome.next_frame())

    def advance(self, frame: int) -> None:
        """Runs all that is due up to and on that frame. A frame in the past means the present."""
        stage = self.stage
        frame = max(frame, stage.frame)
        while (due := self.next_frame()) <= frame:
            self._reach(max(int(due), stage.frame))
            next(p for p in (self.transport, self.ambience, self.metronome) if p.next_frame() == due).fire()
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
        """Swaps the project at the present frame. The beat, the hunters and every fader stay as they are."""
        stage = self.stage
        if GraphSpec.of(project) != GraphSpec.of(stage.project):
            stage.sink.send(Rewire(GraphSpec.of(project)))
        before, stage.project = stage.project, project
        self._use_patches()
        self.faders.reload(before)
        self.transport.reload()
        self.ambience.reload()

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
