"""Where the faders are bound."""

from beatwell.server.dispatcher import Dispatcher
from beatwell.server.feed.merge_patch import State
from beatwell.server.feed.parts import part


@part("faders")
def faders(dispatcher: Dispatcher) -> State:
    project, faders = dispatcher.project, dispatcher.conductor.faders
    return {
        "volumes": {name: faders.target(f"volume/{name}") for name in project.volumes},
        "beds": {name: faders.beds.get(name, 0.0) for name in project.beds},
        "params": {
            name: {
                "target": round(param.value(faders.target(f"param/{name}")), 5),
                "value": round(param.value(faders.value(f"param/{name}")), 3),
            }
            for name, param in project.params.items()
        },
    }
