"""One sound's tree with the children that are playing, and the queues of dialogue."""

import math
from collections.abc import Iterator
from itertools import islice

from beatwell.engine.dialogue import DialogueQueue
from beatwell.engine.playable import Playable
from beatwell.engine.sound_instance import SoundInstance
from beatwell.project.containers import Child
from beatwell.project.keys import canonical
from beatwell.project.model import Project
from beatwell.project.patches import Patch
from beatwell.server.feed.hearing import Hearing
from beatwell.server.feed.merge_patch import State
from beatwell.server.feed.parts import each_edit, part
from beatwell.server.server import Server

_MOST_NODES = 256
_MOST_PLAYS = 16
_MOST_WAITING = 20


@part("tree", stamp=each_edit, of="sound")
def tree(server: Server, sound: str) -> State:
    """Each node comes before its children. Its `path` is its place in each container above it: `/1/0`."""
    project, name = server.project, canonical(sound)
    if name not in project.sounds:
        return {"name": name, "nodes": [], "is_partial": False}
    nodes = list(islice(_nodes(project, project.sounds[name], Child(sound=name), ""), _MOST_NODES + 1))
    return {"name": name, "nodes": nodes[:_MOST_NODES], "is_partial": len(nodes) > _MOST_NODES}


def _nodes(project: Project, patch: Patch, child: Child, path: str, case: str = "") -> Iterator[State]:
    yield {
        "path": path,
        "name": child.sound,
        "kind": patch.kind,
        "case": case,
        "switch": patch.switch,
        "loop": bool(patch.loop),
        "bus": None if patch.kind else patch.bus,
        "layers": len(patch.layers),
        "variations": 1 if patch.kind else patch.variations,
        "gain": child.gain * patch.gain,
        "semitones": child.semitones,
        "delay": child.delay,
        "weight": child.weight,
        "moves": [{"param": move.param, "target": move.target} for move in (*child.moves, *patch.moves)],
    }
    for place, (keys, each) in enumerate(patch.children_by_path.items() if patch.kind else ()):
        label = str(keys[-1]) if patch.switch else ""
        yield from _nodes(project, project.sounds[each.sound].under(patch), each, f"{path}/{place}", label)


@part("tree_plays", seconds=0.1, of="sound")
def tree_plays(server: Server, sound: str) -> State:
    """`nodes` has each path that the newest plays are on, as it is in the play where it is loudest."""
    name, hearing = canonical(sound), Hearing(server.conductor)
    plays = [each for each in server.conductor.instances if each.name == name and isinstance(each, Playable)]
    nodes: dict[str, State] = {}
    for play in plays[-_MOST_PLAYS:]:
        for leaf in play.leaves():
            unheard = hearing.unheard(leaf)
            row = {"gain": 0.0 if unheard else float(f"{leaf.heard_gain():.2g}"), "unheard": unheard}
            for path in _paths_down_to(leaf, play):
                if path not in nodes or row["gain"] > nodes[path]["gain"]:
                    nodes[path] = row
    return {
        "name": name,
        "count": len(plays),
        "nodes": nodes,
        "own_params": {
            spot.id: sorted(spot.values)
            for play in plays[-_MOST_PLAYS:]
            if (spot := play.context.spot).id and spot.values
        },
    }


def _paths_down_to(leaf: SoundInstance, play: Playable) -> list[str]:
    places, sound = [], leaf
    while sound is not play:
        places.append(f"/{sound.place}")
        sound = sound.context.parent
    return ["".join(reversed(places[first:])) for first in range(len(places) + 1)]


@part("dialogue", seconds=0.1)
def dialogue(server: Server) -> State:
    """`queues` are by bus. `seconds` is the rest of a line that plays, or how long one may still wait."""
    queues = server.conductor.sounds.dialogue
    return {
        "language": server.conductor.language,
        "queues": {bus: _queue(server, queue) for bus, queue in queues.items()},
    }


def _queue(server: Server, queue: DialogueQueue) -> State:
    def line(sound: Playable) -> State:
        frames = (sound.queue_wait or sound).end - server.conductor.clock.frame
        return {
            "name": sound.name,
            "emitter": sound.context.spot.id,
            "priority": sound.definition.patch.priority,
            "seconds": math.ceil(frames / server.sample_rate) if math.isfinite(frames) else None,
        }

    current, waiting = queue.current, queue.waiting
    return {
        "playing": current
        and {**line(current), "unheard": Hearing(server.conductor).plays_unheard([current])},
        "waiting": [line(each) for each in waiting[:_MOST_WAITING]],
        "more_waiting": max(0, len(waiting) - _MOST_WAITING),
    }
