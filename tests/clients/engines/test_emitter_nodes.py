"""The emitters and ears of Godot and Unity, against a server whose journal says what they sent."""

import shlex

import pytest

from clients.engines.vectors import CLIENTS


@pytest.mark.parametrize("space", ["2d", "3d"])
@pytest.mark.parametrize("engine", ["godot4", "godot3", "unity"])
def test_an_emitter_follows_its_owner_and_ends_with_it(engine, space, serve, tmp_path, monkeypatch, request):
    server = serve("--output", "null", "--no-http", "--journal", tmp_path / "sent.cues")
    monkeypatch.setenv("WALKER_PORT", str(server.server_port))
    monkeypatch.setenv("WALKER_SPACE", space)
    if engine == "unity":
        sources = [request.path.parent / "unity/UnityEngine.cs", *CLIENTS.glob("unity/Runtime/*.cs")]
        walker = request.getfixturevalue("launch")(*request.getfixturevalue("build")("Walker", *sources))
    else:
        walker = request.getfixturevalue("godot")(int(engine[-1]), "--script", "walker.gd")
    walker.expect("done")
    server.until(lambda status: status["emitters"] == 0 and status["rejected"] == 0)
    server.stop()

    cues = [
        shlex.split(line, comments=True)[1:] for line in (tmp_path / "sent.cues").read_text().splitlines()
    ]
    listener = next(words[1:] for words in cues if words[:1] == ["/listener"])
    assert [float(word) for word in listener] == pytest.approx([1, 0, 0, 90], abs=1e-4)
    own = [words for words in cues if words and words[0].startswith("/emitter/")]
    place, plays, others = None, [], []
    for address, _, *args in (words for words in own if words[1] == own[0][1]):
        if address == "/emitter/move":
            place = [round(float(word), 4) for word in args]
        elif address == "/emitter/play":
            plays.append((args[0], float(args[1]), float(args[2]), place))
        elif [address, *args[:1]] not in others:
            others.append([address, *args[:1]])
    assert plays == [("click", 1, 0, [3, 4, 0]), ("click", 0.5, 2, [6, 8, 0])]
    assert others == [
        ["/emitter/set", "occlusion"],
        ["/emitter/pause", "1"],
        ["/emitter/pause", "0"],
        ["/emitter/remove"],
    ]
