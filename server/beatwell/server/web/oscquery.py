"""The command table as an OSCQuery address space (github.com/Vidvox/OSCQueryProposal)."""

from collections.abc import Sequence
from typing import Any

from aiohttp import web

from beatwell.commands.arguments import Argument, Choice
from beatwell.commands.command import Command
from beatwell.commands.table import COMMANDS
from beatwell.project.settings import Setting
from beatwell.server.dispatcher import Dispatcher

Node = dict[str, Any]

NO_VALUE, WRITE, READ_WRITE = 0, 2, 3
CORE_ATTRIBUTES = ("FULL_PATH", "CONTENTS", "TYPE")
EXTENSIONS = ("ACCESS", "VALUE", "RANGE", "DESCRIPTION", "CLIPMODE", "OVERLOADS")


def answer(request: web.Request, dispatcher: Dispatcher, port: int) -> web.Response:
    """A node with all below it, or those of its attributes that the query names."""
    if "HOST_INFO" in request.query:
        extensions = dict.fromkeys(EXTENSIONS, True) | {"LISTEN": False, "PATH_CHANGED": False}
        return web.json_response(
            {"NAME": "Beatwell", "OSC_PORT": port, "OSC_TRANSPORT": "UDP", "EXTENSIONS": extensions}
        )
    node = address_space(dispatcher)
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


def address_space(dispatcher: Dispatcher) -> Node:
    """Every command, and below it a node for each name that it takes first: `/terrain/sea`."""
    status = dispatcher.status()
    root: Node = {"FULL_PATH": "/", "ACCESS": NO_VALUE, "DESCRIPTION": "Beatwell game audio server"}
    for command in COMMANDS.values():
        node = _node_at(root, command.address)
        node.update(_method(command, command.args, dispatcher))
        value = status[command.status_key] if command.status_key else None
        if command.status_key and not isinstance(value, dict):
            _show_value(node, value)
        if command.args and command.args[0].kind and not command.replies:
            for name in dispatcher.project.names(command.args[0].kind):
                named = _node_at(root, f"{command.address}/{name}")
                named.update(_method(command, command.args[1:], dispatcher))
                if isinstance(value, dict) and name in value:
                    _show_value(named, value[name])
                if command.args[0].kind == "settings":
                    _show_range(named, dispatcher.project.settings[name])
    return root


def _show_value(node: Node, value: Any) -> None:
    """`value` is as /status gives it: plain, None if there is none, or a mapping with its range."""
    node["ACCESS"] = READ_WRITE
    if isinstance(value, dict):
        node["RANGE"] = [{"MIN": value["low"], "MAX": value["high"]}]
        value = value["value"]
    if value is not None:
        node["VALUE"] = [int(value) if isinstance(value, bool) else value]


def _show_range(node: Node, setting: Setting) -> None:
    for signature in (node, *node["OVERLOADS"]):
        signature["RANGE"][0] = {"MIN": setting.low, "MAX": setting.high}
        signature["CLIPMODE"][0] = "both"


def _node_at(root: Node, address: str) -> Node:
    """Makes the node, and containers above it, where they are missing."""
    node = root
    for part in address.split("/")[1:]:
        path = f"{node['FULL_PATH'].rstrip('/')}/{part}"
        node = node.setdefault("CONTENTS", {}).setdefault(part, {"FULL_PATH": path, "ACCESS": NO_VALUE})
    return node


def _method(command: type[Command], args: Sequence[Argument], dispatcher: Dispatcher) -> Node:
    """TYPE has only what must be sent, since a client fills in zeros: a gain of 0, a reply port of 0."""
    fewest = len(args) if command.repeats else sum(each.required for each in args)
    usage = " ".join(each.name if each.required else f"[{each.name}]" for each in args)
    description = [
        command.summary,
        f"Arguments: {usage}{' …' * command.repeats}" if args else "",
        f"Replies: {command.replies}" if command.replies else "",
    ]
    node = {
        "DESCRIPTION": " ".join(f"{line.rstrip('.')}." for line in description if line),
        "ACCESS": WRITE,
        **_signature(args[:fewest], dispatcher),
    }
    if fewest < len(args):
        node["OVERLOADS"] = [
            _signature(args[:count], dispatcher) for count in range(fewest + 1, len(args) + 1)
        ]
    return node


def _signature(args: Sequence[Argument], dispatcher: Dispatcher) -> Node:
    if not args:
        return {"TYPE": "N"}  # the convention for a push button
    return {
        "TYPE": "".join(each.tag for each in args),
        "RANGE": [_range(each, dispatcher) for each in args],
        "CLIPMODE": ["both" if each.clamped else "none" for each in args],
    }


def _range(argument: Argument, dispatcher: Dispatcher) -> Node | None:
    if argument.kind:
        return {"VALS": list(dispatcher.project.names(argument.kind))}
    if isinstance(argument, Choice):
        return {"VALS": list(argument.choices)}
    limits = {"MIN": argument.low, "MAX": argument.high}
    return {key: limit for key, limit in limits.items() if limit is not None} or None
