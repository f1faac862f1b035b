"""Waits for an audio device, in a process of its own.

Each look leaks about 12 KB inside ALSA, so that process is replaced every few minutes.
"""

import os
import subprocess
import sys
import threading
import time

from beatwell.errors import Refusal
from beatwell.renderer.device import Device, let_go, look_again

_LOOK_SECONDS = 0.9
_LOOKS = 250
_LET_GO_SECONDS = 0.3


def exit_with_parent() -> None:
    """Ends this process when its stdin closes."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        polite = threading.Thread(target=let_go, daemon=True)  # it hangs if the audio server has gone
        polite.start()
        polite.join(_LET_GO_SECONDS)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def wait_for_device(wanted: str | None, sample_rate: int) -> None:
    """Returns once it could be opened."""
    command = [sys.executable, "-P", "-m", __name__, str(sample_rate), wanted or ""]
    while True:
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as lookout:
            if lookout.wait() == 0:
                return
        time.sleep(_LOOK_SECONDS)


def _look(wanted: str | None, sample_rate: int) -> int:
    exit_with_parent()
    for _ in range(_LOOKS):
        try:
            Device(wanted, sample_rate, lambda *_: None)
        except Refusal:
            time.sleep(_LOOK_SECONDS)
            look_again()
        else:
            return 0
    return 1


if __name__ == "__main__":
    sys.exit(_look(sys.argv[2] or None, int(sys.argv[1])))
