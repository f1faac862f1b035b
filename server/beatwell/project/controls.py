"""The map from a controller's knobs, pads and keys to commands."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field
from typing import Annotated, Any, Literal, NamedTuple

from beatwell.errors import escaped, is_plain_text
from beatwell.project.keys import AnyCase, Entry, MissingKey, Mistake, Name, Span, folded, key, within

MAX_CONTROLS = 1024
MAX_OSC_ARGUMENT = 64
MIDI_CHANNELS = range(1, 17)

_SOURCE_KEYS = ("cc", "note", "keys", "program", "osc")
_LONGEST_ADDRESS = 200


class Source(NamedTuple):
    kind: str
    """`cc`, `note`, `program`, or an OSC address."""
    channel: int
    """0 for OSC."""
    number: int
    """For OSC, which argument."""

    @property
    def is_osc(self) -> bool:
        return not self.channel


class _Encoding:
    """Reads `relative` in any letter case, with one message for a bad one."""

    @staticmethod
    def __get_pydantic_core_schema__(source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        message = "expected true, false, offset or signed"
        return core_schema.custom_error_schema(handler(source), "relative", custom_error_message=message)


def osc_source(address: str) -> str:
    return folded(address).rstrip("/")


class Control(Entry):
    """One source (`cc`, `note`, `keys`, `program` or `osc`), and the `command` or `sound` that it drives."""

    cc: int | None = key("A MIDI controller number", default=None, ge=0, le=127)
    note: int | None = key("A MIDI note, such as a pad's", default=None, ge=0, le=127)
    keys: Annotated[tuple[int, int], within(0, 127)] | None = key(
        "The lowest and highest MIDI note of a keyboard", default=None
    )
    program: int | None = key("A MIDI program change, counted from 0", default=None, ge=0, le=127)
    osc: str | None = key("An OSC address that is not one of Beatwell's", default=None)
    argument: int = key("Which of that message's arguments", default=1, ge=1, le=MAX_OSC_ARGUMENT)
    channel: int | None = key("Its MIDI channel; any if left out", default=None, ge=1, le=16)
    command: str = key(
        "As in a cue sheet. The control's value follows it, or takes the place of a `$`",
        default="",
        max_length=1000,
    )
    sound: Name = key("The instrument that a `note` or `keys` play", names="instruments", default="")
    transpose: int = key("Semitones added to the notes of that instrument", default=0, ge=-48, le=48)
    range: Span | None = key("The value at either end of its travel, in either order", default=None)
    curve: Annotated[Literal["linear", "octaves", "squared"], AnyCase] = key(
        "How the value moves between them", default="linear"
    )
    from_: Span | None = field(
        default=None,
        metadata={"alias": "from", "description": "What it sends at either end; 0 to 127, or 0 to 1 by OSC"},
    )
    toggle: bool = key("Each press goes to the other end of the range", default=False)
    relative: Annotated[bool | Annotated[Literal["offset", "signed"], AnyCase], _Encoding] = key(
        "An endless encoder. One step up and down is 1 and 127; `offset` 65 and 63; `signed` 1 and 65",
        default=False,
    )
    steps: int | None = key(
        "How many steps of an encoder cross the range; 127, or one for each whole number",
        default=None,
        ge=1,
        le=100_000,
    )
    lights: Annotated[tuple[int, int], within(0, 127)] | None = key(
        "What --midi-out sends it at either end, such as a pad's colours for off and on", default=None
    )

    def __post_init__(self) -> None:
        given = [name for name in _SOURCE_KEYS if getattr(self, name) is not None]
        if not given:
            raise MissingKey("cc", "a source: one of cc, note, keys, program or osc")
        if len(given) > 1:
            raise ValueError(f"{given[1]} should have a control of its own, as this one has a `{given[0]}`")
        if self.osc is not None:
            self._check_address(self.osc)
        if self.sound:
            self._check_instrument()
        elif not self.command.strip():
            raise MissingKey("command", "a command such as /muffle here, or a `sound`")
        elif self.transpose:
            raise ValueError("transpose should go with a `sound`")
        if self.from_ and (self.keys or self.from_[0] == self.from_[1]):
            raise ValueError("from should be two different numbers, and has no use with `keys`")
        if self.curve == "octaves" and self.range and min(self.range) <= 0:
            raise ValueError("range should be above 0 at both ends, to move in octaves")
        self._check_keys_of_other_sources()

    def _check_keys_of_other_sources(self) -> None:
        if self.argument != 1 and self.osc is None:
            raise ValueError("argument should go with `osc`")
        if self.relative and (self.source_key not in ("cc", "osc") or self.toggle or self.from_):
            raise ValueError("relative should go with `cc` or `osc`, and with no `toggle` or `from`")
        if self.osc and isinstance(self.relative, str):
            raise ValueError("relative should be true with `osc`, whose value is then a number of steps")
        if self.steps and not self.relative:
            raise ValueError("steps should go with `relative`")
        if self.lights and (self.sound or self.source_key in ("program", "osc")):
            raise ValueError("lights should go with a `cc`, `note` or `keys` that has a `command`")

    def _check_address(self, address: str) -> None:
        if not (address.startswith("/") and len(address) <= _LONGEST_ADDRESS and is_plain_text(address)):
            raise ValueError(
                f"osc should be an address such as /1/fader1, of up to {_LONGEST_ADDRESS} characters"
            )
        if self.channel:
            raise ValueError("channel should be left out, as OSC has none")

    def _check_instrument(self) -> None:
        if self.command or self.source_key not in ("note", "keys"):
            raise ValueError("sound should go with a `note` or `keys`, and with no `command`")
        for name in ("range", "from_", "toggle"):
            if getattr(self, name):
                raise ValueError(f"{name.rstrip('_')} should go with a `command`, not with a `sound`")

    @property
    def source_key(self) -> str:
        return next(name for name in _SOURCE_KEYS if getattr(self, name) is not None)

    @property
    def numbers(self) -> Sequence[int]:
        """Its MIDI notes, controller number or program."""
        first, last = self.keys or (getattr(self, self.source_key),) * 2
        return range(first, last + 1)

    def sources(self) -> Iterator[Source]:
        if self.osc is not None:
            yield Source(osc_source(self.osc), 0, self.argument)
            return
        kind = "note" if self.keys else self.source_key
        for channel in [self.channel] if self.channel else MIDI_CHANNELS:
            yield from (Source(kind, channel, number) for number in self.numbers)


def shared_sources(controls: Mapping[str, Control]) -> Iterator[Mistake]:
    """A mistake on each of two controls that have a source in common."""
    owners: dict[Source, str] = {}
    for name, control in controls.items():
        for source in control.sources():
            if (owner := owners.setdefault(source, name)) != name:
                what = escaped(source.kind) if source.is_osc else f"{source.kind} {source.number}"
                hint = f"; give each its own {'`argument`' if source.is_osc else 'number or `channel`'}"
                for one, other in ((owner, name), (name, owner)):
                    path = ("controls", one, controls[one].source_key)
                    yield Mistake(path, f"{what} is also the source of {escaped(other)}{hint}")
                break
