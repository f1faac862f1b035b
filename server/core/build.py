"""Compiles the core into the package. Installing runs it, and so does `python server/core/build.py`."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cffi
import cffi.recompiler

SOURCE = Path(__file__).resolve().parent
BUILT = SOURCE.parent / "beatwell" / "renderer" / "built"

# No contraction and no fast-math, so that every build gives the same samples.
FLAGS = ["-std=c11", "-D_DEFAULT_SOURCE", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"]
WARNINGS = ["-Wall", "-Wextra", "-Wshadow", "-Wno-psabi"]

_SUFFIXES = {"win32": ".dll", "darwin": ".dylib"}


def system_compiler() -> str | None:
    """One that takes GCC's options. On Windows the one on the PATH may be for another runtime."""
    names = [os.environ.get("CC", ""), *(() if sys.platform == "win32" else ("cc", "gcc", "clang"))]
    return next(filter(None, map(shutil.which, names)), None)


def compiler() -> list[str]:
    if found := system_compiler():
        return [found]
    return [sys.executable, "-m", "ziglang", "cc", "-mcpu=baseline"]


def sources() -> list[str]:
    return sorted(map(str, SOURCE.glob("*.c")))


def build(
    into: Path = BUILT,
    command: list[str] | None = None,
    system: str = sys.platform,
    machine: str = platform.machine(),
) -> None:
    """On x86-64 there is a second library, for processors with AVX2."""
    variants: dict[str, list[str]] = {"core": []}
    if machine.lower() in ("x86_64", "amd64"):
        variants["core_avx2"] = ["-mavx2"]
    options = [
        "-O3",
        "-shared",
        "-s",
        *(() if system == "win32" else ("-fPIC", "-fno-semantic-interposition")),
    ]
    into.mkdir(parents=True, exist_ok=True)

    def link(name: str) -> None:
        with tempfile.TemporaryDirectory(dir=into) as scratch:
            library = Path(scratch, name + _SUFFIXES.get(system, ".so"))
            flags = [*FLAGS, *WARNINGS, *options, *variants[name]]
            subprocess.run([*(command or compiler()), *flags, *sources(), "-o", library, "-lm"], check=True)
            library.replace(into / library.name)  # a running server keeps the one that it loaded

    with ThreadPoolExecutor() as pool:
        list(pool.map(link, variants))
    declarations = cffi.FFI()
    header = (SOURCE / "core.h").read_text(encoding="utf-8")
    declarations.cdef("\n".join(line for line in header.splitlines() if not line.startswith("#")))
    cffi.recompiler.make_py_source(declarations, "declarations", str(into / "declarations.py"))


if __name__ == "__main__":
    build()
