"""Records a JACK port in a process of its own, with the monotonic time of every cycle."""

import multiprocessing
import os
import time
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np

from support.rendering import RATE


def _record(server_name, port, pipe):
    os.environ["JACK_NO_START_SERVER"] = "1"
    import jack

    client = jack.Client("recorder", servername=server_name)
    source, cycles, xruns = client.inports.register("in"), [], []

    @client.set_process_callback
    def process(_frames):
        now, elapsed = time.perf_counter(), client.frames_since_cycle_start
        cycles.append((now - elapsed / RATE, source.get_array().copy()))

    client.set_xrun_callback(lambda _: xruns.append(time.perf_counter()))
    with client:
        client.connect(port, source)
        pipe.send("recording")
        pipe.recv()
    pipe.send((cycles, xruns))


@contextmanager
def recording(env, port):
    """Afterwards it has `audio`, `times` (when each sample passed through JACK) and `xruns`."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(
        target=_record, args=(env["JACK_DEFAULT_SERVER"], port, theirs), daemon=True
    )
    process.start()
    assert ours.poll(20) and ours.recv()
    take = SimpleNamespace()
    yield take
    ours.send("stop")
    cycles, take.xruns = ours.recv()
    process.join()
    take.audio = np.concatenate([block for _, block in cycles])
    take.times = np.concatenate([start + np.arange(len(block)) / RATE for start, block in cycles])


def onset_times(take):
    loud = np.flatnonzero(np.abs(take.audio) > 1e-5)
    return take.times[loud[np.diff(loud, prepend=-(10**6)) > 480]]
