"""Builds and runs the core's own tests, which are in C. CI runs them under the sanitizers."""

import os
import runpy
import subprocess

import pytest

from beatwell import DEFAULTS
from support.programs import need

CORE = DEFAULTS / "server" / "core"
BUILD = runpy.run_path(str(CORE / "build.py"))
IN_CI = ["-Werror", "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]


@pytest.fixture(scope="module")
def link(tmp_path_factory):
    folder = tmp_path_factory.mktemp("core")
    command = [need("cc", "gcc", "clang"), *BUILD["FLAGS"], *BUILD["WARNINGS"], "-O1", "-g"]
    command += IN_CI if os.environ.get("CI") else []
    subprocess.run([*command, "-c", *BUILD["sources"]()], cwd=folder, check=True)

    def link(source):
        program = folder / source.stem
        objects = folder.glob("*.o")
        subprocess.run(
            [*command, "-Wno-missing-field-initializers", source, *objects, "-lm", "-o", program], check=True
        )
        return program

    return link


@pytest.mark.parametrize("source", sorted(CORE.glob("tests/test_*.c")), ids=lambda source: source.stem)
def test_it_passes(link, source):
    result = subprocess.run([link(source)], capture_output=True, text=True, timeout=300)
    assert (result.returncode, result.stdout + result.stderr) == (0, "")
