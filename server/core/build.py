"""Compiles the core into the package. Installing runs it, and so does `python server/core/build.py`."""

import os
import platform
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import cffi
import cffi.recompiler

SOURCE = Path(__file__).resolve().parent
BUILT = SOURCE.parent / "beatwell" / "renderer" / "built"

# No contraction and no fast-math, so that every build gives the same samples.
FLAGS = ["-std=c11", "-D_DEFAULT_SOURCE", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"]
WARNINGS = ["-Wall", "-Wextra", "-Wshadow", "-Wno-psabi"]

_SUFFIXES = {"win32": ".dll", "darwin": ".dylib"}
_OPTIONS = {"win32": [], "darwin": ["-fPIC"]}
_ELF_OPTIONS = ["-fPIC", "-fno-semantic-interposition"]
_ZIG = [sys.executable, "-m", "ziglang", "cc", "-mcpu=baseline"]


class Target(NamedTuple):
    """A platform that the `ziglang` package can compile for, from any other."""

    system: str
    triple: str
    wheel_tag: str


TARGETS = {
    "linux": Target("linux", "x86_64-linux-gnu.2.17", "manylinux_2_17_x86_64"),
    "windows": Target("win32", "x86_64-windows-gnu", "win_amd64"),
    "macos": Target("darwin", "aarch64-macos.11.0", "macosx_11_0_arm64"),
}


def system_compiler() -> str | None:
    """One that takes GCC's options. On Windows the one on the PATH may be for another runtime."""
    names = [os.environ.get("CC", ""), *(() if sys.platform == "win32" else ("cc", "gcc", "clang"))]
    return next(filter(None, map(shutil.which, names)), None)


def compiler() -> list[str]:
    return [found] if (found := system_compiler()) else _ZIG


def sources() -> list[str]:
    return sorted(map(str, SOURCE.glob("*.c")))


def build(into: Path = BUILT, target: Target | None = None) -> None:
    """For this machine, unless there is a `target`. x86-64 has a second library, for processors with AVX2."""
    system, machine = (target.system, target.triple) if target else (sys.platform, platform.machine())
    command = [*_ZIG, "-target", target.triple] if target else compiler()
    variants: dict[str, list[str]] = {"core": []}
    if machine.lower().startswith(("x86_64", "amd64")):
        variants["core_avx2"] = ["-mavx2"]
    options = [*FLAGS, *WARNINGS, "-O3", *_OPTIONS.get(system, _ELF_OPTIONS)]
    into.mkdir(parents=True, exist_ok=True)

    def run(*arguments: str | Path) -> None:
        subprocess.run([*command, *arguments], check=True)

    for name, flags in variants.items():
        with TemporaryDirectory(dir=into) as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = {source: Path(scratch, Path(source).stem + ".o") for source in sources()}
            for job in [pool.submit(run, *options, *flags, "-c", c, "-o", o) for c, o in objects.items()]:
                job.result()
            # Linking is a step of its own, or Zig would spend minutes on a second C runtime for AVX2.
            library = Path(scratch, name + _SUFFIXES.get(system, ".so"))
            run("-O3", "-shared", "-s", *objects.values(), "-o", library, "-lm")
            library.replace(into / library.name)  # a running server keeps the one that it loaded
    declarations = cffi.FFI()
    header = (SOURCE / "core.h").read_text(encoding="utf-8")
    declarations.cdef("\n".join(line for line in header.splitlines() if not line.startswith("#")))
    cffi.recompiler.make_py_source(declarations, "declarations", str(into / "declarations.py"))


if __name__ == "__main__":
    build()
