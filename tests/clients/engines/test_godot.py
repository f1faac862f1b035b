import re
import subprocess
import sys

import pytest

from clients.engines.programs import RefusedError
from clients.engines.vectors import CLIENTS

ADD_ON = CLIENTS / "godot/addons/beatwell"

# Godot 3.2 runs these and gdtoolkit parses them, but Godot 4 has dropped or renamed them.
GODOT_3_ONLY = """
    Reference Pool[A-Za-z0-9]+Array FuncRef funcref yield onready export setget tool TYPE_REAL File Directory
    OS.get_ticks_.sec OS.get_unix_time parse_json to_json str2var var2str stepify rand_range
    .empty .instance .invert .remove .subarray .to_utf8 .to_ascii .is_active .listen .connect
"""


@pytest.mark.parametrize("tool", [["gdtoolkit.linter"], ["gdtoolkit.formatter", "--check"]], ids=str)
def test_the_add_on_is_godot_4_syntax(tool, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    done = subprocess.run([sys.executable, "-m", *tool, ADD_ON], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_add_on_avoids_what_godot_4_dropped():
    names = [rf"\{name}\(" if name[0] == "." else rf"\b{name}\b" for name in GODOT_3_ONLY.split()]
    code = re.sub(r'#.*|".*?"', "", "\n".join(script.read_text() for script in ADD_ON.rglob("*.gd")))
    assert re.findall("|".join(names), code) == []


def test_the_example_plays_and_counts(godot, serve, tmp_path):
    server = serve("--output", "null", "--no-http")
    script = tmp_path / "addons/beatwell/example/example.gd"
    source, count = re.subn("PORT = 9000", f"PORT = {server.server_port}", script.read_text())
    assert count == 1
    script.write_text(source)
    example = godot("res://addons/beatwell/example/example.tscn")
    example.expect("beat 0")
    example.expect("beat 1")
    assert server.beat() > 0.99


@pytest.mark.parametrize("run_script", ["godot"], indirect=True)
def test_misuse_is_refused_with_its_reason(game, mock):
    assert game.call("open", 70000) != 0
    with pytest.raises(RefusedError, match=r"call open\(\) first"):
        game.call("status")
    assert game.call("open", mock.port, "127.0.0.1", 60) == 0
    assert any("port must be from 1 to 65535, not 70000" in line for line in game.program.printed)
    for _ in range(64):
        game.order("status")
    with pytest.raises(RefusedError, match="/identify: 64 queries are already waiting"):
        game.call("identify")
