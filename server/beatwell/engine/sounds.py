"""Every sound but the music's notes: which are left out, and which have a voice.

They have their own voice limits and clip cache, so they take nothing from the music.
"""

import logging
from collections import deque
from collections.abc import Collection
from heapq import heapify, heappop, heappush
from itertools import islice
from typing import Any, Literal

from beatwell.engine.events import Event, Events
from beatwell.engine.faders import Faders
from beatwell.engine.playing import Playing, Shape, loops
from beatwell.engine.queue import Order, Queue, Timer
from beatwell.engine.variation import Variations
from beatwell.engine.voice_limit import Rank, VoiceLimits
from beatwell.engine.voices import CUT_SECONDS, FOREVER, JOIN_SECONDS, Voices
from beatwell.errors import Refusal
from beatwell.project.model import Project
from beatwell.project.patches import Patch
from beatwell.renderer.samples import OPEN_HZ
from beatwell.sources.cache import ClipCache, ClipKey, ClipNeed
from beatwell.sources.clips import ENDLESS_FRAMES, Clip

MAX_PLAYING = 65_536
"""Counting those that have no voice, because they are paused or too far away."""
RECENT = 8
"""How many of the sounds that were left out are remembered."""

Reason = Literal["muted", "too far", "cooldown", "voice limit", "no clip"]

_RETRY_SECONDS = 0.1
_COMEBACK_MARGIN = 1.5
"""How much louder than another a loop must be to take its voice back, so that the two do not take turns."""

_log = logging.getLogger(__name__)


def clip_key(name: str, semitones: float = 0.0) -> ClipKey:
    return name, round(semitones * 100), 0


class Sounds:
    def __init__(
        self,
        project: Project,
        queue: Queue,
        seed: int,
        voices: Voices,
        events: Events,
        faders: Faders,
        cache: ClipCache,
    ) -> None:
        self.project = project
        self.left_out: deque[dict[str, Any]] = deque(maxlen=RECENT)
        """The latest that were not heard, or were cut short, each with its reason."""
        self._clock = clock = voices.clock
        self._voices = voices
        self._events = events
        self._faders = faders
        self._cache = cache
        self._cut_frames, self._join_frames = clock.frames(CUT_SECONDS), clock.frames(JOIN_SECONDS)
        self._variations = Variations(seed)
        self._limits = VoiceLimits(clock, self._rank)
        self._all: dict[Playing, None] = {}
        self._endings: list[tuple[float, int, Playing]] = []
        self._waiting: dict[Playing, None] = {}
        """Loops that are in earshot, and could not have a voice."""
        self._outdated: list[Playing] = []
        """Loops that play their old file until the new one is whole and decoded."""
        self._retry = Timer(queue, Order.SOUNDS, self._retry_loops)
        self._free_loops: dict[str, Playing] = {}
        """Those that are on no emitter."""
        self._last_heard: dict[str, int] = {}
        self._held_buses: frozenset[str] = frozenset()

    def clips(self, name: str, semitones: float = 0.0, until_released: bool = False) -> list[ClipNeed]:
        """What a play of that sound may need on its first frame."""
        frames = ENDLESS_FRAMES if loops(self.project.sounds[name], until_released) else 0
        return [ClipNeed(self._cache, clip_key(name, semitones), frames)]

    def play(
        self,
        name: str,
        gain: float = 1.0,
        pan: float = 0.0,
        semitones: float = 0.0,
        delay_frames: int = 0,
        trim: float = 1.0,
        *,
        bus: str | None = None,
        until_released: bool = False,
    ) -> Playing | None:
        """None if it is left out. `trim` scales the sound, but not the gain in its event."""
        if not until_released and (loop := self._free_loops.get(name)) and loop.repeats:
            return loop
        playing = self.prepare(name, gain, semitones, None, delay_frames, trim, bus, until_released)
        if playing is None or not self.start(playing, (1.0, pan, 1.0, OPEN_HZ)):
            return None
        if playing.loops and not until_released:
            self._free_loops[name] = playing
        return playing

    def prepare(
        self,
        name: str,
        gain: float,
        semitones: float,
        emitter: str | None,
        delay_frames: int = 0,
        trim: float = 1.0,
        bus: str | None = None,
        until_released: bool = False,
    ) -> Playing | None:
        """Draws a play, for `start`. None if it is left out."""
        if gain <= 0:
            return None
        clock, patch = self._clock, self.project.sounds[name]
        frame, cooldown = clock.frame + delay_frames, patch.cooldown_seconds
        if cooldown and abs(frame - self._last_heard.get(name, -FOREVER)) < clock.frames(cooldown):
            self._note(name, emitter, "cooldown")
            return None
        draw = self._variations.draw(name, patch.vary, patch.variations)
        playing = Playing(self._voices, name, patch, frame, gain, trim, semitones, draw, until_released)
        playing.emitter, playing.bus = emitter, bus or patch.bus
        playing.route = self._faders.route(playing.bus, patch.reverb)
        return playing

    def start(self, playing: Playing, shape: Shape) -> bool:
        """Says whether it is playing, with a voice or without."""
        self._forget_ended()
        if len(self._all) >= MAX_PLAYING:
            self._voices.dropped += 1
            self._note(playing.name, playing.emitter, "voice limit")
            return False
        if (clip := self._clip(playing)) is None:
            return False
        playing.is_held = playing.is_paused or playing.bus in self._held_buses
        playing.begin(shape, clip)
        self._all[playing] = None
        if playing.wants_voice:
            self._give_voice(playing, 0, clip=clip)
        elif not playing.is_held:
            self._note_silent(playing)
        elif shape[0]:
            self._last_heard[playing.name] = playing.start_frame
        self._book(playing)
        return playing.end > self._clock.frame

    def start_again(self, playing: Playing, shape: Shape) -> None:
        """Changes how it starts, on the frame on which it does."""
        if shape != playing.first_shape and playing.end > self._clock.frame and not playing.is_stopping:
            self._take_voice(playing, 0)
            self._waiting.pop(playing, None)
            self.start(playing, shape)

    def reshape(self, playing: Playing, shape: Shape, frames: int) -> None:
        """Ramps to that shape. A sound that falls silent gives up its voice, and has one again when heard."""
        playing.reshape(shape, frames)
        if playing.sounding is None:
            if playing.wants_voice and playing not in self._waiting:
                self._give_voice(playing, frames)
        elif not shape[0]:
            self._take_voice(playing, frames)
            self._note_silent(playing)
        if playing.end < playing.booked_end:
            self._book(playing)

    def pause(self, playing: Playing, paused: bool) -> None:
        playing.is_paused = paused
        self._hold(playing)

    def hold_buses(self, names: Collection[str]) -> None:
        """Holds the sounds on just these buses, and those that are played there later."""
        self._held_buses = frozenset(names)
        self._forget_ended()
        for playing in list(self._all):
            self._hold(playing)

    def release(self, playing: Playing) -> None:
        """Lets go of a sound that was played `until_released`. One of a fixed length rings out."""
        if playing.loops or playing.patch.length != "fixed":
            self._fade_out(playing, self._clock.frames(playing.patch.release))

    def stop(self, playing: Playing, seconds: float) -> None:
        self._fade_out(playing, max(self._clock.frames(seconds), self._cut_frames))

    def stop_buses(self, names: Collection[str], seconds: float = 0.0) -> None:
        for playing in [playing for playing in self._all if playing.bus in names]:
            self.stop(playing, seconds)

    def cut(self, playing: Playing) -> None:
        self._fade_out(playing, self._cut_frames)

    def cut_all(self, frames: int | None = None) -> None:
        for playing in list(self._all):
            self._fade_out(playing, self._cut_frames if frames is None else frames)

    def _retry_loops(self) -> None:
        """Gives voices to the loops that wait for one, the strongest first."""
        waiting, self._waiting = self._waiting, {}
        outdated, self._outdated = self._outdated, []
        for playing in outdated:
            self._follow_edit(playing)
        for playing in sorted((each for each in waiting if each.wants_voice), key=self._rank, reverse=True):
            self._give_voice(playing, self._cut_frames, is_retry=True)

    def reload(self, project: Project) -> None:
        """A loop takes on its edit at once. Any other sound does so when it next needs a voice."""
        self.project, self._outdated = project, []
        for playing in list(self._all):
            self._follow_edit(playing)

    def rejoin(self) -> None:
        """Starts each voice anew, where it has got to, for a renderer that has just started."""
        self._forget_ended()
        for playing in list(self._limits.members):
            assert playing.sounding
            clip = playing.sounding.clip
            if playing.is_stopping:
                self._take_voice(playing, 0)
            else:
                playing.sounding.cut(0)
                playing.sound(clip, self._join_frames)

    def last_frame(self) -> int:
        """When all that has a voice is over. A loop counts for one turn."""
        ends = (each.start_frame + each.length if each.repeats else each.end for each in self._limits.members)
        return int(max(ends, default=0))

    def counts(self) -> dict[str, int]:
        self._forget_ended()
        return {"playing": len(self._all), "voices": len(self._limits.members)}

    def sounding(self, most: int | None = None) -> list[dict[str, Any]]:
        """Those that have a voice, newest first, each with the gain at which it is heard."""
        self._forget_ended()
        return [
            {
                "name": playing.name,
                "emitter": playing.emitter,
                "bus": playing.bus,
                "gain": round(playing.gain * playing.shape[0] * self._faders.heard_gain(playing.route), 5),
            }
            for playing in islice(reversed(self._limits.members), most)
        ]

    def _rank(self, playing: Playing) -> Rank:
        loudness = playing.peak_left() * playing.shape[0] * self._faders.heard_gain(playing.route)
        return playing.patch.priority, loudness, playing.order

    def _follow_edit(self, playing: Playing) -> None:
        if not playing.repeats:
            return
        patch, before, route_before = self.project.sounds.get(playing.name), playing.patch, playing.route
        if patch is None or (patch != before and not patch.loop):
            self.cut(playing)
            return
        self._take_on(playing, patch)
        is_rerouted = playing.route.plain != route_before.plain
        if patch != before and playing.sounding and not is_rerouted and not self._has_files(playing):
            playing.patch = before
            self._outdated.append(playing)
            self._retry_soon()
        elif patch != before or is_rerouted:
            self._take_voice(playing, self._cut_frames)
            self._hold(playing)
            if playing.wants_voice:
                self._give_voice(playing, self._cut_frames)

    def _has_files(self, playing: Playing) -> bool:
        try:
            return all(clip.is_ready for clip in self._cache.prepare_files(clip_key(playing.name)))
        except Refusal:
            return False

    def _take_on(self, playing: Playing, patch: Patch) -> None:
        if playing.bus == playing.patch.bus or playing.bus not in self.project.buses:
            playing.bus = patch.bus
        playing.patch, playing.route = patch, self._faders.route(playing.bus, patch.reverb)

    def _clip(self, playing: Playing, is_retry: bool = False) -> Clip | None:
        patch = self.project.sounds.get(playing.name)
        is_edited = patch is not playing.patch and patch != playing.patch
        if patch is None or (is_edited and (patch.loop or playing.loops)):
            self._note(playing.name, playing.emitter, "no clip")
            return None
        try:
            key, frames = clip_key(playing.name, playing.semitones), ENDLESS_FRAMES * playing.loops
            clip = self._cache.get(key, frames, playing.draw.variation)
            if is_edited:
                self._take_on(playing, patch)
                playing.go_on_with(clip)
                self._book(playing)
            return clip
        except Refusal as refusal:
            if not is_retry:
                self._voices.leave_out()
                self._note(playing.name, playing.emitter, "no clip")
                _log.warning("%s was not played: %s", playing.name, refusal)
        return None

    def _give_voice(
        self, playing: Playing, fade_frames: int, is_retry: bool = False, clip: Clip | None = None
    ) -> None:
        """If the voice limits allow, and at another's cost if need be."""
        if self._endings and self._endings[0][0] <= self._clock.frame:
            self._forget_ended()
        margin = _COMEBACK_MARGIN if is_retry else 1.0
        while loser := self._limits.who_gives_way(playing, self.project.server.voices, margin):
            if not (loser is playing and is_retry):
                self._voices.dropped += 1
                self._note(loser.name, loser.emitter, "voice limit")
            self._do_without_voice(loser)
            if loser is playing:
                return
        if (clip := clip or self._clip(playing, is_retry)) is None:
            self._do_without_voice(playing)
            return
        playing.sound(clip, fade_frames)
        self._limits.add(playing)
        if not playing.is_announced:
            self._announce(playing)

    def _do_without_voice(self, playing: Playing) -> None:
        """A loop waits for one. Any other sound is over."""
        if not playing.repeats:
            self.cut(playing)
            return
        self._take_voice(playing, self._cut_frames)
        self._waiting[playing] = None
        self._retry_soon()

    def _retry_soon(self) -> None:
        self._retry.set_no_later(self._clock.frame + self._clock.frames(_RETRY_SECONDS))

    def _take_voice(self, playing: Playing, fade_frames: int) -> None:
        if (sounding := playing.sounding) is None:
            return
        playing.sounding = None
        self._limits.remove(playing)
        if sounding.cut(fade_frames) and playing.announced_frame >= self._clock.frame:
            playing.is_announced = False
            if playing.event:
                self._events.retract(playing.event)

    def _announce(self, playing: Playing) -> None:
        name, frame = playing.name, max(self._clock.frame, playing.start_frame)
        playing.is_announced, playing.announced_frame, self._last_heard[name] = True, frame, frame
        self._variations.heard(name, playing.draw.variation)
        if not self._faders.heard_gain(playing.route, frame):
            self._note(name, playing.emitter, "muted")
        if self._events.on_scheduled or self._events.on_sounded:
            gain, pan, _, _ = playing.shape
            details: dict[str, Any] = {
                "gain": playing.gain * gain,
                "pan": max(-1.0, min(1.0, pan)),
                "semitones": playing.semitones + playing.draw.semitones,
            }
            if playing.emitter is not None:
                details["emitter"] = playing.emitter
            playing.event = Event(frame, "sound", name, details, route=playing.route)
            self._events.add(playing.event)

    def _hold(self, playing: Playing) -> None:
        held = playing.is_paused or playing.bus in self._held_buses
        if held == playing.is_held or playing.end <= self._clock.frame:
            return
        if playing.is_stopping:
            self.cut(playing)
            return
        self._take_voice(playing, self._cut_frames)
        self._waiting.pop(playing, None)
        playing.hold(held)
        if playing.wants_voice:
            self._give_voice(playing, self._cut_frames)
        self._book(playing)

    def _fade_out(self, playing: Playing, frames: int) -> None:
        """One that has not begun is cancelled. One that is all but over no longer counts against a limit."""
        if playing.end <= self._clock.frame:
            return
        if playing.start_frame >= self._clock.frame:
            frames = 0
        if frames <= self._cut_frames:
            self._take_voice(playing, frames)
        playing.fade_out(frames)
        self._book(playing)

    def _book(self, playing: Playing) -> None:
        """Has it looked at no later than its end."""
        if playing.end < playing.booked_end:
            playing.booked_end = playing.end
            heappush(self._endings, (playing.end, playing.order, playing))
            if len(self._endings) > 2 * len(self._all) + 64:
                self._endings = [each for each in self._endings if each[0] == each[2].booked_end]
                heapify(self._endings)

    def _forget_ended(self) -> None:
        now = self._clock.frame
        while self._endings and self._endings[0][0] <= now:
            end, _, playing = heappop(self._endings)
            if end != playing.booked_end:
                continue
            playing.booked_end = FOREVER
            if playing.end > now:
                self._book(playing)
                continue
            self._all.pop(playing, None)
            if playing.sounding:
                playing.sounding = None
                self._limits.remove(playing)

    def _note_silent(self, playing: Playing) -> None:
        self._note(playing.name, playing.emitter, "too far" if playing.is_far else "muted")

    def _note(self, name: str, emitter: str | None, reason: Reason) -> None:
        self.left_out.append({"frame": self._clock.frame, "name": name, "emitter": emitter, "reason": reason})
