"""A live server that is held up: by the machine, by a slow clip, or by a full cache."""

import json
import select
import sys

import psutil
import pytest

from beatwell.takes.cues import read_sheet
from beatwell.takes.recorder import TakeFiles
from support.rendering import RATE, defaults, project_of, write_project
from support.stepping import Caller, stepped_dispatcher

GAP_SECONDS, BPM = 2.5, 136


def warnings_of(journal, project):
    return "\n".join(read_sheet(journal, project).warnings)


@pytest.mark.realtime
@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("with_renderer", [True, False])
def test_a_suspension_is_neither_announced_nor_logged_and_the_journal_marks_it(
    serve, tmp_path, with_renderer
):
    log, journal = tmp_path / "log", tmp_path / "journal"
    server = serve("--output", "null", "--no-http", "--events", log, "--journal", journal)
    conductor = psutil.Process(server.process.pid)
    held = [conductor, *(conductor.children() if with_renderer else ())]
    server.send("/subscribe")
    server.send("/beat/start", 5)  # a kick on every beat
    server.wait("/event/beat")
    began = server.status()["frame"]
    for process in held:
        process.suspend()
    select.select([], [], [], GAP_SECONDS)  # the renderer's clock is the machine's, which no test can advance
    for process in held:
        process.resume()
    server.inbox.clear()
    server.until(lambda status: status["frame"] > began + (GAP_SECONDS + 1.5) * RATE)
    assert server.stop() == 0

    delays = [args[1] for address, args in server.inbox if address == "/event/beat"]
    assert delays and min(delays) > -0.5
    frames = [json.loads(line)["frame"] for line in log.read_text().splitlines()]
    assert not [frame for frame in frames if began + RATE < frame < began + (GAP_SECONDS - 0.2) * RATE]
    assert max(frames) > began + GAP_SECONDS * RATE
    assert "a gap" in warnings_of(journal, defaults())


@pytest.mark.realtime
def test_a_poll_is_answered_while_a_slow_sound_is_synthesized(serve, tmp_path):
    layers = ", ".join(
        f"{{noise: {n + 1}, seconds: 10, level: 0.01, filter: {{hz: 200, to_hz: {4000 + n}}}}}"
        for n in range(16)
    )
    folder = write_project(tmp_path, f"sounds: {{storm: {{layers: [{layers}]}}}}")
    server = serve("--output", "null", "--no-http", "--project", folder)
    server.send("/subscribe")
    server.send("/play", "storm", 1, 0, 3)
    server.beat()
    assert not [address for address, _ in server.inbox if address == "/event/sound"]
    assert server.wait("/event/sound")[-1] == "storm"


def test_a_take_in_which_the_clip_cache_was_full_says_so(tmp_path):
    project, files = project_of("server: {sound_cache_seconds: 30}"), TakeFiles(journal=tmp_path / "journal")
    game = Caller(stepped_dispatcher(project, files=files))
    game("/play", "click")
    game.step(0.1)
    assert "full" not in warnings_of(files.journal, project)
    for name in ("moan", "rockfall", "death", "breath", "impact"):
        for semitones in range(8):
            game("/play", name, 0.1, 0, semitones)
    game.step(0.1)
    assert "the clip cache was full" in warnings_of(files.journal, project)
