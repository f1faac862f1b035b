"""SuperCollider's server, given the same voice as ours, offline or live on loopback."""

import resource
import socket
import struct
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from supriya import Envelope, synthdef
from supriya.ugens import LPF, EnvGen, Out, Pan2, Saw

from support.servers import Wire, packet

_SEND_BUS = 16
_OFFLINE = "scsynth -o 2 -n 16384 -m 262144 -D 0 -V -1 -N score.osc _ out.wav 48000 WAV float"


@synthdef("ir", "ir")
def voice(hz=440, pan=0):
    envelope = EnvGen.kr(envelope=Envelope.percussive(0.002, 0.498), done_action=2)
    sound = Pan2.ar(
        source=LPF.ar(source=Saw.ar(frequency=hz), frequency=2000) * envelope, position=pan, level=0.002
    )
    Out.ar(bus=0, source=sound)
    Out.ar(bus=_SEND_BUS, source=sound * 0.3)


def play(hz, pan):
    return "/s_new", "voice", -1, 0, 0, "hz", float(hz), "pan", float(pan)


def cpu_seconds(notes, seconds):
    """To render (time, hz, pan) notes."""
    plays = [(time, packet(*play(hz, pan))) for time, hz, pan in notes]
    return score_cpu_seconds([(0, packet("/d_recv", voice.compile())), *plays], seconds)


def score_cpu_seconds(score, seconds):
    """To render (time, message) pairs offline, less its start-up."""
    return _render(score, seconds) - _render([], 0.01)


def _render(messages, seconds):
    score = [*messages, (seconds, packet("/c_set", 0, 0))]
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "score.osc").open("wb") as file:
            for time, message in score:
                file.write(
                    struct.pack(">i8sQi", 20 + len(message), b"#bundle", round(time * 2**32), len(message))
                )
                file.write(message)
        command = _OFFLINE.split()
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        assert not messages or any(Path(folder, "out.wav").read_bytes()[-40_000:]), "scsynth rendered silence"
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


@contextmanager
def live(env):
    """A wire to it, playing into the JACK server of that environment."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = f"scsynth -u {port} -B 127.0.0.1 -R 0 -D 0 -i 0 -o 2".split()
    with subprocess.Popen(
        command, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            assert any("server ready" in line for line in process.stdout)
            wire = Wire(port)
            wire.ask("/done", "/d_recv", voice.compile())
            yield wire
        finally:
            process.terminate()
