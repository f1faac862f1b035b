"""A stretch of what the server played: its audio, what began in it, and what was sounding.

The server's meter is imported only when it is used, since a game may have a module named `beatwell` itself.
"""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from difflib import get_close_matches
from functools import cached_property, lru_cache
from math import inf
from unicodedata import normalize

from . import wording
from .reel import Presence, Reel
from .tape import Audio, peak_db

NO_ONSETS = ("emitter", "line", "left out")
"""Kinds of the event log that begin no sound."""
SOUNDING_KINDS = ("sounds", "beds", "loops", "tracks", "parts")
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
    emitter: str | None = None
    parent: str | None = None
    """The container that played it."""
    child: str | None = None
    """Of a container: the child that it began with."""


DETAILS = [each.name for each in fields(Onset)][2:]


@lru_cache(4096)
def _key(name: str) -> str:
    """As the server compares names: letter case, separators, joiners and Unicode spelling do not count."""
    bare = re.sub("[\u200c\u200d]", "", re.sub(r"[\s_-]+", "-", name.strip()))
    return normalize("NFC", normalize("NFD", bare).casefold())


def _nearest(name: str, names: Iterable[str]) -> str:
    return "".join(f" (did you mean {each}?)" for each in get_close_matches(_key(name), list(names), n=1))


class Take:
    def __init__(self, reel: Reel, start_frame: int, end_frame: int, bus: str | None = None) -> None:
        self.sample_rate = reel.studio.sample_rate
        self.seconds = (end_frame - start_frame) / self.sample_rate
        self._reel, self._span, self._bus = reel, (start_frame, end_frame), bus

    @property
    def audio(self) -> Audio:
        """Float32, frames × 2."""
        return self._reel.audio(self._bus, *self._span)

    @property
    def peak_db(self) -> float:
        return peak_db(self.audio)

    @property
    def true_peak_db(self) -> float:
        """The peak between samples too."""
        from beatwell.loudness import true_peak_db

        return true_peak_db(self.audio)

    @property
    def lufs(self) -> float:
        """Integrated loudness by BS.1770. It is -inf for silence, and for all that stays under -70."""
        from beatwell.loudness import integrated_lufs

        return integrated_lufs(self.audio, self.sample_rate)

    @property
    def limited_db(self) -> float:
        """The most that the limiter turned it down, as 0 or more."""
        from beatwell.loudness import limited_db

        return limited_db(self.audio, self._reel.reductions(*self._span))

    @cached_property
    def onsets(self) -> list[Onset]:
        start, rate = self._span[0], self.sample_rate
        return [
            Onset((frame := entry["frame"] - start) / rate, frame, *map(entry.get, DETAILS))  # type: ignore[arg-type]
            for entry in self._reel.events(*self._span)
            if entry["kind"] not in NO_ONSETS and self._holds(entry.get("bus"))
        ]

    @property
    def sounding(self) -> set[str]:
        """The names of the sounds, beds, loops, tracks and parts that were heard at any time in it."""
        return {each.name for each in self._present if not each.reason}

    def bus(self, name: str) -> "Take":
        """The same time on one bus, after its effects and faders, with what was played on it or below."""
        if _key(name) not in (buses := self._reel.studio.tape.buses):
            raise ValueError(
                f"there is no bus {_key(name)!r}{_nearest(name, buses)}; expected one of: {', '.join(buses)}"
            )
        return Take(self._reel, *self._span, _key(name))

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
        """Fails unless it began: that many times, and once at that time, if given. Returns the first."""
        __tracebackhide__ = True
        found = self.named(name)
        timely = [o for o in found if at_seconds is None or abs(o.seconds - at_seconds) <= within_seconds]
        if not timely or times not in (None, len(found)):
            how_often = "" if times is None else f" {times} time{'s' * (times != 1)}"
            when = "" if at_seconds is None else f" at {at_seconds:g} s"
            why = self._why_unheard(name)
            raise self._failure(f"expected {name!r} to sound{how_often}{when}, but {why}{self}")
        return timely[0]

    def assert_not_sounded(self, name: str) -> None:
        """Fails if it began. One that goes on from before is for `assert_not_sounding`."""
        __tracebackhide__ = True
        if self.named(name):
            raise self._failure(f"expected no {name!r}, but {self}")
        studio = self._reel.studio
        if _key(name) in (known := {*map(_key, studio.onset_names()), *TRANSPORT_NAMES}):
            return
        if _key(name) in map(_key, studio.names(SOUNDING_KINDS)):
            raise self._failure(f"{name!r} has no onsets of its own, so use assert_not_sounding")
        raise self._failure(
            f"{name!r} could never sound, as no sound, part, section or terrain has that name"
            + _nearest(name, known)
        )

    def assert_sounding(self, name: str) -> None:
        """Fails unless it was heard at some time in this take, whenever it began."""
        __tracebackhide__ = True
        if _key(name) not in self.sounding:
            self._check_name(name)
            raise self._failure(f"expected {name!r} to be sounding, but {self._why_unheard(name)}{self}")

    def assert_not_sounding(self, name: str) -> None:
        __tracebackhide__ = True
        self._check_length()
        if _key(name) in self.sounding:
            raise self._failure(f"expected {name!r} not to be sounding, but {self}")
        self._check_name(name)

    def assert_silent(self, below_db: float = -80) -> None:
        __tracebackhide__ = True
        self._check_length()
        if (peak := self.peak_db) >= below_db:
            tail = "" if self.sounding else "it is the tail of what has ended, such as a reverb or a fade; "
            raise self._failure(f"expected a peak below {below_db:g} dB, not {peak:.1f} dB; {tail}{self}")

    def assert_not_limited(self) -> None:
        __tracebackhide__ = True
        self._check_length()
        if limited_db := self.limited_db:
            seconds = self._reel.reductions(*self._span).argmax() / self.sample_rate
            peaks = {bus: self.bus(bus).peak_db for bus in self._reel.studio.tape.buses}
            raise self._failure(
                f"the limiter turned it down by {limited_db:.2f} dB, most at {seconds:.3f} s. "
                f"{wording.loudest_buses(peaks)}; {self}"
            )

    def assert_loudness(self, lufs: float, within: float = 1) -> None:
        """Fails unless its `lufs` is within so many LU of that."""
        __tracebackhide__ = True
        if not (abs((measured := self.lufs) - lufs) <= within or measured == lufs):
            found = f"it is {measured:.1f} LUFS, {abs(measured - lufs):.1f} LU too "
            found += "loud" if measured > lufs else "quiet"
            if measured == -inf:
                found = "it is silent, or under the meter's gate of -70 LUFS"
            raise self._failure(f"expected {lufs:g} LUFS within {within:g} LU, but {found}; {self}")

    def assert_matches(self, path: str | os.PathLike[str], within_db: float = -60) -> None:
        """Fails unless what is left, when a stored FLAC is taken from it, peaks under `within_db` dBFS.

        A relative path begins at the folder of the test's file. `pytest --beatwell-update` writes the FLAC.
        """
        __tracebackhide__ = True
        self._check_length()
        if mismatch := self._reel.goldens.compare(path, self.audio, self.sample_rate, within_db):
            raise self._failure(mismatch.text, **mismatch.evidence)

    def __str__(self) -> str:
        times: dict[tuple[str, str], list[float]] = {}
        for onset in self.onsets:
            times.setdefault((onset.name, onset.kind), []).append(onset.seconds)
        begun = {name for onset in self.onsets for name in (onset.name, onset.sound)}
        others = {(each.name, each.kind) for each in self._present if not (each.reason or each.name in begun)}
        paused = {each.name for each in self._reel.present(*self._span) if each.kind == "buses"}
        return wording.summary(self.seconds, times, others, paused)

    def __repr__(self) -> str:
        return f"<Take of {self.seconds:g} s: {', '.join(dict.fromkeys(o.name for o in self.onsets))}>"

    @cached_property
    def _present(self) -> list[Presence]:
        present = self._reel.present(*self._span)
        return [each for each in present if each.kind in SOUNDING_KINDS and self._holds(each.bus)]

    @cached_property
    def _joins(self) -> dict[str, str]:
        return self._reel.studio.buses()

    def _holds(self, bus: str | None) -> bool:
        """Whether this take has what is played on that bus."""
        return self._bus in (None, bus) or (bus is not None and self._holds(self._joins.get(bus)))

    def _why_unheard(self, name: str) -> str:
        key, buses = _key(name), self._reel.studio.tape.buses
        states = {(each.reason, each.cause) for each in self._present if each.name == key}
        uses, events = self._reel.uses(*self._span), self._reel.events(*self._span)
        return wording.reasons(
            {(reason, cause, cause in buses) for reason, cause in states if reason},
            {use["reason"] for use in uses if use["name"] == key and use["reason"]},
            {(e["name"], e["reason"]) for e in events if e["kind"] == "left out" and e.get("parent") == key},
        )

    def _check_name(self, name: str) -> None:
        __tracebackhide__ = True
        if _key(name) not in (known := set(map(_key, self._reel.studio.names(SOUNDING_KINDS)))):
            raise self._failure(
                f"{name!r} could never be sounding, as no sound, bed, loop, track or part has that name"
                + _nearest(name, known)
            )

    def _check_length(self) -> None:
        __tracebackhide__ = True
        if not self.seconds:
            raise self._failure("this take has no frames, so it shows nothing: advance by more than 0")

    def _failure(self, text: str, **evidence: Audio) -> AssertionError:
        error = AssertionError(text)
        self._reel.evidence = error, {"take": self.audio, **evidence}
        return error
