"""One play of a sound that is not the music's. It has a voice only while it is heard and there is room."""

import logging
import math
from collections import deque
from typing import Any, Literal

from beatwell.engine.clip_instance import ClipInstance
from beatwell.engine.cursor import Cursor
from beatwell.engine.definition import Definition, Definitions, loops
from beatwell.engine.events import Event, Events
from beatwell.engine.faders import Faders
from beatwell.engine.instance import Instance, Instances
from beatwell.engine.queue import Order, Queue, Timer
from beatwell.engine.variation import PLAIN, Variations
from beatwell.engine.voice_allocator import Rank, VoiceAllocator
from beatwell.engine.voices import FOREVER, VoiceParams
from beatwell.errors import Refusal
from beatwell.project.model import Project
from beatwell.project.patches import Layer
from beatwell.renderer.ops import FASTEST_RATE
from beatwell.sources.cache import ClipCache
from beatwell.sources.clips import ENDLESS_FRAMES

RECENT = 8
"""How many of the sounds that were left out are remembered."""

Reason = Literal["muted", "too far", "cooldown", "voice limit", "no clip"]

_RETRY_SECONDS = 0.1
_COMEBACK_MARGIN = 1.5
"""How much louder than another a loop must be to take its voice back, so that the two do not take turns."""

_log = logging.getLogger(__name__)


class Stage:
    """What all plays of sounds share."""

    def __init__(
        self,
        project: Project,
        seed: int,
        queue: Queue,
        instances: Instances,
        events: Events,
        faders: Faders,
        cache: ClipCache,
    ) -> None:
        self.voices, self.clock = instances.voices, instances.voices.clock
        self.queue, self.instances, self.events = queue, instances, events
        self.faders, self.cache = faders, cache
        self.definitions = Definitions(project, self.clock, faders)
        self.allocator = VoiceAllocator(self.clock, project.server.voices)
        self.variations = Variations(seed)
        self.last_heard: dict[str, int] = {}
        """The frame of each sound's last play, for its cooldown."""
        self.left_out: deque[dict[str, Any]] = deque(maxlen=RECENT)
        """The latest sounds that were not heard, or were cut short, each with its reason."""
        self.waiting: dict[SoundInstance, None] = {}
        """Loops that are in earshot, and could not have a voice."""
        self.outdated: list[SoundInstance] = []
        """Loops that play their old file until the new one is whole and decoded."""
        self._retry = Timer(queue, Order.SOUNDS, self._retry_loops)

    def leave_out(self, name: str, emitter: str | None, reason: Reason) -> None:
        self.left_out.append({"frame": self.clock.frame, "name": name, "emitter": emitter, "reason": reason})

    def retry_soon(self) -> None:
        self._retry.set_no_later(self.clock.frame + self.clock.frames(_RETRY_SECONDS))

    def _retry_loops(self) -> None:
        """Gives voices to the loops that wait for one, the strongest first."""
        waiting, outdated, self.waiting, self.outdated = self.waiting, self.outdated, {}, []
        for sound in outdated:
            sound.follow_edit()
        for sound in sorted((each for each in waiting if each.wants_voice), key=SoundInstance.rank)[::-1]:
            sound.ask_for_voice(self.voices.cut_frames, is_retry=True)


class SoundInstance(ClipInstance):
    __slots__ = (
        "_announced_frame", "_draw", "_event", "_id", "_is_sustained", "_rate", "_stage", "definition",
        "emitter", "gain", "is_far", "loops", "semitones",
    )  # fmt: skip

    def __init__(
        self,
        stage: Stage,
        definition: Definition,
        start_frame: int,
        gain: float,
        semitones: float,
        emitter: str | None = None,
        trim: float = 1.0,
        bus: str | None = None,
        until_released: bool = False,
    ) -> None:
        """Draws a play, for `start`. `trim` scales the sound, but not the gain in its event."""
        route = definition.route if definition.route and not bus else definition.route_on(bus)
        Instance.__init__(self, stage.instances, definition.name, route, start_frame)
        self._stage, self.definition, self.semitones, self.emitter = stage, definition, semitones, emitter
        self._id = next(stage.voices.ids)
        self._draw, self._rate = PLAIN, 1.0
        if definition.is_varied:
            self._draw = draw = stage.variations.draw(
                definition.name, definition.patch.vary, definition.patch.variations
            )
            gain, self._rate = gain * draw.gain, 2 ** (draw.semitones / 12)
        self.gain, self._level, self._faded = gain, gain * trim, 1.0
        self.loops = loops(definition.patch, True) if until_released else definition.loops
        self._is_sustained = until_released and definition.patch.length == "held"
        self._announced_frame: int | None = None
        self._event: Event | None = None
        self.release, self.is_far = None, False

    @property
    def repeats(self) -> bool:
        return self.loops and not self.is_stopping

    @property
    def wants_voice(self) -> bool:
        is_barred = self.voice_group or self.pauses or self.is_stopping
        return self.params.gain > 0 and not is_barred

    def start(self, params: VoiceParams) -> bool:
        """Says whether it is playing, with a voice or without."""
        if not self._find_clip():
            return False
        self._begin(params)
        self._stage.instances.add(self)
        return self.end > self._voices.clock.frame

    def start_again(self, params: VoiceParams) -> None:
        """Changes how it starts, on the frame on which it does."""
        if params != self.params and not self.is_stopping and not self.position():
            self._drop_voices(0)
            self._stage.waiting.pop(self, None)
            self._begin(params)

    def set_params(self, params: VoiceParams, frames: int) -> None:
        """Ramps to them. A sound that falls silent gives up its voice, and has one again when it is heard."""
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
            self._note_silent()

    def let_go(self) -> None:
        """Releases a sound that was played `until_released`. One of a fixed length rings out."""
        if self.loops or self.definition.release_frames:
            self.stop(self._voices.clock.frames(self.definition.patch.release))

    def first_turn_end(self) -> float:
        """Its end, or for a loop the end of its first turn."""
        if not self.repeats:
            return self.end
        turns = (round(layer.loop[1] / layer.rate) for layer in self.clip.layers if layer.loop)
        return self.start_frame + max(turns)

    def heard_gain(self) -> float:
        return self.gain * self.params.gain * self._stage.faders.heard_gain(self.route)

    def why_voiceless(self) -> str | None:
        if self.pauses or self.voice_group:
            return super().why_voiceless()
        return "too far" if self.is_far else "voice limit" if self.params.gain else "turned down"

    def rank(self) -> Rank:
        """Its loudness is the highest that it gets from now on, before its random level."""
        position, peaks, patch = (
            0.0 if self.loops else self.position(),
            self.clip.peaks,
            self.definition.patch,
        )
        peak = peaks[min(int(position / (self.length + 1) * len(peaks)), len(peaks) - 1)] if peaks else 0.0
        seconds = position / self._voices.clock.sample_rate
        peak += sum(_peak_left(layer, seconds) for layer in patch.layers if not layer.file)
        gain = self._stage.faders.heard_gain(self.route)
        return patch.priority, peak * self._level / self._draw.gain * self.params.gain * gain, self._id

    def ask_for_voice(self, fade_frames: int, is_retry: bool = False, has_clip: bool = False) -> None:
        """Starts a voice if the limits allow, at another sound's cost if need be."""
        stage = self._stage
        if not stage.allocator.make_room(self, _COMEBACK_MARGIN if is_retry else 0.0):
            return
        if not (has_clip or self._find_clip(is_retry)):
            self.give_way(is_news=False)
            return
        self._start_voices(fade_frames)
        stage.allocator.add(self)
        if self._announced_frame is None:
            self._announce()

    def give_way(self, is_news: bool = True) -> None:
        """A loop waits for another voice. Any other sound is over."""
        stage = self._stage
        if is_news:
            stage.voices.dropped += 1
            stage.leave_out(self.name, self.emitter, "voice limit")
        self._drop_voices(stage.voices.cut_frames)
        if self.repeats:
            stage.waiting[self] = None
            stage.retry_soon()
        else:
            self.cut()

    def follow_edit(self) -> None:
        """A loop takes on its edit at once. Any other sound does so when it next needs a voice."""
        if not self.repeats:
            return
        stage, before, route_before = self._stage, self.definition, self.route
        definition = stage.definitions.find(self.name)
        is_edited = definition is None or definition.patch != before.patch
        if definition is None or (is_edited and not definition.loops):
            self.cut()
            return
        self._take_on(definition)
        is_rerouted = self.route.plain != route_before.plain
        if is_edited and self.voice_group and not is_rerouted and not self._has_files():
            self.definition = before
            stage.outdated.append(self)
            stage.retry_soon()
        elif is_edited or is_rerouted:
            self._drop_voices(stage.voices.cut_frames)
            if self.wants_voice:
                self.ask_for_voice(stage.voices.cut_frames)

    def _begin(self, params: VoiceParams) -> None:
        self.params, rate = params, params.rate * self._rate
        self._cursor = Cursor(self.start_frame, 0.0, rate if rate < FASTEST_RATE else FASTEST_RATE)
        self._measure()
        if not self.pauses:
            if params.gain:
                self.ask_for_voice(0, has_clip=True)
            else:
                self._note_silent()
        elif params.gain:
            self._stage.last_heard[self.name] = self.start_frame

    def _measure(self) -> None:
        self.length = FOREVER if self.loops else self.definition.written_frames or self.clip.frames
        if not (self.loops or self.pauses):
            self._follow_rate()

    def _follow_rate(self) -> None:
        """A held or stretched sound that is not a note fades over the last part of its written length."""
        end, group = self._cursor.frame_at(self.length), self.voice_group
        if self.definition.release_frames and not self._is_sustained:
            begins = self._cursor.frame_at(max(0, self.length - self.definition.release_frames))
            self.release = (begins, end - begins)
            if group and begins > self._voices.clock.frame:
                group.set_release(self.release, self.clip)
        self.end_at(min(end, sum(self.fade)) if self.fade else end)
        if group:
            group.end_at(end)

    def _find_clip(self, is_retry: bool = False) -> bool:
        """A sound with no voice does not keep its clip in the cache, so it asks again for each voice."""
        stage, before = self._stage, self.definition
        definition = (
            before if stage.definitions.get(self.name) is before else stage.definitions.find(self.name)
        )
        is_edited = definition is not before and (definition is None or definition.patch != before.patch)
        if definition is None or (is_edited and (definition.loops or self.loops)):
            stage.leave_out(self.name, self.emitter, "no clip")
            return False
        try:
            key = (self.name, round(self.semitones * 100), 0)
            self.clip = stage.cache.get(key, ENDLESS_FRAMES if self.loops else 0, self._draw.variation)
        except Refusal as refusal:
            if not is_retry:
                stage.voices.leave_out()
                stage.leave_out(self.name, self.emitter, "no clip")
                _log.warning("%s was not played: %s", self.name, refusal)
            return False
        if is_edited:
            self._take_on(definition)
            self.release = None
            self._measure()
        return True

    def _has_files(self) -> bool:
        try:
            return all(clip.is_ready for clip in self._stage.cache.prepare_files((self.name, 0, 0)))
        except Refusal:
            return False

    def _take_on(self, definition: Definition) -> None:
        """One that was sent to another bus than its own stays there, while there is such a bus."""
        bus = self.route.bus
        stays = bus != self.definition.patch.bus and bus in self._stage.faders.project.buses
        self.definition, self.route = definition, definition.route_on(bus if stays else None)

    def _drop_voices(self, fade_frames: int) -> None:
        if (group := self.voice_group) is None:
            return
        super()._drop_voices(fade_frames)
        self._stage.allocator.remove(self)
        now = self._voices.clock.frame
        if group.start >= now and (self._announced_frame or 0) >= now:
            self._announced_frame = None
            if self._event:
                self._stage.events.retract(self._event)

    def _fade_out(self, frames: int) -> None:
        """A sound in its last 10 ms of fade does not count against a voice limit."""
        if frames <= self._voices.cut_frames:
            self._drop_voices(frames)
        super()._fade_out(frames)

    def _hold(self) -> None:
        super()._hold()
        self._stage.waiting.pop(self, None)

    def _resume_voices(self) -> None:
        """It takes the rate that it was given while it was paused."""
        if (rate := min(self.params.rate * self._rate, FASTEST_RATE)) != self._cursor.rate:
            frame = max(self._voices.clock.frame, self.start_frame)
            self._cursor = Cursor(frame, self.position(), rate)
        self._measure()
        if self.params.gain:
            self.ask_for_voice(self._voices.cut_frames)

    def _announce(self) -> None:
        stage, name, group = self._stage, self.name, self.voice_group
        assert group
        self._announced_frame = stage.last_heard[name] = frame = group.start
        if self._draw is not PLAIN:
            stage.variations.heard(name, self._draw.variation)
        if not stage.faders.heard_gain(self.route, frame):
            stage.leave_out(name, self.emitter, "muted")
        if stage.events.on_scheduled or stage.events.on_sounded:
            details: dict[str, Any] = {
                "gain": self.gain * self.params.gain,
                "pan": max(-1.0, min(1.0, self.params.pan)),
                "semitones": self.semitones + self._draw.semitones,
            }
            if self.emitter is not None:
                details["emitter"] = self.emitter
            self._event = Event(frame, "sound", name, details, route=self.route)
            stage.events.add(self._event)

    def _note_silent(self) -> None:
        self._stage.leave_out(self.name, self.emitter, "too far" if self.is_far else "muted")


def _peak_left(layer: Layer, seconds: float) -> float:
    """The highest that a synthesized layer's envelope gets from that time in its sound on."""
    if (seconds := seconds - layer.delay) >= layer.seconds:
        return 0.0
    decay = layer.decay or (layer.seconds - layer.attack) / 4
    fall = math.exp((layer.attack - seconds) / decay) if seconds > layer.attack else 1.0
    return layer.level * (layer.sustain + (1 - layer.sustain) * fall)
