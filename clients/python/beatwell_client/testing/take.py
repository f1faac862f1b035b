"""A stretch of what the server played: its audio, and what began to sound in it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from math import inf, log10
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

Audio = NDArray[np.float32]
MOST_NAMES_SHOWN = 24
MOST_TIMES_SHOWN = 8
TRANSPORT_NAMES = ("start", "stop", "pause", "resume", "seek", "loop", "speed", "tempo")


@dataclass(frozen=True, slots=True)
class Onset:
    """A note, sound, section, terrain or transport change. Its time counts from the start of its take."""

    seconds: float
    frame: int
    kind: str
    name: str
    beat: float | None = None
    midi: float | None = None
    gain: float | None = None
    """As it was heard: its own, times every fader on its way."""
    pan: float | None = None
    sound: str | None = None
    """That which played a note."""
    bus: str | None = None
    """The one that it was played on."""


def _key(name: str) -> str:
    """As the server compares names: letter case, separators, joiners and Unicode spelling do not count."""
    bare = re.sub("[\u200c\u200d]", "", re.sub(r"[\s_-]+", "-", name.strip()))
    return normalize("NFC", normalize("NFD", bare).casefold())


class Take:
    def __init__(
        self,
        frames: int,
        sample_rate: int,
        onsets: Sequence[Onset],
        read_audio: Callable[[], Audio],
        read_names: Callable[[], Iterable[str]],
        read_unheard: Callable[[], Mapping[str, str]] = dict,
        read_buses: Callable[[], Mapping[str, str]] = dict,
        read_bus: Callable[[str], Audio] | None = None,
    ) -> None:
        self.sample_rate = sample_rate
        self.seconds = frames / sample_rate
        self.onsets = list(onsets)
        self._read_audio = read_audio
        self._read_names = read_names
        self._read_unheard = read_unheard
        self._read_buses = read_buses
        self._read_bus = read_bus
        self._all_onsets = self.onsets

    @property
    def audio(self) -> Audio:
        """Float32, frames × 2. The last 255 frames or fewer are missing until time moves on again."""
        return self._read_audio()

    @property
    def peak_db(self) -> float:
        peak = float(np.abs(self.audio).max(initial=0))
        return 20 * log10(peak) if peak else -inf

    def bus(self, name: str) -> "Take":
        """The same time on one bus, after its effects and faders. Its onsets are those on it or below."""
        joins, name = self._read_buses(), _key(name)
        if name not in joins or not self._read_bus:
            near = "".join(f" (did you mean {each}?)" for each in get_close_matches(name, joins, n=1))
            raise ValueError(f"there is no bus {name!r}{near}; expected one of: {', '.join(joins)}")

        def passes(bus: str | None) -> bool:
            return bus is not None and (bus == name or passes(joins.get(bus)))

        take = copy(self)
        take.onsets = [onset for onset in self._all_onsets if passes(onset.bus)]
        take._read_audio = partial(self._read_bus, name)
        return take

    def named(self, name: str) -> list[Onset]:
        return [onset for onset in self.onsets if _key(name) in (_key(onset.name), onset.sound)]

    def assert_sounded(
        self,
        name: str,
        *,
        times: int | None = None,
        at_seconds: float | None = None,
        within_seconds: float = 0.001,
    ) -> Onset:
        """Fails unless it sounded: that many times, and once at that time, if given. Returns the first."""
        __tracebackhide__ = True
        found = self.named(name)
        timely = [o for o in found if at_seconds is None or abs(o.seconds - at_seconds) <= within_seconds]
        if not timely or times not in (None, len(found)):
            how_often = "" if times is None else f" {times} time{'s' * (times != 1)}"
            when = "" if at_seconds is None else f" at {at_seconds:g} s"
            reason = self._read_unheard().get(_key(name))
            why = (
                ""
                if reason is None
                else "it was muted; "
                if reason == "muted"
                else f"it was left out ({reason}); "
            )
            raise AssertionError(f"expected {name!r} to sound{how_often}{when}, but {why}{self}")
        return timely[0]

    def assert_not_sounded(self, name: str) -> None:
        __tracebackhide__ = True
        if self.named(name):
            raise AssertionError(f"expected no {name!r}, but {self}")
        if _key(name) not in (known := {*self._read_names(), *TRANSPORT_NAMES}):
            near = "".join(f" (did you mean {each}?)" for each in get_close_matches(_key(name), known, n=1))
            raise AssertionError(
                f"{name!r} could never sound, as no sound, part, section or terrain has that name{near}"
            )

    def assert_silent(self, below_db: float = -80) -> None:
        __tracebackhide__ = True
        if self.peak_db >= below_db:
            raise AssertionError(f"expected a peak below {below_db:g} dB, not {self.peak_db:.1f} dB; {self}")

    def __str__(self) -> str:
        times: dict[str, list[float]] = {}
        for onset in self.onsets:
            times.setdefault(f"{onset.name} ({onset.kind})", []).append(onset.seconds)
        lines = [f"in {self.seconds:g} s " + ("these sounded:" if times else "nothing began to sound")]
        for name, seconds in list(times.items())[:MOST_NAMES_SHOWN]:
            shown = ", ".join(f"{at:.3f}" for at in seconds[:MOST_TIMES_SHOWN])
            more = f" and {len(seconds) - MOST_TIMES_SHOWN} more" if len(seconds) > MOST_TIMES_SHOWN else ""
            lines.append(f"  {name} at {shown} s{more}")
        if len(times) > MOST_NAMES_SHOWN:
            lines.append(f"  and {len(times) - MOST_NAMES_SHOWN} other names")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<Take of {self.seconds:g} s: {', '.join(dict.fromkeys(o.name for o in self.onsets))}>"
