"""The testing guide's recipes for Node and .NET, and their clients' stepped clocks."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from beatwell.cli import main
from clients.engines.vectors import CLIENTS
from support.programs import need

pytestmark = pytest.mark.realtime

GUIDE = (CLIENTS.parent / "docs/testing.md").read_text("utf-8")
BEAT_SECONDS = 60 / 104

MORE_JS = """
import { Client } from "./beatwell/beatwell.js";
const audio = new Client({ port: Number(process.argv[2]), stepped: true });
audio.start("first steps");
await audio.step(0);
const ticks = [...audio.ticks()];
await new Promise((resolve) => setTimeout(resolve, 300));
const still = audio.beat();
await audio.step(1.5);
ticks.push(...audio.ticks());
const beats = audio.events().filter((event) => event.type === "beat").map((event) => event.heardAt);
audio.play("nothing");
const refusal = await audio.step(0.1).catch((error) => error.message);
console.log(JSON.stringify([still, audio.now(), ticks.length, beats, refusal]));
audio.close();
"""
MORE_CSHARP = """
using (var audio = BeatwellClient.Stepped(int.Parse(args[0])))
{
    audio.Start("first steps");
    var ticks = audio.Ticks().Count();
    Thread.Sleep(300);
    var still = audio.Beat;
    await audio.StepAsync(1.5);
    ticks += audio.Ticks().Count();
    var beats = audio.Events().OfType<BeatEvent>().Select(each => each.HeardAt).ToList();
    audio.Play("nothing");
    var refusal = await audio.StepAsync(0).ContinueWith(step => step.Exception?.InnerException?.Message);
    Console.WriteLine(JsonSerializer.Serialize(new object?[] { still, audio.Now, ticks, beats, refusal }));
}
"""


def recipe(language):
    return re.search(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL)[1]


@pytest.fixture
def run(tmp_path):
    """Runs a command in a folder that has the project `audio`, with this checkout's `beatwell`."""
    assert CliRunner().invoke(main, ["init", str(tmp_path / "audio")]).exit_code == 0
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=170)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture
def port(run, serve, tmp_path):
    return str(serve("--output", "stepped", "--project", tmp_path / "audio").server_port)


def assert_keeps_stepped_time(printed):
    still, now, ticks, beats, refusal = json.loads(printed.splitlines()[-1])
    assert (still, now, ticks) == (0, 1.5, 1 + int(24 * 1.5 / BEAT_SECONDS))
    assert beats == pytest.approx([0, BEAT_SECONDS, 2 * BEAT_SECONDS], abs=3e-5)
    assert "nothing" in refusal


def test_node(run, port, tmp_path):
    node = [need("node")]
    if tuple(map(int, run(*node, "-p", "process.versions.node").split("."))) < (20, 10):
        pytest.skip("it needs a Node with WebSocket, from 20.10 on")
    if run(*node, "-p", "typeof WebSocket").strip() == "undefined":
        node.append("--experimental-websocket")
    shutil.copytree(CLIENTS / "web", tmp_path / "beatwell")
    (tmp_path / "mix.test.mjs").write_text(recipe("js"))
    assert re.search(r"pass 1\b", run(*node, "--test"))
    (tmp_path / "more.mjs").write_text(MORE_JS)
    assert_keeps_stepped_time(run(*node, "more.mjs", port))


def test_dotnet(run, port, tmp_path):
    dotnet = need("dotnet")
    run(dotnet, "new", "console", "--name", "Game", "--output", ".", "--no-restore", "--no-update-check")
    shutil.copytree(CLIENTS / "unity/Runtime/Core", tmp_path / "Core")
    (tmp_path / "Program.cs").write_text(recipe("csharp") + MORE_CSHARP)
    run(dotnet, "build", "--source", tmp_path, "--output", "out", "--disable-build-servers")
    printed = run(dotnet, "out/Game.dll", port)
    assert printed.count("ok: ") == 4
    assert_keeps_stepped_time(printed)
