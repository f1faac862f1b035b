"""Turns the position of a control into a command."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from beatwell.commands.areas.live import PlayNote
from beatwell.commands.arguments import Switch
from beatwell.commands.command import Command
from beatwell.commands.reading import command_at, is_command, read_command
from beatwell.commands.typed import split_line
from beatwell.errors import Refusal, escaped
from beatwell.project.controls import Control
from beatwell.project.keys import Mistake, Span
from beatwell.project.model import Project

PLACEHOLDER = "$"


class Binding:
    """A control that has a `command`, read against a project. Refuses one that could not work.

    It is a *button* if the command is whole as it is written. Otherwise its value fills one argument.
    """

    def __init__(self, name: str, control: Control, project: Project) -> None:
        self.name, self.control, self._project = name, control, project
        self._address, args = split_line(control.command)
        has_place = PLACEHOLDER in args
        at = args.index(PLACEHOLDER) if has_place else len(args)
        self._before, self._after = args[:at], args[at + 1 :]
        self.kind, index = _next_argument(self._address, self._before, project)
        argument = self.kind.args[index] if index < len(self.kind.args) and not self.kind.repeats else None
        is_asked_for = has_place or control.range is not None or control.toggle
        if is_asked_for and argument is None:
            raise Refusal(f"{self.kind.address}: there is no argument left for the control's value")
        is_needed = argument is not None and (control.relative or (argument.required and argument.tag != "s"))
        self.argument = argument if is_asked_for or is_needed else None
        self.span = control.range or control.keys or self._own_span()
        if control.curve == "octaves" and min(self.span) <= 0:
            raise Refusal("to move in octaves it needs a `range` that is above 0 at both ends")
        self.example = self.command(self.value_at(0))
        self.command(self.value_at(1))
        if self.example.ordering == "step":
            raise Refusal(f"{self.example.address} moves time, so a control cannot send it")
        if control.relative and self.is_button:
            raise Refusal("an encoder moves a value, and this command is whole; leave out its last argument")
        if control.program is not None and not (self.is_button or control.toggle):
            raise Refusal("a program change has no value to give, so write the whole command")
        self._commands_of_keys: dict[int, Command] = {}

    @property
    def is_button(self) -> bool:
        return self.argument is None

    @property
    def is_switch(self) -> bool:
        return isinstance(self.argument, Switch)

    def release(self, share: float) -> Command | None:
        """For a pad or a key that was struck there: what takes back a note, or a level that would stay."""
        if self.control.toggle:
            return None
        if isinstance(self.example.innermost, PlayNote):
            address, *args, _velocity = self.command(self.value_at(share)).words()
            return read_command(str(address), [*args, 0], self._project)
        is_level = self.is_switch or (not self.is_button and self.kind.ordering in ("fader", "move"))
        return self.command(self.value_at(0)) if is_level and not self.control.keys else None

    def share_of(self, sent: float) -> float:
        """How far along its travel the control is, from 0 to 1."""
        control = self.control
        start, end = control.from_ or control.keys or ((0, 1) if control.osc else (0, 127))
        return max(0.0, min(1.0, (sent - start) / (end - start))) if start != end else 0.0

    def value_at(self, share: float) -> float:
        start, end = self.span
        if self.control.curve == "octaves":
            value: float = start * (end / start) ** share
        else:
            value = start + (end - start) * (share**2 if self.control.curve == "squared" else share)
        value = max(min(self.span), min(max(self.span), value))
        if self.argument and self.argument.tag != "f":
            return math.floor(value + 0.5)
        return float(f"{value:.6g}")  # short in a journal, and still far finer than any fader

    def share_at(self, value: float) -> float:
        """The inverse of `value_at`."""
        start, end = self.span
        if start == end:
            return 0.0
        value = max(min(self.span), min(max(self.span), value))
        if self.control.curve == "octaves":
            return math.log(value / start) / math.log(end / start)
        share = (value - start) / (end - start)
        return math.sqrt(share) if self.control.curve == "squared" else share

    def travel_of(self, sent: float) -> float:
        """How far an encoder's message moves it, as a share of the range."""
        control, width = self.control, abs(self.span[1] - self.span[0])
        if control.relative == "offset":
            sent -= 64
        elif control.cc is not None and sent >= 64:
            sent = 64 - sent if control.relative == "signed" else sent - 128
        is_whole = self.argument and self.argument.tag != "f" and 1 <= width < 127
        return sent / (control.steps or (width if is_whole else 127))

    def command_of_key(self, note: int) -> Command:
        """A button's one command, or that of one key of a range."""
        if note not in self._commands_of_keys:
            self._commands_of_keys[note] = self.command(self.value_at(self.share_of(note)))
        return self._commands_of_keys[note]

    def command(self, value: float) -> Command:
        args = self._before if self.is_button else [*self._before, value, *self._after]
        if (command := read_command(self._address, args, self._project)) is None:
            raise Refusal("this is the release of a button, which does nothing")
        return command

    def _own_span(self) -> Span:
        """The range of the argument, or of the parameter or setting that it moves. A gain stops at 1."""
        argument = self.argument
        if argument is None:
            return 0, 1
        low, high, name = argument.low, argument.high, argument.name
        if (kind := self.kind.args[0].kind) in ("params", "settings") and argument is self.kind.args[1]:
            name = self.command(0).innermost.values[0]
            if kind == "params":
                return self._project.params[name].range
            low, high = self._project.settings[name].low, self._project.settings[name].high
        is_gain = not {"gain", "send", "sends"}.isdisjoint(name.split("."))
        return (0, 1) if low is None or high is None or is_gain else (low, high)


def _next_argument(address: str, args: Sequence[Any], project: Project) -> tuple[type[Command], int]:
    """The command within any wrappers, and how many of its arguments these words give."""
    kind, parts = command_at(address, project)
    own = len(kind.args) - 1
    if not kind.wraps or len(parts) + len(args) < own:
        return kind, len(parts) + len(args)
    args = args[max(0, own - len(parts)) :]
    if parts[own:]:
        return _next_argument("/" + "/".join(parts[own:]), args, project)
    if not (args and str(args[0]).startswith("/")):
        raise Refusal(f"{kind.address}: address: expected a command's address, such as /ping")
    return _next_argument(args[0], args[1:], project)


def parse_controls(project: Project) -> Iterator[Mistake]:
    """Fills `project.bindings`."""
    for name, control in project.controls.items():
        if control.osc and is_command(control.osc, project):
            text = f"{escaped(control.osc)} is one of Beatwell's own addresses; choose another"
            yield Mistake(("controls", name, "osc"), text)
        try:
            if control.command:
                project.bindings[name] = Binding(name, control, project)
        except Refusal as refusal:
            yield Mistake(("controls", name, "command"), str(refusal))
