"""Finds a project's files, lays them over the defaults, and validates the whole."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from beatwell import DEFAULTS
from beatwell.errors import Refusal, escaped, quoted, suggestion
from beatwell.project.document import Node, key_of, read_document
from beatwell.project.fingerprint import fingerprint_of
from beatwell.project.keys import Mistake, canonical
from beatwell.project.mistakes import MISSING, of_validation
from beatwell.project.model import Project
from beatwell.project.references import broken_references

FORMAT_VERSION = 1
FOLDERS = ("patches", "config")
MAX_FILES = 256
_MISTAKES_SHOWN = 20

adapter: Callable[[type], TypeAdapter[Project]] = cache(TypeAdapter)


def read_project(model: type[Project], folder: Path | None) -> Project:
    """The defaults, with what `folder` adds or overrides. Refuses with every mistake's file and line."""
    tree = _read_folder(DEFAULTS)
    built_in_ids = _ids(tree, model.list_kinds())
    own = Node({}, DEFAULTS, 1) if folder is None else _read_folder(folder)
    tree = _laid_over(tree, own)
    try:
        project = adapter(model).validate_python(tree.plain())
    except ValidationError as error:
        raise _refusal(tree, of_validation(model, error.errors())) from None
    changed_ids = [
        Mistake((kind, name, "id"), f"a built-in id cannot change, as clients send it; it is {id}")
        for (kind, name), id in built_in_ids.items()
        if getattr(project, kind)[name].id != id
    ]
    if mistakes := [*changed_ids, *broken_references(project)]:
        raise _refusal(tree, mistakes)
    vars(project)["fingerprint"] = fingerprint_of(own.plain())
    return project


def fingerprint(project: Project) -> str:
    """Differs between projects with different values; comments and layout do not count."""
    return str(vars(project)["fingerprint"])


def is_project_file(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml") and not path.name.startswith(".")


def unread_files(folder: Path) -> list[Path]:
    """YAML at the top of a project, or one folder down, that may have been meant as a part of it."""
    others = (each for each in folder.iterdir() if each.name not in FOLDERS and not each.name.startswith("."))
    return sorted(file for each in others for file in (each, *each.glob("*")) if is_project_file(file))


def _read_folder(folder: Path) -> Node:
    files = sorted(file for part in FOLDERS for file in (folder / part).rglob("*") if is_project_file(file))
    if not any((folder / part).is_dir() for part in FOLDERS):
        raise Refusal(
            f"{folder}: not a project, as it has no patches or config folder; `beatwell init` makes one"
        )
    if len(files) > MAX_FILES:
        raise Refusal(f"{folder}: more than the limit of {MAX_FILES} YAML files")
    sections: dict[str, Node] = {}
    for file in files:
        for name, section in _sections(file).items():
            known = sections.setdefault(name, section)
            if known is not section and isinstance(known.value, dict) and isinstance(section.value, dict):
                for entry in known.value.keys() & section.value.keys():
                    again, first = section.value[entry], known.value[entry]
                    raise Refusal(
                        f"{again.where}: {quoted(again.written_key)} is already set at {first.where}"
                    )
                known.value = known.value | section.value
            elif isinstance(known.value, dict):
                sections[name] = section
    if (tracks := sections.get("tracks")) and isinstance(tracks.value, dict):
        for track in tracks.value.values():
            if isinstance(track.value, dict) and "id" in track.value:
                track.value = {"title": replace(track, value=track.written_key)} | track.value
    return Node(sections, folder, 1)


def _sections(file: Path) -> dict[str, Node]:
    document = read_document(file)
    if document.value is None:
        return {}
    if not isinstance(document.value, dict) or "version" not in document.value:
        raise Refusal(f"{document.where}: version: missing; begin the file with `version: {FORMAT_VERSION}`")
    version = document.value.pop("version")
    if not (isinstance(version.value, str) and re.fullmatch(rf"0*{FORMAT_VERSION}(\.0*)?", version.value)):
        raise Refusal(
            f"{version.where}: version: this Beatwell reads format {FORMAT_VERSION}, "
            f"got {quoted(version.plain())}; a newer format needs a newer Beatwell"
        )
    return {name: section for name, section in document.value.items() if section.value is not None}


def _ids(tree: Node, kinds: Iterable[str]) -> dict[tuple[str, str], int]:
    sections = tree.plain()
    return {
        (kind, canonical(name)): int(entry["id"])
        for kind in sections.keys() & kinds
        for name, entry in sections[kind].items()
        if "id" in entry
    }


def _laid_over(base: Node, top: Node) -> Node:
    """Mappings merge key by key; anything else replaces."""
    if not (isinstance(base.value, dict) and isinstance(top.value, dict)):
        return top
    own = {name: _laid_over(base.value.get(name, node), node) for name, node in top.value.items()}
    return replace(top, value=base.value | own)


def _refusal(tree: Node, mistakes: Iterable[Mistake]) -> Refusal:
    lines = list(dict.fromkeys(_located(tree, mistake) for mistake in mistakes))
    if len(lines) > _MISTAKES_SHOWN:
        lines[_MISTAKES_SHOWN:] = [f"and {len(lines) - _MISTAKES_SHOWN} more"]
    return Refusal("\n".join(lines))


def _located(node: Node, mistake: Mistake) -> str:
    path, hint = "", ""
    if mistake.text == MISSING and len(mistake.path) == 3:  # it may be an override of a misspelt name
        section, entry = node.plain()[mistake.path[0]], str(mistake.path[1])
        hint = suggestion(entry, (name for name in map(canonical, section) if name != canonical(entry)))
    for step in mistake.path:
        name = str(step)
        if isinstance(node.value, dict) and key_of(name) in node.value:
            node = node.value[key_of(name)]
            name = node.written_key or name
        elif isinstance(node.value, list) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
        path += f"[{step}]" if isinstance(step, int) else f".{escaped(name)}"
    return f"{node.where}: {path[1:]}: {mistake.text}{hint}"
