"""The names in the project, which change only with a saved edit."""

from itertools import chain

from beatwell.project.model import Project
from beatwell.server.feed.merge_patch import State
from beatwell.server.feed.parts import each_edit, part
from beatwell.server.server import Server

_NAMED_ELSEWHERE = ("buses", "volumes", "settings")
"""The kinds of /list that the part `routing` describes."""


@part("project", stamp=each_edit)
def project(server: Server) -> State:
    """`own` are the names that the user's project adds or changes, and `built_in` the rest."""
    project = server.project
    kinds = [kind for kind in project.list_kinds() if kind not in _NAMED_ELSEWHERE]
    own = {kind: _own(project, kind) for kind in kinds}
    return {
        "is_built_in": not project.origin.own,
        "own": {kind: list(names) for kind, names in own.items()},
        "built_in": {kind: [name for name in project.names(kind) if name not in own[kind]] for kind in kinds},
        "titles": project.titles,
        "containers": [name for name, patch in project.sounds.items() if not patch.layers],
        "has_transitions": bool(project.transitions),
        "has_queues": any(bus.queue for bus in project.buses.values()),
        "params": {
            name: {
                "range": list(param.range),
                "initial": param.value(param.share(param.initial)),
                "labels": list(param.labels),
            }
            for name, param in project.params.items()
        },
    }


def _each_bad_file(server: Server) -> object:
    problems = server.conductor.recordings.problems(), server.sound_files.songs.problems()
    return each_edit(server), server.project.origin.problems, problems


@part("files", seconds=0.5, stamp=_each_bad_file)
def files(server: Server) -> State:
    """Those that cannot be played, whether loading or decoding found that out, and their sounds."""
    status, bad = server.sound_files.status(), server.conductor.recordings.bad_files()
    sounds = server.project.sounds.items() if bad else ()
    return {
        "bad_files": status["bad_files"],
        "file_errors": status["file_errors"],
        "bad_sounds": [
            name
            for name, patch in sounds
            if any(file in bad for layer in patch.recorded for file in layer.file)
        ],
    }


def _own(project: Project, kind: str) -> dict[str, None]:
    """What the project names, with the files in its folders of samples and the parameters of its beds.

    If it has no tracks but starts some, the built-in ones count too.
    """
    own = project.origin.own
    names = dict.fromkeys(own.get(kind, ()))
    if kind == "sounds":
        names |= dict.fromkeys(sorted(name for name in project.sounds if "/" in name))
    if kind == "params":
        layers = (layer for bed in own.get("beds", ()) for layer in project.beds[bed].layers)
        names |= dict.fromkeys(move.param for layer in layers for move in layer.moves)
    if kind == "tracks" and not names:
        lines = [
            *chain(*project.actions.values()),
            *(each.command or "" for each in project.controls.values()),
        ]
        names = dict.fromkeys(project.tracks if any("/beat/start" in line for line in lines) else ())
    return names
