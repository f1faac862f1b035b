"""launch(), and the --exit-on-eof that it relies on."""

import subprocess
import sys
import time

import psutil
import pytest
import soundfile

from beatwell_client import ConnectedEvent, NoServerError, ServerFailedEvent, launch
from support.processes import assert_all_end
from support.servers import PATIENCE_SECONDS

SILENT = ("--output", "null")


def wait_for(client, wanted):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := list(filter(wanted, client.events()))):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found[0]


@pytest.mark.realtime
def test_closing_its_input_makes_a_server_finish_its_files_and_exit_0(serve, tmp_path):
    journal, wav = tmp_path / "take.cues", tmp_path / "take.wav"
    flags = ("--output", "stepped", "--exit-on-eof", "--journal", journal, "--record", wav)
    server = serve(*flags, stdin=subprocess.PIPE)
    server.process.stdin.write("what is typed is no end\n")
    server.process.stdin.flush()
    server.step(0.101)
    server.process.stdin.close()
    assert server.process.wait(PATIENCE_SECONDS) == 0
    assert journal.read_text().splitlines()[-1] == "# end 0.101000"
    assert soundfile.info(wav).frames == 4848


@pytest.mark.realtime
def test_two_games_have_a_server_each_and_one_that_dies_comes_back():
    with launch(flags=SILENT) as one, launch(flags=SILENT) as other:
        one.start(2)
        one.sync()
        assert (one.status()["track"], other.status()["track"]) == ("GLASS TIDE", None)
        one.wait_for_server()
        psutil.Process(one.process.pid).kill()
        wait_for(one, lambda event: event == ConnectedEvent(restarted=True))
        assert one.status()["track"] is None
    assert not one.process.running and not other.process.running


@pytest.mark.realtime
def test_a_killed_game_leaves_no_process():
    script = f"import beatwell_client as b; game = b.launch(flags={SILENT}); print(flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as game:
        game.stdout.readline()
        family = psutil.Process(game.pid).children(recursive=True)
        game.kill()
    assert len(family) >= 2
    assert_all_end(family)


@pytest.mark.realtime
def test_a_missing_or_refusing_server_says_why(tmp_path):
    with pytest.raises(NoServerError, match=r"did not start: .*beatwell"):
        launch(tmp_path)
    with pytest.raises(NoServerError, match="'洞' does not exist"):
        launch(flags=["--project", "洞"])


def test_a_server_that_cannot_start_again_is_reported_and_its_take_is_kept(tmp_path):
    journal = tmp_path / "take.cues"
    with launch(flags=["--output", "stepped", "--journal", journal]) as client:
        client.play("drip")
        client.step(0.1)
        psutil.Process(client.process.pid).kill()
        assert "take.cues" in wait_for(client, lambda event: isinstance(event, ServerFailedEvent)).text
        client.play("drip")
    assert "/play drip" in journal.read_text()
