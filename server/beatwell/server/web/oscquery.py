"""The command table as an OSCQuery address space (github.com/Vidvox/OSCQueryProposal)."""

from collections.abc import Sequence
from typing import Any

from aiohttp import web

from beatwell.commands.areas.waiting import Button
from beatwell.commands.arguments import Argument, Choice, ListKind
from beatwell.commands.command import Command
from beatwell.commands.table import commands_of
from beatwell.project.model import Project
from beatwell.server.feed.areas.addresses import addresses
from beatwell.server.server import Server

Node = dict[str, Any]

NO_VALUE, WRITE, READ_WRITE = 0, 2, 3
CORE_ATTRIBUTES = ("FULL_PATH", "CONTENTS", "TYPE")
EXTENSIONS = ("ACCESS", "VALUE", "RANGE", "DESCRIPTION", "CLIPMODE", "OVERLOADS")


def answer(request: web.Request, server: Server, port: int) -> web.Response:
    """A node with all below it, or those of its attributes that the query names."""
    if "HOST_INFO" in request.query:
        extensions = dict.fromkeys(EXTENSIONS, True) | {"LISTEN": True, "PATH_CHANGED": True}
        return web.json_response(
            {"NAME": "Beatwell", "OSC_PORT": port, "OSC_TRANSPORT": "UDP", "EXTENSIONS": extensions}
        )
    node = address_space(server, request.path)
    for part in filter(None, request.path.split("/")):
        if part not in node.get("CONTENTS", {}):
            raise web.HTTPNotFound(text=f"{node['FULL_PATH']} holds no {part[:100]!r}.")
        node = node["CONTENTS"][part]
    known = (*CORE_ATTRIBUTES, *EXTENSIONS)
    if unknown := [name for name in request.query if name not in known]:
        raise web.HTTPBadRequest(text=f"Expected HOST_INFO, {', '.join(known)}, not {unknown[0][:100]!r}.")
    if "VALUE" in request.query and node["ACCESS"] != READ_WRITE:
        return web.Response(status=204)
    return web.json_response({name: node[name] for name in request.query or node if name in node})


def address_space(server: Server, path: str = "/") -> Node:
    """Every command, and below it a node for each name that it takes first: `/terrain/sea`.

    It is whole only at `path` and below, since a project may have tens of thousands of names.
    """
    project, values = server.project, addresses(server)
    root: Node = {"FULL_PATH": "/", "ACCESS": NO_VALUE, "DESCRIPTION": "Beatwell game audio server"}
    for command in commands_of(project).values():
        node = _node_at(root, command.address)
        has_value = bool(command.status_key) and (len(command.args) == 1 or not command.args[0].kind)
        node.update(_method(command, command.args, server, int(has_value)), DESCRIPTION=_description(command))
        if has_value:
            _show_value(node, values.get(command.address))
        if command.args and (kind := command.args[0].kind) and not command.replies:
            rest = command.args[1:]
            template = _method(command, rest, server, at_least=int(bool(command.status_key and rest)))
            for name in _names_for(path, command.address, project.names(kind)):
                named = _node_at(root, f"{command.address}/{name}")
                named.update(template, DESCRIPTION=name)  # some controllers label a control with this
                if (value := values.get(named["FULL_PATH"])) is not None:
                    _show_value(named, value, _own_range(project, kind, name))
    for command in commands_of(project).values():
        _add_button(root, command)
    return root


def _names_for(path: str, address: str, names: list[str]) -> list[str]:
    """Those at the path or below it. The first is always there, so that the command's node is a folder."""
    folder, below = "".join(f"/{part}" for part in path.split("/") if part) + "/", f"{address}/"
    if below.startswith(folder):
        return names
    start = folder.removeprefix(below)
    return names[:1] + [
        name for name in (names[1:] if start != folder else ()) if f"{name}/".startswith(start)
    ]


def _show_value(node: Node, value: Any, span: tuple[float, float] | None = None) -> None:
    node["ACCESS"] = READ_WRITE
    if span:
        node["RANGE"] = [{"MIN": span[0], "MAX": span[1]}]
    if value is not None:
        node["VALUE"] = [value]


def _own_range(project: Project, kind: str, name: str) -> tuple[float, float] | None:
    if kind == "settings":
        return project.settings[name].low, project.settings[name].high
    return project.params[name].range if kind == "params" else None


def _add_button(root: Node, command: type[Command]) -> None:
    """Some controllers make a folder, and no control, of a node that has others below it, such as /ping."""
    needs_arguments = not command.repeats and any(each.required for each in command.args)
    if command.journaled and not needs_arguments and "CONTENTS" in _node_at(root, command.address):
        button = _node_at(root, Button.address + command.address)
        button.update(TYPE="N", VALUE=[None], ACCESS=WRITE, DESCRIPTION=command.address[1:].replace("/", " "))


def _node_at(root: Node, address: str) -> Node:
    """Makes the node, and containers above it, where they are missing."""
    node = root
    for part in address.split("/")[1:]:
        path = f"{node['FULL_PATH'].rstrip('/')}/{part}"
        node = node.setdefault("CONTENTS", {}).setdefault(part, {"FULL_PATH": path, "ACCESS": NO_VALUE})
    return node


def _description(command: type[Command]) -> str:
    """It begins with the command's name, for the controllers that label a control with it."""
    usage = " ".join(each.name if each.required else f"[{each.name}]" for each in command.args)
    lines = [
        f"{command.address.rpartition('/')[2]}: {command.summary}",
        f"Arguments: {usage}{' …' * command.repeats}" if command.args else "",
        f"Replies: {command.replies}" if command.replies else "",
    ]
    return " ".join(f"{line.rstrip('.')}." for line in lines if line)


def _method(command: type[Command], args: Sequence[Argument], server: Server, at_least: int = 0) -> Node:
    """TYPE has only what must be sent, since a client fills in zeros: a gain of 0, a reply port of 0.

    Some clients need a VALUE wherever there is a TYPE, so until there is a true one it has a placeholder.
    """
    fewest = len(args) if command.repeats else max(at_least, sum(each.required for each in args))
    node = {
        "ACCESS": WRITE,
        **_signature(args[:fewest], server),
        "VALUE": [_placeholder(each) for each in args[:fewest]] or [None],
    }
    if fewest < len(args):
        node["OVERLOADS"] = [_signature(args[:count], server) for count in range(fewest + 1, len(args) + 1)]
    return node


def _placeholder(argument: Argument) -> Any:
    if argument.tag == "s":
        return ""
    number = max(0, argument.low or 0)
    return int(number) if argument.tag == "i" else float(number)


def _signature(args: Sequence[Argument], server: Server) -> Node:
    if not args:
        return {"TYPE": "N"}  # the convention for a push button
    return {
        "TYPE": "".join(each.tag for each in args),
        "RANGE": [_range(each, server) for each in args],
        "CLIPMODE": ["both" if each.clamped else "none" for each in args],
    }


def _range(argument: Argument, server: Server) -> Node | None:
    if argument.kind:
        return {"VALS": list(server.project.names(argument.kind))}
    if isinstance(argument, ListKind):
        return {"VALS": list(server.project.list_kinds())}
    if isinstance(argument, Choice):
        return {"VALS": list(argument.choices)}
    limits = {"MIN": argument.low, "MAX": argument.high}
    return {key: limit for key, limit in limits.items() if limit is not None} or None
