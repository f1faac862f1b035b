"""Reads an address and its arguments as a checked request, by the rules that all messages share."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from beatwell.commands.arguments import REQUIRED, Argument, Switch
from beatwell.commands.table import COMMANDS, MAX_REPEATS, Command
from beatwell.engine.conductor import Conductor
from beatwell.errors import Refusal, escaped, quoted, suggestion
from beatwell.project.model import Project
from beatwell.server.osc.packets import NO_VALUE
from beatwell.time.timeline import TICKS_PER_BAR, TICKS_PER_BEAT, tick_of

MAX_WRAPS = 4

_GRIDS = {"/next/beat": TICKS_PER_BEAT, "/next/bar": TICKS_PER_BAR}


class Request(NamedTuple):
    command: Command
    args: tuple[Any, ...]
    """With defaults filled in. For a command that wraps another, the last is that Request."""

    @property
    def innermost(self) -> "Request":
        request = self
        while request.command.wraps:
            request = request.args[-1]
        return request

    def words(self) -> Iterator[str | float]:
        """An address and arguments that read back as this request, on any day."""
        yield self.command.address
        for arg in self.args:
            if isinstance(arg, Request):
                yield from arg.words()
            elif isinstance(arg, list):
                yield from (value for group in arg for value in group)
            elif arg is not None:
                yield int(arg) if isinstance(arg, bool) else arg
            elif self.command.address == "/chart":
                yield 0


def read_request(address: str, args: Sequence[Any], project: Project, depth: int = 0) -> Request | None:
    """None for the release of a button."""
    if len(args) == 1 and args[0] in NO_VALUE:
        args = ()
    command, parts = (COMMANDS[address], ()) if address in COMMANDS else _command_at(address)
    if command.wraps:
        return _read_wrapper(command, parts, args, project, depth)
    if len(parts) > len(command.args) and not command.repeats:
        raise _unknown(address)
    if len(args) == 1 and len(parts) == len(command.args) and not command.repeats:
        request = Request(command, _read_values(command, _from_parts(command, parts, address), project))
        return request if _is_press(command.address, args[0]) else None
    values = [*_from_parts(command, parts, address), *args] if parts else args
    return Request(command, (_read_groups if command.repeats else _read_values)(command, values, project))


def perform(
    request: Request, conductor: Conductor, answer: Callable[[Request], None], refuse: Callable[[str], None]
) -> bool:
    """Carries it out on the conductor's present frame, and says whether that went well.

    `answer` gets what is not the conductor's to do. Both callbacks may be called later, on a beat.
    """
    command = request.command
    try:
        if command.act is not None:
            command.act(conductor, *request.args)
        elif command.wraps:
            transport, inner = conductor.transport, request.args[-1]
            grid = _GRIDS.get(command.address)
            tick = transport.next_line(grid) if grid else tick_of(request.args[0])
            change = inner.args[0] if inner.command.address in ("/terrain", "/fever") else None
            transport.at(tick, partial(_perform_later, inner, conductor, answer, refuse), change)
        else:
            answer(request)
    except Refusal as refusal:
        refuse(f"{command.address}: {refusal}")
        return False
    return True


def _perform_later(
    request: Request, conductor: Conductor, answer: Callable[[Request], None], refuse: Callable[[str], None]
) -> None:
    if still_valid(request, conductor.stage.project, refuse):
        perform(request, conductor, answer, refuse)


def still_valid(request: Request, project: Project, refuse: Callable[[str], None]) -> bool:
    """For a request that has waited: an edit of the project may have removed what it names."""
    address, *args = request.words()
    try:
        read_request(str(address), args, project)
    except Refusal as refusal:
        refuse(str(refusal))
        return False
    return True


def _unknown(address: str) -> Refusal:
    return Refusal(f"{escaped(address)}: unknown address{suggestion(address.lower(), COMMANDS)}")


def _command_at(address: str) -> tuple[Command, Sequence[str]]:
    """The command that the address begins with, and the parts after it."""
    parts = address.rstrip("/").split("/")
    for length in (3, 2):
        if command := COMMANDS.get("/".join(parts[:length]).lower()):
            return command, parts[length:]
    raise _unknown(address)


def _from_parts(command: Command, parts: Sequence[str], address: str) -> list[Any]:
    values: list[Any] = []
    for index, part in enumerate(parts):
        argument = command.args[index % len(command.args)]
        try:
            values.append(part if argument.tag == "s" else float(part))
        except ValueError:
            if not isinstance(argument, Switch):
                raise _unknown(address) from None
            values.append(part)
    return values


def _is_press(address: str, value: Any) -> bool:
    if not (isinstance(value, (float, int)) and math.isfinite(value)):
        raise Refusal(f"{address}: expected no more arguments, or a button's 0 or 1, got {quoted(value)}")
    return value != 0


def _read(command: Command, argument: Argument, value: Any, project: Project) -> Any:
    try:
        return argument.read(value, project)
    except Refusal as refusal:
        raise Refusal(f"{command.address}: {argument.name}: {refusal}") from None


def _read_values(command: Command, values: Sequence[Any], project: Project) -> tuple[Any, ...]:
    read = [
        _read(command, argument, value, project)
        for argument, value in zip(command.args, values, strict=False)
    ]
    for argument in command.args[len(values) :]:
        if argument.default is REQUIRED:
            raise Refusal(f"{command.address}: {argument.name}: missing; expected {argument.expected}")
        is_an_id = argument.kind and argument.default is not None
        read.append(_read(command, argument, argument.default, project) if is_an_id else argument.default)
    if len(values) > len(command.args):
        names = " ".join(argument.name for argument in command.args) or "none"
        raise Refusal(f"{command.address}: too many arguments; expected {names}, got {len(values)}")
    return tuple(read)


def _read_groups(command: Command, values: Sequence[Any], project: Project) -> tuple[list[tuple[Any, ...]]]:
    size, names = len(command.args), " ".join(argument.name for argument in command.args)
    if len(values) % size:
        raise Refusal(f"{command.address}: expected pairs of {names}, got an odd number of arguments")
    if len(values) > MAX_REPEATS * size:
        raise Refusal(
            f"{command.address}: expected at most {MAX_REPEATS} of {names}, got {len(values) // size}"
        )
    return ([_read_values(command, values[at : at + size], project) for at in range(0, len(values), size)],)


def _read_wrapper(
    command: Command, parts: Sequence[str], args: Sequence[Any], project: Project, depth: int
) -> Request | None:
    if depth >= MAX_WRAPS:
        raise Refusal(f"{command.address}: commands are nested deeper than the limit of {MAX_WRAPS}")
    rest, own = list(args), []
    if command.address == "/at":
        if not parts and not rest:
            raise Refusal("/at: beat: missing; expected a beat, an address and its arguments")
        beat = _from_parts(command, parts[:1], "/".join(["/at", *parts]))[0] if parts else rest.pop(0)
        own, parts = [_read(command, command.args[0], beat, project)], parts[1:]
    address = "/" + "/".join(parts) if parts else rest.pop(0) if rest else None
    if not (isinstance(address, str) and address.startswith("/")):
        raise Refusal(
            f"{command.address}: address: expected a command's address, such as /ping, got {quoted(address)}"
        )
    pressed = command.address != "/button" or not rest or _is_press("/button", rest.pop())
    inner = read_request(address, rest, project, depth + 1)
    if inner is None or not pressed:
        return None
    if command.address == "/button":
        return inner
    if inner.command.address == "/step":
        raise Refusal(f"{command.address}: /step moves time, so it cannot wait for a beat")
    return Request(command, (*own, inner))
