"""One-shot sounds. They have their own voice limits and clip cache, so they take nothing from the music."""

import logging
from collections import OrderedDict, defaultdict
from heapq import heapify, heappop, heappush

from beatwell.engine.events import Event, Events
from beatwell.engine.faders import Faders
from beatwell.engine.voices import Sounding, Voices
from beatwell.errors import Refusal
from beatwell.project.model import Project
from beatwell.sources.cache import ClipCache, ClipKey

_log = logging.getLogger(__name__)


def clip_key(name: str, semitones: float = 0.0) -> ClipKey:
    return name, round(semitones * 100), 0


class Sounds:
    def __init__(
        self, project: Project, voices: Voices, events: Events, faders: Faders, cache: ClipCache
    ) -> None:
        self.project = project
        self._clock = voices.clock
        self._voices = voices
        self._events = events
        self._faders = faders
        self._announced: dict[Sounding, Event] = {}
        self._cache = cache
        self._names: OrderedDict[Sounding, str] = OrderedDict()
        """All that are playing, oldest first."""
        self._by_name: dict[str, OrderedDict[Sounding, None]] = defaultdict(OrderedDict)
        self._endings: list[tuple[float, int, Sounding]] = []

    def play(
        self,
        name: str,
        gain: float = 1.0,
        pan: float = 0.0,
        semitones: float = 0.0,
        delay_frames: int = 0,
        trim: float = 1.0,
    ) -> Sounding | None:
        """`trim` scales the sound, but not the gain in its event."""
        if gain <= 0:
            return None
        clock = self._clock
        patch = self.project.sounds[name]
        try:
            clip = self._cache.get(clip_key(name, semitones))
        except Refusal as refusal:
            self._voices.leave_out()
            _log.warning("%s was not played: %s", name, refusal)
            return None
        while self._endings and self._endings[0][0] <= clock.frame:
            self._forget(heappop(self._endings)[2])
        alike = self._by_name[name]
        while len(alike) >= patch.voices:
            self._steal(next(iter(alike)))
        while len(self._names) >= self.project.server.voices:
            self._steal(next(iter(self._names)))

        frame = clock.frame + delay_frames
        release = None
        if patch.length != "fixed":
            frames = min(clock.frames(patch.release), clock.frames(patch.seconds))
            release = (frame + clock.frames(patch.seconds) - frames, frames)
        route = self._faders.route(patch.bus, patch.reverb)
        sounding = Sounding(self._voices, clip, route, frame, gain * trim, pan, release=release)
        self._names[sounding] = name
        alike[sounding] = None
        heappush(self._endings, (sounding.end, id(sounding), sounding))
        if self._events.on_scheduled or self._events.on_sounded:
            event = self._announced[sounding] = Event(
                frame, "sound", name, {"gain": gain, "pan": pan, "semitones": semitones}
            )
            self._events.add(event)
        return sounding

    def cut(self, sounding: Sounding) -> None:
        if sounding in self._names:
            if sounding.cut() and (event := self._announced.get(sounding)):
                self._events.retract(event)
            self._forget(sounding)

    def cut_all(self) -> None:
        for sounding in list(self._names):
            self.cut(sounding)

    def last_frame(self) -> int:
        return int(max((sounding.end for sounding in self._names), default=0))

    def rejoin(self) -> None:
        for sounding in self._names:
            sounding.rejoin()

    def _steal(self, sounding: Sounding) -> None:
        self._voices.dropped += 1
        self.cut(sounding)
        if len(self._endings) > 2 * len(self._names) + 64:
            self._endings = [ending for ending in self._endings if ending[2] in self._names]
            heapify(self._endings)

    def _forget(self, sounding: Sounding) -> None:
        if (name := self._names.pop(sounding, None)) is not None:
            del self._by_name[name][sounding]
            self._announced.pop(sounding, None)
