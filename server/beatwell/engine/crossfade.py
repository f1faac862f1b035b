"""Hands the clock from one track to the next, and fades between their players with equal power."""

import math
from collections.abc import Callable

from beatwell.engine.faders import Faders
from beatwell.engine.mixer import Mixer
from beatwell.engine.openings import Opening
from beatwell.engine.player import Player
from beatwell.engine.players import PlayerMaker
from beatwell.engine.queue import Order, Queue, Timer
from beatwell.engine.scheduler import Scheduler
from beatwell.engine.transport import Transport
from beatwell.project.model import Project
from beatwell.time.playhead import State

MAX_OUTGOING = 8

_PIECES = 32
"""Straight ramps in a quarter of a sine, which they follow to within 0.003 dB of power."""


class Crossfade:
    """The new track rises by a sine. Each older one falls by a cosine from where it stood, so the powers
    still add up to one when a transition interrupts another. A pause holds the fade.
    """

    def __init__(
        self,
        queue: Queue,
        faders: Faders,
        maker: PlayerMaker,
        scheduler: Scheduler,
        transport: Transport,
        mixer: Mixer,
    ) -> None:
        self._clock, self._faders, self._maker = maker.clock, faders, maker
        self._scheduler, self._transport, self._mixer = scheduler, transport, mixer
        self._outgoing: dict[Player, float] = {}
        """Each with its gain at the start of the fade."""
        self._frames = self._done_frames = 0
        self._resumed_frame: int | None = None
        """When the fade went on from `_done_frames`. None while it is held, or over."""
        self._number = 0
        self._over = Timer(queue, Order.MIXER, self._finish)
        transport.listeners.append(self._follow)

    @property
    def outgoing(self) -> list[str]:
        """The titles of the tracks that are fading out."""
        return [player.score.track.title for player in self._outgoing if player.score.track]

    def start(self, opening: Opening, seconds: float | None) -> None:
        """With 0 all else is cut. With None the track takes the place of the last, and a fade goes on."""
        faders, lead = self._faders, self._scheduler.lead
        is_at_rest = not self._outgoing and faders.value(lead.notes.fader) == 1
        with self._mixer.starting_track(seconds or 0) as old_gain:
            if seconds is None or (is_at_rest and not seconds):
                self._transport.start(opening)
                return
            self._hold()
            player = self._new_player()
            gains = {each: old_gain * faders.value(each.notes.fader) for each in (*self._outgoing, lead)}
            self._frames, self._done_frames = self._clock.frames(seconds), 0
            kept = sorted(gains, key=gains.__getitem__)[-MAX_OUTGOING:] if self._frames else []
            self._outgoing = {each: gain for each, gain in gains.items() if each in kept and gain}
            for each in gains:
                self._set(each, gains[each])
                if each not in self._outgoing:
                    each.leave()
            self._set(player, 0.0 if self._frames else 1.0)
            self._transport.start(opening, player)

    def reload(self, before: Project) -> None:
        """Call it before the transport's. A fading track plays on, unless a sound or a bus has gone."""
        project = self._maker.project
        if not (
            before.sounds.keys() <= project.sounds.keys() and before.buses.keys() <= project.buses.keys()
        ):
            self._drop_outgoing()

    def _new_player(self) -> Player:
        """Numbers go round, so that the last voices of a dropped player are over before its fader moves."""
        taken = {player.notes.fader for player in self._scheduler.players}
        while True:
            self._number = (self._number + 1) % (MAX_OUTGOING + 4)
            if (player := self._maker.for_track(self._number)).notes.fader not in taken:
                return player

    def _follow(self, change: str) -> None:
        if change == "stop" and self._frames:
            self._hold()
            self._finish()
        elif self._transport.state == State.PAUSED:
            self._hold()
        elif self._frames and self._resumed_frame is None:
            self._resumed_frame = self._clock.frame
            self._over.set(self._clock.frame + self._frames - self._done_frames)
            self._ramp(self._scheduler.lead, 1.0, math.sin)
            for player, gain in self._outgoing.items():
                self._ramp(player, gain, math.cos)

    def _ramp(self, player: Player, gain: float, curve: Callable[[float], float]) -> None:
        done, rate = self._done_frames, self._clock.sample_rate
        for piece in range(1, _PIECES + 1):
            if (end := self._frames * piece // _PIECES) > done:
                value = gain * round(curve(math.pi / 2 * end / self._frames), 12)
                frame = self._clock.frame + done - self._done_frames
                self._faders.move(player.notes.fader, value, (end - done) / rate, frame=frame)
                done = end

    def _hold(self) -> None:
        if self._resumed_frame is not None:
            self._done_frames += self._clock.frame - self._resumed_frame
            self._resumed_frame = None
            self._over.cancel()
            for player in (self._scheduler.lead, *self._outgoing):
                self._set(player, self._faders.value(player.notes.fader))

    def _set(self, player: Player, gain: float) -> None:
        self._faders.cancel(player.notes.fader)
        self._faders.move(player.notes.fader, gain, 0)

    def _finish(self) -> None:
        self._frames, self._resumed_frame = 0, None
        self._drop_outgoing()
        self._scheduler.refresh()

    def _drop_outgoing(self) -> None:
        for player in self._outgoing:
            player.leave()
        self._outgoing = {}
