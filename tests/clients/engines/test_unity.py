import json
import re

import beatwell
from clients.engines.vectors import CLIENTS

PACKAGE = CLIENTS / "unity"


def test_the_package_is_whole():
    """Unity ignores a file with no .meta in a package that comes from git."""
    manifest = json.loads((PACKAGE / "package.json").read_text())
    assert manifest["version"] == beatwell.__version__
    assert [list((PACKAGE / sample["path"]).glob("*.cs")) != [] for sample in manifest["samples"]] == [True]
    metas = set(PACKAGE.rglob("*.meta"))
    assets = {
        path for path in PACKAGE.rglob("*") if "~" not in path.name + path.parent.name or path.is_file()
    }
    assert {meta.with_suffix("") for meta in metas} == assets - metas
    assert len({re.search(r"guid: ([0-9a-f]{32})\n", meta.read_text())[1] for meta in metas}) == len(metas)


def test_the_sample_plays_through_the_behaviour(build, launch, serve, request):
    sources = [PACKAGE / "Runtime/BeatwellBehaviour.cs", PACKAGE / "Samples~/BeatLight/BeatLight.cs"]
    command = build("Player", request.path.parent / "unity/UnityEngine.cs", *sources)
    server = serve("--output", "null", "--no-http")
    player = launch(*command, str(server.server_port))
    player.expect("beat 0")
    server.send("/beat/speed", 4)
    assert list(player.lines())[:7] == [f"beat {beat}" for beat in range(1, 8)]
    assert player.process.wait() == 0
    assert server.beat() > 7.9


def test_the_behaviour_launches_a_server_or_says_why_not(build, launch, unpackaged, request):
    sources = [PACKAGE / "Runtime/BeatwellBehaviour.cs", PACKAGE / "Samples~/BeatLight/BeatLight.cs"]
    command = build("Player", request.path.parent / "unity/UnityEngine.cs", *sources)
    launch(*command, unpackaged.name).expect("beat 0")
    (said,) = launch(*command, "nowhere").lines()
    assert said.startswith("Beatwell: the server did not start: ") and "nowhere" in said
