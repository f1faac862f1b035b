"""The kinds of argument that commands take. Each reads a client's value into a clean one, or refuses it."""

import math
import sys
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Annotated, Any, NamedTuple, dataclass_transform

from beatwell.commands.typed import NumberOrName
from beatwell.errors import Refusal, is_plain_text, quoted, suggestion
from beatwell.project.keys import canonical
from beatwell.project.model import Project
from beatwell.time.form import END, SongPosition

REQUIRED: Any = object()

_LONGEST_ID = 64
_MOST_KNOWN_IDS = 8192
_KNOWN_IDS: dict[str | int, str] = {}
"""The canonical form of each, since a game names the same things in every frame."""
_SWITCH_WORDS = {"on": 1, "true": 1, "off": 0, "false": 0}
_OPAQUE_WORDS = {"t": "a timetag", "r": "a colour", "m": "a MIDI message", "I": "an impulse"}


class Opaque(NamedTuple):
    """A well-formed OSC argument of a type that no command takes."""

    tag: str
    data: bytes

    def __repr__(self) -> str:
        return _OPAQUE_WORDS[self.tag]


NO_VALUE = (None, Opaque("I", b""))
"""Nil and impulse. Alone in a message, they are how some tools say that it has no arguments."""


def described(value: object) -> str:
    """An argument for a message, with the OSC types that are neither text nor numbers in plain words."""
    return "nil" if value is None else "a blob" if isinstance(value, bytes) else quoted(value)


@dataclass_transform(frozen_default=True, kw_only_default=True)
@dataclass(frozen=True)
class Argument:
    """A number, unless a subclass says otherwise. Its name and default come from the command's field."""

    low: float | None = None
    high: float | None = None
    _: KW_ONLY
    name: str = ""
    default: Any = REQUIRED
    clamped: bool = False
    tag: str = "f"
    kind: str | None = None
    """For a name: the /list that holds it."""
    takes_words: bool = False
    """It is a number, but a word may stand for one, in an address too."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)

    @cached_property
    def span(self) -> tuple[float, float]:
        """The lowest and the highest number that it takes."""
        low, high, largest = self.low, self.high, sys.float_info.max
        return -largest if low is None else float(low), largest if high is None else float(high)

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
            low, high = self.span
            number = low if value < low else high if value > high else value
            if number == value or self.clamped:
                if self.tag == "f":
                    return float(number)
                if number == int(number):
                    return int(number)
        raise self.refusal(value)

    def written(self, value: Any) -> tuple[str | float, ...]:
        """The words that read back as this value. One that was left out stays out."""
        return () if value is None else (value,)

    def refusal(self, value: Any, hint: str = "") -> Refusal:
        return Refusal(f"expected {self.expected}, got {described(value)}{hint}")


class Switch(Argument):
    low: float | None = 0
    high: float | None = 1
    tag: str = "i"
    takes_words: bool = True
    expected = "0 or 1"

    def read(self, value: Any, project: Project) -> bool:
        word = _SWITCH_WORDS.get(value.lower(), value) if isinstance(value, str) else value
        return bool(super().read(word, project))

    def written(self, value: Any) -> tuple[str | float, ...]:
        return () if value is None else (int(value),)


class BeatOrSection(Argument):
    """Which track's section it is, is known only when the command runs."""

    takes_words: bool = True

    @property
    def expected(self) -> str:
        return f"{super().expected}, or a section's name"

    def read(self, value: Any, project: Project) -> Any:
        if not isinstance(value, str):
            return super().read(value, project)
        name, songs = canonical(value[:200]), [track.song for track in project.tracks.values()]
        # The sections of a song in `songs/` are not known until it is read.
        if (
            name == END
            or (project.library and name.isprintable())
            or any(name in song.form.section_ticks for song in songs)
        ):
            return name
        raise self.refusal(value, suggestion(name, (n for song in songs for n in song.form.section_ticks)))


class Label(Argument):
    """A string or a whole number."""

    tag: str = "s"
    expected = "a name or a whole number"

    def read(self, value: Any, project: Project) -> Any:
        if type(value) is NumberOrName and self.kind and canonical(value.word) in project.names(self.kind):
            return value.word
        return self.clean(value)

    def clean(self, value: Any) -> Any:
        """The part of reading that needs no project."""
        if isinstance(value, str) and 0 < len(value) <= 128 and is_plain_text(value):
            return value
        if isinstance(value, (float, int)) and abs(value) < 2**63 and value == int(value):
            return int(value)
        raise self.refusal(value)


class Id(Label):
    """Something that the client names. 7, 7.0 and "7" are the same one."""

    def read(self, value: Any, project: Project) -> str:
        return self.clean(value)

    def clean(self, value: Any) -> str:
        if (type(value) is str or type(value) is int) and (known := _KNOWN_IDS.get(value)):
            return known
        id = canonical(str(label := super().clean(value)))
        if not 0 < len(id) <= _LONGEST_ID:
            raise self.refusal(value, f"; it may have 1 to {_LONGEST_ID} characters")
        if len(_KNOWN_IDS) >= _MOST_KNOWN_IDS:
            _KNOWN_IDS.clear()
        _KNOWN_IDS[label] = id
        return id


class WrittenId(Id):
    """In the client's own spelling, for an event that the client must know it by."""

    def read(self, value: Any, project: Project) -> str:
        id = super().read(value, project)
        return value.strip() if isinstance(value, str) else id


class Named(Label):
    """An entry of the project, by name or id."""

    def read(self, value: Any, project: Project) -> str:
        return project.find(self.kind or "", super().read(value, project))


class TrackName(Label):
    kind: str | None = "tracks"

    def read(self, value: Any, project: Project) -> str | None:
        wanted = super().read(value, project)
        if self.default is None and wanted in (0, "0"):
            return None
        return project.track_name(wanted)

    def written(self, value: Any) -> tuple[str | float, ...]:
        return (0 if value is None else value,)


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


class ListKind(Choice):
    """A kind of name that /list takes. A project's packs add to them."""

    choices: tuple[str, ...] = Project.lists

    def read(self, value: Any, project: Project) -> str:
        return Choice(choices=project.list_kinds()).read(value, project)


class Inner(Argument):
    """Another command, as its address and then its arguments. It comes last."""

    tag: str = "s"

    def written(self, value: Any) -> tuple[str | float, ...]:
        return tuple(value.words())


class Pressed(Inner):
    """A button's command. The message is read as that command on a press, and as nothing on a release."""


class Repeated:
    """A group of arguments that may come any number of times. The command has no other field."""

    most = 256
    is_each_apart = False
    """A bad group is then refused alone, and the command is made of the others."""

    def __init__(self, **group: Argument) -> None:
        self.group = tuple(replace(argument, name=name) for name, argument in group.items())

    def joined(self, groups: Sequence[tuple[Any, ...]]) -> Any:
        """The value of the command's field."""
        return tuple(groups)


PLACE = BeatOrSection(-1024, 10_000_000)

Beat = Annotated[SongPosition, PLACE]
Number = Annotated[float, Argument()]
Gain = Annotated[float, Argument(0, 4, clamped=True)]
On = Annotated[bool, Switch()]
Sound = Annotated[str, Named(kind="sounds")]
Age = Annotated[float, Argument(0, 2)]
"""Seconds since a press."""
Token = Annotated[int, Argument(-(2**24), 2**24 - 1, tag="i")]
Port = Annotated[int, Argument(0, 65_535, tag="i")]
"""Where on the sender's host the replies go. 0 is the port that it sent from."""
