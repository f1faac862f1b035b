"""Reads the YAML files of one folder as one mapping of sections."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from beatwell.errors import Refusal, escaped_path, quoted, suggestion
from beatwell.project.document import Node, read_document
from beatwell.project.files import Finder
from beatwell.project.keys import canonical
from beatwell.project.migrations import YAML_VERSION, migrate_file
from beatwell.project.samples import SAMPLES
from beatwell.project.song_folders import SONGS

FOLDERS = ("patches", "config")
MAX_FILES = 256


class YamlFolder(NamedTuple):
    sections: Node
    files: list[Path]
    packs: set[str] | None
    """The packs that its files name, or None if it has no YAML."""


def is_project_file(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml") and not path.name.startswith(".")


def is_project(folder: Path) -> bool:
    named = Finder(folder).folders_named
    return any((folder / part).is_dir() for part in FOLDERS) or bool(named(SAMPLES) or named(SONGS))


def unread_files(folder: Path) -> list[Path]:
    """YAML at the top of a project, or one folder down, that may have been meant as a part of it."""
    others = (each for each in folder.iterdir() if each.name not in FOLDERS and not each.name.startswith("."))
    read = {os.path.realpath(file) for file in _yaml_files(folder, Finder(folder))}
    found = (file for each in others for file in (each, *each.glob("*")) if is_project_file(file))
    return sorted(file for file in found if os.path.realpath(file) not in read)


def _yaml_files(folder: Path, finder: Finder) -> list[Path]:
    """A file that is reached by two paths counts once."""
    files = sorted(filter(is_project_file, (folder / name for name in finder.walk(FOLDERS))))
    return sorted({os.path.realpath(file): file for file in reversed(files)}.values())


def read_folder(folder: Path, finder: Finder, known_packs: Collection[str] = ()) -> YamlFolder:
    if not is_project(folder):
        raise Refusal(
            f"{escaped_path(folder)}: not a project, as it has no patches, config, samples or songs folder; "
            "`beatwell init` makes one"
        )
    files = _yaml_files(folder, finder)
    if len(files) > MAX_FILES:
        raise Refusal(f"{escaped_path(folder)}: more than the limit of {MAX_FILES} YAML files")
    documents = [_sections(each) for each in map(read_document, files) if each.value is not None]
    named = [each.pop("packs") for each in documents if "packs" in each]
    items = (item for each in named for item in (each.value if isinstance(each.value, list) else [each]))
    packs = {_pack_name(item, known_packs) for item in items}
    sections: dict[str, Node] = {}
    for name, section in (each for document in documents for each in document.items()):
        known = sections.setdefault(name, section)
        if known is not section and isinstance(known.value, dict) and isinstance(section.value, dict):
            for entry in known.value.keys() & section.value.keys():
                again, first = section.value[entry], known.value[entry]
                raise Refusal(f"{again.where}: {quoted(again.written_key)} is already set at {first.where}")
            known.value = known.value | section.value
        elif isinstance(known.value, dict):
            sections[name] = section
    return YamlFolder(Node(sections, folder, 1), files, packs if documents else None)


def _sections(document: Node) -> dict[str, Node]:
    if (version := document.entries.pop("version", None)) is None:
        raise Refusal(f"{document.where}: version: missing; begin the file with `version: {YAML_VERSION}`")
    if not (number := re.fullmatch(rf"0*([1-{YAML_VERSION}])(\.0*)?", str(version.value))):
        raise Refusal(
            f"{version.where}: version: this Beatwell reads formats 1 to {YAML_VERSION}, "
            f"got {quoted(version.plain())}; a newer format needs a newer Beatwell"
        )
    migrate_file(document, int(number[1]))
    return {name: section for name, section in document.entries.items() if section.value is not None}


def _pack_name(item: Node, known: Collection[str]) -> str:
    if (name := canonical(str(item.plain()))) not in known:
        text = f"unknown pack {quoted(item.plain())}{suggestion(name, known)}"
        raise Refusal(f"{item.where}: packs: {text}; expected a list of any of: {', '.join(known)}")
    return name
