import os
import shutil
import subprocess
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path

import pytest

from clients.engines.programs import Program, Puppet
from clients.engines.vectors import CLIENTS
from support.programs import need
from support.servers import Wire

HERE = Path(__file__).parent


@pytest.fixture
def launch(tmp_path):
    """Starts programs in the test's folder, and ends them after the test."""
    with ExitStack() as stack:

        def start(*command):
            home = {name: str(tmp_path) for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME")}
            program = Program(command, cwd=tmp_path, env=os.environ | home | {"LANG": "en_US.UTF-8"})
            stack.callback(program.end)
            return program

        yield start


@pytest.fixture
def godot(tmp_path, launch):
    """Runs Godot on a project that has the add-on. It exits 0 whatever happens, so its output is checked."""
    shutil.copytree(CLIENTS / "godot", tmp_path, dirs_exist_ok=True)
    shutil.copytree(HERE / "godot", tmp_path, dirs_exist_ok=True)
    (tmp_path / "project.godot").write_text("config_version=4\n")
    started = []

    def start(*flags):
        started.append(launch(need("godot3-server"), "--path", tmp_path, *flags))
        return started[-1]

    yield start
    faults = [line for run in started for line in run.printed if "ERROR" in line and "Beatwell:" not in line]
    assert faults == []


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """Compiles a file of unity/ with the package's core, and gives the command that runs it."""
    folder = tmp_path_factory.mktemp("mono")

    @cache
    def compiled(main, *sources):
        program = folder / f"{main}.exe"
        sources = [HERE / "unity" / f"{main}.cs", *sources, *(CLIENTS / "unity/Runtime/Core").glob("*.cs")]
        subprocess.run([need("mcs"), "-warnaserror", f"-out:{program}", *sources], check=True)
        return need("mono"), program

    return compiled


@pytest.fixture(params=["godot", "csharp"])
def run_script(request, launch):
    """Starts the script of this name in each engine in turn."""
    if request.param == "godot":
        return lambda name: request.getfixturevalue("godot")("--script", f"{name}.gd")
    return lambda name: launch(*request.getfixturevalue("build")(name.title()))


@pytest.fixture
def game(run_script, tmp_path):
    with (tmp_path / "orders.txt").open("w", encoding="utf-8") as orders:  # Godot 3.2 cannot read its input
        program = run_script("puppet")
        yield Puppet(program, orders if "--script" in program.process.args else program.process.stdin)


@pytest.fixture
def mock():
    """A socket that stands where a server would, and says only what the test tells it to."""
    with closing(Wire(0)) as wire:
        yield wire
