"""A sound with a clip, on an emitter."""

from typing import Any

from beatwell.engine.cursor import Cursor
from beatwell.engine.definition import Definition
from beatwell.engine.emitter_settings import EmitterSettings
from beatwell.engine.parked_sounds import NO_VOICE, ParkedSounds, Terms
from beatwell.engine.sound_instance import SoundInstance
from beatwell.engine.space import Carry
from beatwell.engine.voices import VoiceParams

PLACED = "placed"
"""Its kind, which a spot names as its `leaf_kind`."""

_CALM_SECONDS = 0.1
"""A sound is not parked so soon after its emitter was set, as the next frame would likely unpark it."""


class PlacedSound(SoundInstance, kind=PLACED):
    """While it is parked, its params and its cursor are in a table. Any change but a move unparks it."""

    seat = slot = 0
    """Its rows in `ParkedSounds` and in `PlacedSounds`, or 0."""
    row: int
    """Its emitter's, in `Motions`."""
    carry: Carry
    settings: EmitterSettings
    owner: Any
    """The `PlacedSounds` that it tells of changes to its `carry` and its `seat`."""
    _parked: ParkedSounds
    _own_params: VoiceParams
    _own_cursor: Cursor

    @property
    def params(self) -> VoiceParams:
        return self._parked.params(self.seat) if self.seat else self._own_params

    @params.setter
    def params(self, params: VoiceParams) -> None:
        if self.seat:
            self.unpark()
        self._own_params = params

    @property
    def _cursor(self) -> Cursor:
        if self.seat:
            self.unpark()
        return self._own_cursor

    @_cursor.setter
    def _cursor(self, cursor: Cursor) -> None:
        self.unpark()
        self._own_cursor = cursor

    @property
    def may_take_a_voice(self) -> bool:
        """Whether hearing it from a new place may ask the voice limits."""
        if self.start_frame == self._voices.clock.frame:
            return True
        is_turned_down = not (self.settings.params.gain or self.settings.fades)
        return not (self.voice_group or self.pauses or is_turned_down or self in self._stage.waiting)

    def park(self, parked: ParkedSounds) -> None:
        """Only a sound that a move does nothing to but ramp one voice, or one that waits for a voice."""
        clock, settings = self._voices.clock, self.settings
        is_restless = settings.fades or clock.frame < settings.set_frame + _CALM_SECONDS * clock.sample_rate
        if is_restless or self.seat or self.modulator or self.pauses:
            return
        group, params = self.voice_group, self._own_params
        voice = group.lone_voice(params.send) if group else NO_VOICE if self in self._stage.waiting else None
        if voice and params.gain and self.start_frame < clock.frame < self.end:
            terms = Terms(self._level, self._rate, self.loops or self.is_stopping, self.end)
            self._parked = parked
            self.seat = parked.park(params, self._own_cursor, settings.params, terms, voice)
            self.owner.note(self)

    def unpark(self) -> None:
        if self.seat:
            self._own_params, self._own_cursor.state = self._parked.unpark(self.seat)
            self.seat = 0
            self.owner.note(self)

    def end_at(self, frame: float) -> None:
        self.unpark()
        super().end_at(frame)

    def find_route(self) -> None:
        """To its emitter's room, while the project has that, and otherwise to its own."""
        faders, reverb = self._stage.faders, self.settings.reverb
        if reverb is None or reverb not in faders.project.reverbs:
            reverb = self.definition.patch.reverb
        self.route = faders.route(self.route.bus, reverb)

    def follow_room(self) -> None:
        """A voice has one route for good, so it crossfades to a new voice that is in step with it."""
        before, group, voices = self.route, self.voice_group, self._voices
        self.find_route()
        if group is None or self.route.plain == before.plain:
            return
        if group.start >= voices.clock.frame:
            self._drop_voices(0)
            self.enter()
        elif self.end > voices.clock.frame + voices.cut_frames:
            group.cut(voices.cut_frames)
            group.forget()
            self._start_voices(voices.cut_frames)

    def _take_on(self, definition: Definition) -> None:
        self.unpark()
        super()._take_on(definition)
        if self.slot:
            self.find_route()
            self.carry = definition.carry
            self.owner.note(self)

    def _drop_voices(self, fade_frames: int) -> None:
        if self.voice_group:
            self.unpark()
            super()._drop_voices(fade_frames)
