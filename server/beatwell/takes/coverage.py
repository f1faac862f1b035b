"""Which of a project's own sounds, beds, tracks, loops, snapshots and actions were never played."""

from collections.abc import Set
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from beatwell.project.model import Project

KINDS = ("sounds", "beds", "tracks", "loops", "snapshots", "actions")

Catalogue = dict[str, dict[str, list[str]]]
"""By kind: each own name, with the files of its folder that are sounds by themselves too."""


def catalogue_of(project: "Project") -> Catalogue:
    own = project.origin.own
    catalogue: Catalogue = {}
    for kind in KINDS:
        names = set(project.names(kind))
        catalogue[kind] = {name: [] for name in own.get(kind, ()) if name in names}
    sounds = catalogue["sounds"]
    for name in project.sounds:
        if name not in sounds and (folder := name.rpartition("/")[0]) in sounds:
            sounds[folder].append(name)
    return catalogue


def unplayed(catalogue: Catalogue, played: Set[tuple[str, str]]) -> dict[str, list[str]]:
    """`played` has kinds and names. A folder whose files are played by their own names is judged by file."""
    missing: dict[str, list[str]] = {kind: [] for kind in catalogue}
    for kind, names in catalogue.items():
        for name, files in names.items():
            if (kind, name) not in played:
                others = [file for file in files if (kind, file) not in played]
                missing[kind] += others if len(others) < len(files) else [name]
    return {kind: sorted(names) for kind, names in missing.items()}
