"""Decides what a command may write, and writes it so that a failure or a kill leaves no partial file."""

import errno
import io
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from beatwell.errors import Refusal, escaped_path
from beatwell.project.model import Project

_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


def check_outputs(
    paths: Iterable[Path],
    project: Project,
    folder: Path | None,
    sheet: Path | None = None,
    why_kept: Callable[[Path], str | None] = lambda _: None,
) -> None:
    """Refuses outputs that would replace one another, the cue sheet, or a file of the project in `folder`.

    No flag overrides that. `why_kept` is asked about each other output that exists, and may refuse it too.
    An output that is a folder stands for all that it holds. A device such as /dev/null is always allowed.
    """
    paths = [path for path in paths if not _is_device(path)]
    if not paths:
        return
    files = [*project.origin.watched.files, *(str(folder / name) for name in project.origin.files if folder)]
    inputs = dict.fromkeys(map(os.path.realpath, files), "one of the project's files")
    if sheet:
        inputs[os.path.realpath(sheet)] = "the cue sheet"
    taken = {_identity(path): role for path, role in inputs.items()}
    for path in paths:
        role = taken.get(_identity(path))
        if path.is_dir() and any(Path(each).is_relative_to(path.resolve()) for each in inputs):
            role = "a folder with the project's files"
        if role:
            raise Refusal(f"{escaped_path(path)} is {role}, and outputs need a file of their own")
        taken[_identity(path)] = "named for two outputs"
    for path in paths:
        if path.exists() and (reason := why_kept(path)):
            raise Refusal(f"{escaped_path(path)} {reason}")


def _identity(path: str | Path) -> object:
    """The same for every link to a file, and for every spelling of its name."""
    try:
        stat = os.stat(path)
    except (OSError, ValueError):
        return os.path.realpath(path)
    return stat.st_dev, stat.st_ino


def wav_path(folder: Path, name: str) -> Path:
    """The WAV for a sound, track or bus: inside the folder whatever its name. A slash makes a subfolder."""
    for part in name.split("/"):
        is_special = not part.strip(".") or (os.name == "nt" and _WINDOWS_DEVICE.fullmatch(part))
        folder /= f"{part}_" if is_special else part
    return folder.with_name(f"{folder.name}.wav")


def first_free(paths: list[Path]) -> list[Path]:
    """These paths if none exists. Otherwise all with one number, the lowest that is free: take-2.wav."""
    numbered, number = paths, 1
    while any(os.path.lexists(path) and not _is_device(path) for path in numbered):
        number += 1
        numbered = [path if _is_device(path) else path.with_stem(f"{path.stem}-{number}") for path in paths]
    return numbered


def _is_device(path: Path) -> bool:
    """Or a pipe. It is written in place, and holds nothing that could be lost."""
    return path.exists() and not (path.is_file() or path.is_dir())


class _NamingFile(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            raise OSError(error.errno, error.strerror, self.name) from None


def open_output(path: Path) -> BinaryIO:
    """As `open(path, "wb")`, but the error of a failed write, as on a full disk, names the file."""
    return io.BufferedWriter(_NamingFile(str(path), "w"))


@contextmanager
def reserving(paths: Iterable[Path]) -> Iterator[None]:
    """For files that are written in place. Checks that each can be written, and empties none.

    If that or the body fails, the files that it made are removed.
    """
    with ExitStack() as undo:
        for path in paths:
            if _is_new(path):
                path.open("ab").close()
                undo.callback(_remove, Path(os.path.realpath(path)))
        yield
        undo.pop_all()


@contextmanager
def drafting(paths: Iterable[Path], folders: Iterable[Path] = ()) -> Iterator[dict[Path, Path]]:
    """Makes the folders, and gives a hidden draft to write in place of each file.

    The drafts get their final names only if the body ends well. Otherwise they and the new folders go.
    """
    drafts: dict[Path, Path] = {}
    try:
        with ExitStack() as undo:
            for folder in folders:
                for each in reversed((folder, *folder.parents)):
                    if not each.is_dir():
                        each.mkdir()
                        undo.callback(_remove, each)
            for path in dict.fromkeys(paths):
                drafts[path] = path
                if _is_new(path) or path.is_file():
                    drafts[path] = Path(os.path.realpath(path)).with_name(f".beatwell-{secrets.token_hex(8)}")
                    undo.callback(_remove, drafts[path])
                    drafts[path].touch()
            yield drafts
            for path, draft in drafts.items():
                if draft != path:
                    with suppress(OSError):  # the file is new, or its file system has no modes
                        shutil.copymode(path, draft)
                    draft.replace(os.path.realpath(path))
            undo.pop_all()
    except OSError as error:
        for path, draft in drafts.items():
            if str(error.filename) == str(draft):
                error.filename = str(path)
        raise


def _is_new(path: Path) -> bool:
    """Raises an OSError for a name that is not valid, or for a file that exists and cannot be written."""
    try:
        path.stat()
    except FileNotFoundError:
        return True
    if not _is_device(path):
        path.open("ab").close()
    elif not os.access(path, os.W_OK):  # opening a pipe and closing it would end its reader
        raise OSError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    return False


def _remove(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            path.rmdir()
        else:
            path.unlink()
