"""Keeps the core playing: on a device, or on a silent stand-in for as long as there is none."""

import threading
from collections.abc import Callable
from typing import Any

from beatwell.errors import Refusal
from beatwell.renderer.core import lib
from beatwell.renderer.device import Device, LastingProblem, OtherRate, look_again
from beatwell.renderer.device_watcher import wait_for_device
from beatwell.renderer.messages import Playing, Setup


class StandIn:
    """Plays into nothing, at the pace of the monotonic clock. Its thread stays in C until it is stopped."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        stream.is_new, stream.stopping = True, False
        self._thread = threading.Thread(target=lib.bw_stand_in, args=(stream,), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stream.stopping = True
        self._thread.join()


def play(stream: Any, setup: Setup, announce: Callable[[Playing], object]) -> None:
    """Never returns, since it holds the device. `stream` is a BwStream."""
    stand_in = None
    while setup.wants_device:
        try:
            device = Device(setup.device, stream)
        except Refusal as problem:
            lasting = isinstance(problem, LastingProblem)
            if stand_in is None:
                own_rate = problem.sample_rate if isinstance(problem, OtherRate) else None
                announce(Playing(None, str(problem), lasting, own_rate))
                stand_in = StandIn(stream)
            if lasting:
                break
            wait_for_device(setup.device)
            look_again()
        else:
            if stand_in:
                stand_in.stop()
            device.start()
            announce(Playing(device.label))
            break
    else:
        announce(Playing(None))
        StandIn(stream)
    threading.Event().wait()
