"""The notices of all that a package holds, and the check that none of it is under the GPL."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from beatwell import __version__
from beatwell.errors import Refusal
from beatwell.packaging.layout import RUNTIME

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_NATIVE = re.compile(r"(^lib.*\.so(\.[\d.]+)?|\.dll|\.dylib)$", re.IGNORECASE)
_HOME_URL = re.compile(r"source|repo|home|code,|github(: repo)?,", re.IGNORECASE)
_GPL = re.compile(r"\bA?GPL|(?<!Lesser )(?<!Library )General Public")
_LGPL = re.compile(r"LGPL|Lesser General Public")
_RUNTIME_EXCEPTION = "GPL-3.0-or-later WITH GCC-exception-3.1"

_LIBRARIES = {
    "portaudio": ("PortAudio", "MIT", "portaudio.com"),
    "portmidi": ("PortMidi", "MIT", "github.com/PortMidi/portmidi"),
    "sndfile": ("libsndfile", "LGPL-2.1-or-later", "github.com/libsndfile/libsndfile"),
    r"lo\b": ("liblo", "LGPL-2.1-or-later", "liblo.sourceforge.net"),
    "asound": ("ALSA", "LGPL-2.1-or-later", "alsa-project.org"),
    "jack": ("JACK's client library", "LGPL-2.1-or-later", "jackaudio.org"),
    "flac|ogg|vorbis|opus": ("Xiph.Org's codecs", "BSD-3-Clause", "xiph.org"),
    "(mpg|out|syn)123": ("mpg123", "LGPL-2.1-only", "mpg123.de"),
    "mp3lame": ("LAME", "LGPL-2.0-or-later", "lame.sourceforge.io"),
    "(scipy_)?openblas": ("OpenBLAS", "BSD-3-Clause", "openblas.net"),
    "gfortran|gcc_s|gomp|stdc": ("GCC's runtime", _RUNTIME_EXCEPTION, "gcc.gnu.org"),
    "quadmath": ("libquadmath", "LGPL-2.1-or-later", "gcc.gnu.org"),
    "winpthread": ("winpthreads", "MIT", "mingw-w64.org"),
    "pthreadv": ("pthreads4w", "Apache-2.0", "sourceforge.net/projects/pthreads4w"),
    "ssl|crypto": ("OpenSSL", "Apache-2.0", "openssl.org"),
    "ffi": ("libffi", "MIT", "sourceware.org/libffi"),
    "expat": ("Expat", "MIT", "libexpat.github.io"),
    "mpdec": ("mpdecimal", "BSD-2-Clause", "bytereef.org/mpdecimal"),
    r"z\b|zlib": ("zlib", "Zlib", "zlib.net"),
    "python": ("Python", "PSF-2.0", "python.org"),
    "vcruntime|msvcp|ucrtbase|api-ms-win": ("Microsoft's C runtime", "redistributable", "microsoft.com"),
}
"""Native libraries say nothing of themselves. Each is known by the start of its file's name, after `lib`."""

_NANOBIND = [
    ("nanobind", "BSD-3-Clause", "github.com/wjakob/nanobind"),
    ("robin-map", "MIT", "github.com/Tessil/robin-map"),
]
_RUST = [("Rust's standard library", "MIT OR Apache-2.0", "github.com/rust-lang/rust")]
_COMPILED_IN = {
    "python_stretch": [
        ("Signalsmith Stretch", "MIT", "github.com/Signalsmith-Audio/signalsmith-stretch"),
        ("Signalsmith DSP", "MIT", "github.com/Signalsmith-Audio/dsp"),
        *_NANOBIND,
    ],
    "soxr": [
        ("libsoxr", "LGPL-2.1-or-later", "sourceforge.net/projects/soxr"),
        ("PFFFT", "BSD-like", "bitbucket.org/jpommier/pffft"),
        *_NANOBIND,
    ],
    "soundfile": [_LIBRARIES[key] for key in ("flac|ogg|vorbis|opus", "(mpg|out|syn)123", "mp3lame")],
    "pyyaml": [("LibYAML", "MIT", "github.com/yaml/libyaml")],
    "aiohttp": [("llhttp", "MIT", "github.com/nodejs/llhttp")],
    "cffi": [_LIBRARIES["ffi"]],
    "pydantic_core": _RUST,
    "watchfiles": _RUST,
}
"""What a wheel's extension holds that its own metadata leaves out."""


class Part(NamedTuple):
    name: str
    licence: str
    source: str
    texts: tuple[Path, ...] = ()
    compiled_in: tuple["Part", ...] = ()

    def lines(self) -> str:
        own = "; ".join(filter(None, (self.name, self.licence, self.source)))
        return "\n    with ".join([own, *(part.lines() for part in self.compiled_in)])


def _licence_of(distribution: metadata.Distribution) -> str:
    fields = distribution.metadata
    classed = [c.rpartition(":: ")[2] for c in fields.get_all("Classifier", []) if c.startswith("License")]
    stated = [*fields.get_all("License-Expression", []), ", ".join(classed), *fields.get_all("License", [])]
    return next((text.strip().splitlines()[0] for text in stated if text.strip()), "see its notice")


def lgpl_packages() -> list[str]:
    """The installed top-level packages that are under the LGPL."""
    lgpl = {each.name for each in metadata.distributions() if _LGPL.search(_licence_of(each))}
    return [package for package, names in metadata.packages_distributions().items() if lgpl & set(names)]


def _crates(sbom: Path) -> Iterator[Part]:
    """The Rust crates in a wheel's CycloneDX list, less those that only build it."""
    for each in json.loads(sbom.read_bytes()).get("components", []):
        if each.get("purl", "").startswith("pkg:cargo/") and each.get("scope") != "excluded":
            licences = [entry["expression"] for entry in each.get("licenses", []) if "expression" in entry]
            source = f"crates.io/crates/{each['name']}"
            yield Part(f"{each['name']} {each['version']}", ", ".join(licences), source)


def _compiled_in(name: str, files: list[str]) -> tuple[Part, ...]:
    known = [Part(*each) for each in _COMPILED_IN.get(name.lower().replace("-", "_"), ())]
    sboms = [file for file in map(Path, files) if file.parent.name == "sboms" and file.suffix == ".json"]
    return (*known, *(crate for sbom in sboms for crate in _crates(sbom)))


def _python_packages(paths: set[str]) -> Iterator[Part]:
    for each in metadata.distributions():
        home = os.path.realpath(str(each.locate_file("")))
        files = [os.path.normcase(os.path.join(home, file)) for file in each.files or ()]
        if each.name == "beatwell" or paths.isdisjoint(files):
            continue
        urls = each.metadata.get_all("Project-URL", [])
        homes = [url for url in urls if _HOME_URL.match(url)]
        source = [*homes, *each.metadata.get_all("Home-page", []), *urls, ""][0].rpartition(" ")[2]
        texts = [
            file
            for file in map(Path, files)
            if _LICENCE_FILE.search(file.name) and file.suffix not in (".py", ".pyc") and file.is_file()
        ]
        inner = _compiled_in(each.name, files)
        yield Part(f"{each.name} {each.version}", _licence_of(each), source, tuple(texts), inner)


def _debian_copyright(path: str) -> tuple[Path, ...]:
    if not (dpkg := shutil.which("dpkg-query")) or not path.startswith(("/lib", "/usr/lib")):
        return ()
    found = subprocess.run([dpkg, "--search", Path(path).resolve().name], capture_output=True, text=True)
    file = Path("/usr/share/doc", found.stdout.partition(":")[0], "copyright")
    return (file,) if file.is_file() else ()


def _native_library(name: str, path: str) -> Part:
    stem = Path(name).name.lower().removeprefix("lib")
    known = next((entry for start, entry in _LIBRARIES.items() if re.match(start, stem)), None)
    project, licence, source = known or ("not known to Beatwell", "check its licence before you ship", "")
    return Part(f"{Path(name).as_posix()}: {project}", licence, source, _debian_copyright(path))


def _python() -> Part:
    folders = (sysconfig.get_path("stdlib"), sys.base_prefix)
    texts = [file for folder in folders for file in Path(folder).glob("LICENSE*.txt")]
    return Part(f"Python {platform.python_version()}", "PSF-2.0", "python.org", tuple(texts))


def notices(files: Iterable[tuple[str, str]]) -> str:
    """Takes each file's name in the package and its path here. Refuses a package that holds GPL code."""
    files = sorted(files)
    packages = sorted(set(_python_packages({os.path.normcase(os.path.realpath(path)) for _, path in files})))
    for part in (each for package in packages for each in (package, *package.compiled_in)):
        if _GPL.search(part.licence) and not re.search(r"exception|\bOR\b", part.licence, re.IGNORECASE):
            raise Refusal(f"{part.name} is under the {part.licence}, so it cannot be shipped with a game")
    libraries = [
        _native_library(name, path)
        for name, path in files
        if _NATIVE.search(Path(path).name) and Path(name).parts[0] != "beatwell"
    ]
    parts = [_python(), *packages, *libraries]
    texts = {
        text.read_text(encoding="utf-8", errors="replace").strip(): f"{part.name}, {text.name}"
        for part in reversed(parts)
        for text in reversed(part.texts)
    }
    return "\n".join(
        [
            f"This folder holds Beatwell {__version__}, with the software below. The program was made with",
            "PyInstaller, whose licence lets it be shipped under any terms.",
            "",
            f"Whatever is under the LGPL is in separate files in {RUNTIME}/. You may replace those with",
            "your own builds. Its source is at the address given. A line that begins with `with` names",
            "code that is compiled into the package above it.",
            "",
            *(part.lines() for part in parts),
            *(f"\n\n==== {title} ====\n\n{text}" for text, title in reversed(texts.items())),
            "",
        ]
    )
