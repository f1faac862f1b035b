"""Collects the commands of one game frame into one bundle, with places before plays."""

import struct
from collections.abc import Iterator, Sequence
from numbers import Real

from .rules import is_slow, key_of, rule_of
from .wire import Argument, encode

# What a server takes in one packet, and in one message.
MOST_BYTES = 60_000
MOST_MESSAGES = 1024
MOST_SLOW = 32
MOST_MOVES = 256
FURTHEST = 1e9

_BUNDLE = b"#bundle\0" + (1).to_bytes(8)
_Encoded = tuple[bytes, bool]
"""A message, and whether it is slow."""


class Frame:
    def __init__(self) -> None:
        self._settled: list[_Encoded] = []
        """What came before the last command that no place may pass, such as /reset."""
        self._places: list[_Encoded] = []
        self._moves: dict[str, Sequence[Argument]] = {}
        self._others: list[_Encoded] = []
        self._ended: set[str] = set()
        """The emitters that were removed or freed, whose later places must stay behind that."""

    def add(self, address: str, args: Sequence[Argument]) -> None:
        rule, words = rule_of(address, args)
        id = key_of(words[0]) if words and "emitter" in rule.traits else None
        goes_first = "place" in rule.traits and id not in self._ended
        if goes_first and id and address == "/emitter/move" and _is_in_range(args[1:]):
            self._moves[id] = args
            return
        message = (encode(address, args).dgram, is_slow(address, args))
        if goes_first and id and address == "/emitter/jump":
            self._moves.pop(id, None)
        (self._places if goes_first else self._others).append(message)
        if "fence" in rule.traits:
            self._ended.add(id) if id else self._settle()

    def take(self) -> Iterator[bytes]:
        """One packet, unless the frame has more than a server takes in one."""
        self._settle()
        messages, self._settled = self._settled, []
        packet: list[bytes] = []
        size, slow = len(_BUNDLE), 0
        for data, cost in messages:
            is_full = size + 4 + len(data) > MOST_BYTES or slow + cost > MOST_SLOW
            if packet and (is_full or len(packet) == MOST_MESSAGES):
                yield _packed(packet)
                packet, size, slow = [], len(_BUNDLE), 0
            packet.append(data)
            size, slow = size + 4 + len(data), slow + cost
        if packet:
            yield _packed(packet)

    def _settle(self) -> None:
        moves = list(self._moves.values())
        batches = (moves[first : first + MOST_MOVES] for first in range(0, len(moves), MOST_MOVES))
        self._settled += [*self._places, *((_moving(batch), False) for batch in batches), *self._others]
        self._places, self._moves, self._others, self._ended = [], {}, [], set()


def _is_in_range(place: Sequence[Argument]) -> bool:
    """One that is not goes alone, so that its refusal leaves the other moves to run."""
    return len(place) in (2, 3) and all(isinstance(each, Real) and abs(each) <= FURTHEST for each in place)


def _moving(moves: list[Sequence[Argument]]) -> bytes:
    if len(moves) == 1:
        return encode("/emitter/move", moves[0]).dgram
    parts = [_padded("/emitters/move"), _padded("," + "sddd" * len(moves))]
    for id, *place in moves:
        parts += _padded(id if isinstance(id, str) else key_of(id)), struct.pack(">3d", *(*place, 0)[:3])
    return b"".join(parts)


def _padded(text: str) -> bytes:
    data = text.encode()
    return data + bytes(4 - len(data) % 4)


def _packed(messages: list[bytes]) -> bytes:
    if len(messages) == 1:
        return messages[0]
    return b"".join([_BUNDLE, *(len(data).to_bytes(4) + data for data in messages)])
