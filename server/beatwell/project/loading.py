"""Finds a project's files, lays them over the defaults, and validates the whole."""

import json
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from beatwell import DEFAULTS
from beatwell.errors import Refusal, escaped, escaped_path, first_lines, quoted
from beatwell.project.document import Node, key_of, read_document
from beatwell.project.files import Finder
from beatwell.project.fingerprint import fingerprint_of
from beatwell.project.keys import Mistake, canonical
from beatwell.project.mistakes import MISSING, of_validation
from beatwell.project.model import Origin, Project
from beatwell.project.name_index import NameIndex
from beatwell.project.references import broken_references
from beatwell.project.samples import SampleFolder, sample_folders
from beatwell.project.song_reading import Measure, read_songs

FORMAT_VERSION = 1
FOLDERS = ("patches", "config")
MAX_FILES = 256

adapter: Callable[[type], TypeAdapter[Project]] = cache(TypeAdapter)


def read_project(
    model: type[Project],
    folder: Path | None,
    measure: Measure,
    last_check: Callable[[Project], Iterable[Mistake]] = lambda _project: (),
) -> Project:
    """The defaults, with what `folder` adds or overrides. Refuses with every mistake's file and line.

    `last_check` is given a project in which nothing else is wrong.
    """
    built_in_finder, finder = Finder(DEFAULTS), Finder(folder or DEFAULTS)
    built_in = _read_folder(DEFAULTS, built_in_finder)
    own = Node({}, DEFAULTS, 1) if folder is None else _read_folder(folder, finder)
    tree, samples = _laid_over(built_in, own), SampleFolder(finder, sample_folders(finder) if folder else ())
    built_in_values, own_values, values = built_in.plain(), own.plain(), tree.plain()
    values_hash = _hash(values)
    try:
        samples.complete(values.get("sounds"), own_values.get("sounds"))
        project = adapter(model).validate_python(values, context=finder)
        samples.add_the_rest(project)
    except ValidationError as error:
        raise _refusal(tree, of_validation(model, error.errors(include_url=False))) from None
    except ValueError as error:
        raise Refusal(f"{escaped_path(folder)}: {error}") from None
    changed_ids = [
        Mistake((kind, name, "id"), f"a built-in id cannot change, as clients send it; it is {id}")
        for (kind, name), id in _ids(built_in_values, model.list_kinds()).items()
        if getattr(project, kind)[name].id != id
    ]
    if mistakes := [
        *read_songs(project.tracks, measure),
        *changed_ids,
        *broken_references(project, samples.names),
    ]:
        raise _refusal(tree, mistakes)
    if mistakes := list(last_check(project)):
        raise _refusal(tree, mistakes)
    for track in project.tracks.values():
        vars(track)["title"] = escaped(track.title, len(track.title))  # replies show it as it stands
    own_yaml = [file.relative_to(folder).as_posix() for file in _yaml_files(folder, finder)] if folder else []
    vars(project)["origin"] = Origin(
        f"{fingerprint_of(own_values)}_{_hash(built_in_values)[:8]}",
        _hash([values_hash, list(finder.files.values()), samples.problems]),
        tuple(samples.problems),
        (*own_yaml, *(file.name for file in finder.files.values() if file.stamp)),
        finder.watched().joined(built_in_finder.watched()),
        tuple(map(canonical, own_values.get("sounds", ()))),
        _own_names(own_values, samples.names) if folder else {},
    )
    return project


def _own_names(sections: dict[str, Any], samples: Iterable[str]) -> dict[str, tuple[str, ...]]:
    own = {kind: tuple(map(canonical, entries)) for kind, entries in sections.items()}
    return own | {"sounds": tuple(dict.fromkeys([*own.get("sounds", ()), *sorted(samples)]))}


def fingerprint(project: Project) -> str:
    """Differs between projects with different YAML values; comments and layout do not count."""
    return project.origin.fingerprint


def is_project_file(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml") and not path.name.startswith(".")


def is_project(folder: Path) -> bool:
    return any((folder / part).is_dir() for part in FOLDERS) or bool(sample_folders(Finder(folder)))


def unread_files(folder: Path) -> list[Path]:
    """YAML at the top of a project, or one folder down, that may have been meant as a part of it."""
    others = (each for each in folder.iterdir() if each.name not in FOLDERS and not each.name.startswith("."))
    read = {os.path.realpath(file) for file in _yaml_files(folder, Finder(folder))}
    found = (file for each in others for file in (each, *each.glob("*")) if is_project_file(file))
    return sorted(file for file in found if os.path.realpath(file) not in read)


def _hash(values: object) -> str:
    return sha256(json.dumps(values).encode()).hexdigest()


def _yaml_files(folder: Path, finder: Finder) -> list[Path]:
    """One that is reached by two paths counts once."""
    files = sorted(filter(is_project_file, (folder / name for name in finder.walk(FOLDERS))))
    return sorted({os.path.realpath(file): file for file in reversed(files)}.values())


def _read_folder(folder: Path, finder: Finder) -> Node:
    if not is_project(folder):
        raise Refusal(
            f"{escaped_path(folder)}: not a project, as it has no patches, config or samples folder; "
            "`beatwell init` makes one"
        )
    files = _yaml_files(folder, finder)
    if len(files) > MAX_FILES:
        raise Refusal(f"{escaped_path(folder)}: more than the limit of {MAX_FILES} YAML files")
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


def _ids(sections: dict[str, Any], kinds: Iterable[str]) -> dict[tuple[str, str], int]:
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
    """Only those that are shown are put into words, as a suggestion looks through many names."""
    return Refusal(first_lines(list(dict.fromkeys(mistakes)), partial(_located, tree)))


def _located(node: Node, mistake: Mistake) -> str:
    path, parents = "", []
    text = mistake.text if isinstance(mistake.text, str) else mistake.text()
    for step in mistake.path:
        name = str(step)
        parents.append(node.value)
        if isinstance(node.value, dict) and key_of(name) in node.value:
            node = node.value[key_of(name)]
            name = node.written_key or name
        elif isinstance(node.value, list) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
        path += f"[{step}]" if isinstance(step, int) else f".{escaped(name)}"
    if text.startswith(MISSING) and len(parents) == 3 and isinstance(section := parents[1], dict):
        # It may be an override of a misspelt name.
        text += NameIndex(dict.fromkeys(map(canonical, section))).suggestion(canonical(str(mistake.path[1])))
    return f"{node.where}: {path[1:]}: {text}"
