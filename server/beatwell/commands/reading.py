"""Reads an address and its arguments as a checked command, by the rules that all messages share."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any

from beatwell.commands.arguments import NO_VALUE, REQUIRED, Argument, Pressed, Repeated, described
from beatwell.commands.command import Command, Context
from beatwell.commands.table import commands_in, commands_of
from beatwell.errors import Refusal, escaped, suggestion
from beatwell.project.keys import canonical
from beatwell.project.model import Project, add_pack

MAX_WRAPS = 4

_NUMBER = re.compile(r"[-+.\d][-+.\deE]*")


class PartRefusal(Refusal):
    """Names the bad entries of a batch. A server carries out `rest`, which is the batch without them."""

    def __init__(self, text: str, rest: Command | None) -> None:
        super().__init__(text)
        self.rest = rest


def read_command(address: str, args: Sequence[Any], project: Project, depth: int = 0) -> Command | None:
    """None for the release of a button."""
    if len(args) == 1 and args[0] in NO_VALUE:
        args = ()
    parts: Sequence[str] = ()
    if (kind := commands_of(project).get(address)) is None:
        kind, parts = command_at(address, project)
    if kind.wraps:
        return _read_wrapper(kind, parts, args, project, depth)
    values = [*_from_parts(kind, parts, address, project), *args] if parts else args
    if kind.repeats:
        return _read_groups(kind, values, project)
    make: Callable[..., Command] = kind
    if len(args) == 1 and len(parts) == len(kind.args):
        command = make(*_read_values(kind, values[:-1], project))
        return command if _is_press(kind.address, args[0]) else None
    return make(*_read_values(kind, values, project))


def still_valid(command: Command, read_against: Project, context: Context) -> bool:
    """For a command that has waited: an edit of the project may have removed what it names."""
    if (project := context.conductor.project) is not read_against:
        address, *args = command.words()
        try:
            read_command(str(address), args, project)
        except Refusal as refusal:
            context.refuse(str(refusal))
            return False
    return True


def _unknown(address: str, project: Project) -> Refusal:
    for pack in project.origin.absent_packs:
        if pack.commands and _find(address, {each.address: each for each in commands_in(pack.commands)}):
            return Refusal(f"{escaped(address)}: {add_pack(pack.name)}")
    return Refusal(f"{escaped(address)}: unknown address{suggestion(address.lower(), commands_of(project))}")


def _find(address: str, table: dict[str, type[Command]]) -> tuple[type[Command], Sequence[str]] | None:
    parts = address.rstrip("/").split("/")
    for length in (3, 2):
        if kind := table.get("/".join(parts[:length]).lower()):
            return kind, parts[length:]
    return None


def is_command(address: str, project: Project) -> bool:
    return _find(address, commands_of(project)) is not None


def command_at(address: str, project: Project) -> tuple[type[Command], Sequence[str]]:
    """The command that the address begins with, and the parts after it."""
    if found := _find(address, commands_of(project)):
        return found[0], _with_folders_joined(*found, project)
    raise _unknown(address, project)


def _with_folders_joined(kind: type[Command], parts: Sequence[str], project: Project) -> Sequence[str]:
    """A sound's name may hold slashes. It ends where a number follows the name of a sound."""
    first = next((at for at, argument in enumerate(kind.args) if argument.kind == "sounds"), len(parts))
    if first + 1 >= len(parts):
        return parts
    name, rest = parts[first], list(parts[first + 1 :])
    while rest and not (_NUMBER.fullmatch(rest[0]) and _is_sound(name, project)):
        name += "/" + rest.pop(0)
    return [*parts[:first], name, *rest] if _is_sound(name, project) else parts


def _is_sound(name: str, project: Project) -> bool:
    return project.spelled("sounds", canonical(name[:200])) is not None


def _from_parts(kind: type[Command], parts: Sequence[str], address: str, project: Project) -> list[Any]:
    if len(parts) > len(kind.args) and not kind.repeats:
        raise _unknown(address, project)
    values: list[Any] = []
    for index, part in enumerate(parts):
        argument = kind.args[index % len(kind.args)]
        try:
            values.append(part if argument.tag == "s" else float(part))
        except ValueError:
            if not argument.takes_words:
                raise _unknown(address, project) from None
            values.append(part)
    return values


def _is_press(address: str, value: Any) -> bool:
    if not (isinstance(value, (float, int)) and math.isfinite(value)):
        raise Refusal(f"{address}: expected no more arguments, or a button's 0 or 1, got {described(value)}")
    return value != 0


def _read_each(
    kind: type[Command], args: Sequence[Argument], values: Sequence[Any], project: Project
) -> list[Any]:
    """One value for each argument, with defaults filled in."""
    read: list[Any] = []
    try:
        for index, value in enumerate(values[: len(args)]):
            read.append(args[index].read(value, project))
        for argument in args[len(read) :]:
            if (default := argument.default) is REQUIRED:
                raise Refusal(f"missing; expected {argument.expected}")
            is_an_id = argument.kind and default is not None
            read.append(argument.read(default, project) if is_an_id else default)
    except Refusal as refusal:
        raise Refusal(f"{kind.address}: {args[len(read)].name}: {refusal}") from None
    return read


def _read_values(kind: type[Command], values: Sequence[Any], project: Project) -> list[Any]:
    read = _read_each(kind, kind.args, values, project)
    if kind.check and len(values) <= len(kind.args):
        try:
            kind.check(read, project)
        except Refusal as refusal:
            raise Refusal(f"{kind.address}: {refusal}") from None
    if len(values) > len(kind.args):
        names = " ".join(argument.name for argument in kind.args) or "none"
        raise Refusal(f"{kind.address}: too many arguments; expected {names}, got {len(values)}")
    return read


def _read_groups(kind: type[Command], values: Sequence[Any], project: Project) -> Command:
    repeated: Repeated = fields(kind)[0].type.__metadata__[0]  # type: ignore[arg-type, union-attr]
    size, names, most = len(kind.args), " ".join(argument.name for argument in kind.args), repeated.most
    if len(values) % size:
        wanted = (
            f"pairs of {names}, got an odd number of" if size == 2 else f"{names} for each, got {len(values)}"
        )
        raise Refusal(f"{kind.address}: expected {wanted} arguments")
    if len(values) > most * size:
        raise Refusal(f"{kind.address}: expected at most {most} of {names}, got {len(values) // size}")
    groups, faults = [], []
    for at in range(0, len(values), size):
        try:
            groups.append(tuple(_read_each(kind, kind.args, values[at : at + size], project)))
        except Refusal as refusal:
            if not repeated.is_each_apart:
                raise
            entry = f"entry {at // size + 1}, {described(values[at])}"
            faults.append(str(refusal).replace(":", f": {entry}:", 1))
    make: Callable[..., Command] = kind
    command = make(repeated.joined(groups))
    if faults:
        more = f"; {len(faults) - 1} more were left out too" * (len(faults) > 1)
        raise PartRefusal(faults[0] + more, command if groups else None)
    return command


def _read_wrapper(
    kind: type[Command], parts: Sequence[str], args: Sequence[Any], project: Project, depth: int
) -> Command | None:
    """Its own arguments come first, from the address and then from the message. So does the inner address."""
    if depth >= MAX_WRAPS:
        raise Refusal(f"{kind.address}: commands are nested deeper than the limit of {MAX_WRAPS}")
    count = len(kind.args) - 1
    own = _from_parts(kind, parts[:count], "/".join([kind.address, *parts]), project)
    parts, missing = parts[count:], count - len(own)
    own = _read_each(kind, kind.args[:count], [*own, *args[:missing]], project)
    rest = list(args[missing:])
    address = "/" + "/".join(parts) if parts else rest.pop(0) if rest else None
    if not (isinstance(address, str) and address.startswith("/")):
        raise Refusal(
            f"{kind.address}: address: expected a command's address, such as /ping, got {described(address)}"
        )
    is_button = isinstance(kind.args[-1], Pressed)
    pressed = not (is_button and rest) or _is_press(kind.address, rest.pop())
    try:
        inner = read_command(address, rest, project, depth + 1)
    except PartRefusal as refusal:
        refusal.rest = _wrapped(kind, own, refusal.rest, project) if pressed else None
        raise
    return _wrapped(kind, own, inner, project) if pressed else None


def _wrapped(kind: type[Command], own: list[Any], inner: Command | None, project: Project) -> Command | None:
    if inner is None or isinstance(kind.args[-1], Pressed):
        return inner
    if inner.ordering == "step":
        raise Refusal(f"{kind.address}: {inner.address} moves time, so it cannot wait for a beat")
    make: Callable[..., Command] = kind
    return make(*own, inner).resolved(project)
