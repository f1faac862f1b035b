"""Runs commands and timers in frame order.

What it sends to the renderer depends only on the project, the seed and the frames of the commands: never
on a wall clock, or on how time is cut into calls of `advance`.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from beatwell.engine.announcer import Announcer
from beatwell.engine.beds import Beds
from beatwell.engine.calibration_clicks import CalibrationClicks
from beatwell.engine.crossfade import Crossfade
from beatwell.engine.emitters import Emitters
from beatwell.engine.events import Events
from beatwell.engine.faders import Faders
from beatwell.engine.instance import Instances
from beatwell.engine.keyboard import Keyboard, ready_notes
from beatwell.engine.launches import Launches
from beatwell.engine.loops import Loops
from beatwell.engine.marks import Marks
from beatwell.engine.metronome import Metronome
from beatwell.engine.mixer import Mixer
from beatwell.engine.pack import Host, Pack
from beatwell.engine.performed_tempo import PerformedTempo
from beatwell.engine.played_music import PlayedMusic
from beatwell.engine.players import PlayerMaker
from beatwell.engine.queue import Queue
from beatwell.engine.scheduler import LOOK_AHEAD_SECONDS, Scheduler
from beatwell.engine.sounds import Sounds
from beatwell.engine.stage import Stage
from beatwell.engine.starting_mix import take_up_mix
from beatwell.engine.stem_files import StemFiles
from beatwell.engine.tempo_ramp import TempoRamp
from beatwell.engine.transitions import Transitions
from beatwell.engine.transport import Transport
from beatwell.engine.voices import Voices
from beatwell.project.model import Project
from beatwell.renderer.ops import Sink
from beatwell.renderer.samples import Samples
from beatwell.sources.cache import ClipCache
from beatwell.sources.file_clips import FileClips
from beatwell.sources.layering import Layering
from beatwell.sources.recordings import Recordings
from beatwell.sources.synthesizer import Synthesizer
from beatwell.time.frames import FrameClock
from beatwell.time.playhead import Playhead

_WARM_SECONDS = 60
"""Of synthesized layers. It bounds the start-up of a large project; the built-in sounds take 36."""
_WARM_CACHE_SHARE = 0.9
_PANIC_FRAMES = 256
"""The longest fade that the core allows when it ends every tail."""

PackT = TypeVar("PackT", bound=Pack[Any])


class Conductor:
    """To give a command on a frame, `advance` to it and call the part that it belongs to."""

    def __init__(
        self,
        project: Project,
        sample_rate: int,
        seed: int,
        sink: Sink,
        memory: Samples,
        *,
        taps: Sequence[str] = (),
        channels: int = 2,
        threaded: bool = False,
    ) -> None:
        """With `threaded`, clips are synthesized by two workers, so that no sound holds up the music's."""
        self.project = project
        self.clock = FrameClock(sample_rate)
        self.queue = Queue()
        self.playhead = Playhead(sample_rate)
        self.voices = Voices(self.clock, sink)
        self.instances = Instances(self.voices)
        self.faders = Faders(project, self.clock, sink, self.instances, taps, channels)
        self.events = Events(self.faders.heard_gain, self.instances)
        self._seed = seed
        self._step_frames = self.clock.frames(LOOK_AHEAD_SECONDS)
        self.recordings = Recordings(sample_rate, project.server.file_cache_bytes)
        self.files = FileClips(self.recordings, sink, self.instances.recount, waits=not threaded)
        self.stem_files = StemFiles(self.files, self.clock, waits=not threaded)
        split = round(project.server.music_cache_seconds * sample_rate)
        self.music_clips, self.sound_clips = (
            ClipCache(
                Synthesizer(sample_rate),
                memory,
                span,
                sink.rendered,
                self.instances.recount,
                ThreadPoolExecutor(1, "synthesis") if threaded else None,
                Layering(self.files, sample_rate, sink.rendered, is_music=not span.start),
            )
            for span in (range(split), range(split, len(memory)))
        )
        self._use_sounds()
        self.set_language(None)
        self._begin()

    def _begin(self) -> None:
        project, clock, queue = self.project, self.clock, self.queue
        queue.clear()
        stage = Stage(project, self._seed, queue, self.instances, self.events, self.faders, self.sound_clips)
        self.beds = Beds(self.instances, self.faders)
        self.emitters = Emitters(stage, project.emitters)
        self.sounds = Sounds(project, stage, self.emitters)
        announcer = Announcer(clock, self.events, self.playhead.segment.run)
        self.players = PlayerMaker(
            clock, announcer, self.instances, self.faders, self.music_clips, self.stem_files, self.playhead
        )
        self.scheduler = Scheduler(clock, announcer, Marks(announcer, self.faders), self.players.for_track())
        self.transport = Transport(
            project, clock, queue, self.events, self.faders, self.scheduler, self.stem_files, self.playhead
        )
        self.played = PlayedMusic(clock, self.transport)
        self.launches = Launches(clock, queue, self.transport)
        self.calibration_clicks = CalibrationClicks(project, clock, queue, self.sounds)
        self.mixer = Mixer(project, clock, queue, self.faders, self.instances, self.transport)
        self.keyboard = Keyboard(self.sounds)
        music = queue, self.faders, self.players, self.scheduler, self.transport, self.mixer
        self.crossfade = Crossfade(*music)
        self.tempo = PerformedTempo(self.players, self.transport, self.crossfade)
        self.tempo_ramp = TempoRamp(queue, self.transport)
        self.transitions = Transitions(self._seed, self.players, self.transport, self.tempo, self.launches)
        self.loops = Loops(*music, self.tempo, self.launches)
        self.on_rejoin: dict[str, Callable[[Conductor], None]] = {}
        """What a client has restored before the music that it applies to, by its kind of state."""
        self.metronome = Metronome(clock, queue, self.transport, self.sounds)
        host = Host(
            clock, queue, self._seed, self.sounds, self.beds, self.faders, self.transport, self.launches
        )
        self.packs: list[Pack[Any]] = [pack(project, host) for pack in project.packs]
        take_up_mix(self.mixer, self.faders, project)

    def pack(self, kind: type[PackT]) -> PackT:
        return next(pack for pack in self.packs if isinstance(pack, kind))

    def set_param(self, name: str, value: float) -> None:
        share = self.project.params[name].share(value)
        next((pack for pack in self.packs if name in pack.params), self.faders).set_param(name, share)

    def set_language(self, name: str | None) -> None:
        """From the next play on, if the project still has that language."""
        self.language = name if name in self.project.languages else None
        for cache in (self.music_clips, self.sound_clips):
            cache.set_language(self.language or "")

    def _use_sounds(self) -> None:
        for cache in (self.music_clips, self.sound_clips):
            cache.use(self.project.sounds, self.project.languages)

    def next_frame(self) -> float:
        """When the next /at, pack's timer or click is due."""
        return self.queue.next_frame()

    def advance(self, frame: int) -> None:
        """Runs all that is due up to and on that frame. A frame in the past means the present."""
        clock, queue = self.clock, self.queue
        while (due := queue.next_frame()) <= frame or due <= clock.frame:
            self._reach(max(int(due), clock.frame))
            queue.fire()
        if frame > clock.frame:
            self._reach(frame)

    def _reach(self, frame: int) -> None:
        """In short steps, since a clip's memory is only freed once the clock has passed its notes."""
        scheduler, clock, stop = self.scheduler, self.clock, -1
        while stop < frame:
            stop = min(frame, clock.frame + self._step_frames)
            scheduler.schedule_to(stop)
            clock.frame = stop
            self.events.commit(stop)
        scheduler.top_up()

    def reset(self, project: Project | None = None) -> None:
        """Starts afresh, with another project if one is given."""
        if self.transport.is_in_use:
            self.transport.stop()
        self.emitters.remove(None)
        self.instances.clear(0)
        if project:
            self.project = project
            self.faders.reload(project)
            self._use_sounds()
        self.set_language(None)
        self.faders.reset()
        self.voices.dropped = 0
        self.events.muted.clear()
        self._begin()

    def panic(self) -> None:
        """Ends all that sounds or waits, tails too. Faders, settings and snapshots stay."""
        if self.transport.is_in_use:
            self.transport.stop()
        for pack in self.packs:
            pack.panic()
        self.calibration_clicks.stop()
        self.instances.clear(_PANIC_FRAMES)

    def reload(self, project: Project) -> None:
        """Swaps the project at the present frame. All goes on, unless its `packs` have changed."""
        if project.packs != self.project.packs:
            self.reset(project)
            return
        before = self.project
        self.faders.reload(project)
        self.project = self.calibration_clicks.project = project
        self._use_sounds()
        self.set_language(self.language)
        self.beds.reload()
        self.sounds.reload(project)
        self.emitters.reload(project.emitters)
        self.crossfade.reload(before)
        self.loops.reload()
        self.transport.reload(project)
        self.transitions.reload()
        self.mixer.reload(project)
        take_up_mix(self.mixer, self.faders, project, before)
        for pack in self.packs:
            pack.project = project
            pack.reload()

    def rejoin(self) -> None:
        """Hands the present state to a renderer that has just started."""
        self.faders.rejoin()
        self.instances.rejoin()

    @property
    def is_synthesizing(self) -> bool:
        return self.music_clips.is_synthesizing or self.sound_clips.is_synthesizing

    def warm(self) -> None:
        """Synthesizes the fixed sounds, the project's own first, and its keys' notes, so that none waits."""
        project, cache = self.project, self.sound_clips
        seconds = min(_WARM_SECONDS, _WARM_CACHE_SHARE * project.server.sound_cache_seconds)
        until = cache.synthesized_seconds + seconds
        for name in dict.fromkeys([*project.origin.own.get("sounds", ()), *project.sounds]):
            patch = project.sounds[name]
            if (
                patch.layers
                and patch.length == "fixed"
                and not patch.recorded
                and cache.synthesized_seconds + len(patch.layers) * patch.seconds <= until
            ):
                for need in self.sounds.clips(name):
                    cache.get(need.key, need.held_frames)
        for name, midi in ready_notes(project, self.clock.sample_rate):
            for need in self.keyboard.clips(name, midi):
                cache.get(need.key, need.held_frames)

    def close(self) -> None:
        self.music_clips.close()
        self.sound_clips.close()
        self.recordings.close()
