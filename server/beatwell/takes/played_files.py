"""Compares the sound files that a journal noted with those that a replay of it finds."""

from collections.abc import Callable, Iterator, Mapping

from beatwell.errors import Refusal, escaped_path
from beatwell.project.model import Project
from beatwell.sources.file_cache import Decoding, Recording
from beatwell.sources.file_layers import decodings


def changed_files(played: Mapping[str, set[str]], project: Project) -> Iterator[str]:
    """`played` has, for each file's name, the hashes that it was played with. Yields a warning for each."""
    if not played:
        return
    from beatwell.sources.importing import hash_of  # the decoders are slow to load

    files = {wanted.file.name: wanted.file for wanted in decodings(project)}
    for language in project.languages.values():
        files |= {name: language.file(name) for name in language.stand_ins.values() if name in played}
    for name, hashes in played.items():
        try:
            if name not in files:
                raise Refusal("it is no longer in the project")
            if hashes != {hash_of(files[name])}:
                raise Refusal("it has changed")
        except Refusal as refusal:
            yield f"this journal played {escaped_path(name)}, and may sound different now: {refusal}"


def warning_of_new_files(
    played: Mapping[str, set[str]], warn: Callable[[str], None]
) -> Callable[[Decoding, Recording], None]:
    """A `Recordings.on_first_use` that warns of a file which the take did not play."""

    def on_first_use(wanted: Decoding, _: Recording) -> None:
        if wanted.file.name not in played:
            warn(f"the replay plays {wanted.file}, which the journal's own take did not")

    return on_first_use
