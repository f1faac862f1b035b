"""In a live rig, recorded from JACK: a MIDI note against /play, MIDI clock, and two servers on Link.

`python -m benchmarks.rig [SECONDS]` gives the Link recording another length than five minutes.
JACK has realtime priority, as on a stage, where this user may give it that.
"""

import json
import random
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from benchmarks.device import PORT, playback_latency_seconds
from benchmarks.report import show
from support.midi_ports import JackRecorder, VirtualController
from support.networks import in_private_network, raise_loopback
from support.rendering import RATE, write_project
from support.servers import Served
from support.sound_servers import Jack

PROJECT = """
    sounds:
      blip: {layers: [{tone: saw, seconds: 0.005, attack: 0}]}
    tracks:
      pulse: {id: 100, bpm: 120, bars: 1024, parts: {pulse: {sound: blip, step: 1, notes: x}}}
    controls:
      key: {keys: [69, 69], sound: blip}
"""
NOTES, CLOCK_SECONDS, LINK_SECONDS, SECONDS_A_TEMPO = 300, 30, 300, 5
FRAMES_PER_MS = RATE / 1000


@contextmanager
def rig():
    """Gives the JACK server, a recorder, and a function that starts a server on that device."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        jack, project = (
            stack.enter_context(Jack(folder, realtime=True).start()),
            write_project(folder, PROJECT),
        )

        def serve(*flags):
            return stack.enter_context(
                Served("--output", "device", "--project", project, *flags, env=jack.env)
            )

        yield jack, stack.enter_context(JackRecorder(jack.env)), serve


def errors_ms(frames, others):
    """From each of the frames to the nearest of the others."""
    return np.array([np.abs(others - frame).min() for frame in frames]) / FRAMES_PER_MS


def spread(frames, others, recorder):
    """A dropout of the device moves the sound itself, so the second after one is also shown apart."""
    errors = errors_ms(frames, others)
    xruns = np.array(recorder.xruns)
    is_clean = [not np.any((frame - RATE < xruns) & (xruns < frame + RATE / 4)) for frame in frames]
    p50, p95 = np.percentile(errors, [50, 95])
    text = f"{p95:.2f} ms (median {p50:.2f}, of {len(errors):,}; {len(xruns)} xruns"
    if any(is_clean) and not all(is_clean):
        text += f"; {np.percentile(errors[is_clean], 95):.2f} ms for the {sum(is_clean):,} away from them"
    return text + ")"


def change_tempos(servers, seconds):
    """The servers take turns to move the tempo, by up to a half."""
    tempos = random.Random(1)
    for turn in range(round(seconds / SECONDS_A_TEMPO)):
        time.sleep(SECONDS_A_TEMPO + tempos.uniform(-0.5, 0.5))
        servers[turn % len(servers)].send("/beat/bpm", tempos.uniform(100, 150))
    time.sleep(1)


def note_rows():
    with rig() as (jack, recorder, serve), VirtualController(jack.env) as controller:
        server, client = serve("--midi-in", "Pad Box"), controller.client
        onsets = recorder.record(PORT)

        def in_a_cycle(message):
            controller.send(message)
            time.sleep(0.02)
            return controller.sent_frames[-1]

        def now(send):
            frame = client.frame_time
            send()
            time.sleep(0.02)
            return frame

        ways = [
            lambda: in_a_cycle((0x90, 69, 100)),
            lambda: in_a_cycle(lambda: server.send("/play", "blip")),
            lambda: now(lambda: controller.send((0x90, 69, 100))),
            lambda: now(lambda: server.send("/play", "blip")),
        ]
        sent = [[] for _ in ways]
        for _ in range(NOTES):
            for frames, way in zip(sent, ways, strict=True):
                frames.append(way())
                controller.send((0x80, 69, 0))
                time.sleep(random.uniform(0.012, 0.018))
        time.sleep(0.1)
        heard = np.append(onsets(), 2**62)
    note, play, key, plain = (
        np.median(heard[np.searchsorted(heard, frames)] - frames) / FRAMES_PER_MS for frames in sent
    )
    yield (
        "MIDI note to sound, median, handed over with a /play",
        f"{note:.2f} ms; /play {play:.2f} ms",
        "within 1 ms",
    )
    yield (
        "The same from any moment, with JACK's wait for its next cycle",
        f"{key:.2f} ms; /play {plain:.2f} ms",
        "",
    )


def clock_row():
    with rig() as (jack, recorder, serve):
        server = serve("--midi-clock", "Drum Machine")
        onsets = recorder.record(PORT)
        time.sleep(1)
        server.send("/beat/start", "pulse", -1)
        change_tempos([server], CLOCK_SECONDS)
        server.send("/beat/stop")
        time.sleep(0.2)
        pulses = np.array([frame for frame, message in recorder.midi if message == (0xF8,)])
        heard = onsets() + playback_latency_seconds(jack.env) * RATE
    heard = heard[heard > pulses[0] + 1.2 * RATE]  # the tail of the count-in gives false onsets
    between = np.diff([np.abs(pulses - frame).argmin() for frame in heard])
    result = f"{spread(heard, pulses, recorder)}; 24 pulses in {sum(between == 24)} of {len(between)} beats"
    return "MIDI clock against the heard beat, p95", result, "1 ms"


def link_row(seconds):
    """In a private network."""
    with rig() as (_, recorder, serve):
        servers = [serve("--link"), serve("--link")]
        first, second = (
            recorder.record(port.name) for port in recorder.client.get_ports("PortAudio.*:out_0")
        )
        for server in servers:
            server.until(lambda status: status["link_peers"] == 1)
        time.sleep(1)
        for server in servers:
            server.send("/beat/start", "pulse")
            time.sleep(0.7)
        time.sleep(3)
        began = recorder.client.frame_time
        change_tempos(servers, seconds)
        kicks, others = first(), second()
    name = f"Kicks of two servers on Link, p95, for {seconds:g} s with a new tempo every {SECONDS_A_TEMPO}"
    return name, spread(kicks[kicks > began][:-1], others, recorder), "1 ms"


def measure(link_seconds=LINK_SECONDS):
    yield from note_rows()
    yield clock_row()
    yield in_private_network("benchmarks.rig", "--inside", link_seconds)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--inside"]:
        raise_loopback()
        print(json.dumps(link_row(float(sys.argv[2]))))
    else:
        show(measure(*map(float, sys.argv[1:])))
