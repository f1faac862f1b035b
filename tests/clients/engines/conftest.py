import os
import re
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
TO_GODOT_4 = {
    r"var (\w+) := File.new\(\)": r"var \1",
    r"(\w+)\.open\((\S+), File.READ\)": r"\1 = FileAccess.open(\2, FileAccess.READ)",
    r'connect\((\S+), self, "(\w+)", \[(\S+)\]\)': r"connect(\1, \2.bind(\3))",
    r"\bto_json\((\w+)\)": r'JSON.stringify(\1, "", false, true)',
    r'PoolStringArray\(words\).join\(","\)': '",".join(words)',
    "parse_json": "JSON.parse_string",
    "is_valid_integer": "is_valid_int",
    "target_fps": "max_fps",
    "_idle": "_process",
}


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
    shutil.copytree(CLIENTS / "godot", tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".godot"))
    started = []

    def start(version, *flags):
        for script in (HERE / "godot").glob("*.gd"):
            source = script.read_text()
            for old, new in TO_GODOT_4.items() if version == 4 else ():
                source = re.sub(old, new, source)
            (tmp_path / script.name).write_text(source)
        if "--script" in flags or version == 3:
            (tmp_path / "project.godot").write_text(f"config_version={version + 1}\n")
        program = [need("godot4"), "--headless"] if version == 4 else [need("godot3-server")]
        started.append(launch(*program, "--path", tmp_path, *flags))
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


@pytest.fixture(params=["godot4", "godot3", "csharp"])
def run_script(request, launch):
    """Starts the script of this name in each engine in turn. `csharp` is Mono; `dotnet` may be asked for."""
    if request.param.startswith("godot"):
        return lambda name: request.getfixturevalue("godot")(int(request.param[-1]), "--script", f"{name}.gd")
    if request.param == "dotnet":
        return lambda name: launch(*request.getfixturevalue("build_for_dotnet")(name.title()))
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


@pytest.fixture
def unpackaged(tmp_path):
    """A folder that is laid out as a package is, but whose program runs this checkout, with no device."""
    program = tmp_path / "the server é" / "beatwell"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m beatwell "$@" --output null\n')
    program.chmod(0o755)
    return program.parent
