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
        lines = [("/scene/command", int(moved), text) for moved, text in _mix(server.conductor)]
        return [*lines, ("/scene/end", len(lines))]


def _mix(conductor: Conductor) -> Iterator[tuple[bool, str]]:
    """Each command, and whether it differs from the project's own mix."""
    project, faders, mixer = conductor.project, conductor.faders, conductor.mixer
    start = project.mix
    settings = {project.spelled("settings", name): value for name, value in start.settings.items()}
    set_by_the_music = {move.control for move in conductor.transport.score.cue_at(0).ramps}
    for name, setting in project.settings.items():
        is_a_parts = name == part_gain(setting.owner)
        if is_a_parts and name not in mixer.moved:
            yield name in settings, f"/unset {shlex.quote(name)}"
        elif name not in set_by_the_music:
            written = settings.get(name, None if is_a_parts else setting.value)
            yield _line("/set", name, faders.target(name), written)
    for name in project.snapshots:
        control = amount_control(name)
        yield _line(
            "/snapshot", name, faders.target(control), start.snapshots.get(name, faders.routing.rest[control])
        )
    for name in project.volumes:
        yield _line("/volume", name, faders.target(f"volume/{name}"), start.volumes.get(name, 1))
    yield from (_line("/mute", name, name in mixer.muted, name in start.muted) for name in project.volumes)
    has_other_solos = mixer.soloed != set(start.soloed)
    yield has_other_solos and bool(start.soloed), "/unsolo"
    yield from ((has_other_solos, f"/solo {shlex.quote(name)} 1") for name in sorted(mixer.soloed))
    for name in project.beds:
        yield _line("/bed", name, conductor.beds.gain(name), 0)
    for name, param in project.params.items():
        if not any(name in pack.params for pack in conductor.packs):
            initial = param.value(param.share(param.initial))
            yield _line("/param", name, param.value(faders.target(f"param/{name}")), initial)
    outputs = {project.lineage(loop.bus)[-1] for loop in project.loops.values()}
    yield from ((False, f"/loop/stop {shlex.quote(bus)}") for bus in sorted(outputs))
    yield from ((True, f"/loop/start {shlex.quote(name)}") for name in conductor.loops.playing.values())
    for pack in conductor.packs:
        yield from pack.scene()


def _line(address: str, name: str, value: float, start: float | None) -> tuple[bool, str]:
    return value != start, f"{address} {shlex.quote(name)} {value:.6g}"
