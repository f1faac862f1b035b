"""launch() in the Godot and C# clients."""

import psutil
import pytest

from clients.engines.programs import RefusedError
from support.processes import assert_all_end, servers_of

LAUNCHERS = pytest.mark.parametrize("run_script", ["godot4", "csharp", "il2cpp"], indirect=True)
"""tests/shipping launches a package from .NET too."""


@LAUNCHERS
def test_a_server_is_started_again_if_it_dies_and_ends_with_a_killed_game(game, unpackaged):
    assert game.call("launch", unpackaged) is True
    game.wait("server_found", False)
    game.call("set_volume", "music", 0.25)
    game.call("start", 2, 8)
    game.wait("beat_heard", 9)
    (first,) = servers_of(game.program.process.pid)
    first.kill()
    game.wait("server_found", True)
    assert 9 < game.wait("beat_heard")[0] < 80, "from where it had got to"
    status = game.status()
    assert (status["track"], status["volumes"]["music"], status["rejected"]) == ("GLASS TIDE", 0.25, 0)

    family = psutil.Process(game.program.process.pid).children(recursive=True)
    assert len(family) >= 2, "the server and its renderer"
    game.program.process.kill()
    assert_all_end(family)


@LAUNCHERS
def test_closing_lets_the_server_finish_its_files(game, unpackaged, tmp_path):
    journal = tmp_path / 'a "quoted" täke.cues'
    game.call("launch", unpackaged / "beatwell", "--journal", journal)
    game.call("play", "drip")
    game.call("sync")
    game.call("close")
    assert servers_of(game.program.process.pid) == []
    *_, played, end = journal.read_text().splitlines()
    assert "/play drip" in played and end.startswith("# end ")


@LAUNCHERS
def test_a_missing_or_broken_server_is_an_error_that_the_game_outlives(game, unpackaged, tmp_path):
    with pytest.raises(RefusedError, match=r"did not start: .*nowhere"):
        game.call("launch", tmp_path / "nowhere")
    with pytest.raises(RefusedError, match=r"(?s)did not start: .*'洞' does not exist"):
        game.call("launch", unpackaged, "--project", "洞")
    assert game.call("launch", unpackaged) is True
    game.wait("server_found")

    (unpackaged / "beatwell").write_text("#!/bin/sh\necho the disk is damaged >&2\nexit 1\n")
    (server,) = servers_of(game.program.process.pid)
    server.kill()
    game.call("play_emitter", "gun", "drip")
    assert game.wait("server_failed") == ("the server did not start: the disk is damaged",)
    game.wait("emitter_finished", "gun")
    game.call("play", "drip")


@pytest.mark.parametrize("run_script", ["godot4"], indirect=True)
def test_another_child_of_the_game_keeps_no_server_alive(game, unpackaged):
    sleepers = []
    try:
        for ending in ("close", "kill"):
            game.call("launch", unpackaged, "--journal", f"{ending}.cues")
            (server,) = set(servers_of(game.program.process.pid)) - set(sleepers)
            family = [server, *server.children(recursive=True)]
            sleepers.append(psutil.Process(game.call("start_sleeper")))
            game.call("close") if ending == "close" else game.program.process.kill()
            assert_all_end(family)
            assert "# end " in (unpackaged.parent / f"{ending}.cues").read_text(), "it was not killed"
    finally:
        for sleeper in sleepers:
            sleeper.kill()
