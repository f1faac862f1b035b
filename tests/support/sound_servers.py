"""Private JACK and PulseAudio servers: real audio devices on a machine with no sound card."""

import os
import subprocess
import time
import uuid

from support.programs import need
from support.servers import PATIENCE_SECONDS

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def isolated_env(folder):
    """An environment that sees none of this machine's own audio devices."""
    (folder / "asound.conf").write_text(
        "pcm.absent { type hw card 31 }\n"
    )  # PortAudio aborts on an empty list
    return os.environ | {
        "ALSA_CONFIG_PATH": str(folder / "asound.conf"),
        "JACK_DEFAULT_SERVER": f"beatwell-{uuid.uuid4().hex[:8]}",
        "JACK_NO_START_SERVER": "1",
        "JACK_NO_AUDIO_RESERVATION": "1",
        "PULSE_SERVER": f"unix:{folder}/socket",
    }


class SoundServer:
    process = None

    def start(self):
        self.process = subprocess.Popen(self.command, env=self.env, **QUIET)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while subprocess.run(self.probe, env=self.env, timeout=PATIENCE_SECONDS, **QUIET).returncode:
            assert time.monotonic() < deadline and self.process.poll() is None, (
                f"{self.command[0]} did not start"
            )
        return self

    def stop(self):
        if self.process:
            self.process.terminate()
            try:
                self.process.wait(5)
            except subprocess.TimeoutExpired:
                self.process.kill()
                self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


class Jack(SoundServer):
    """When `synchronous`, it waits for a slow client, and a killed one holds it up for 10 s."""

    def __init__(self, folder, synchronous=False, rate=48_000, period=256, realtime=False):
        self.env = isolated_env(folder)
        name = self.env["JACK_DEFAULT_SERVER"]
        self.command = [
            need("jackd"),
            "-n",
            name,
            "-R" if realtime else "-r",
            *["-S"] * synchronous,
            *["-d", "dummy", "-r", str(rate), "-p", str(period)],
        ]
        self.probe = [need("jack_lsp")]


class Pulse(SoundServer):
    def __init__(self, folder):
        self.env = isolated_env(folder) | {"HOME": str(folder), "XDG_RUNTIME_DIR": str(folder)}
        (folder / "asound.conf").write_text("pcm.default { type pulse }\n")
        modules = [
            "module-null-sink norewinds=1 rate=48000",
            f"module-native-protocol-unix auth-anonymous=1 socket={folder}/socket",
        ]
        flags = ["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm=yes"]
        self.command = [need("pulseaudio"), *flags, *(f"--load={module}" for module in modules)]
        self.probe = [need("pactl"), "info"]
