"""What 256 moving, sounding nodes cost a game's main thread in each frame: in Godot, and in C# on Mono."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.report import show
from clients.engines.vectors import CLIENTS
from support.rendering import write_project
from support.servers import Served

HERE = Path(__file__).with_name("moving_nodes")
YAML = """
server: {voices: 256}
sounds: {hum: {loop: true, voices: 256, layers: [{tone: sine, level: 0.01, seconds: 0.5, sustain: 1}]}}
"""
WARM_UP_FRAMES = 100


def printed_frames(command, server, **options):
    """Each line of figures that the game prints, a figure for each frame."""
    server.send("/reset")
    lines = subprocess.check_output([*command, str(server.server_port)], text=True, **options).splitlines()
    assert server.status()["rejected"] == 0
    return [np.array(line.split()[1 + WARM_UP_FRAMES :], float) for line in lines if line.startswith("> ")]


def frame_times(microseconds):
    """Places are sent in every other frame, so the median is taken of pairs of frames."""
    pairs = microseconds.reshape(-1, 2) / 1000
    return f"{np.median(pairs.mean(axis=1)):.3f} ms; {np.median(pairs.max(axis=1)):.3f} ms when it sends"


def godot(folder, server):
    shutil.copytree(CLIENTS / "godot/addons", folder / "addons")
    shutil.copy(HERE / "nodes.gd", folder)
    (folder / "project.godot").write_text("config_version=5\n")
    command = ["godot4", "--headless", "--path", folder, "--script", "nodes.gd", "--"]
    (times,) = printed_frames(command, server, env=os.environ | {"XDG_DATA_HOME": str(folder)})
    return "256 moving nodes in Godot, a frame", frame_times(times), "0.5 ms"


def csharp(folder, server):
    stand_in = CLIENTS.parent / "tests/clients/engines/unity/UnityEngine.cs"
    sources = [HERE / "Components.cs", stand_in, *(CLIENTS / "unity/Runtime").rglob("*.cs")]
    subprocess.run(["mcs", "-optimize", f"-out:{folder / 'game.exe'}", *sources], check=True)
    times, garbage = printed_frames(["mono", folder / "game.exe"], server)
    result = f"{frame_times(times)}; {garbage.sum():.0f} bytes of garbage"
    return "256 moving emitters in C#, a frame", result, "0.1 ms; none"


def measure():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with Served("--output", "null", "--project", write_project(folder / "sound", YAML)) as server:
            return [godot(folder, server), csharp(folder, server)]


if __name__ == "__main__":
    show(measure())
