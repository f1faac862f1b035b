"""What `check` warns of: things that load and play, but were probably not meant."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from beatwell.errors import escaped_path, quoted
from beatwell.project.files import Finder, is_audio
from beatwell.project.languages import LOCALIZED
from beatwell.project.model import Project
from beatwell.project.samples import SAMPLES


def missing_lines(project: Project) -> Iterator[str]:
    """A line is a file that any language has, or that shares a subfolder or a bus's queue with such a file.

    A language with no files at all is taken for that of `samples/`.
    """
    languages = [language for language in project.languages.values() if language.stand_ins]
    translated = {path for language in languages for path in language.stand_ins}
    groups: defaultdict[str, set[str]] = defaultdict(set)
    for patch in project.sounds.values() if languages else ():
        queue = next((bus for bus in project.lineage(patch.bus) if project.buses[bus].queue), None)
        for file in (file for layer in patch.layers for file in layer.file):
            folder = file.name.rpartition("/")[0]
            for group in filter(None, (queue, folder if "/" in folder else None)):
                groups[group].add(file.name)
    lines = translated.union(*(paths for paths in groups.values() if not paths.isdisjoint(translated)))
    for path in sorted(line for line in lines if line.lower().startswith(f"{SAMPLES}/")):
        if lacking := [escaped_path(each.folder) for each in languages if path not in each.stand_ins]:
            yield f"{escaped_path(path)} is missing from {' and '.join(lacking)}, and plays there as it is"


def unused_files(project: Project, folder: Path) -> Iterator[str]:
    """The sound files under the project's folder that no sound, track or reverb plays.

    `tests/` is left out, since golden takes lie there.
    """
    finder = Finder(folder)
    used = {file.name for patch in project.sounds.values() for layer in patch.layers for file in layer.file}
    for language in project.languages.values():
        used.update([name for original, name in language.stand_ins.items() if original in used])
    used.update(path for path in project.origin.files if not path.lower().startswith(f"{LOCALIZED}/"))
    tops = [
        (path, is_folder)
        for name, path, is_folder in finder.listing("")
        if name[0] != "." and name != "tests"
    ]
    for top, is_folder in tops:
        paths = finder.audio_under(top) if is_folder else filter(is_audio, [top])
        cause = f"{SAMPLES}/ has no such line" if top.lower() == LOCALIZED else "nothing names it"
        yield from (f"{escaped_path(path)} is not used, as {cause}" for path in paths if path not in used)


def unmatched_patterns(project: Project) -> Iterator[str]:
    return (
        f"the pattern {quoted(pattern)} matches no sound" for pattern in project.origin.unmatched_patterns
    )
