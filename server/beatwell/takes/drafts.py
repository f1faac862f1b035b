"""How commands write files, so that one that is refused, fails or is stopped changes none."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


def has_twins(paths: Iterable[Path]) -> bool:
    """Whether two of them are one file, by any link. A device such as /dev/null may be named twice."""
    files: list[object] = []
    for path in paths:
        if not path.exists():
            files.append(os.path.realpath(path))
        elif path.is_file():
            files.append((path.stat().st_dev, path.stat().st_ino))
    return len(set(files)) < len(files)


@contextmanager
def reserving(paths: Iterable[Path], folders: Iterable[Path] = ()) -> Iterator[None]:
    """Makes the folders, and makes sure that each file can be written. It empties none.

    If that or the body fails, the files and folders that it made are removed.
    """
    with ExitStack() as undo:
        for folder in folders:
            for each in reversed((folder, *folder.parents)):
                if not each.is_dir():
                    each.mkdir()
                    undo.callback(_remove, each)
        for path in paths:
            if not path.exists():
                path.open("ab").close()
                undo.callback(_remove, Path(os.path.realpath(path)))
            elif path.is_file() or path.is_dir():
                path.open("ab").close()
            elif not os.access(path, os.W_OK):  # opening a pipe and closing it would end its reader
                raise OSError(errno.EACCES, os.strerror(errno.EACCES), str(path))
        yield
        undo.pop_all()


@contextmanager
def drafting(paths: Iterable[Path], folders: Iterable[Path] = ()) -> Iterator[dict[Path, Path]]:
    """Gives the file to write for each. A file that exists is replaced only if the body ends well."""
    paths = list(dict.fromkeys(paths))
    old = {path for path in paths if path.is_file()}
    with reserving(paths, folders), ExitStack() as cleanup:
        drafts = {path: _draft_for(path, cleanup) if path in old else path for path in paths}
        try:
            yield drafts
        except OSError as error:
            error.filename = {str(d): path for path, d in drafts.items()}.get(error.filename, error.filename)
            raise
        for path, draft in drafts.items():
            if draft != path:
                with suppress(OSError):  # some file systems have no modes
                    shutil.copymode(path, draft)
                draft.replace(os.path.realpath(path))


def _draft_for(path: Path, cleanup: ExitStack) -> Path:
    """A file in a folder that takes no new ones is written in place."""
    folder = Path(os.path.realpath(path)).parent
    if not os.access(folder, os.W_OK):
        return path
    draft = folder / f".beatwell-{secrets.token_hex(8)}{path.suffix}"
    cleanup.callback(_remove, draft)
    return draft


def _remove(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            path.rmdir()
        else:
            path.unlink()
