"""Where a play of a sound has got to in its clip, and when it ends."""

import math

from beatwell.engine.clip_instance import ClipInstance
from beatwell.engine.playable import Playable
from beatwell.engine.voices import FOREVER
from beatwell.project.layers import Layer


class TimedSound(ClipInstance, Playable):
    """The part of `SoundInstance` that needs no stage."""

    __slots__ = ("_last_turn_end", "_rate", "context", "definition", "loops")

    loops: bool
    _rate: float
    """It scales the rate of `params`."""
    _last_turn_end: float
    """The position at which a loop that was let go ends, or 0."""

    @property
    def repeats(self) -> bool:
        return self.loops and not self.is_stopping and self.end > self._voices.clock.frame

    @property
    def overshoot(self) -> float:
        if self.is_stopping:
            return 0.0
        return max(0.0, self._cursor.at(self._voices.clock.frame) - self.length) / self._rate

    def first_turn_end(self) -> float:
        if self.voice_group is None and self.context.parent is None:
            return 0
        if self.pauses or not self.loops or self.is_stopping:
            return 0 if self.pauses else self.end
        turns = (
            round((layer.loop[1] - self.clip.lead_in) / layer.rate)
            for layer in self.clip.layers
            if layer.loop
        )
        return self.start_frame + max(turns)

    def peak_left(self) -> float:
        """The highest that its clip gets from now on."""
        position, peaks = 0.0 if self.loops else self.position(), self.clip.peaks
        peak = peaks[min(int(position / (self.length + 1) * len(peaks)), len(peaks) - 1)] if peaks else 0.0
        seconds, layers = position / self._voices.clock.sample_rate, self.definition.patch.layers
        return peak + sum(_peak_left(layer, seconds) for layer in layers if not layer.file)

    def _measure(self) -> None:
        if self.loops:
            self.length = FOREVER
            return
        self.length = self._last_turn_end or self.definition.written_frames or self.clip.length
        if not self.pauses:
            self._follow_rate()

    def _follow_rate(self) -> None:
        """Finds its end again, and the release that leads to it."""
        end = voices_end = self._cursor.frame_at(self.length)
        release, release_frames, group = None, self.definition.release_frames, self.voice_group
        # A file is cut where it ends, as what follows may go on from there.
        if self._last_turn_end or (self.clip.own_frames and not release_frames):
            release = (end - 1, 1) if self.definition.has_files else (end, self._voices.join_frames)
            voices_end = sum(release)
        elif release_frames and (self.clip.own_frames or not self.context.is_key):
            # A held sound fades over the end of its length.
            begins = self._cursor.frame_at(max(0, self.length - release_frames))
            release = (begins, end - begins)
        if release:
            self.release = release
            if group and release[0] >= self._voices.clock.frame and not self.fade:
                group.set_release(release, self.clip)
        self.end_at(min(end, sum(self.fade)) if self.fade else end)
        if group:
            group.end_at(voices_end)

    def _turn(self) -> tuple[float, float]:
        """The frames that it has gone round its loop before this turn, and the end of the loop."""
        first, end = self.clip.turn
        return max(0, math.floor((self.position() - first) / (end - first))) * (end - first), end

    def _end_turn(self) -> bool:
        self.loops, self._last_turn_end = False, sum(self._turn())
        self._measure()
        return True


def _peak_left(layer: Layer, seconds: float) -> float:
    """The highest that a synthesized layer's envelope gets from that time in its sound on."""
    if (seconds := seconds - layer.delay) >= layer.seconds:
        return 0.0
    decay = layer.decay or (layer.seconds - layer.attack) / 4
    fall = math.exp((layer.attack - seconds) / decay) if seconds > layer.attack else 1.0
    return layer.level * (layer.sustain + (1 - layer.sustain) * fall)
