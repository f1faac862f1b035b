"""Waits for an audio device, in a process of its own.

Each look leaks about 12 KB inside ALSA, so that process is replaced every few minutes.
"""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable

from beatwell.errors import Refusal
from beatwell.parent_watch import on_end_of_input
from beatwell.renderer.device import Device, let_go, look_again
from beatwell.renderer.messages import DeviceRequest

_LOOK_SECONDS = 0.9
_LOOKS = 250
_LET_GO_SECONDS = 0.3


def exit_with_parent(on_input: Callable[[], None] = lambda: None) -> None:
    """Ends this process when its stdin closes."""

    def end() -> None:
        polite = threading.Thread(target=let_go, daemon=True)  # it hangs if the audio server has gone
        polite.start()
        polite.join(_LET_GO_SECONDS)
        os._exit(0)

    on_end_of_input(end, on_input)


def wait_for_device(request: DeviceRequest) -> None:
    """Returns once it could be opened."""
    command = [sys.executable, "-P", "-m", __name__, json.dumps(request)]
    while True:
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as watcher:
            if watcher.wait() == 0:
                return
        time.sleep(_LOOK_SECONDS)


def _look(request: DeviceRequest) -> int:
    exit_with_parent()
    for _ in range(_LOOKS):
        try:
            Device(request)
        except Refusal:
            time.sleep(_LOOK_SECONDS)
            look_again()
        else:
            return 0
    return 1


if __name__ == "__main__":
    sys.exit(_look(DeviceRequest(*json.loads(sys.argv[1]))))
