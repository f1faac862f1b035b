"""One play of a sound with a clip, by itself or in a container. It has a voice only while it is heard."""

import logging
import math

from beatwell.engine.cursor import Cursor
from beatwell.engine.definition import Definition, loops
from beatwell.engine.events import Event
from beatwell.engine.instance import Instance
from beatwell.engine.playable import Context
from beatwell.engine.scope import Modulator
from beatwell.engine.stage import Stage
from beatwell.engine.timed_sound import TimedSound
from beatwell.engine.variation import PLAIN, Draw
from beatwell.engine.voice_allocator import Rank
from beatwell.engine.voices import FLAT, VoiceParams, new_tuple
from beatwell.errors import Refusal
from beatwell.renderer.ops import FASTEST_RATE
from beatwell.sources.clips import ENDLESS_FRAMES, ONCE

MOST_SEMITONES = 96
"""Each way, once those of all its containers are added."""

_COMEBACK_MARGIN = 1.5
"""How much louder than another a loop must be to take its voice back, so that the two do not take turns."""
_FLOAT32_CENTS = 0.0002
"""A pitch this near to a whole cent was meant to be on it, and was rounded by OSC."""
_JOIN_FROM_FRAME = 64
"""A start later in the clip than this fades in. An earlier one goes on from the sound before it."""

_log = logging.getLogger(__name__)


def cents_of(semitones: float) -> int:
    return round(100 * max(-MOST_SEMITONES, min(MOST_SEMITONES, semitones))) if semitones else 0


def _rate_past_cents(semitones: float) -> float:
    """A clip is transposed by whole cents. This rate makes up the rest, or a looped file would drift."""
    cents = 100 * semitones - cents_of(semitones)
    return 2 ** (cents / 1200) if _FLOAT32_CENTS < abs(cents) <= 0.5 else 1.0


class SoundInstance(TimedSound, kind=""):
    __slots__ = (
        "_announced_frame", "_draw", "_event", "_held_frames", "_id", "_is_line", "_stage", "gain", "is_far",
        "language", "modulator", "queue_wait",
    )  # fmt: skip

    _draw: Draw
    gain: float

    def __init__(self, stage: Stage, definition: Definition, context: Context) -> None:
        route = definition.route if definition.route and not context.bus else definition.route_on(context.bus)
        frame = stage.clock.frame + context.delay_frames
        Instance.__init__(self, stage.instances, definition.name, route, frame)
        self._stage, self.definition, self.context = stage, definition, context
        self._id = next(stage.voices.ids)
        self.language: str = context.parent.language if context.parent else stage.cache.language
        self.loops = loops(definition.patch, True) if context.is_key else definition.loops
        self._held_frames = ENDLESS_FRAMES if self.loops else 0
        """Which of its clips it reads: the looped one, the plain one, or ONCE after a release."""
        self._announced_frame: int | None = None
        self._event: Event | None = None
        self.modulator: Modulator | None = None
        self.release = self.queue_wait = None
        self._last_turn_end, self._faded = 0.0, 1.0
        self.is_far = self._is_line = False

    @property
    def wants_voice(self) -> bool:
        if self.voice_group or self.pauses or (self.is_stopping and not self.fade):
            return False
        return self.end > self._voices.clock.frame and self.params.gain * self._level > 0

    def start(self, draw: Draw, skip_frames: float) -> None:
        context, definition = self.context, self.definition
        self._draw, self._rate, self._send = draw, context.rate * draw.rate, definition.inherited_send
        if context.semitones and definition.has_files:
            self._rate *= _rate_past_cents(context.semitones)
        self.gain = gain = context.gain * draw.gain * definition.patch.gain
        self._level = gain * context.trim
        if not self._find_clip():
            self.params, self.is_stopping = FLAT, True
            self.end_at(self._voices.clock.frame)
            return
        if context.scope and (moves := context.moves + definition.patch.moves):
            self.modulator = Modulator(context.scope, moves)
            context.scope.followers.append(self)
        params = context.spot.adopt(self)
        if context.pan:
            params = new_tuple(VoiceParams, (params[0], context.pan, *params[2:]))
        self._begin(params, skip_frames * self._rate)
        if context.parent:
            self._stage.unvoiced.append(self)
        else:
            self.enter()

    def enter(self, has_clip: bool = True) -> None:
        """Begins to be heard, or notes why it is not."""
        if self.pauses:
            if self.params.gain:
                self._stage.last_heard[self.name] = self.start_frame
        elif self.end > self._voices.clock.frame:
            if self.context.is_queued:
                self._announce_line()
            if self.params.gain * self._level:
                frames = self.context.fade_in_frames
                if not frames and self._cursor.at(self.start_frame) > _JOIN_FROM_FRAME:
                    frames = self._voices.join_frames
                self.ask_for_voice(frames, has_clip=has_clip, even_at_zero=True)
            else:
                self._note_silent()

    def start_again(self, placed: VoiceParams) -> None:
        """Changes how it starts, on the frame on which it does."""
        params = self.modulator.start_at(placed) if self.modulator else placed
        is_new = self._announced_frame in (None, self.start_frame) and not self.is_stopping
        if params != self.params and is_new and self.end > self.start_frame:
            position = self.position()
            if self._event and not self.voice_group:
                self._event.void = True
            self._drop_voices(0)
            self._stage.waiting.pop(self, None)
            self._begin(placed, position)
            self.enter(has_clip=False)

    def set_params(self, params: VoiceParams, frames: int) -> None:
        """Ramps to what its emitter now gives it."""
        if modulator := self.modulator:
            if not (frames := modulator.place(params, frames)):
                return
            params = modulator.params_at(self._voices.clock.frame + frames)
        self._ramp_to(params, frames)

    def follow_params(self, at_once: bool) -> None:
        if (modulator := self.modulator) and at_once:
            self.start_again(modulator.placed)
        elif modulator:
            frames = modulator.step_frames()
            if (params := modulator.params_at(self._voices.clock.frame + frames)) != self.params:
                self._ramp_to(params, frames)

    def let_go(self, has_next: bool = False) -> None:
        """A loop with something after it ends its turn and goes on. A one-shot rings out."""
        if not (self.loops or (self.context.is_key and self.definition.release_frames)):
            return
        if self.context.is_key or not (self._play_tail() or (has_next and self._end_turn())):
            self.stop(self._voices.clock.frames(self.definition.patch.release))

    def leaves(self) -> tuple["SoundInstance"]:
        return (self,)

    def heard_gain(self) -> float:
        return self.gain * self.params.gain * self._stage.faders.heard_gain(self.route)

    def why_voiceless(self) -> str | None:
        if self.pauses or self.voice_group:
            return super().why_voiceless()
        return (
            "too far" if self.is_far else "voice limit" if self.params.gain * self._level else "turned down"
        )

    def loudness(self) -> float:
        """The highest that it gets from now on, before its random level."""
        gain = self._stage.faders.heard_gain(self.route)
        return self.peak_left() * self._level / self._draw.gain * self.params.gain * gain

    def rank(self) -> Rank:
        return self.definition.patch.priority, self.loudness(), self._id

    def ask_for_voice(
        self, fade_frames: int, is_retry: bool = False, has_clip: bool = False, even_at_zero: bool = False
    ) -> None:
        """Starts a voice if the limits allow, at another sound's cost if need be."""
        allocator, parent = self._stage.allocator, self.context.parent
        root = parent.root if parent else self
        is_counted = parent and allocator.has(root)
        if not (is_counted or allocator.make_room(root, _COMEBACK_MARGIN if is_retry else 0.0)):
            return
        if not (has_clip or self._find_clip(is_retry)):
            self.give_way(is_news=False)
            return
        self._start_voices(fade_frames, even_at_zero)
        if not is_counted:
            allocator.add(root)
        if self._announced_frame is None:
            self._announce()

    def give_way(self, is_news: bool = True) -> None:
        if is_news:
            self._voices.dropped += 1
            self._stage.leave_out(self, "voice limit")
        if self.loops and not self.is_stopping:
            self.wait_for_voice()
        else:
            self.cut()

    def wait_for_voice(self) -> None:
        self._drop_voices(self._voices.cut_frames)
        self._stage.waiting[self] = None
        self._stage.retry_soon()

    def follow_edit(self) -> None:
        """A loop takes on its edit at once. Any other sound does so when it next needs a voice."""
        if not self.repeats:
            return
        stage, before, route_before = self._stage, self.definition, self.route
        edited = stage.definitions.edited(before)
        if edited is None or not edited.plays_as(before):
            if not self.context.parent:
                stage.play_again(self, edited)
            return
        is_edited = edited.patch != before.patch
        self._take_on(edited)
        is_rerouted = self.route.plain != route_before.plain
        if is_edited and self.voice_group and not is_rerouted and not stage.has_files(edited):
            self.definition = before
            stage.outdated.append(self)
            stage.retry_soon()
        elif is_edited or is_rerouted:
            self._drop_voices(stage.voices.cut_frames)
            self.follow_params(at_once=False)
            if self.wants_voice:
                self.ask_for_voice(stage.voices.cut_frames)

    def _begin(self, placed: VoiceParams, position: float) -> None:
        self.params = params = self.modulator.start_at(placed) if self.modulator else placed
        rate = params.rate * self._rate
        self._cursor = Cursor(self.start_frame, position, rate if rate < FASTEST_RATE else FASTEST_RATE)
        self._measure()

    def _ramp_to(self, params: VoiceParams, frames: int) -> None:
        """A sound that falls silent gives up its voice, and has one again when it is heard."""
        self.params = params
        if self.pauses:
            return
        if (rate := params.rate * self._rate) > FASTEST_RATE:
            rate = FASTEST_RATE
        if self._cursor.ramp(self._voices.clock.frame, rate, frames) and not (self.loops or self.is_stopping):
            self._follow_rate()
        if self.voice_group is None:
            if params.gain and self.wants_voice and self not in self._stage.waiting:
                self.ask_for_voice(frames)
        elif params.gain:
            self.voice_group.move(params, self._level, rate, frames)
        else:
            self._drop_voices(frames)
            if self.is_far or not self.modulator:
                self._note_silent()

    def _play_tail(self) -> bool:
        """Goes over to the same place in its clip with no loop. False if nothing follows the loop there."""
        if not self.clip.has_tail:
            return False
        (gone_round, end), looped, self._held_frames = self._turn(), self.clip, ONCE
        if not self._find_clip():
            self.clip, self._held_frames = looped, ENDLESS_FRAMES
            return False
        self.loops, had_voice = False, bool(self.voice_group)
        self._cursor.go_back(gone_round)
        frames = min(self._voices.cut_frames, math.floor((end - self.position()) / self._cursor.rate))
        self._drop_voices(frames)
        self._measure()
        if had_voice and self.wants_voice:
            self.ask_for_voice(frames, has_clip=True)
        return True

    def _find_clip(self, is_retry: bool = False) -> bool:
        """A sound with no voice does not keep its clip in the cache, so it asks again for each voice."""
        stage, before, edited = self._stage, self.definition, None
        if before.definitions is not stage.definitions:
            edited = stage.definitions.edited(before)
            if edited and edited.patch == before.patch:
                edited = None
            elif edited is None or edited.kind or edited.loops or self._held_frames:
                stage.leave_out(self, "no clip")
                return False
        try:
            key = (self.name, cents_of(self.context.semitones), 0)
            self.clip = stage.cache.get(key, self._held_frames, self._draw.variation, self.language)
        except Refusal as refusal:
            if not is_retry:
                stage.voices.leave_out()
                stage.leave_out(self, "no clip")
                _log.warning("%s was not played: %s", self.name, refusal)
            return False
        if edited:
            self._take_on(edited)
            if hasattr(self, "_cursor"):
                self.release = None
                self._measure()
        return True

    def _take_on(self, definition: Definition) -> None:
        """One that was sent to another bus than its own stays there, while there is such a bus."""
        context = self.context
        bus = context.bus if context.bus in self._stage.faders.project.buses else None
        self.definition, self.route, self._send = (
            definition,
            definition.route_on(bus),
            definition.inherited_send,
        )
        self.gain = context.gain * self._draw.gain * definition.patch.gain
        self._level = self.gain * context.trim
        if self.modulator:
            self.modulator.use(context.moves + definition.patch.moves)

    def _drop_voices(self, fade_frames: int) -> None:
        if (group := self.voice_group) is None:
            return
        super()._drop_voices(fade_frames)
        now, parent = self._voices.clock.frame, self.context.parent
        if parent:
            parent.root.free_voice()
        else:
            self._stage.allocator.remove(self)
        if group.start >= now and (self._announced_frame or 0) >= now:
            self._announced_frame = None
            if self._event:
                self._stage.events.retract(self._event)
            if parent:
                parent.retract()

    def _fade_out(self, frames: int) -> None:
        """A sound in its last 10 ms of fade does not count against a voice limit."""
        if frames <= self._voices.cut_frames:
            self._drop_voices(frames)
        super()._fade_out(frames)
        if self._is_line and not self.is_stopping:
            self._stage.events.add(Event(self._voices.clock.frame, "line", self.name, {"seconds": 0.0}))

    def _hold(self) -> None:
        super()._hold()
        self._stage.waiting.pop(self, None)

    def _resume_voices(self) -> None:
        """It takes the rate that it was given while it was paused."""
        if (rate := min(self.params.rate * self._rate, FASTEST_RATE)) != self._cursor.rate:
            frame = max(self._voices.clock.frame, self.start_frame)
            self._cursor = Cursor(frame, self.position(), rate)
        self._measure()
        if self.context.is_queued:
            self._announce_line()
        if self.wants_voice:
            self.ask_for_voice(self._voices.cut_frames)

    def _announce_line(self) -> None:
        if not self._is_line:
            self._is_line, clock = True, self._voices.clock
            frames = self._cursor.frame_at(self.clip.turn[1]) if self.loops else self.end
            seconds = max(1, frames - self.start_frame) / clock.sample_rate
            self._stage.events.add(Event(self.start_frame, "line", self.name, {"seconds": seconds}))

    def _announce(self) -> None:
        stage, name, group, details = self._stage, self.name, self.voice_group, None
        assert group
        self._announced_frame = stage.last_heard[name] = frame = group.start
        if self._draw is not PLAIN:
            stage.variations.heard(name, self._draw.variation)
        if is_muted := not stage.faders.heard_gain(self.route, frame):
            stage.leave_out(self, "muted")
        if is_muted or stage.events.is_followed(frame):  # someone may subscribe before the fader opens
            pan, context = self.params.pan, self.context
            details = {
                "gain": self.gain * self.params.gain,
                "pan": pan if -1 <= pan <= 1 else math.copysign(1.0, pan),
                "semitones": context.semitones + self._draw.semitones,
            }
        if parent := self.context.parent:
            parent.announce(name, frame, self, details)
        if details:
            self._event = stage.announce(self, frame, self.route, details)

    def _note_silent(self) -> None:
        is_by_yaml = self.modulator or (self.context.parent and not self._level)
        reason = "too far" if self.is_far else "turned down" if is_by_yaml else "muted"
        event = self._stage.leave_out(self, reason)
        if self._announced_frame is None:
            self._event = event
