"""An instance that reads a clip. It keeps its position while it has no voice, so it comes back in step."""

import math

from beatwell.engine.cursor import Cursor
from beatwell.engine.instance import Instance, Instances
from beatwell.engine.voices import FLAT, FOREVER, Route, VoiceGroup, VoiceParams
from beatwell.renderer.ops import Fade
from beatwell.sources.clips import ENDLESS_FRAMES, Clip


class ClipInstance(Instance):
    """A note of the music or a stem is one of these as it stands. It has a voice unless it is paused."""

    __slots__ = ("_cursor", "_faded", "_level", "_send", "clip", "length", "params", "release")

    clip: Clip
    params: VoiceParams
    release: Fade | None
    length: float
    """The position at which it ends, in frames of its clip."""
    _cursor: Cursor
    _level: float
    """It scales the gain of `params`."""
    _send: float | None
    """In place of its clip's own."""
    _faded: float
    """What earlier stops have faded its present voice to."""

    @classmethod
    def play(
        cls,
        instances: Instances,
        name: str,
        clip: Clip,
        route: Route,
        start_frame: int,
        params: VoiceParams = FLAT,
        position: float = 0.0,
        release: Fade | None = None,
        fade_in_frames: int | None = None,
    ) -> "ClipInstance":
        """`position` is in frames of the clip. One that starts in mid-clip fades in, unless told."""
        self = cls(instances, name, route, start_frame)
        self.clip, self.params, self.release, self._level, self._faded = clip, params, release, 1.0, 1.0
        self._send = None
        self.length = FOREVER if clip.frames == ENDLESS_FRAMES else clip.frames
        self._cursor = Cursor(start_frame, position, params.rate)
        self._find_end()
        if fade_in_frames is None:
            fade_in_frames = self._voices.join_frames if position else 0
        self._start_voices(fade_in_frames, even_at_zero=True)
        instances.add(self)
        return self

    def position(self) -> float:
        """In frames of its clip, with no regard to loops."""
        return max(0.0, self._cursor.at(self._paused_frame if self.pauses else self._voices.clock.frame))

    def set_release(self, release: Fade | None, clip: Clip | None = None) -> None:
        """Moves a release that has not begun. `clip` is a longer one that begins with the same samples."""
        self.release = release
        if clip and clip is not self.clip:
            self.clip, self.length = clip, FOREVER if clip.frames == ENDLESS_FRAMES else clip.frames
        if self.voice_group:
            self.voice_group.set_release(release, self.clip)
        self._find_end()

    def bend(self, rate: float) -> None:
        """Reads on at another rate from the present frame. It is for a loop, whose end does not move."""
        self.params = self.params._replace(rate=rate)
        self._cursor.ramp(self._voices.clock.frame, rate, 0)
        if self.voice_group:
            self.voice_group.move(self.params, self._level, rate, 0)

    def take_back_stop(self) -> None:
        """For one that had begun, and was stopped on the present frame."""
        self.is_stopping, self.fade = False, None
        if self.voice_group:
            self.voice_group.uncut()
        self._find_end()

    def rejoin(self) -> None:
        if self.voice_group and self.is_stopping and not self.fade:
            self._drop_voices(0)
        elif self.voice_group:
            self.voice_group.cut(0)
            self.voice_group.forget()
            self._start_voices(self._voices.join_frames)

    def _find_end(self) -> None:
        end = FOREVER if self.length == FOREVER else self._cursor.frame_at(self.length)
        for fade in (self.release, self.fade):
            if fade and fade[0] + fade[1] < end:
                end = fade[0] + fade[1]
        self.end_at(end)
        if self.voice_group:
            self.voice_group.end_at(end)

    def _start_voices(self, fade_in_frames: int, even_at_zero: bool = False) -> None:
        """On its first frame, or else with that fade from where it has got to."""
        frame, cursor = self._voices.clock.frame, self._cursor
        if frame < self.start_frame:
            frame = self.start_frame
        position, rate, ramp_frames = cursor.state_at(frame)
        if self.fade:
            self._level, self._faded = self._level * self._faded, 1.0
        self.voice_group = group = VoiceGroup(
            self._voices, self.clip, self.route, frame, self.end, position, self.params, self._level, rate,
            self._send, self.fade or self.release, fade_in_frames if position or even_at_zero else 0,
        )  # fmt: skip
        if self.fade and self.release and self.release[0] > frame:
            group.cut_later(self.release)
        if ramp_frames:
            group.move(self.params, self._level, cursor.rate, ramp_frames)

    def _drop_voices(self, fade_frames: int) -> None:
        if group := self.voice_group:
            self.voice_group = None
            group.cut(fade_frames)
            group.forget()

    def _fade_out(self, frames: int) -> None:
        if self.fade:  # as in the core, the new fade starts from the level that the old one has reached
            share = min(1.0, (self._voices.clock.frame - self.fade[0]) / self.fade[1])
            self._faded *= 0.5 + 0.5 * math.cos(math.pi * share)
        if self.voice_group:
            self.voice_group.cut(frames)

    def _hold(self) -> None:
        self._drop_voices(self._voices.cut_frames)

    def _go_on(self, paused_frames: int) -> None:
        self._cursor.put_off(paused_frames)
        if self.release:
            self.release = (self.release[0] + paused_frames, self.release[1])
        self._find_end()
        self._resume_voices()

    def _resume_voices(self) -> None:
        self._start_voices(self._voices.cut_frames)
