"""The kinds of argument that commands take. Each reads a client's value into a clean one, or refuses it."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from beatwell.errors import Refusal, quoted, suggestion
from beatwell.music.tracks import track_name
from beatwell.project.keys import canonical
from beatwell.project.model import Project

REQUIRED: Any = object()

_LONGEST_ID = 64
_SWITCH_WORDS = {"on": 1, "true": 1, "off": 0, "false": 0}


@dataclass(frozen=True)
class Argument:
    """A number, unless a subclass says otherwise."""

    name: str
    low: float | None = None
    high: float | None = None
    default: Any = REQUIRED
    clamped: bool = False
    tag: str = "f"
    kind: str | None = None
    """For a name: the /list that holds it."""

    @property
    def required(self) -> bool:
        return self.default is REQUIRED

    @property
    def expected(self) -> str:
        noun = "a whole number" if self.tag == "i" else "a finite number"
        if self.clamped or self.low is None:
            return noun
        return (
            f"{noun} of at least {self.low:,}"
            if self.high is None
            else f"{noun} from {self.low:,} to {self.high:,}"
        )

    def read(self, value: Any, project: Project) -> Any:
        if isinstance(value, (float, int)) and math.isfinite(value):
            number = value
            if self.low is not None and value < self.low:
                number = self.low
            elif self.high is not None and value > self.high:
                number = self.high
            if number == value or self.clamped:
                if self.tag == "f":
                    return float(number)
                if number == int(number):
                    return int(number)
        raise self.refusal(value)

    def refusal(self, value: Any, hint: str = "") -> Refusal:
        return Refusal(f"expected {self.expected}, got {quoted(value)}{hint}")


@dataclass(frozen=True)
class Switch(Argument):
    low: float | None = 0
    high: float | None = 1
    tag: str = "i"

    @property
    def expected(self) -> str:
        return "0 or 1"

    def read(self, value: Any, project: Project) -> bool:
        word = _SWITCH_WORDS.get(value.lower(), value) if isinstance(value, str) else value
        return bool(super().read(word, project))


@dataclass(frozen=True)
class Label(Argument):
    """A string or a whole number."""

    tag: str = "s"

    @property
    def expected(self) -> str:
        return "a name or a whole number"

    def read(self, value: Any, project: Project) -> Any:
        if isinstance(value, str) and 0 < len(value) <= 128 and value.isprintable():
            return value
        if isinstance(value, (float, int)) and abs(value) < 2**63 and value == int(value):
            return int(value)
        raise self.refusal(value)


@dataclass(frozen=True)
class Id(Label):
    """Something that the client names. 7, 7.0 and "7" are the same one."""

    def read(self, value: Any, project: Project) -> str:
        id = canonical(str(super().read(value, project)))
        if not 0 < len(id) <= _LONGEST_ID:
            raise self.refusal(value, f"; it may have 1 to {_LONGEST_ID} characters")
        return id


@dataclass(frozen=True)
class Named(Label):
    """An entry of the project, by name or id."""

    def read(self, value: Any, project: Project) -> str:
        return project.find(self.kind or "", super().read(value, project))


@dataclass(frozen=True)
class TrackName(Label):
    kind: str | None = "tracks"

    def read(self, value: Any, project: Project) -> str | None:
        wanted = super().read(value, project)
        if self.default is None and wanted in (0, "0"):
            return None
        return track_name(project, wanted, datetime.now(UTC).date())


@dataclass(frozen=True)
class Choice(Argument):
    tag: str = "s"
    choices: tuple[str, ...] = ()

    @property
    def expected(self) -> str:
        return f"one of {', '.join(self.choices)}"

    def read(self, value: Any, project: Project) -> str:
        if isinstance(value, str) and canonical(value[:200]) in self.choices:
            return canonical(value[:200])
        raise self.refusal(value, suggestion(str(value).lower(), self.choices))
