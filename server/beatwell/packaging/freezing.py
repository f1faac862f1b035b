"""The recipe that PyInstaller follows. It runs in PyInstaller's own process."""

import ctypes.util
import os
import re
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.depend.bindepend import resolve_library_path

from beatwell import DEFAULTS
from beatwell.errors import Refusal
from beatwell.packaging import layout, notices
from beatwell.packaging.elf import compacted

Entry = tuple[str, str, str]
"""As PyInstaller lists a file: its name in the package, its path here, and its kind."""

_PACKAGE = Path(__file__).resolve().parents[1]

_LEFT_OUT_MODULES = (
    # Beatwell's own tools, and what only they use.
    *(f"beatwell.cli.{name}" for name in ("demo", "render", "init", "check", "bake", "package")),
    *("beatwell.demo", "beatwell.takes.plot", "matplotlib", "PIL", "rich", "pygments", "PyInstaller"),
    # Under the GPL, or with a library that is as strict.
    *("aalink", "readline", "_gdbm", "_dbm", "supriya_midi", "jack"),
    # Imported only if they are there, or only by parts that are never used.
    *("pyo._pyo64", "pyo.editor", "wx", "tkinter", "_tkinter", "trio", "uvloop", "mypy", "pydantic.v1"),
    *("scipy", "psutil", "pytest", "_pytest", "hypothesis", "setuptools", "pkg_resources", "distutils"),
    *("numpy.f2py", "numpy.testing", "pydoc", "unittest", "doctest", "pdb", "xmlrpc", "charset_normalizer"),
    *("sqlite3", "curses", "_curses", "lzma", "_lzma", "bz2", "_bz2", "_uuid", "tzdata"),
)
_LEFT_OUT_FILES = re.compile(
    # Every Linux has these. Its ALSA knows its sound server, and loads plug-ins that need its own runtime.
    r"^lib(asound|stdc\+\+|gcc_s|mvec)\.so"
    # `_linux_audio` brings these, without the database that Debian's JACK needs.
    r"|^lib(portaudio\.so|jack\.so|db-)"
    # ASIO has a licence of its own, and the others are for other machines or for building.
    r"|(-asio|32bit|arm64)\.dll$|\b(yasm|pkgconf)[^/\\]*\.dll$"
    # On Windows, sounddevice brings PortAudio for macOS too.
    + (r"|\.dylib$" if sys.platform == "win32" else "")
)


def _own_modules() -> Iterator[str]:
    """Many are imported by name, or run as workers, where PyInstaller cannot see it."""
    for file in _PACKAGE.rglob("*.py"):
        name = ".".join(file.relative_to(_PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
        if not name.startswith(("beatwell.packaging.", *_LEFT_OUT_MODULES)):
            yield name


def _own_files() -> Iterator[tuple[str, str]]:
    """Each with its folder in the package."""
    for file in _PACKAGE.rglob("*"):
        if file.is_file() and file.suffix not in (".py", ".pyc"):
            yield str(file), str(file.parent.relative_to(_PACKAGE.parent))
    if not DEFAULTS.is_relative_to(_PACKAGE):  # a checkout keeps them at its top
        for folder in ("patches", "config", "clients/web"):
            yield str(DEFAULTS / folder), f"beatwell/defaults/{folder}"


def _linux_audio() -> list[Entry]:
    """Few players have PortAudio. It needs a JACK library, and pyo's has the fewest needs of its own."""
    name, pyo = ctypes.util.find_library("portaudio"), find_spec("pyo")
    if not (name and (portaudio := resolve_library_path(name))):
        raise Refusal("PortAudio must be installed, to go in the package: `sudo apt install libportaudio2`")
    assert pyo and pyo.origin
    jack = next(Path(pyo.origin).parents[1].glob("pyo.libs/libjack*"), None)
    jack_path = str(jack) if jack else resolve_library_path("libjack.so.0")
    return [(name, portaudio, "BINARY"), *([("libjack.so.0", jack_path, "BINARY")] if jack_path else [])]


def _is_kept(entry: Entry) -> bool:
    name, _, kind = entry
    # Copying and zipping spoil links, and on Linux each library finds its own without them.
    return not _LEFT_OUT_FILES.search(name) and not (kind == "SYMLINK" and sys.platform == "linux")


def _uncompiled(entry: Entry) -> Entry:
    """zeroconf's extensions take 3 MB, and only speed up the Python source that lies beside them."""
    name, path, kind = entry
    if kind != "EXTENSION" or Path(name).parts[0] != "zeroconf":
        return entry
    source = Path(name).name.partition(".")[0] + ".py"
    return str(Path(name).with_name(source)), str(Path(path).with_name(source)), "DATA"


def freeze(folder: Path) -> None:
    # On Windows, conda's Python keeps its libraries here, which is on the PATH only once it is activated.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.base_prefix, "Library", "bin")), *os.get_exec_path()])
    analysis = Analysis(
        [str(_PACKAGE / "cli" / "packaged.py")],
        pathex=[str(_PACKAGE.parent)],
        datas=list(_own_files()),
        hiddenimports=[*_own_modules(), "_cffi_backend"],
        excludes=list(_LEFT_OUT_MODULES),
        # As separate files and not in the program's archive, so that they can be replaced.
        module_collection_mode=dict.fromkeys(notices.lgpl_packages(), "pyc"),
        optimize=2,  # without docstrings, which take megabytes in each process
    )
    # Beatwell's own docstrings are its help.
    modules = [
        (name, path, "PYMODULE" if name.startswith("beatwell") else kind)
        for name, path, kind in analysis.pure
    ]
    files = [_uncompiled(entry) for entry in (*analysis.binaries, *analysis.datas) if _is_kept(entry)]
    if sys.platform == "linux":
        files += _linux_audio()
    text = notices.notices((name, path) for name, path, _ in [*modules, *files] if path)
    program = EXE(
        PYZ(modules),
        analysis.scripts,
        [("X utf8", None, "OPTION")],
        exclude_binaries=True,
        name="beatwell",
        contents_directory=layout.RUNTIME,
        upx=False,
    )
    COLLECT(program, files, name=folder.name, upx=False)
    (folder / layout.NOTICES).write_text(text, encoding="utf-8")
    for library in (folder / layout.RUNTIME).rglob("*.so*") if sys.platform == "linux" else ():
        library.write_bytes(compacted(library.read_bytes()))


def main(destination: str) -> None:
    try:
        freeze(Path(destination, layout.BUILT))
    except Refusal as refusal:
        sys.exit(str(refusal))
