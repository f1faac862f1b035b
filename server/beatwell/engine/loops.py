"""The loops that a performer launches: one on each bus, each a player that follows the clock."""

import logging
from collections.abc import Set
from contextlib import suppress
from functools import partial

from beatwell.engine.faders import Faders
from beatwell.engine.launches import Callback, Launches
from beatwell.engine.mixer import Mixer
from beatwell.engine.performed_tempo import PerformedTempo
from beatwell.engine.player import Player
from beatwell.engine.players import PlayerMaker
from beatwell.engine.queue import Order, Queue, Timer
from beatwell.engine.scheduler import Scheduler
from beatwell.engine.transport import Transport
from beatwell.engine.voices import JOIN_SECONDS
from beatwell.errors import Refusal, quoted
from beatwell.music.looped import LoopScore
from beatwell.sources.cache import ClipNeed
from beatwell.sources.clips import Clip
from beatwell.time.playhead import State

_log = logging.getLogger(__name__)


class Loops:
    def __init__(
        self,
        queue: Queue,
        faders: Faders,
        maker: PlayerMaker,
        scheduler: Scheduler,
        transport: Transport,
        mixer: Mixer,
        tempo: PerformedTempo,
        launches: Launches,
    ) -> None:
        self._clock, self._faders, self._maker, self._scheduler = maker.clock, faders, maker, scheduler
        self._transport, self._mixer, self._tempo, self._launches = transport, mixer, tempo, launches
        self._players: dict[str, Player] = {}
        """By bus, as are the next two."""
        self._booked: dict[str, tuple[str | None, Callback]] = {}
        """The loop that the next bar line starts, or None for a stop, and its launch."""
        self._fading: dict[str, tuple[Player, int]] = {}
        """A loop that /bus/stop is fading out, and the frame on which it is silent."""
        self._faded = Timer(queue, Order.MIXER, self._drop_faded)
        self._unready_frames: dict[str, int] = {}
        """The last frame on which a launch on each bus found its file not yet decoded."""
        transport.listeners.append(self._follow)

    @property
    def sounding(self) -> dict[str, str]:
        """The name of the loop on each bus."""
        return {bus: _score(player).name for bus, player in self._players.items()}

    @property
    def playing(self) -> dict[str, str]:
        """The same, as it will stand after the next bar line."""
        names = self.sounding | {bus: name for bus, (name, _) in self._booked.items()}
        return {bus: name for bus, name in names.items() if name}

    def clips(self, name: str) -> list[ClipNeed | Clip]:
        score, transport = LoopScore(self._maker.project, name, 0), self._transport
        if score.track.song.problem:
            return []
        bpm = transport.segment.reading_of(transport.position).bpm or score.form.tempo.bpms[0]
        return self._maker.opening_clips(score, 0, bpm / score.form.tempo.bpms[0])

    def start(self, name: str) -> None:
        score = LoopScore(self._maker.project, name, 0)
        if problem := score.track.song.problem:
            raise Refusal(f"the loop {quoted(name)} cannot be played: {problem}")
        self._maker.files.prepare(score, 1.0)
        if self._transport.state == State.STOPPED:
            self._tempo.start_clock(score.form.tempo.bpms[0])
        self._book(score.entry.bus, name, ("/loop/start", name))
        self._tell_mixer()

    def stop(self, name: str) -> None:
        """`name` is a loop's, or else a bus's. A launch that waits is called off."""
        for bus in self._buses_of(name, {bus: loop for bus, (loop, _) in self._booked.items() if loop}):
            self._call_off(bus)
        for bus in self._buses_of(name, self.sounding):
            if bus not in self._booked:
                self._book(bus, None, ("/loop/stop", name))
        self._tell_mixer()

    def stop_now(self, name: str) -> None:
        self.stop_buses(set(self._buses_of(name, self.sounding | self.playing)), 0)

    def stop_buses(self, buses: Set[str], seconds: float) -> None:
        """Fades their loops out from now."""
        seconds = max(seconds, JOIN_SECONDS)
        end = self._clock.frame + self._clock.frames(seconds) * self._transport.segment.is_playing
        for bus in sorted(buses):
            self._call_off(bus)
            player, known_end = (
                (self._players.pop(bus), end) if bus in self._players else self._fading.get(bus, (None, 0))
            )
            if player and end <= known_end:
                self._fading[bus] = player, end
                self._faders.fade(_fader(bus), 0.0, seconds)
                self._faded.set_no_later(end)
        self._tell_mixer()

    def last_tick(self) -> float:
        """Where every loop has come to the end of its present lap."""
        tick, scores = self._transport.position, map(_score, self._players.values())
        return max((score.lap_start(tick) + score.lap_ticks for score in scores), default=tick)

    def reload(self) -> None:
        """Call it before the transport's. Edited notes are heard at once, and other edits on the bar."""
        project = self._maker.project
        for bus, (name, _) in list(self._booked.items()):
            if name and (name not in project.loops or project.loops[name].bus != bus):
                self._call_off(bus)
        for player, _ in self._fading.values():
            player.leave()
        for bus, player in list(self._players.items()):
            old = _score(player)
            entry = project.loops.get(old.name)
            if entry and entry.bus == bus and not (entry.file or old.entry.file):
                player.score = LoopScore(project, old.name, old.origin_tick)
            elif entry != old.entry:
                if not (entry and entry.bus == bus and old.entry.file):
                    self._players.pop(bus).leave()
                if entry and not entry.track.song.problem and entry.bus not in self._booked:
                    with suppress(Refusal):  # too many commands are waiting
                        self._book(entry.bus, old.name, ("/loop/start", old.name))
        self._transport.loop_buses = {*self._players, *self.playing}

    def _buses_of(self, name: str, loops: dict[str, str]) -> list[str]:
        """Of those loops: the bus of the one with that name, or else those that are under that bus."""
        project = self._maker.project
        under = set() if name in project.loops else project.buses_under({name})
        return [bus for bus, loop in loops.items() if loop == name or bus in under]

    def _book(self, bus: str, name: str | None, words: tuple[str, str]) -> None:
        launch = partial(self._launch, bus, name, words)
        self._launches.book(partial(self._next_bar, bus), launch, words)
        self._call_off(bus)
        self._booked[bus] = name, launch

    def _next_bar(self, bus: str) -> float:
        return self._launches.line("bar", later=self._clock.frame == self._unready_frames.get(bus))

    def _call_off(self, bus: str) -> None:
        if booking := self._booked.pop(bus, None):
            self._launches.call_off(booking[1])

    def _launch(self, bus: str, name: str | None, words: tuple[str, str]) -> None:
        if self._booked.get(bus, ("",))[0] != name:  # an earlier command on this beat has called it off
            return
        if self._next_bar(bus) <= self._transport.position + 1:  # or else such a command has moved the beat
            try:
                if not self._swap(bus, name):
                    self._unready_frames[bus] = self._clock.frame
            except Refusal as refusal:
                _log.warning("the loop %s is not played: %s", name, refusal)
                self._call_off(bus)
        if bus in self._booked:
            self._book(bus, name, words)
        self._tell_mixer()

    def _swap(self, bus: str, name: str | None) -> bool:
        """Returns False, with nothing changed, while a live server has yet to decode the loop's file."""
        new = None
        if name:
            score = LoopScore(self._maker.project, name, self._transport.position)
            if not self._maker.files.is_ready(score, 1.0):
                return False
            new = self._maker.for_loop(score, _fader(bus))
        self._call_off(bus)
        if old := self._players.pop(bus, None):
            old.leave(lets_ring=True)
        if new:
            if faded := self._fading.pop(bus, None):
                faded[0].leave()
            self._faders.move(_fader(bus), 1.0, JOIN_SECONDS if faded else 0)
            self._players[bus] = new
        self._scheduler.change_loops([new] if new else [])
        return True

    def _drop_faded(self) -> None:
        for bus, (player, end) in list(self._fading.items()):
            if end <= self._clock.frame:
                del self._fading[bus]
                player.leave()
            else:
                self._faded.set_no_later(end)
        self._scheduler.change_loops()

    def _tell_mixer(self) -> None:
        if (buses := {*self._players, *self.playing}) != self._transport.loop_buses:
            self._transport.loop_buses = buses
            if self._mixer.paused:
                self._mixer.follow_pauses()

    def _follow(self, change: str) -> None:
        if change == "stop" and (self._players or self._booked or self._fading):
            for player in (*self._players.values(), *(player for player, _ in self._fading.values())):
                player.leave()
            self._players, self._booked, self._fading, self._transport.loop_buses = {}, {}, {}, set()
            self._scheduler.change_loops()


def _score(player: Player) -> LoopScore:
    assert isinstance(player.score, LoopScore)
    return player.score


def _fader(bus: str) -> str:
    return f"loop/{bus}"
