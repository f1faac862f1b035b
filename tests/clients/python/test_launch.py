"""launch(), and the --exit-on-eof that it relies on."""

import subprocess
import sys
import time

import psutil
import pytest
import soundfile

from beatwell_client import (
    BeatEvent,
    ConnectedEvent,
    EmitterEvent,
    NoServerError,
    ServerFailedEvent,
    SoundEvent,
    launch,
)
from support.processes import assert_all_end
from support.rendering import write_project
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
        one.start(2, 16)
        one.set_volume("music", 0.25)
        one.sync()
        assert (one.status()["track"], other.status()["track"]) == ("GLASS TIDE", None)
        wait_for(one, lambda event: event == BeatEvent(16))
        psutil.Process(one.process.pid).kill()
        wait_for(one, lambda event: event == ConnectedEvent(restarted=True))
        status = one.status()
        assert (status["track"], status["volumes"]["music"]) == ("GLASS TIDE", 0.25)
        assert wait_for(one, lambda event: isinstance(event, BeatEvent)).beat > 16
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


@pytest.mark.realtime
def test_a_restart_keeps_the_take_of_the_crash_and_one_that_cannot_start_is_reported(tmp_path):
    project = write_project(tmp_path / "sound", "")
    with launch(flags=[*SILENT, "--project", project, "--journal", tmp_path / "take.cues"]) as client:
        client.wait_for_server(PATIENCE_SECONDS)
        client.play("drip")
        wait_for(client, lambda event: isinstance(event, SoundEvent))
        psutil.Process(client.process.pid).kill()
        wait_for(client, lambda event: event == ConnectedEvent(restarted=True))
        project.rename(tmp_path / "gone")
        psutil.Process(client.process.pid).kill()
        client.emitter(id="gun").play("drip")
        events = []
        while EmitterEvent("gun") not in events:
            events += client.events()
            time.sleep(0.01)
    assert "does not exist" in next(each.text for each in events if isinstance(each, ServerFailedEvent))
    assert "/play drip" in (tmp_path / "take.cues").read_text() and (tmp_path / "take-2.cues").is_file()
