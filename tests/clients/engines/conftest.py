import os
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path

import pytest

from clients.engines.programs import Program, Puppet
from clients.engines.vectors import CLIENTS
from support.programs import need
from support.servers import Wire

HERE = Path(__file__).parent

CSPROJ = """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
<OutputType>Exe</OutputType><TargetFramework>net8.0</TargetFramework><UseAppHost>false</UseAppHost>
</PropertyGroup></Project>"""
STRICT_PROJECT = """config_version=5
[debug]
gdscript/warnings/directory_rules={"res://": 0, "res://addons": 1}
gdscript/warnings/untyped_declaration=2
"""
"""With this, a declaration in the add-on that has no type is an error."""


@pytest.fixture
def launch(tmp_path):
    """Starts programs in the test's folder, and ends them after the test."""
    with ExitStack() as stack:

        def start(*command, cwd=tmp_path):
            home = {name: str(tmp_path) for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME")}
            program = Program(command, cwd=cwd, env=os.environ | home | {"LANG": "en_US.UTF-8"})
            stack.callback(program.end)
            return program

        yield start


@pytest.fixture
def godot(tmp_path, launch):
    """Runs Godot on a project that has the add-on. It exits 0 whatever happens, so its output is checked."""
    shutil.copytree(CLIENTS / "godot", tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".godot"))
    shutil.copytree(HERE / "godot", tmp_path / "tests")
    started = []

    def start(*flags):
        if "--script" in flags:
            (tmp_path / "project.godot").write_text(STRICT_PROJECT)
        started.append(launch(need("godot4"), "--headless", "--path", tmp_path, *flags))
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
        """A source may be a flag of the compiler."""
        program = folder / f"{main}-{compiled.cache_info().currsize}.exe"
        sources = [HERE / "unity" / f"{main}.cs", *sources, *(CLIENTS / "unity/Runtime/Core").glob("*.cs")]
        subprocess.run([need("mcs"), "-warnaserror", f"-out:{program}", *sources], check=True)
        return need("mono"), program

    return compiled


@pytest.fixture(scope="session")
def build_for_dotnet(tmp_path_factory):
    """The same with the .NET SDK, which needs no package source for it."""
    dotnet = need("dotnet")

    @cache
    def compiled(main):
        folder = tmp_path_factory.mktemp("dotnet")
        for source in (HERE / "unity" / f"{main}.cs", *(CLIENTS / "unity/Runtime/Core").glob("*.cs")):
            shutil.copy(source, folder)
        (folder / f"{main}.csproj").write_text(CSPROJ)
        flags = ["--source", folder, "--output", folder / "out", "--disable-build-servers", "-warnaserror"]
        done = subprocess.run([dotnet, "build", *flags], cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout
        return dotnet, folder / "out" / f"{main}.dll"

    return compiled


@pytest.fixture(params=["godot4", "csharp"])
def run_script(request, launch):
    """Starts the script of this name in each engine in turn. `csharp` is Mono.

    `dotnet` may be asked for, and `il2cpp`, which is Mono with the code that Unity compiles for IL2CPP.
    """
    if request.param == "godot4":
        return lambda name: request.getfixturevalue("godot")("--script", f"tests/{name}.gd")
    if request.param == "il2cpp":
        return lambda name: launch(*request.getfixturevalue("build")(name.title(), "-define:ENABLE_IL2CPP"))
    if request.param == "dotnet":
        return lambda name: launch(*request.getfixturevalue("build_for_dotnet")(name.title()))
    return lambda name: launch(*request.getfixturevalue("build")(name.title()))


@pytest.fixture
def game(run_script, tmp_path):
    with (tmp_path / "orders.txt").open("w", encoding="utf-8") as orders:  # Godot would block on its input
        program = run_script("puppet")
        yield Puppet(program, orders if "--script" in program.process.args else program.process.stdin)


@pytest.fixture
def mock():
    """A socket that stands where a server would, and says only what the test tells it to."""
    with closing(Wire(0)) as wire:
        yield wire


@pytest.fixture
def unpackaged(tmp_path, monkeypatch):
    """A folder that is laid out as a package is, but whose program runs this checkout, with no device.

    That program is also the developer's own command, which an editor runs.
    """
    program = tmp_path / "the server é" / "beatwell"
    program.parent.mkdir()
    beatwell = f"exec {shlex.quote(sys.executable)} -m beatwell"
    program.write_text(
        f'#!/bin/sh\n[ "$1" = serve ] || {beatwell} "$@"\nshift\n{beatwell} serve --output null "$@"\n'
    )
    monkeypatch.setenv("BEATWELL_COMMAND", str(program))
    program.chmod(0o755)
    return program.parent
