"""A real `beatwell serve` process, and a bare OSC socket to drive it."""

import json
import select
import socket
import struct
import subprocess
import sys
import tempfile
import time

from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import build_msg

BEATWELL = [sys.executable, "-m", "beatwell"]
PATIENCE_SECONDS = 20


def packet(address, *args):
    return build_msg(address, list(args)).dgram


def bundle(*elements, in_seconds=None):
    timetag = 1 if in_seconds is None else round((time.time() + in_seconds + 2_208_988_800) * 2**32) % 2**64
    return (
        b"#bundle\0" + struct.pack(">Q", timetag) + b"".join(struct.pack(">i", len(e)) + e for e in elements)
    )


class Wire:
    """One UDP socket. Messages that nobody was waiting for collect in `inbox` as (address, args)."""

    def __init__(self, port, host="127.0.0.1"):
        self.target = (host, port)
        self.socket = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
        self.socket.bind((host, 0))
        self.socket.settimeout(PATIENCE_SECONDS)
        self.port = self.socket.getsockname()[1]
        self.inbox = []

    def send(self, address, *args):
        self.socket.sendto(packet(address, *args), self.target)

    def wait(self, address):
        while True:
            message = OscMessage(self.socket.recv(65536))
            if message.address == address:
                return message.params
            self.inbox.append((message.address, message.params))

    def ask(self, reply, address, *args):
        self.send(address, *args)
        return self.wait(reply)

    def sync(self):
        self.ask("/synced", "/sync")

    def step(self, seconds):
        self.ask("/stepped", "/step", float(seconds))

    def status(self):
        return json.loads(self.ask("/status/json", "/status")[0])

    def beat(self):
        _, whole, fraction, *_ = self.ask("/beat", "/beat/poll")
        return whole + fraction

    def until(self, condition):
        """Asks for the status until it meets the condition, pausing on the socket between tries."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition(status := self.status()):
            assert time.monotonic() < deadline, f"the server never got there: {status}"
            select.select([self.socket], [], [], 0.01)
        return status

    def close(self):
        self.socket.close()


class Served(Wire):
    """A server process. Its port is `server_port`; later flags override `--port 0`."""

    def __init__(self, *flags, env=None, prefix=(), program=BEATWELL, **popen):
        self.log = tempfile.TemporaryFile("a+")  # noqa: SIM115 - lives as long as the process
        command = [*prefix, *program, "serve", "--port", "0", *map(str, flags)]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=self.log, text=True, env=env, **popen
        )
        self.ready_line = self.process.stdout.readline().strip()
        assert self.ready_line.startswith("beatwell ready "), self.stderr()
        self.server_port = int(self.ready_line.split()[2].removeprefix("port="))
        super().__init__(self.server_port)

    def stderr(self):
        self.log.seek(0)
        return self.log.read()

    def stop(self):
        """Ends it as a service manager would, and gives its exit code."""
        self.process.terminate()
        try:
            return self.process.wait(PATIENCE_SECONDS)
        finally:
            self.process.kill()
            self.process.stdout.close()
            self.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
