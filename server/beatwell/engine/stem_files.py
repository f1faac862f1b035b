"""The audio of recorded tracks at each speed, and whether it is ready to be played."""

import math
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from beatwell.engine.stem_audio import StemAudio
from beatwell.errors import Refusal
from beatwell.music.score import Score, Stem
from beatwell.sources.clips import Clip
from beatwell.sources.file_cache import Decoding
from beatwell.sources.file_clips import FileClips
from beatwell.sources.file_layers import WHOLE_FILE
from beatwell.sources.stretching import Stretch, nearest_stretch
from beatwell.time.frames import FrameClock

_REST_SECONDS = 0.3
"""A live server stretches a recording only to a speed that has been wanted for this long."""
_HEAD_START_SECONDS = 3
"""A file that is still being decoded may start once it is this far past the place that it starts from."""
_MOST_KNOWN = 256
_MOST_EXPECTED = 4


class Unready(NamedTuple):
    """A live server found on this frame that a track could not yet be played at this speed."""

    frame: int
    track_id: int
    speed: float


class StemFiles:
    """Stepped and offline time waits for the audio. A live server does not, and its journal says where."""

    def __init__(self, files: FileClips, clock: FrameClock, waits: bool) -> None:
        self.unready: set[Unready] = set()
        """A replay enters the journal's here, so that it waits just where the live server did."""
        self.on_unready: Callable[[Unready], None] = lambda _unready: None
        self.is_mapping: Callable[[], bool] = lambda: False
        """Whether the renderer has yet to take up a file that it was told of."""
        self._files = files
        self._clock = clock
        self._waits = waits
        self._audio: dict[Decoding, StemAudio] = {}
        """What the renderer is known to have mapped."""
        self._expected: deque[tuple[Score, float]] = deque(maxlen=_MOST_EXPECTED)

    def is_ready(self, score: Score, speed: float, tick: float = math.inf) -> bool:
        """The one answer that the music's course depends on. Refuses if a stem cannot be decoded."""
        if not (score.stems and score.track):
            return True
        asked = Unready(self._clock.frame, score.track.number, speed)
        if asked in self.unready:
            return False
        if self.prepare(score, speed, tick):
            return True
        self.unready = {asked, *(other for other in self.unready if other.frame >= asked.frame)}
        self.on_unready(asked)
        return False

    def prepare(self, score: Score, speed: float, tick: float = math.inf) -> bool:
        """Takes the work a step further, and says whether the score can be played from that tick on."""
        audios = [self.get(score, stem, speed) for stem in self._offered(score, speed)]
        if not (score.track and audios):
            return True
        seconds = score.track.offset_seconds + score.form.tempo.seconds_at(min(tick, score.form.end_tick))
        frames = self._clock.frames(seconds + _HEAD_START_SECONDS)
        return all(audio and audio.has_frame(frames) for audio in audios)

    def when_whole(self, callback: Callable[[], None]) -> None:
        """If a file plays while it is still being decoded, calls back once that is done."""
        self._files.when_whole(callback)

    def get(self, score: Score, stem: Stem, speed: float) -> StemAudio | None:
        """None until it is ready."""
        wanted, stretch = _decoding(score, stem, speed)
        if not (self._waits or wanted in self._audio or self._is_made(wanted)):
            return None
        if not (clip := self._files.prepare(wanted)).is_ready:
            return None
        self._files.check(wanted)
        if (audio := self._audio.pop(wanted, None)) is None or audio.clip is not clip:
            if self.is_mapping():
                return None
            self._files.get(wanted)
            read, has_frame = partial(self._files.read, wanted), partial(self._files.has_frame, wanted)
            audio = StemAudio(clip, stretch, read, has_frame, self._clock)
        self._audio[wanted] = audio
        if len(self._audio) > _MOST_KNOWN:
            del self._audio[next(iter(self._audio))]
        return audio

    def expect(self, score: Score, speed: float) -> list[Clip]:
        """Has a live server begin on what a command will need. Returns the clips that need only be mapped."""
        if self._waits or not score.stems:
            return []
        self._expected.append((score, speed))
        wanted = (_decoding(score, stem, speed)[0] for stem in score.stems)
        clips = (self._files.prepare(each) for each in wanted if each in self._audio or self._is_made(each))
        return [clip for clip in clips if clip.is_ready]

    def forget(self, score: Score, speed: float) -> None:
        """Calls off the work for a speed that was expected, and that will not be heard after all."""
        with suppress(ValueError):
            self._expected.remove((score, speed))

    def tend(self) -> bool:
        """Goes on with what is expected, and says whether any is left."""
        self._files.tend()
        for _ in range(len(self._expected)):
            with suppress(Refusal):  # the command itself is refused when its time comes
                if not self.prepare(*(expected := self._expected.popleft())):
                    self._expected.append(expected)
        return bool(self._expected)

    def _offered(self, score: Score, speed: float) -> tuple[Stem, ...]:
        """The stems, once their stretches have been shared out among the workers."""
        for stem in score.stems if self._waits else ():
            if (wanted := _decoding(score, stem, speed)[0]) not in self._audio:
                self._is_made(wanted)
        return score.stems

    def _is_made(self, wanted: Decoding) -> bool:
        """Whether a stretch is done. A sweep of the speed begins none until it comes to rest."""
        return not wanted.process or self._files.recordings.offer(wanted, 0 if self._waits else _REST_SECONDS)


def _decoding(score: Score, stem: Stem, speed: float) -> tuple[Decoding, float]:
    if stem.loops:
        return Decoding(stem.file, WHOLE_FILE), 1.0
    stretch = nearest_stretch(speed) if score.track and score.track.keep_pitch else 1.0
    return Decoding(stem.file, process=None if stretch == 1 else Stretch(stretch), margins=True), stretch
