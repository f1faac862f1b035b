"""Lays a project's files over the built-in YAML and that of its packs, and validates the whole."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial, reduce
from hashlib import sha256
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from beatwell import DEFAULTS
from beatwell.errors import Refusal, escaped, escaped_path, first_lines
from beatwell.project.document import Node, key_of, laid_over
from beatwell.project.files import Finder, Watched
from beatwell.project.folders import YamlFolder, read_folder
from beatwell.project.keys import Mistake, canonical
from beatwell.project.languages import read_languages
from beatwell.project.library import Library, read_library
from beatwell.project.loops import read_loops
from beatwell.project.migrations import migrate_project
from beatwell.project.mistakes import MISSING, of_validation
from beatwell.project.model import Origin, Project, project_type
from beatwell.project.name_index import NameIndex
from beatwell.project.references import broken_references
from beatwell.project.samples import SAMPLES, SampleFolder
from beatwell.project.song_reading import Measure, read_songs
from beatwell.project.sound_reading import SoundReader

_NOTHING = Node({}, DEFAULTS, 1)

adapter: Callable[[type], TypeAdapter[Project]] = cache(TypeAdapter)


def read_project(
    known_packs: Sequence[Any],
    folder: Path | None,
    measure: Measure,
    parse_commands: Callable[[Project], Iterable[Mistake]] = lambda _project: (),
) -> Project:
    """The defaults, with what `folder` adds or overrides. Refuses with every mistake's file and line.

    `known_packs` are subclasses of `engine.pack.Pack`. `parse_commands` runs once nothing else is wrong.
    """
    finder, names = Finder(folder or DEFAULTS), [pack.name for pack in known_packs]
    own = read_folder(folder, finder, names) if folder else YamlFolder(_NOTHING, [], None)
    absent = tuple(pack for pack in known_packs if own.packs is not None and pack.name not in own.packs)
    model = project_type(tuple(pack for pack in known_packs if pack not in absent))
    roots = {"": DEFAULTS} | {pack.name: pack.folder for pack in known_packs if pack.folder}
    finders = {name: Finder(root) for name, root in roots.items()}
    layers = {name: read_folder(root, finders[name]).sections for name, root in roots.items()}
    absent_names = _pack_of_each_name({pack.name: layers.pop(pack.name, _NOTHING) for pack in absent})
    built_in = reduce(_with_titles, layers.values(), _NOTHING)
    built_in_values, own_values = built_in.plain(), own.sections.plain()
    tree = _with_titles(built_in, own.sections)
    migrate_project(tree)
    values = tree.plain()
    digest = _hash(values)
    samples = SampleFolder(finder, finder.folders_named(SAMPLES) if folder else ())
    sounds = SoundReader(values.get("sounds"), samples)
    if mistakes := list(sounds.patterns.mistakes()):
        raise _refusal(tree, mistakes)
    try:
        sounds.prepare(own_values.get("sounds"))
        project = adapter(model).validate_python(values, context=finder)
        sounds.finish(project)
        languages = read_languages(finder, samples.name_of_file) if folder else {}
    except ValidationError as error:
        mistakes = of_validation(model, absent, error.errors(include_url=False))
        raise _refusal(tree, sounds.without_repeats(mistakes)) from None
    except ValueError as error:
        raise Refusal(f"{escaped_path(folder)}: {error}") from None
    own_yaml = [file.relative_to(own.sections.file).as_posix() for file in own.files]
    own_names = {kind: tuple(map(canonical, entries)) for kind, entries in own_values.items()}
    own_sounds = [*own_names.get("sounds", ()), *sorted(samples.names.difference(samples.variations))]
    own_names["sounds"] = tuple(dict.fromkeys(filter(project.sounds.__contains__, own_sounds)))
    own_names["languages"] = tuple(languages)
    song_mistakes = list(read_songs(project.tracks, measure, finder))
    library = read_library(finder, measure, model.track_type(), project.tracks) if folder else Library()
    own_names["tracks"] = (*own_names.get("tracks", ()), *library.folders)
    stamps = {name: file.stamp for name, file in finder.files.items() if file.stamp}
    paths = (*own_yaml, *stamps, *finder.unstamped)
    vars(project)["origin"] = Origin(
        f"{_hash([own_values, list(layers)])[:16]}_{_hash(built_in_values)[:8]}",
        _hash(
            [
                digest,
                "".join(paths[len(own_yaml) :]),
                hash(tuple(stamps.values())),
                list(languages),
                samples.problems,
                library.problems,
            ]
        ),
        tuple(samples.problems),
        paths,
        finder.watched().joined(reduce(Watched.joined, map(Finder.watched, finders.values()))),
        own_names if folder else {},
        absent,
        absent_names,
        languages,
        sounds.unmatched(),
        library,
    )
    changed_ids = [
        Mistake((kind, key, "id"), f"a built-in id cannot change, as clients send it; it is {entry['id']}")
        for kind in built_in_values.keys() & model.list_kinds()
        for key, entry in built_in_values[kind].items()
        if "id" in entry and getattr(project, kind)[canonical(key)].id != int(entry["id"])
    ]
    mistakes = [
        *song_mistakes,
        *read_loops(project.loops, measure),
        *changed_ids,
        *sounds.without_repeats(
            broken_references(project, sounds.written, {*samples.names, *sounds.patterns.values})
        ),
    ]
    bad_files = {name: track.song.problem for name, track in project.tracks.items() if track.song.problem}
    if mistakes := mistakes or list(parse_commands(project)):
        # The YAML may name the parts of a MIDI file that could not be read.
        raise _refusal(
            tree, [*(Mistake(("tracks", name), text) for name, text in bad_files.items()), *mistakes]
        )
    bad_loops = filter(None, (loop.track.song.problem for loop in project.loops.values()))
    problems = (*samples.problems, *bad_files.values(), *bad_loops, *library.problems)
    vars(project)["origin"] = project.origin._replace(problems=problems)
    for track in project.tracks.values():
        vars(track)["title"] = escaped(track.title, len(track.title))  # replies show it as it stands
    return project


def _with_titles(base: Node, top: Node) -> Node:
    """Lays `top` over `base`. A track that it adds is titled as its key is spelled."""
    for name, track in top.entries.get("tracks", _NOTHING).entries.items():
        if track.entries and (track.find("id") or not base.find("tracks", name)):
            track.value = {"title": replace(track, value=track.written_key)} | track.entries
    return laid_over(base, top)


def _pack_of_each_name(packs: Mapping[str, Node]) -> dict[tuple[str, str], str]:
    return {
        (kind, canonical(str(name))): pack
        for pack, sections in packs.items()
        for kind, section in sections.entries.items()
        for key, entry in section.entries.items()
        for name in (key, entry.entries.get("id", _NOTHING).value)
        if name
    }


def _hash(values: object) -> str:
    return sha256(json.dumps(values).encode()).hexdigest()


def _refusal(tree: Node, mistakes: Iterable[Mistake]) -> Refusal:
    """Only the mistakes that are shown are worded, since each suggestion searches many names."""
    return Refusal(first_lines(list(dict.fromkeys(mistakes)), partial(_located, tree)))


def _located(node: Node, mistake: Mistake) -> str:
    path, parents = "", []
    text = mistake.text if isinstance(mistake.text, str) else str(mistake.text())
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
