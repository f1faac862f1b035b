"""The value of every OSC address that has one, which OSCQuery shows and streams."""

from typing import Any

from beatwell.commands.table import COMMANDS
from beatwell.mix.snapshots import amount_control
from beatwell.project.buses import MUFFLE
from beatwell.server.dispatcher import Dispatcher
from beatwell.server.feed.merge_patch import State
from beatwell.server.feed.parts import part


@part("addresses")
def addresses(dispatcher: Dispatcher) -> State:
    """Each is where its fader is bound, so sending it back to its address would change nothing."""
    status, faders = dispatcher.status(), dispatcher.conductor.faders
    status["params"] = {
        name: round(param.value(faders.target(f"param/{name}")), 5)
        for name, param in dispatcher.project.params.items()
    }
    status["snapshots"] = {name: faders.target(amount_control(name)) for name in status["snapshots"]}
    status["muffle_hz"] = faders.target(MUFFLE)
    values: State = {}
    for address, command in COMMANDS.items():
        if isinstance(value := command.status_key and status[command.status_key], dict):
            values |= {f"{address}/{name}": _typed(command.args[1].tag, each) for name, each in value.items()}
        elif value is not None:
            values[address] = _typed(command.args[0].tag, value)
    return values


def _typed(tag: str, value: Any) -> Any:
    return {"i": int, "f": float, "s": str}[tag](value)
