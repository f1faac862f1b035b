"""What the guides to Godot, Unity and any OSC tool tell people to write."""

import re
import subprocess
from contextlib import closing

from gdtoolkit.parser import parser

from clients.engines.vectors import CLIENTS
from support.programs import need
from support.servers import Wire

ENGINES = "".join((CLIENTS.parent / f"docs/{name}.md").read_text() for name in ("godot", "unity"))
GENERIC = (CLIENTS.parent / "docs/generic-osc.md").read_text()


def snippet(language):
    return re.search(rf"```{language}\n(.*?)```", ENGINES, re.DOTALL)[1]


def rows(heading):
    """Each row of the table with this first heading, as the message in its first cell and the other cells."""
    table = GENERIC.split(f"| {heading} |")[1].split("\n\n")[0]
    found = re.findall(r"^\| `(/.*?)` \| (.*) \|$", table, re.MULTILINE)
    assert found
    return [
        ([w if w[0] == "/" else float(w) for w in text.split()], rest.split(" | ")) for text, rest in found
    ]


def test_the_gdscript_parses_and_names_what_the_add_on_has(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    parser.parse(snippet("gdscript"))
    source = "".join(script.read_text() for script in CLIENTS.glob("godot/addons/beatwell/*.gd"))
    declared = re.findall(r"^(?:func|signal|enum) (\w+)", source, re.MULTILINE)
    assert set(re.findall(r"\bBeatwell\.(\w+)", ENGINES)) <= set(declared)


def test_the_csharp_compiles_against_the_public_types(tmp_path, request):
    library = [need("mcs"), "-warnaserror", "-target:library"]
    core, runtime = tmp_path / "Core.dll", CLIENTS / "unity/Runtime"
    subprocess.run([*library, f"-out:{core}", *runtime.glob("Core/*.cs")], check=True)
    (tmp_path / "Runner.cs").write_text(snippet("csharp"))
    sources = ["Runner.cs", *runtime.glob("*.cs"), request.path.parent / "unity/UnityEngine.cs"]
    done = subprocess.run([*library, f"-r:{core}", *sources], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_tool_that_sends_only_floats_is_understood_and_answered(serve):
    server = serve("--output", "stepped", "--no-http")
    server.send("/beat/start")
    messages = [[*words, float(value)] for words, ends in rows("Control") for value in ends]
    messages += [words for words, _ in rows("Send | Means")]
    messages += [[*words, value] for words, _ in rows("Button") for value in (1.0, 0.0)]
    for message in messages:
        server.send(*message)
        server.step(0.01)
    assert server.inbox == []

    server.send("/beat/start")
    with closing(Wire(server.server_port)) as listening:
        for words, (reply,) in rows("Send | Port 9001 gets"):
            server.send(*words[:-1], float(listening.port))
            server.step(0.6)
            address, *fields = reply.split(",")[0].replace("`", "").split()
            assert len(listening.wait(address)) == len(fields)
        server.send("/unsubscribe", listening.port)
    with closing(Wire(server.server_port)) as tablet:
        server.send(f"/button/subscribe/{tablet.port}", 1.0)
        server.send("/terrain/see")
        assert "sea" in tablet.wait("/error")[0]
