import subprocess

import pytest

from beatwell import DEFAULTS, __version__
from clients.engines.conftest import build_for_dotnet, game, godot, launch, run_script, unpackaged  # noqa: F401
from support.programs import need_module
from support.servers import BEATWELL

EXAMPLE = DEFAULTS / "examples/stealth"


def foreign_package(folder, program):
    """The outline of a package that was made on another platform."""
    (folder / "runtime/beatwell").mkdir(parents=True)
    (folder / "runtime/pyo/.dylibs").mkdir(parents=True)
    (folder / "runtime/pyo/.dylibs/liblo.7.dylib").write_text("a library")
    (folder / "NOTICES.txt").write_text(f"This folder holds Beatwell {__version__}, with")
    (folder / program).write_text("not a program for Linux")
    return folder


@pytest.fixture(scope="session")
def packaging(tmp_path_factory):
    """The run of `beatwell package` that made the stealth example's package, and its folder."""
    need_module("PyInstaller")
    folder = tmp_path_factory.mktemp("made") / "sound"
    folder.mkdir()
    (folder / "game.txt").write_text("the game's own")
    for name in ("project/config", "runtime/beatwell"):
        (folder / name).mkdir(parents=True)
    (folder / "NOTICES.txt").touch()
    (folder / "project/config/stale.yaml").write_text("of an earlier package")
    command = [*BEATWELL, "package", EXAMPLE, "-o", folder, "--force"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done, folder.rename(tmp_path_factory.mktemp("moved") / "Mein Spiel 洞")


@pytest.fixture
def package(packaging):
    """Moved since it was made, to a path with a space and another script."""
    return packaging[1]
