"""What the parts of the conductor share: the present frame, and the way to the renderer."""

from collections.abc import Iterable
from itertools import count

from beatwell.engine.events import Event, Events
from beatwell.project.model import Project
from beatwell.renderer.ops import Drop, Fade, Sink, Voice
from beatwell.sources.cache import Clip
from beatwell.sources.waves import pan_gains
from beatwell.time.frames import FrameClock

CUT_SECONDS = 0.01


class Stage(FrameClock):
    def __init__(self, project: Project, sample_rate: int, sink: Sink) -> None:
        super().__init__(sample_rate)
        self.project = project
        self.sink = sink
        self.events = Events()
        self.dropped = 0
        """Sounds that were cut short or left out for want of room."""
        self.voice_ids = count()


class Sounding:
    """One clip being played: a voice for each of its strands."""

    __slots__ = ("clip", "end", "event", "voices")

    def __init__(
        self,
        stage: Stage,
        clip: Clip,
        route: tuple[str, str],
        origin: int,
        start: int,
        gain: float,
        pan: float,
        release: Fade | None = None,
        faders: tuple[str, ...] = (),
    ) -> None:
        self.clip = clip
        self.event: Event | None = None
        self.end = end = _end(clip, origin, release)
        self.voices: list[Voice] = []
        fades = (release,) if release else ()
        for address, (own_pan, send, ducked) in clip.strands:
            left, right = pan_gains(pan + own_pan)
            left *= gain
            right *= gain
            own_route = ("ducked", route[1]) if ducked and route[0] == "music" else route
            gains = (left, right, left * send, right * send)
            voice = Voice(next(stage.voice_ids), own_route, address, origin, start, end, gains, fades, faders)
            self.voices.append(voice)
            stage.sink.send(voice)

    def cut(self, stage: Stage) -> None:
        """Fades it out quickly from now, or cancels it if it has not started."""
        if self.voices[0].start >= stage.frame:
            self.end = stage.frame
            for voice in self.voices:
                stage.sink.send(Drop(voice.id))
            if self.event:
                stage.events.retract(self.event)
        elif self.end > stage.frame + (frames := stage.frames(CUT_SECONDS)):
            self._replace(stage, [voice.faded((stage.frame, frames)) for voice in self.voices])

    def release_at(self, stage: Stage, release: Fade | None, clip: Clip) -> None:
        """Replaces its fades: moves a release that has not begun, or takes back a cut on its own frame.

        The clip is the same one, or a longer one of the same key.
        """
        self.clip = clip
        end = _end(clip, self.voices[0].origin, release)
        strands = zip(self.voices, clip.strands, strict=True)
        fades = (release,) if release else ()
        self._replace(stage, [v._replace(address=at, fades=fades, end=end) for v, (at, _) in strands])

    def rejoin(self, stage: Stage) -> None:
        """Tells a new renderer of it."""
        if self.end > stage.frame:
            start = max(stage.frame, self.voices[0].start)
            self._replace(stage, [v._replace(id=next(stage.voice_ids), start=start) for v in self.voices])

    def _replace(self, stage: Stage, voices: list[Voice]) -> None:
        self.voices, self.end = voices, voices[0].end
        for voice in voices:
            stage.sink.send(voice)


def let_go(stage: Stage, clip: Clip, playing: Iterable[Sounding]) -> None:
    """After a cut: the clip must stay in the cache only for the fade, and for those that still play it."""
    ends = [sounding.end for sounding in playing if sounding.clip is clip]
    clip.busy_until = min(clip.busy_until, max([stage.frame + stage.frames(CUT_SECONDS), *ends]))


def _end(clip: Clip, origin: int, release: Fade | None) -> int:
    """Where a voice ends. Until then its clip must stay in the cache."""
    end = origin + clip.frames if release is None else min(origin + clip.frames, release[0] + release[1])
    if end > clip.busy_until:
        clip.busy_until = end
    return end
