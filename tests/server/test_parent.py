"""`serve --parent`, for a game whose other children would keep the server's input open."""

import subprocess
import sys

from support.servers import PATIENCE_SECONDS


def test_the_server_finishes_its_files_once_that_process_has_ended(serve, tmp_path):
    journal = tmp_path / "take.cues"
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as game:
        server = serve("--output", "stepped", "--no-http", "--parent", game.pid, "--journal", journal)
        server.step(0.25)
        game.kill()
    assert server.process.wait(PATIENCE_SECONDS) == 0
    assert journal.read_text().splitlines()[-1] == "# end 0.250000"
