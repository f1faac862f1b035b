"""The conductor's side of the core's voices: the ops that start, move and end them."""

import math
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from beatwell.renderer import ops
from beatwell.renderer.ops import FASTEST_RATE, NO_FADE, Fade, Sink
from beatwell.renderer.samples import OPEN_HZ
from beatwell.sources.clips import Clip
from beatwell.time.frames import FrameClock

CUT_SECONDS = 0.01
"""The fade of a sound that is stopped at once, is paused, or goes on after a pause."""
JOIN_SECONDS = 0.005
"""The fade of a voice that starts in the middle of its clip."""
FOREVER = math.inf

_SWAP_SECONDS = 0.25
"""Time for a longer clip to be synthesized, during which a voice goes on reading the shorter one."""
_NO_LOOP = (0, 0)


class VoiceParams(NamedTuple):
    gain: float = 1.0
    pan: float = 0.0
    rate: float = 1.0
    cutoff_hz: float = OPEN_HZ
    send: float = -1.0
    """Below 0 it is the sound's own."""
    width: float = 1.0
    """From 0 for a mono point to 1 for the sound as it is."""
    right: float = 0.0
    """With `ahead` and `up`: its offset from the listener's head. All three are 0 for one with no place."""
    ahead: float = 0.0
    up: float = 0.0


FLAT = VoiceParams()
new_tuple = tuple.__new__
"""It makes a NamedTuple from all of its fields in half the time that its class takes."""


class LoneVoice(NamedTuple):
    """The only voice of a clip, with what its layer adds to each move."""

    id: int
    level: float
    pan: float
    rate: float
    send: float


@dataclass(slots=True, eq=False)
class Route:
    """Where a sound goes, and what scales it on the way. `Faders.route` makes them."""

    bus: str
    part: str | None
    """None unless it is the music's, whose voices are sent ahead of time and summed after the others."""
    plain: bytes
    ducked: bytes
    """For the clip layers that are marked so."""
    faders: tuple[str, ...]
    """The controls whose product is the gain at which it is heard."""
    tails: dict[str, int]
    """For each bus and part that it passes: for how many frames after its end a sound may be heard there."""
    controls: tuple[str, ...] = ()
    """Those that scale it besides `faders`, such as its player's."""


class Voices:
    """Numbers the voices, sends their ops, and remembers what the voices that are gone still use."""

    def __init__(self, clock: FrameClock, sink: Sink) -> None:
        self.clock = clock
        self.send = sink.send
        self.ids = count()
        self.cut_frames, self.join_frames = clock.frames(CUT_SECONDS), clock.frames(JOIN_SECONDS)
        self.dropped = 0
        """Sounds that were cut short or left out for want of room."""
        self.left_out = 0
        """Plays that were dropped because the clip cache was full."""
        self.route_ends: dict[Route, float] = {}
        """The frame on which the last of each route's forgotten sounds ended."""
        self.former_clips: set[Clip] = set()
        """The clips of the voices that were forgotten since the last recount."""

    def leave_out(self) -> None:
        self.dropped += 1
        self.left_out += 1

    def forget(self, route: Route, end: float, clip: Clip | None = None) -> None:
        if end > self.route_ends.get(route, 0):
            self.route_ends[route] = end
        if clip:
            self.former_clips.add(clip)
            if end > clip.read_until:
                clip.read_until = end


class VoiceGroup:
    """One clip being played: a voice for each of its layers. It is surely silent from the frame `end`."""

    __slots__ = ("_ids", "_send", "_voices", "clip", "end", "route", "start")

    def __init__(
        self,
        voices: Voices,
        clip: Clip,
        route: Route,
        start: int,
        end: float,
        position: float,
        params: VoiceParams,
        level: float,
        rate: float,
        send: float | None,
        release: Fade | None,
        fade_in_frames: int,
    ) -> None:
        """`position` is in frames of the clip. `level` scales the gain, and `rate` is the whole rate."""
        self._voices, self.clip, self.route, self.start, self.end = voices, clip, route, start, end
        if end > clip.busy_until:
            clip.busy_until = end
        gain, pan, _, cutoff_hz, given_send, width, right, ahead, up = params
        self._send = send = clip.send if send is None else send
        if given_send >= 0:
            send = given_send
        release_frame, release_frames = release or NO_FADE
        ids: list[int] = []
        self._ids = ids
        for source, own_pan, own_send, ducked, own_level, own_rate, delay_frames, loop in clip.layers:
            ids.append(id := next(voices.ids))
            frame, own_position, whole_rate = start, position - delay_frames, rate * own_rate
            if own_position < 0:
                frame, own_position = start - round(own_position / rate), 0
            loop_from, loop_to = loop or _NO_LOOP
            voices.send(
                ops.start_voice(
                    ops.START, id, frame, fade_in_frames, source, release_frame, release_frames,
                    whole_rate if whole_rate < FASTEST_RATE else FASTEST_RATE, level * gain * own_level,
                    pan + own_pan, cutoff_hz, send if own_send is None else own_send, width, right, ahead, up,
                    clip.lead_in + own_position * own_rate, loop_from, loop_to,
                    route.ducked if ducked else route.plain, route.part is not None,
                )
            )  # fmt: skip

    def move(self, params: VoiceParams, level: float, rate: float, frames: int) -> None:
        """Ramps from where the voices stand on the present frame: evenly, and the cut-off in octaves."""
        gain, pan, _, cutoff_hz, send, width, right, ahead, up = params
        voices, layers = self._voices, self.clip.layers
        if send < 0:
            send = self._send
        for index, id in enumerate(self._ids):
            _, own_pan, own_send, _, own_level, own_rate, _, _ = layers[index]
            if (whole_rate := rate * own_rate) > FASTEST_RATE:
                whole_rate = FASTEST_RATE
            voices.send(
                ops.move_voice(
                    ops.MOVE, id, voices.clock.frame, frames, whole_rate, level * gain * own_level,
                    pan + own_pan, cutoff_hz, send if own_send is None else own_send, width, right, ahead, up,
                )
            )  # fmt: skip

    def lone_voice(self, send: float) -> LoneVoice | None:
        """None if it has several. `send` is that of its params."""
        if len(self._ids) != 1:
            return None
        layer, send = self.clip.layers[0], self._send if send < 0 else send
        return LoneVoice(
            self._ids[0], layer.level, layer.pan, layer.rate, send if layer.send is None else layer.send
        )

    def end_at(self, frame: float) -> None:
        self.end = frame
        if frame > self.clip.busy_until:
            self.clip.busy_until = frame

    def cut(self, frames: int) -> None:
        """Fades the voices out from now, or cancels them if they have not begun.

        A quick cut leaves alone those that end by themselves within it.
        """
        now = self._voices.clock.frame
        if self.start >= now:
            frames = 0
        elif self.end <= now + frames and frames <= self._voices.cut_frames:
            return
        self.end = min(self.end, now + frames)
        self._send_plain(ops.CUT, frames)

    def cut_later(self, fade: Fade) -> None:
        for id in self._ids:
            self._voices.send(ops.plain(ops.CUT, id, *fade))

    def uncut(self) -> None:
        self._send_plain(ops.UNCUT, 0)

    def set_release(self, release: Fade | None, clip: Clip) -> None:
        """Moves a release that has not begun. The clip is the same one, or a longer one of the same key."""
        voices, now = self._voices, self._voices.clock.frame
        if clip is not self.clip:
            until = now + voices.clock.frames(_SWAP_SECONDS)
            self.clip.read_until = max(self.clip.read_until, min(until, self.start + self.clip.frames))
            voices.former_clips.add(self.clip)
            self.clip = clip
        for id, layer in zip(self._ids, clip.layers, strict=True):
            voices.send(ops.release(ops.RELEASE, id, now, 0, layer.source, *(release or NO_FADE)))

    def forget(self) -> None:
        """Call it once nothing will change these voices again."""
        self._voices.forget(self.route, self.end if self.start < self.end else 0, self.clip)

    def _send_plain(self, kind: int, frames: int) -> None:
        voices = self._voices
        for id in self._ids:
            voices.send(ops.plain(kind, id, voices.clock.frame, frames))
