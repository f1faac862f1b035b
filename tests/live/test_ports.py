"""A real server with real virtual MIDI ports, on a JACK server of the test's own."""

import os
import subprocess
import time
from ctypes.util import find_library

import numpy as np
import psutil
import pytest
import soundfile

from beatwell import DEFAULTS
from beatwell.server.midi.ports import is_own
from support.listening import hz_of, peak, pitch_hz
from support.midi_ports import JackRecorder, VirtualController, wait_for
from support.programs import need_module
from support.rendering import RATE, write_project
from support.servers import BEATWELL
from support.sound_servers import Jack

CC, ON, OFF, PAD = 0xB0, 0x90, 0x80, 0x99
LIVE_SET = DEFAULTS / "examples" / "live-set"
CONTROLS = """
    controls:
      keys: {keys: [48, 72], sound: pad}
      music: {cc: 7, command: /volume music}
      tempo: {cc: 8, command: /beat/bpm, range: [60, 187]}
      later: {cc: 9, command: /at 900 /volume effects}
      sea: {note: 36, command: /terrain sea}
"""


@pytest.fixture(scope="module")
def jack(tmp_path_factory):
    """It waits for a slow client, so that a loaded machine loses no message."""
    need_module("jack")
    with Jack(tmp_path_factory.mktemp("jack"), synchronous=True).start() as server:
        yield server


def run(jack, *words):
    return subprocess.run([*BEATWELL, *map(str, words)], env=jack.env, capture_output=True, text=True)


@pytest.mark.realtime
def test_ports_are_listed_and_an_unknown_one_is_named_beside_them(jack, tmp_path):
    (tmp_path / "old.cues").write_text("kept")
    with VirtualController(jack.env), JackRecorder(jack.env):
        listed = run(jack, "devices")
        refused = run(
            jack,
            "serve",
            "--port",
            0,
            "--output",
            "null",
            "--midi-in",
            "keys",
            "--force",
            "--journal",
            tmp_path / "old.cues",
        )
    assert "--midi-in:\n     Pad Box:out\n" in listed.stdout
    assert "--midi-clock:\n     Drum Machine:in\n" in listed.stdout
    assert refused.returncode == 1
    assert refused.stderr == "Error: unknown MIDI input 'keys'. The inputs are: Pad Box:out\n"
    assert (tmp_path / "old.cues").read_text() == "kept"


@pytest.mark.realtime
def test_a_user_s_ports_are_listed_whatever_their_names_and_a_server_s_are_not(jack, serve):
    with VirtualController(jack.env, "Beatwell MIDI pads"), JackRecorder(jack.env, "Beatwell"):
        serve("--output", "null", "--midi-in", "pads", "--midi-clock", "beatwell", env=jack.env)
        listed = run(jack, "devices").stdout
    assert [line.strip() for line in listed.splitlines() if "Beatwell" in line and ":" in line[:30]] == [
        "Beatwell MIDI pads:out",
        "Beatwell:in",
    ]


@pytest.mark.parametrize(
    ("name", "is_a_server_s"),
    [
        ("Beatwell:Beatwell 129:0", True),
        ("Beatwell MIDI-01:out 2", True),
        ("Beatwell Clock 1", False),
        ("Beatwell", False),
        ("Beatwell pads:Beatwell pads MIDI 1 24:0", False),
    ],
)
def test_only_the_names_that_a_server_gives_are_hidden(name, is_a_server_s):
    assert is_own(name) == is_a_server_s


@pytest.mark.realtime
def test_more_channels_than_the_device_has_is_refused(jack):
    refused = run(jack, "serve", "--port", 0, "--output", "device", "--channels", 4)
    assert refused.returncode == 1 and "has 2 output channels, and --channels asks for 4" in refused.stderr


@pytest.mark.realtime
def test_a_controller_can_be_unplugged_and_can_flood(jack, serve, tmp_path):
    def voices(count):
        server.until(lambda status: status["sounds"]["playing"] == count)

    flags = ("--project", write_project(tmp_path, CONTROLS), "--journal", tmp_path / "set.cues")
    with VirtualController(jack.env) as controller:
        server = serve("--output", "null", "--midi-in", "pad box", *flags, env=jack.env)
        controller.send((CC, 64, 127), (ON, 60, 100), (ON, 64, 100), (OFF, 64, 0), (CC, 21, 1), (CC, 21, 2))
        voices(2)
    voices(0)
    assert server.status()["midi_ports"] == []

    with VirtualController(jack.env) as controller:
        server.until(lambda status: status["midi_ports"] == ["Pad Box:out"])
        server.send("/beat/start", 1)
        server.sync()
        began = time.monotonic()
        for turn in range(4000):
            controller.send(*((CC, knob, turn % 128) for knob in (7, 8, 9)))
        controller.send((ON, 36, 1), (CC, 7, 0), (CC, 8, 40), (ON, 60, 100))
        voices(1)
        status = server.until(lambda status: status["volumes"]["music"] == 0)
        wait_for(lambda: server.ask("/beat", "/beat/poll")[3] == pytest.approx(100))
        seconds = time.monotonic() - began
        assert (status["terrain"], status["rejected"], status["volumes"]["effects"]) == ("sea", 0, 1)

        (process,) = [
            p for p in psutil.Process(server.process.pid).children() if "beatwell.server.midi" in p.cmdline()
        ]
        process.terminate()
        voices(0)
        server.until(lambda status: status["midi_ports"])
        server.stop()
    journal = (tmp_path / "set.cues").read_text()
    assert (
        journal.count("/volume music") <= 200 * seconds + 2 and journal.count("/at 900") <= 10 * seconds + 2
    )
    assert server.stderr().count("cc 21 on 1: {cc: 21, channel: 1,") == 1


@pytest.mark.realtime
def test_the_clock_reaches_a_port_and_stops_with_the_server(jack, serve):
    def messages():
        return [message for _, message in recorder.midi]

    with JackRecorder(jack.env) as recorder:
        server = serve("--output", "null", "--midi-clock", "drum", env=jack.env)
        server.send("/beat/start", 1, 8)
        wait_for(lambda: messages().count((0xF8,)) >= 30)
        server.stop()
        wait_for(lambda: messages()[-1] == (0xFC,))
    assert messages()[:3] == [(0xF2, 32, 0), (0xFB,), (0xF8,)]


@pytest.mark.realtime
def test_feedback_shares_a_port_with_the_clock_and_is_sent_again_after_a_replug(jack, serve, tmp_path):
    def heard(message):
        return wait_for(lambda: message in [each for _, each in recorder.midi])

    flags = ("--midi-out", "drum", "--midi-clock", "drum", "--project", write_project(tmp_path, CONTROLS))
    with JackRecorder(jack.env) as recorder:
        server = serve("--output", "null", *flags, env=jack.env)
        heard((CC, 7, 127))
        server.send("/volume", "music", 0.5)
        server.send("/beat/start", 1)
        assert heard((CC, 7, 64)) and heard((0xF8,)) and heard((ON, 36, 0))
    server.until(lambda status: status["midi_ports"] == [])
    with JackRecorder(jack.env) as recorder:
        server.send("/terrain", "sea")
        assert heard((CC, 7, 64)) and heard((0xF8,)) and heard((ON, 36, 127))
        recorder.midi.clear()
        server.stop()
        assert heard((ON, 36, 0)) and heard((0xFC,))


@pytest.mark.realtime
def test_the_system_s_own_kind_of_port_takes_notes_and_gives_the_clock(jack):
    """With no sound card there is no ALSA sequencer, so RtMidi is run on the system's JACK."""
    script = """if True:
        import queue, sys, time
        from supriya_midi import RtMidiAPI
        from beatwell.server.midi.schedule import Due, Outgoing, Schedule
        from beatwell.server.midi.system_ports import SystemPorts
        ports, schedule, received = SystemPorts(RtMidiAPI.UNIX_JACK), Schedule(), queue.Queue()
        (outgoing := Outgoing()).clock = schedule
        pad, drums = ports.listen("Pad Box:out", received.put), ports.play("Drum Machine:in", outgoing)
        print(ports.inputs(), ports.outputs(), flush=True)
        print(received.get(timeout=20), flush=True)
        schedule.replace(Due((n,), time.perf_counter() + n / 100, (0xF8,)) for n in range(5))
        sys.stdin.readline()
        print(pad.is_open(), drums.is_open(), flush=True)
        pad.close(), drums.close(), ports.close()
    """
    env = jack.env | {"LD_PRELOAD": find_library("jack")}
    with VirtualController(jack.env) as controller, JackRecorder(jack.env) as recorder:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([BEATWELL[0], "-c", script], env=env, **pipes) as process:
            assert process.stdout.readline() == "['Pad Box:out'] ['Drum Machine:in']\n"
            wait_for(lambda: controller.send((ON, 60, 99)) or recorder.midi)
            wait_for(lambda: len(recorder.midi) == 5)
            controller.close()
            assert process.communicate("\n")[0] == "[144, 60, 99]\nFalse True\n"
    assert process.returncode == 0


@pytest.mark.realtime
def test_the_live_set_replays_to_the_same_samples_with_no_controller(jack, serve, tmp_path):
    """The server is stepped, since a loaded machine may make a live command late."""
    journal, take = tmp_path / "gig.cues", tmp_path / "gig.wav"

    def play(seconds, *messages, commands=1):
        before = len(journal.read_text().splitlines())
        controller.send(*messages)
        wait_for(lambda: server.sync() or len(journal.read_text().splitlines()) == before + commands)
        server.step(seconds)

    with VirtualController(jack.env) as controller:
        flags = ("--channels", 4, "--midi-in", "Pad Box", "--journal", journal, "--record", take)
        server = serve("--output", "stepped", "--project", LIVE_SET, *flags, env=jack.env)
        play(1, (PAD, 36, 100))
        play(0.5, (ON, 69, 127))
        play(0.5, (OFF, 69, 0), (CC, 71, 100), (CC, 74, 90), commands=3)
        for _ in range(4):
            play(0.4, (PAD, 40, 100))
        play(2, (PAD, 37, 100), (PAD, 42, 60), commands=2)
        play(2, (PAD, 42, 0), (PAD, 38, 100), (PAD, 39, 100), (CC, 7, 100), commands=4)
        status, bpm = server.status(), server.ask("/beat", "/beat/poll")[3]
        play(3, (PAD, 41, 100), (PAD, 43, 100), commands=2)
        assert server.stop() == 0
    assert (status["rejected"], status["mutes"]["kick"], bpm) == (0, False, pytest.approx(150))

    replay = run(jack, "render", journal, "--project", LIVE_SET, "-o", tmp_path / "replay.wav")
    assert replay.stderr == ""
    audio = soundfile.read(take)[0]
    assert audio.shape == (round(10.6 * RATE), 4)
    assert np.array_equal(audio, soundfile.read(tmp_path / "replay.wav")[0])
    assert pitch_hz(audio[:, :2], 1.1, 1.4, high=1000) == pytest.approx(hz_of(69), abs=1)
    assert peak(audio[:, 2:], 0, 7.6) > 0.2 and peak(audio[:, 2:], 7.7) == 0


def test_nothing_of_midi_or_link_is_loaded_unless_it_is_asked_for(serve):
    server = serve("--output", "stepped", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    server.status()
    assert "beatwell.server.dispatcher" in server.stderr()
    assert not [
        name for name in ("aalink", "supriya_midi", "server.midi", "link.session") if name in server.stderr()
    ]
