"""One-shot sounds. They have their own voice limits and clip cache, so they take nothing from the music."""

import logging
from collections import OrderedDict, defaultdict
from heapq import heapify, heappop, heappush

from beatwell.engine.events import Event
from beatwell.engine.stage import Sounding, Stage, let_go
from beatwell.errors import Refusal
from beatwell.sources.cache import ClipCache, ClipKey

_log = logging.getLogger(__name__)


def clip_key(name: str, semitones: float = 0.0) -> ClipKey:
    return name, round(semitones * 100), 0


class Sounds:
    def __init__(self, stage: Stage, cache: ClipCache) -> None:
        self._stage = stage
        self._cache = cache
        self._names: OrderedDict[Sounding, str] = OrderedDict()
        """All that are playing, oldest first."""
        self._by_name: dict[str, OrderedDict[Sounding, None]] = defaultdict(OrderedDict)
        self._endings: list[tuple[int, int, Sounding]] = []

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
        stage = self._stage
        patch = stage.project.sounds[name]
        try:
            clip = self._cache.get(clip_key(name, semitones))
        except Refusal as refusal:
            stage.dropped += 1
            _log.warning("%s was not played: %s", name, refusal)
            return None
        while self._endings and self._endings[0][0] <= stage.frame:
            self._forget(heappop(self._endings)[2])
        alike = self._by_name[name]
        while len(alike) >= patch.voices:
            self._steal(next(iter(alike)))
        while len(self._names) >= stage.project.server.voices:
            self._steal(next(iter(self._names)))

        frame = stage.frame + delay_frames
        release = None
        if patch.length != "fixed":
            frames = min(stage.frames(patch.release), stage.frames(patch.seconds))
            release = (frame + stage.frames(patch.seconds) - frames, frames)
        sounding = Sounding(stage, clip, (patch.bus, patch.reverb), frame, frame, gain * trim, pan, release)
        self._names[sounding] = name
        alike[sounding] = None
        heappush(self._endings, (sounding.end, sounding.voices[0].id, sounding))
        if stage.events.on_scheduled or stage.events.on_sounded:
            sounding.event = Event(frame, "sound", name, {"gain": gain, "pan": pan, "semitones": semitones})
            stage.events.add(sounding.event)
        return sounding

    def cut(self, sounding: Sounding) -> None:
        if (name := self._names.get(sounding)) is not None:
            was_last = sounding.end == sounding.clip.busy_until
            self._forget(sounding)
            sounding.cut(self._stage)
            if was_last:
                let_go(self._stage, sounding.clip, self._by_name[name])

    def cut_all(self) -> None:
        for sounding in self._names:
            sounding.cut(self._stage)
            let_go(self._stage, sounding.clip, ())
        self._names.clear()
        self._by_name.clear()

    def last_frame(self) -> int:
        return max((sounding.end for sounding in self._names), default=0)

    def rejoin(self) -> None:
        for sounding in self._names:
            sounding.rejoin(self._stage)

    def _steal(self, sounding: Sounding) -> None:
        self._stage.dropped += 1
        self.cut(sounding)
        if len(self._endings) > 2 * len(self._names) + 64:
            self._endings = [ending for ending in self._endings if ending[2] in self._names]
            heapify(self._endings)

    def _forget(self, sounding: Sounding) -> None:
        if (name := self._names.pop(sounding, None)) is not None:
            del self._by_name[name][sounding]
