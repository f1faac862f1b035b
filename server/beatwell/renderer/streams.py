"""Keeps the core playing: on a device, or on a silent stand-in for as long as there is none."""

import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from beatwell.errors import Refusal
from beatwell.renderer.core import lib
from beatwell.renderer.device import VIA, Device, LastingProblem, OtherRate, look_again
from beatwell.renderer.device_watcher import wait_for_device
from beatwell.renderer.messages import DeviceRequest, Setup, StreamNotice
from beatwell.renderer.system_default import SystemDefault

_DEFAULT_LOOK_SECONDS = 0.5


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


def play(stream: Any, setup: Setup, announce: Callable[[StreamNotice], object]) -> None:
    """Never returns, since it holds the device. `stream` is a BwStream."""
    if setup.wants_device:
        _play_on_devices(stream, setup.device, announce)
    else:
        announce(StreamNotice(None))
        StandIn(stream)
    threading.Event().wait()


def _play_on_devices(stream: Any, request: DeviceRequest, announce: Callable[[StreamNotice], object]) -> None:
    """Returns, with the stand-in playing, if there will never be one."""
    default, stand_in, has_complained = SystemDefault(), None, False
    # Where there is a sound server, that moves the sound. Elsewhere the new default has to be opened.
    reopens = request.name is None and sys.platform != "linux"
    while True:
        opened_at = default.identity() if reopens else None
        try:
            if stand_in:
                look_again()
            device = Device(request, stream, default)
        except Refusal as problem:
            lasting = isinstance(problem, LastingProblem)
            if not has_complained:
                own_rate = problem.sample_rate if isinstance(problem, OtherRate) else None
                announce(StreamNotice(None, str(problem), lasting, own_rate))
            stand_in, has_complained = stand_in or StandIn(stream), True
            if lasting:
                return
            wait_for_device(request)
            continue
        sink = device.sink
        if stand_in:
            stand_in.stop()
        device.start()
        while True:
            stream.usable_channels = max(2, default.channels) if sink else 0
            announce(StreamNotice(sink + VIA + device.label if sink else device.label))
            if reopens:
                _next_default(default, opened_at)
                break
            if not sink:
                threading.Event().wait()
            sink = _next_default(default, sink)
        device.close()
        stand_in, has_complained = StandIn(stream), False


def _next_default(default: SystemDefault, known: str | None) -> str:
    while (identity := default.identity()) in (known, None):
        time.sleep(_DEFAULT_LOOK_SECONDS)
    return str(identity)
