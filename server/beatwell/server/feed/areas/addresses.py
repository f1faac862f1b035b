"""The value of every OSC address that has one, which OSCQuery shows and streams."""

from typing import Any

from beatwell.commands.table import commands_of
from beatwell.server.feed.merge_patch import State
from beatwell.server.feed.parts import part
from beatwell.server.server import Server
from beatwell.server.status import bound_status


@part("addresses")
def addresses(server: Server) -> State:
    """Each is where its fader is bound, so sending it back to its address would change nothing."""
    status = bound_status(server)
    values: State = {}
    for address, command in commands_of(server.project).items():
        if isinstance(value := command.status_key and status[command.status_key], dict):
            values |= {f"{address}/{name}": _typed(command.args[1].tag, each) for name, each in value.items()}
        elif value is not None:
            values[address] = _typed(command.args[0].tag, value)
        elif command.status_key and len(command.args) == 1 and not command.args[0].required:
            values[address] = ""
    return values


def _typed(tag: str, value: Any) -> Any:
    return {"i": int, "f": float, "s": str}[tag](value)
