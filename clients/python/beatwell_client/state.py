"""What a game has told its server that lasts, kept so that a new server can be told it too.

It is handed every time, and owns no socket or thread. clients/state-vectors.json holds its rules.
"""

from collections.abc import Sequence
from itertools import count
from math import inf, isfinite
from typing import NamedTuple

from .rules import path_of, rule_of
from .wire import Argument

MAX_KEYS = 4096
"""Of one kind, such as emitters. Past it the oldest is forgotten."""
MAX_WAITING = 256
RECENT_SECONDS = 1.0
"""A refusal can be for any play that is this recent."""

Words = list[Argument]


class _Entry(NamedTuple):
    serial: int
    sent_at: float
    address: str
    args: Sequence[Argument]
    is_place: bool


class GameState:
    def __init__(self) -> None:
        self.track = ""
        """The last one that the server named, which may have followed the one that the game started."""
        self._kinds: dict[str, dict[str, dict[str, _Entry]]] = {}
        self._waiting: list[tuple[float, float, str, Sequence[Argument]]] = []
        """Commands under /at, each after its beat and the time of its sending."""
        self._awaited: dict[str, float] = {}
        """The emitters whose end is yet to be told, with the time of their last play."""
        self._heard_until = self._polled_beat = -inf
        self._serials = count()

    def remember(self, address: str, args: Sequence[Argument], now: float) -> None:
        rule, words = rule_of(address, args)
        if not all(isinstance(word, str) or isfinite(word) for word in words):
            return  # the server refuses it, and keeps what it had
        if rule.inner >= 0:
            if len(words) > rule.inner and isinstance(inner := words[rule.inner], str):
                beat, rest = words[0], words[rule.inner + 1 :]
                if "timed" not in rule.traits or isinstance(beat, str):
                    self.remember(inner, rest, now)
                elif (held := rule_of(inner, rest)[0]).slot or held.forgets:
                    self._waiting = [*self._waiting[1 - MAX_WAITING :], (beat, now, inner, rest)]
            return
        if "jumps" in rule.traits:
            self._waiting = []
        for template in rule.forgets:
            kind, *names = path_of(template, words)
            if names:
                self._kinds.get(kind, {}).pop(names[0], None)
            else:
                self._kinds.pop(kind, None)
        if rule.slot:
            kind, name, *item = *path_of(rule.slot, words), ""
            keys = self._kinds.setdefault(kind, {})
            entry = _Entry(next(self._serials), now, address, args, "place" in rule.traits)
            items, key = keys.setdefault(name, {}), " ".join(item)
            last = items.get(key) if "standing" in rule.traits else None
            if not (last and (last.address, *last.args) == (address, *args)):
                items[key] = entry
            _bound(keys)
        if "awaited" in rule.traits and words:
            id = words[0]
            self._awaited[id if isinstance(id, str) else f"{id:.0f}"] = now
            _bound(self._awaited)

    def on_poll(self, sent: float, beat: float) -> None:
        """A poll was answered, so the server has had all that was sent before it. No beat is -inf."""
        if sent > self._heard_until:
            self._heard_until, self._polled_beat = sent, beat
        while due := [each for each in self._waiting if each[0] <= beat and each[1] < sent]:
            self._waiting.remove(first := min(due, key=lambda each: each[0]))
            self.remember(first[2], first[3], sent)

    def restoring(self, now: float, restarted: bool, beat: float | None) -> list[Words]:
        """The commands for a server that has been found. `beat` is None if the music had stopped.

        A server that has not restarted is told only what it may have missed.
        """
        entries = sorted(
            entry
            for keys in list(self._kinds.values())
            for items in list(keys.values())
            for entry in list(items.values())
        )
        heard: list[Words] = []
        unheard: list[Words] = []
        for entry in entries:
            words: Words = [entry.address, *entry.args]
            if not entry.is_place:
                words = ["/restore", now - entry.sent_at, *words]
            (heard if entry.sent_at <= self._heard_until else unheard).append(words)
        if any(self._kinds.get(kind) for kind in ("music", "loop", "action")):
            if beat is None:
                heard.append(["/beat/stop"])
            else:
                polled = self._polled_beat if isfinite(self._polled_beat) else beat
                heard.append(["/beat/rejoin", polled, beat, *filter(None, [self.track])])
        waiting: list[Words] = [
            ["/at", due, address, *args]
            for due, sent_at, address, args in self._waiting
            if restarted or sent_at > self._heard_until
        ]
        return [*(heard if restarted else ()), *unheard, *waiting, *self._asking(-inf)]

    def on_refusal(self, text: str, now: float) -> list[Words]:
        """A refused play has no end. These commands bring one for each emitter that is silent."""
        return self._asking(now - RECENT_SECONDS) if text.startswith("/emitter/play") else []

    def on_finished(self, id: str) -> None:
        self._awaited.pop(id, None)

    def give_up(self) -> list[str]:
        """The emitters whose end no server will tell. Their loops are still kept."""
        ids, self._awaited = list(self._awaited), {}
        return ids

    def _asking(self, since: float) -> list[Words]:
        return [["/emitter/await", id] for id, at in list(self._awaited.items()) if at >= since]


def _bound(mapping: dict[str, float] | dict[str, dict[str, _Entry]]) -> None:
    if len(mapping) > MAX_KEYS:
        del mapping[next(iter(mapping))]
