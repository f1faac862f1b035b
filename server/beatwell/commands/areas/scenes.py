"""The present mix, as the commands that would bring it back."""

import shlex
from collections.abc import Iterator

from beatwell.commands.arguments import Port
from beatwell.commands.peer import Peer
from beatwell.commands.queries import Query, Reply, Server
from beatwell.engine.conductor import Conductor
from beatwell.mix.snapshots import amount_control
from beatwell.project.settings import part_gain


class Scene(Query, address="/scene"):
    """The commands that bring back the present mix. `moved` is 1 where it differs from the project's."""

    port: Port = 0

    replies = "/scene/command moved:i text:s for each, then /scene/end count:i"
    budget = "charts"

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        lines = [
            ("/scene/command", int(value != start), f"{address} {shlex.quote(name)} {value:.6g}")
            for address, name, value, start in _mix(server.conductor)
        ]
        return [*lines, ("/scene/end", len(lines))]


def _mix(conductor: Conductor) -> Iterator[tuple[str, str, float, float]]:
    """Each address and name, with the value that it is bound for and the one that it starts at."""
    project, faders, mixer = conductor.project, conductor.faders, conductor.mixer
    track = conductor.transport.score.track
    playing = {part_gain(part): project.part_gain(track, part) for part in project.parts_of(track) if track}
    for name, setting in project.settings.items():
        if name != part_gain(setting.owner) or name in playing or name in mixer.moved:
            yield "/set", name, faders.target(name), playing.get(name, setting.value)
    for name in project.snapshots:
        yield (
            "/snapshot",
            name,
            faders.target(amount_control(name)),
            faders.routing.rest[amount_control(name)],
        )
    for name in project.volumes:
        yield "/volume", name, faders.target(f"volume/{name}"), 1
    for address, names in (("/mute", mixer.muted), ("/solo", mixer.soloed)):
        yield from ((address, name, name in names, False) for name in project.volumes)
    for name in project.beds:
        yield "/bed", name, faders.beds.get(name, 0), 0
    for name, param in project.params.items():
        start = param.value(param.share(param.initial))
        yield "/param", name, param.value(faders.target(f"param/{name}")), start
