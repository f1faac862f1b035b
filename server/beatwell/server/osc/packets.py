"""OSC packets in and out.

python-osc writes our values. It does not read what comes in, because it reads a missing float as 0, loses its
place after some types, and loops for ever on a negative size.
"""

import re
import struct
from functools import lru_cache
from typing import Any, NamedTuple

from pythonosc.parsing.osc_types import write_float, write_int, write_string

from beatwell.commands.arguments import Opaque
from beatwell.errors import Refusal, quoted

MAX_DEPTH = 8
MAX_MESSAGES = 1024
MAX_ARGUMENTS = 1100

_BUNDLE = b"#bundle\0"
_HASH = _BUNDLE[0]
_CUT_SHORT = "it ends in the middle of a value"
_SIZE = struct.Struct(">i")
_TAG_RUNS = re.compile("([ifdh]+)|(.)", re.DOTALL)
_WRITERS: dict[str, Any] = {"s": write_string, "f": write_float, "i": write_int}
_CONSTANTS = {"T": True, "F": False, "N": None}
_OPAQUE_SIZES = {"t": 8, "r": 4, "m": 4, "I": 0}
_NTP_ERA = 1 << 32
_NTP_TO_UNIX = 2_208_988_800
_LONGEST_UPTIME_SECONDS = 300 * 86_400
_NEAR_SECONDS = 3600


class Message(NamedTuple):
    address: str
    args: list[Any]
    tags: str


Timetags = tuple[int, ...]
"""Those of the bundles around a message, other than the ones that mean now."""


def seconds_ahead(timetags: Timetags, unix_now: float) -> float:
    """0 for now or the past. An inner bundle cannot be earlier than the one that holds it."""
    return max((_seconds_ahead(timetag, unix_now) for timetag in timetags), default=0.0)


def _seconds_ahead(timetag: int, unix_now: float) -> float:
    """NTP time wraps in 2036, so a timetag from the early 1900s could also be one from after then.

    It is past if it is a time since the sender started, or is decades away, as Unix time in a timetag is.
    """
    seconds = timetag / _NTP_ERA
    ahead = (seconds - _NTP_TO_UNIX - unix_now) % _NTP_ERA
    is_past = ahead > _NTP_ERA / 4 or (seconds < _LONGEST_UPTIME_SECONDS and ahead > _NEAR_SECONDS)
    return 0.0 if is_past else ahead


def encode(address: str, *args: int | float | str) -> bytes:
    tags = "".join(["s" if isinstance(arg, str) else "f" if isinstance(arg, float) else "i" for arg in args])
    values = [_WRITERS[tag](arg) for tag, arg in zip(tags, args, strict=True)]
    return b"".join([write_string(address), write_string("," + tags), *values])


def split(packet: bytes) -> tuple[list[bytes], dict[int, Timetags]]:
    """The packet's messages in order, and by their index the timetags of those that have any."""
    messages: list[bytes] = []
    timetags: dict[int, Timetags] = {}
    if packet[:8] != _BUNDLE:
        return [packet], timetags
    try:
        _split_bundle(packet, (), 1, messages, timetags)
    except struct.error:
        raise _malformed(_CUT_SHORT) from None
    return messages, timetags


def parse(message: bytes) -> Message:
    try:
        return _parse(message)
    except struct.error:
        raise _malformed(_CUT_SHORT) from None
    except UnicodeDecodeError:
        raise _malformed("its text is not UTF-8") from None


def _malformed(why: str) -> Refusal:
    return Refusal(f"malformed OSC packet: {why}")


def _split_bundle(
    data: bytes, outer: Timetags, depth: int, messages: list[bytes], timetags: dict[int, Timetags]
) -> None:
    if depth > MAX_DEPTH:
        raise Refusal(f"bundles are nested deeper than the limit of {MAX_DEPTH}")
    (timetag,) = struct.unpack_from(">Q", data, len(_BUNDLE))
    own = (*outer, timetag) if timetag > 1 else outer
    end, length, read_size = 16, len(data), _SIZE.unpack_from
    while end < length:
        (size,) = read_size(data, end)
        start = end + 4
        if size <= 0 or (end := start + size) > length:
            raise _malformed(f"a bundle element claims {size} bytes")
        if data[start] == _HASH and data.startswith(_BUNDLE, start, end):
            _split_bundle(data[start:end], own, depth + 1, messages, timetags)
            continue
        if own:
            timetags[len(messages)] = own
        messages.append(data[start:end])
    if len(messages) > MAX_MESSAGES:
        raise Refusal(f"a bundle holds more than the limit of {MAX_MESSAGES} messages")


def _text(data: bytes, at: int) -> tuple[str, int]:
    if (end := data.find(0, at)) < 0:
        raise _malformed("a string has no end")
    return data[at:end].decode(), (end | 3) + 1


@lru_cache(256)  # a game sends the same few addresses and types thousands of times a second
def _layout(head: bytes) -> tuple[str, str, int, tuple[struct.Struct | str, ...]]:
    """The address, the type tags, where the values start, and the tags with each run of numbers joined."""
    if not head.startswith(b"/"):
        raise _malformed("expected an address that starts with /, or a bundle")
    address, at = _text(head, 0)
    tags, at = _text(head, at) if head.startswith(b",", at) else ("", at)
    if len(tags) > MAX_ARGUMENTS:
        raise Refusal(f"{quoted(address)} has more than the limit of {MAX_ARGUMENTS} arguments")
    runs = _TAG_RUNS.findall(tags, 1)
    return address, tags, at, tuple(tag or struct.Struct(">" + run.replace("h", "q")) for run, tag in runs)


def _parse(data: bytes) -> Message:
    tags_end = data.find(0, (data.find(0) | 3) + 1)
    address, tags, at, steps = _layout(data[: tags_end + 1] or data)
    args: list[Any] = []
    outer: tuple[list[Any], ...] = ()
    for step in steps:
        if not isinstance(step, str):
            args += step.unpack_from(data, at)
            at += step.size
        elif step in "sS":
            value, at = _text(data, at)
            args.append(value)
        elif step == "[" and len(outer) < MAX_DEPTH:
            outer, args = (*outer, args), []
        elif step == "]" and outer:
            outer, args = outer[:-1], [*outer[-1], args]
        else:
            value, at = _other(step, data, at)
            args.append(value)
    if outer:
        raise _malformed(f"{quoted(address)} has an array with no end")
    if at < len(data):
        _check_rest(address, tags, data, at)
    return Message(address, args, tags)


def _check_rest(address: str, tags: str, data: bytes, at: int) -> None:
    """Some clients pad a last blob too far, or write a byte for a last boolean.

    Anywhere else, a stray byte has shifted the values after it.
    """
    if any(data[at:]) and not tags.endswith(("T", "F")):
        what = "bytes that its type tags do not account for" if tags else "data but no type tags"
        raise _malformed(f"{quoted(address)} has {what}")
    if len(data) % 4 and tags.rstrip("TF") != tags.replace("T", "").replace("F", ""):
        raise _malformed(f"{quoted(address)} has a stray byte for a boolean; send it as an integer")


def _other(tag: str, data: bytes, at: int) -> tuple[Any, int]:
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
