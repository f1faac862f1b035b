"""OSC packets in and out.

python-osc builds ours. It does not read what comes in, because it reads a missing float as 0, loses its
place after some types, and loops for ever on a negative size.
"""

import re
import struct
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from pythonosc.osc_message_builder import OscMessageBuilder

from beatwell.commands.arguments import Opaque
from beatwell.errors import Refusal, quoted

MAX_DEPTH = 8
MAX_MESSAGES = 1024
MAX_ARGUMENTS = 1100

_BUNDLE = b"#bundle\0"
_NUMBERS = {tag: struct.Struct(">" + code) for tag, code in {"i": "i", "f": "f", "d": "d", "h": "q"}.items()}
_SIZE = _NUMBERS["i"]
_CONSTANTS = {"T": True, "F": False, "N": None}
_OPAQUE_SIZES = {"t": 8, "r": 4, "m": 4, "I": 0}
_PLAIN_HEAD = re.compile(rb"(/[\w/]*)\0{1,4},(s*)([ifdh]*)")
_LONGEST_PLAIN_HEAD = 128
_NTP_ERA = 1 << 32
_NTP_TO_UNIX = 2_208_988_800
_LONGEST_UPTIME_SECONDS = 300 * 86_400
_NEAR_SECONDS = 3600


class Message(NamedTuple):
    address: str
    args: list[Any]
    timetags: tuple[int, ...] = ()
    """Of the bundles around it."""

    def seconds_ahead(self, unix_now: float) -> float:
        """0 for now or the past. An inner bundle cannot be earlier than the one that holds it."""
        return max(
            (_seconds_ahead(timetag, unix_now) for timetag in self.timetags if timetag > 1), default=0.0
        )


def _seconds_ahead(timetag: int, unix_now: float) -> float:
    """NTP time wraps in 2036, so a timetag from the early 1900s could also be one from after then.

    It is past if it is a time since the sender started, or is decades away, as Unix time in a timetag is.
    """
    seconds = timetag / _NTP_ERA
    ahead = (seconds - _NTP_TO_UNIX - unix_now) % _NTP_ERA
    is_past = ahead > _NTP_ERA / 4 or (seconds < _LONGEST_UPTIME_SECONDS and ahead > _NEAR_SECONDS)
    return 0.0 if is_past else ahead


def encode(address: str, *args: int | float | str) -> bytes:
    builder = OscMessageBuilder(address)
    for arg in args:
        builder.add_arg(arg, "s" if isinstance(arg, str) else "f" if isinstance(arg, float) else "i")
    return builder.build().dgram


def decode(packet: bytes) -> list[Message]:
    """All of its messages in order, or a refusal if any part of it is malformed."""
    try:
        return list(_bundle(packet, ())) if packet.startswith(_BUNDLE) else [_message(packet, ())]
    except struct.error:
        raise _malformed("it ends in the middle of a value") from None
    except UnicodeDecodeError:
        raise _malformed("its text is not UTF-8") from None


def _malformed(why: str) -> Refusal:
    return Refusal(f"malformed OSC packet: {why}")


def _bundle(data: bytes, outer: tuple[int, ...]) -> Iterator[Message]:
    if len(outer) >= MAX_DEPTH:
        raise Refusal(f"bundles are nested deeper than the limit of {MAX_DEPTH}")
    timetags = (*outer, *struct.unpack_from(">Q", data, len(_BUNDLE)))
    at, count = 16, 0
    while at < len(data):
        (size,) = _SIZE.unpack_from(data, at)
        element = data[at + 4 : at + 4 + size]
        if size <= 0 or len(element) < size:
            raise _malformed(f"a bundle element claims {size} bytes")
        for message in (
            _bundle(element, timetags) if element.startswith(_BUNDLE) else [_message(element, timetags)]
        ):
            if (count := count + 1) > MAX_MESSAGES:
                raise Refusal(f"a bundle holds more than the limit of {MAX_MESSAGES} messages")
            yield message
        at += 4 + size


def _text(data: bytes, at: int) -> tuple[str, int]:
    if (end := data.find(0, at)) < 0:
        raise _malformed("a string has no end")
    return data[at:end].decode(), end + 4 - end % 4


@lru_cache(256)
def _layout(head: bytes) -> tuple[str, int, range, struct.Struct] | None:
    """For strings followed by numbers: the address, where they start, how many strings, and the numbers."""
    if not (found := _PLAIN_HEAD.fullmatch(head)) or found.start(2) % 4 != 1:
        return None
    numbers = struct.Struct(b">" + found[3].replace(b"h", b"q"))
    return found[1].decode(), len(head) + 4 - len(head) % 4, range(len(found[2])), numbers


def _message(data: bytes, timetags: tuple[int, ...]) -> Message:
    """A game sends the same few addresses and types thousands of times a second, so those are remembered."""
    end = data.find(0, data.find(b","), _LONGEST_PLAIN_HEAD)
    if end > 0 and (layout := _layout(data[:end])):
        address, at, strings, numbers = layout
        args: list[Any] = []
        for _ in strings:
            text, at = _text(data, at)
            args.append(text)
        if at + numbers.size == len(data):
            args += numbers.unpack_from(data, at)
            return Message(address, args, timetags)
    return _any_message(data, timetags)


def _any_message(data: bytes, timetags: tuple[int, ...]) -> Message:
    if not data.startswith(b"/"):
        raise _malformed("expected an address that starts with /, or a bundle")
    address, at = _text(data, 0)
    if not data.startswith(b",", at):
        if any(data[at:]):
            raise _malformed(f"{quoted(address)} has data but no type tags")
        return Message(address, [], timetags)
    tags, at = _text(data, at)
    if len(tags) > MAX_ARGUMENTS:
        raise Refusal(f"{quoted(address)} has more than the limit of {MAX_ARGUMENTS} arguments")
    args: list[Any] = []
    outer: list[list[Any]] = []
    for tag in tags[1:]:
        if number := _NUMBERS.get(tag):
            args += number.unpack_from(data, at)
            at += number.size
        elif tag == "[" and len(outer) < MAX_DEPTH:
            outer.append(args)
            args = []
        elif tag == "]" and outer:
            outer[-1].append(args)
            args = outer.pop()
        else:
            value, at = _other(tag, data, at)
            args.append(value)
    if outer:
        raise _malformed(f"{quoted(address)} has an array with no end")
    # Some clients pad a last blob too far, or write a byte for a last boolean. Elsewhere a stray byte has
    # shifted the values after it.
    if at < len(data) and any(data[at:]) and tags[-1] not in "TF":
        raise _malformed(f"{quoted(address)} has bytes that its type tags do not account for")
    if (
        at < len(data)
        and len(data) % 4
        and tags[1:].rstrip("TF") != tags[1:].replace("T", "").replace("F", "")
    ):
        raise _malformed(f"{quoted(address)} has a stray byte for a boolean; send it as an integer")
    return Message(address, args, timetags)


def _other(tag: str, data: bytes, at: int) -> tuple[Any, int]:
    if tag in "sS":
        return _text(data, at)
    if tag in _CONSTANTS:
        return _CONSTANTS[tag], at
    if tag == "c":
        return struct.unpack_from("3xc", data, at)[0].decode(), at + 4
    if tag in _OPAQUE_SIZES:
        size = _OPAQUE_SIZES[tag]
        return Opaque(tag, *struct.unpack_from(f"{size}s", data, at)), at + size
    if tag != "b":
        raise _malformed(f"unexpected type tag {quoted(tag)}")
    (size,) = _SIZE.unpack_from(data, at)
    if not 0 <= size <= len(data) - at - 4:
        raise _malformed(f"a blob claims {size} bytes")
    return data[at + 4 : at + 4 + size], at + 4 + size + -size % 4
