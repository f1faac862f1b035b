"""Checks between entries: every name that is used exists, and no name or id is ambiguous."""

import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import fields
from functools import partial
from itertools import chain

from beatwell.errors import escaped
from beatwell.project.buses import OUTPUT, Effect
from beatwell.project.container_checks import container_mistakes
from beatwell.project.controls import shared_sources
from beatwell.project.keys import Entry, KeyPath, Mistake, Use, canonical
from beatwell.project.mix_checks import mix_mistakes
from beatwell.project.model import Project
from beatwell.project.patches import Patch
from beatwell.project.transitions import transition_mistakes

_NAME = re.compile(r"(?!\d+$|-)([\w-]|[^\x00-\x7f]){1,64}")
"""Any printable character beyond ASCII is allowed, as many scripts spell with marks and signs."""
_TO = ("buses", "to")
NAME_RULE = "expected a name of up to 64 letters, digits, spaces, _ and -, not a number"


def is_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and name.isprintable()


def _is_path(name: str) -> bool:
    """A sound's name may have folders, as those of `samples/` do."""
    return (
        "/" in name
        and len(name) <= 128
        and all(is_name(each) or each.isdecimal() for each in name.split("/"))
    )


def broken_references(
    project: Project, written: Mapping[str, Patch], free_names: Container[str]
) -> Iterator[Mistake]:
    """`written` are the sounds and patterns that have YAML. `free_names` need not keep to `NAME_RULE`."""
    sections = {field.name: getattr(project, field.name) for field in fields(project)} | {"sounds": written}
    for kind, section in sections.items():
        for name in section if isinstance(section, dict) else ():
            if not (is_name(name) or (kind == "sounds" and (name in free_names or _is_path(name)))):
                yield Mistake((kind, name), NAME_RULE)
    for name, track in project.tracks.items():
        if canonical(track.title or name) != name:
            yield Mistake(("tracks", name, "title"), "expected its name, in any letter case and spacing")
        for key in ("parts", "stems", "sections"):
            bad_names = (each for each in getattr(track, key) if not is_name(each))
            yield from (Mistake(("tracks", name, key, each), NAME_RULE) for each in bad_names)
    for name, bus in project.buses.items():
        bad_names = (each for each in bus.effects if not is_name(each))
        yield from (Mistake(("buses", name, "effects", each), NAME_RULE) for each in bad_names)
    for kind in project.list_kinds():
        owners: dict[int, str] = {}
        for name, entry in (written if kind == "sounds" else getattr(project, kind)).items():
            if (id := getattr(entry, "id", None)) is not None and owners.setdefault(id, name) != name:
                yield Mistake((kind, name, "id"), f"{id} is already the id of {escaped(owners[id])}")
    yield from project.mistakes()
    yield from mix_mistakes(project)
    yield from shared_sources(project.controls)
    yield from container_mistakes(project)
    yield from transition_mistakes(project.transitions, project.tracks, project.library.folders)
    for path, kind, name in chain(_uses(sections, ()), _instruments_named_by_parts(project)):
        # A sound that names no reverb has the server's, whose mistake is reported once.
        is_default = kind == "reverbs" and path[0] != "server" and name == project.server.reverb
        section = "sounds" if kind == "instruments" else kind
        if not (name in getattr(project, section) or is_default or (path[::2], name) == (_TO, OUTPUT)):
            yield Mistake(path, partial(project.unknown, section, name))
        elif kind == "instruments" and project.sounds[name].kind:
            yield Mistake(
                path, f"{escaped(name)} is a container, and an instrument needs `layers` or a `file`"
            )


def _instruments_named_by_parts(project: Project) -> Iterator[Use]:
    """A written part with no `sound` plays the sound of its own name, if there is one."""
    for name, track in project.tracks.items():
        for key, part in track.parts.items():
            if part.notes and key in project.sounds and not (part.sound or key in project.music.parts):
                yield ("tracks", name, "parts", key), "instruments", key
    for name, loop in project.loops.items():
        if loop.notes and name in project.sounds and not (loop.sound or name in project.music.parts):
            yield ("loops", name), "instruments", name


def _uses(value: object, path: KeyPath, kind: str | None = None) -> Iterator[Use]:
    """Every name that is written under a key that was declared with `names`."""
    if isinstance(value, Effect):
        yield from value.uses(path)
    elif isinstance(value, Entry):
        for field in fields(value):  # type: ignore[arg-type]
            key, kind = field.name, field.metadata.get("names")
            if isinstance(inner := getattr(value, key), (Entry, dict, tuple)) or kind:
                yield from _uses(inner, (*path, key), kind)
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _uses(name if kind else inner, (*path, name), kind)
    elif type(value) is tuple:
        for index, inner in enumerate(value):
            yield from _uses(inner, (*path, index), kind)
    elif kind and value:
        yield path, kind, str(value)
