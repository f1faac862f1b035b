"""Clips being played: the conductor's side of the core's voices."""

import math
from dataclasses import dataclass
from itertools import count
from typing import Protocol

from beatwell.renderer import ops
from beatwell.renderer.ops import NO_FADE, Fade, Sink
from beatwell.renderer.samples import OPEN_HZ
from beatwell.sources.clips import ENDLESS_FRAMES, Clip
from beatwell.time.frames import FrameClock

CUT_SECONDS = 0.01
JOIN_SECONDS = 0.005
"""The fade of a voice that joins mid-clip."""
FOREVER = math.inf

_SWAP_SECONDS = 0.25
"""Time for a longer clip to be synthesized, during which a voice goes on reading the shorter one."""


@dataclass(slots=True, eq=False)
class Route:
    """Where a sound goes, and what scales it on the way. `Faders.route` makes them."""

    bus: str
    plain: bytes
    ducked: bytes
    """For the clip layers that are marked so."""
    faders: tuple[str, ...]
    """The controls whose product is the gain at which it is heard."""
    tails: dict[str, int]
    """For each bus and part that it passes: how many frames after a sound's end it may still be heard there.
    """
    is_ahead: bool
    """It is the music's, whose voices are sent before their time. They are summed after the others."""
    ended_at: float = -FOREVER
    """The last end of a sound on it that is no longer among `Voices.playing`."""


class _Reader(Protocol):
    clip: Clip
    route: Route
    start: int
    end: float


@dataclass(slots=True)
class _FormerReader:
    clip: Clip
    route: Route
    start: int
    end: float


class Voices:
    """Numbers the voices, and knows which clips and buses are in use."""

    def __init__(self, clock: FrameClock, sink: Sink) -> None:
        self.clock = clock
        self.send = sink.send
        self.ids = count()
        self.playing: list[_Reader] = []
        """It also holds some that have ended."""
        self.dropped = 0
        """Sounds that were cut short or left out for want of room."""
        self.left_out = 0
        """Those of them that found the clip cache full, which a replay would not."""
        self._recount_at = 0

    def add(self, reader: _Reader) -> None:
        if len(self.playing) >= self._recount_at:
            self.recount()
        self.playing.append(reader)
        if reader.end > reader.clip.busy_until:
            reader.clip.busy_until = reader.end

    def leave_out(self) -> None:
        """Counts a sound that found the clip cache full."""
        self.dropped += 1
        self.left_out += 1

    def recount(self) -> None:
        """Forgets those that have ended, and makes each clip's `busy_until` exact."""
        now, readers = self.clock.frame, self.playing
        self.playing = playing = []
        for reader in readers:
            clip, end = reader.clip, reader.end
            if end > now:
                playing.append(reader)
            elif reader.start < end:
                if end > clip.read_until:
                    clip.read_until = end
                if end > reader.route.ended_at:
                    reader.route.ended_at = end
            clip.busy_until = clip.read_until
        for reader in playing:
            if reader.end > reader.clip.busy_until:
                reader.clip.busy_until = reader.end
        self._recount_at = 2 * len(self.playing) + 256

    def end_behind(self, fader: str) -> None:
        """Ends, with no fade, the voices that have begun and that this control scales."""
        for reader in self.playing:
            if (
                isinstance(reader, Sounding)
                and reader.start < self.clock.frame
                and fader in reader.route.faders
            ):
                reader.cut(0)

    def clear(self, fade_frames: int = 0) -> None:
        """Ends every voice and every tail, on the present frame or in a fade of up to 256 frames from it."""
        now = self.clock.frame
        self.send(ops.plain(ops.CLEAR, next(self.ids), now, fade_frames))
        for reader in self.playing:
            reader.end = min(reader.end, now + fade_frames)


class Sounding:
    """One clip being played: a voice for each of its clip layers.

    `end` is the frame from which it is surely silent. It is FOREVER for one that loops or
    has changed its rate, until it is cut or its owner sets it.
    """

    __slots__ = ("_first_op", "_ids", "_voices", "clip", "end", "origin", "release", "route", "start")

    def __init__(
        self,
        voices: Voices,
        clip: Clip,
        route: Route,
        start: int,
        gain: float,
        pan: float,
        position: float = 0,
        rate: float = 1.0,
        cutoff_hz: float = OPEN_HZ,
        release: Fade | None = None,
        fade_in_frames: int | None = None,
    ) -> None:
        """`position` is in frames of the clip. One that joins mid-clip fades in, unless told."""
        self._voices, self.clip, self.route, self.start, self.release = voices, clip, route, start, release
        self.origin = start - position / rate
        """The frame on which the clip's first sample falls."""
        self.end = self._end(rate)
        self._first_op = (gain, pan, rate, cutoff_hz)
        if fade_in_frames is None:
            fade_in_frames = voices.clock.frames(JOIN_SECONDS) if position else 0
        self._send_start(start, position, fade_in_frames)
        voices.add(self)

    def move(self, gain: float, pan: float, rate: float, cutoff_hz: float, frames: int) -> None:
        """From where they stand on the present frame: evenly, and the cut-off evenly in octaves."""
        send, now, layers = self._voices.send, self._voices.clock.frame, self.clip.layers
        if self.end != FOREVER and rate != self._first_op[2]:
            self._keep_clip()
        for index, id in enumerate(self._ids):
            _, own_pan, _, _, level, own_rate, _, _ = layers[index]
            if (own_rate := own_rate * rate) > ops.FASTEST_RATE:
                own_rate = ops.FASTEST_RATE
            send(ops.move(ops.MOVE, id, now, frames, own_rate, gain * level, pan + own_pan, cutoff_hz))

    def cut(self, frames: int | None = None) -> bool:
        """Fades it out from now. If it has not begun it is cancelled instead, and this returns True."""
        clock = self._voices.clock
        frames = clock.frames(CUT_SECONDS) if frames is None else frames
        if self.start >= clock.frame:
            self.end = min(self.end, clock.frame)
            self._send(ops.CUT, 0)
            return True
        if self.end > clock.frame + frames:
            self.end = clock.frame + frames
            self._send(ops.CUT, frames)
        return False

    def uncut(self) -> None:
        """Takes back a cut made on the present frame, of one that had begun and has not been moved."""
        self.end = self._end(self._first_op[2])
        self.clip.busy_until = max(self.clip.busy_until, self.end)
        self._send(ops.UNCUT, 0)

    def release_at(self, release: Fade | None, clip: Clip) -> None:
        """Moves a release that has not begun. The clip is the same one, or a longer one of the same key."""
        voices, now = self._voices, self._voices.clock.frame
        if clip is not self.clip:
            until = min(self.origin + self.clip.frames, now + voices.clock.frames(_SWAP_SECONDS))
            voices.add(_FormerReader(self.clip, self.route, self.start, until))
        self.clip, self.release = clip, release
        self.end = self._end(self._first_op[2])
        clip.busy_until = max(clip.busy_until, self.end)
        for id, clip_layer in zip(self._ids, clip.layers, strict=True):
            voices.send(ops.release(ops.RELEASE, id, now, 0, clip_layer.source, *(release or NO_FADE)))

    def rejoin(self) -> None:
        """Tells a new renderer of it, as it was started. One that has been moved must be started anew."""
        clock = self._voices.clock
        if self.end > clock.frame:
            start = max(clock.frame, self.start)
            fade_in_frames = clock.frames(JOIN_SECONDS) if start > self.origin else 0
            self._send(ops.CUT, 0)
            self._send_start(start, (start - self.origin) * self._first_op[2], fade_in_frames)

    def _end(self, rate: float) -> float:
        frames = self.clip.frames
        clip_end = FOREVER if frames == ENDLESS_FRAMES else math.ceil(self.origin + frames / rate)
        return min(clip_end, self.release[0] + self.release[1]) if self.release else clip_end

    def _keep_clip(self) -> None:
        if self.end > self._voices.clock.frame:
            self.end = self.clip.busy_until = FOREVER

    def _send(self, kind: int, frames: int) -> None:
        voices = self._voices
        for id in self._ids:
            voices.send(ops.plain(kind, id, voices.clock.frame, frames))

    def _send_start(self, start: int, position: float, fade_in_frames: int) -> None:
        voices, route = self._voices, self.route
        gain, pan, rate, cutoff_hz = self._first_op
        release_frame, release_frames = self.release or NO_FADE
        ids: list[int] = []
        self._ids = ids
        for source, own_pan, send, ducked, level, own_rate, delay_frames, loop in self.clip.layers:
            ids.append(id := next(voices.ids))
            frame, own_position = start, position - delay_frames
            if own_position < 0:
                frame, own_position = start - round(own_position / rate), 0
            voices.send(
                ops.start(
                    ops.START, id, frame, fade_in_frames, source, release_frame, release_frames,
                    min(rate * own_rate, ops.FASTEST_RATE), gain * level, pan + own_pan, cutoff_hz,
                    own_position * own_rate, *(loop or (0, 0)), route.ducked if ducked else route.plain,
                    send, route.is_ahead,
                )
            )  # fmt: skip
