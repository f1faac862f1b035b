"""OSC over TCP, against servers of the test's own on the loopback address."""

import socket
import subprocess
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import pytest
from pythonosc.osc_message import OscMessage
from pythonosc.tcp_client import SimpleTCPClient

from beatwell.server.osc.access import Access
from beatwell.server.osc.tcp import MOST_CONNECTIONS, Connection
from support.clocks import ManualClock
from support.servers import BEATWELL, PATIENCE_SECONDS, Served, bundle, packet
from support.stepping import stepped_dispatcher

AWKWARD_TOKEN = 0xC0DBDC
"""It holds SLIP's END and ESC."""


def counted(data):
    return len(data).to_bytes(4) + data


def slipped(data, start=b"\xc0"):
    """By RFC 1055."""
    return (
        start
        + b"".join({0xC0: b"\xdb\xdc", 0xDB: b"\xdb\xdd"}.get(each, bytes([each])) for each in data)
        + b"\xc0"
    )


FRAMINGS = {"length": counted, "slip": slipped, "slip with one END": lambda data: slipped(data, b"")}


def tcp_port(server):
    return int(server.ready_line.rpartition(" tcp-port=")[2])


@pytest.fixture(scope="module")
def server():
    with Served("--output", "stepped", "--no-http", "--tcp-port", 0) as served:
        yield served


@pytest.fixture
def connect(server):
    with ExitStack() as stack:
        address = ("127.0.0.1", tcp_port(server))
        yield lambda: stack.enter_context(socket.create_connection(address, PATIENCE_SECONDS))


def read_to_end(sock):
    data = b""
    with suppress(ConnectionError):
        while more := sock.recv(1 << 16):
            data += more
    return data


class Pipe:
    """A connection of a server in this process, with no socket."""

    def __init__(self, server, connections):
        self.written, self.is_closed, self.is_paused = b"", False, False
        self.protocol = Connection(server, Access(), connections)
        self.protocol.connection_made(self)

    def get_extra_info(self, name):
        return ("127.0.0.1", 1) if name == "peername" else SimpleNamespace(setsockopt=lambda *_: None)

    def write(self, data):
        self.written += data

    def get_write_buffer_size(self):
        return len(self.written)

    def is_closing(self):
        return self.is_closed

    def abort(self):
        self.is_closed = True
        self.protocol.connection_lost(None)

    def pause_reading(self):
        self.is_paused = True

    def resume_reading(self):
        self.is_paused = False


@pytest.fixture
def local():
    wall, connections = ManualClock(), set()
    server = stepped_dispatcher(wall=wall)
    yield SimpleNamespace(wall=wall, server=server, pipe=lambda: Pipe(server, connections))
    server.finish()


@pytest.mark.parametrize("frame", FRAMINGS.values(), ids=FRAMINGS)
@pytest.mark.parametrize("piece", [1, 7, 1000])
def test_packets_are_read_however_the_stream_is_cut_and_answered_in_the_same_framing(local, frame, piece):
    stream = frame(bundle(packet("/volume", "music", 0.5), packet("/sync", 1))) + frame(b"")
    stream += frame(packet("/sync", AWKWARD_TOKEN, 9001))
    pipe, answer = local.pipe(), counted if frame is counted else slipped
    for at in range(0, len(stream), piece):
        pipe.protocol.data_received(stream[at : at + piece])
    assert pipe.written == answer(packet("/synced", 1)) + answer(packet("/synced", AWKWARD_TOKEN))
    assert local.server.status()["volumes"]["music"] == 0.5


@pytest.mark.parametrize("frame", [counted, slipped])
def test_half_a_packet_is_cut_off_after_five_seconds_even_if_it_trickles_and_silence_is_not(local, frame):
    idle, slow, data = local.pipe(), local.pipe(), frame(packet("/sync", 1))
    idle.protocol.data_received(data)
    for second in range(5):
        slow.protocol.data_received(data[second : second + 1])
        assert not slow.is_closed
        local.wall.run_to(second + 1)
    local.wall.run_to(3600)
    assert slow.is_closed and b"half a packet" in slow.written and not idle.is_closed


@pytest.mark.parametrize("bad", [slipped(b"nonsense"), b"\xc0/a\xdb\x00\xc0"])
def test_a_malformed_packet_is_refused_and_the_connection_goes_on(local, bad):
    pipe = local.pipe()
    pipe.protocol.data_received(bad + slipped(packet("/sync", 1)))
    assert b"malformed" in pipe.written and pipe.written.endswith(slipped(packet("/synced", 1)))


def test_a_flood_is_served_a_millisecond_at_a_time_and_loses_nothing(local):
    pipe, receive = local.pipe(), local.server.receive

    def slowly(*given):
        local.wall.seconds += 0.0003
        receive(*given)

    local.server.receive = slowly
    pipe.protocol.data_received(counted(packet("/sync", 1)) * 100)
    assert pipe.is_paused and pipe.written.count(b"/synced") == 4
    local.wall.run_to(1)
    assert not pipe.is_paused and pipe.written.count(b"/synced") == 100


def test_a_silent_connection_gives_way_and_one_that_is_in_use_does_not(local):
    pipes = [local.pipe() for _ in range(MOST_CONNECTIONS)]
    for pipe in pipes[1:]:
        pipe.protocol.data_received(counted(packet("/sync")))
    pipes.append(local.pipe())
    pipes[-1].protocol.data_received(counted(packet("/sync")))
    pipes.append(local.pipe())
    assert [index for index, pipe in enumerate(pipes) if pipe.is_closed] == [0, MOST_CONNECTIONS + 1]
    assert b"at most 64 connections" in pipes[-1].written


@pytest.mark.parametrize("mode", ["1.0", "1.1"])
def test_python_osc_s_client_works_in_both_of_its_modes(server, mode):
    with SimpleTCPClient("127.0.0.1", tcp_port(server), mode=mode) as client:
        client.send_message("/sync", AWKWARD_TOKEN)
        reply = next(client.get_messages(PATIENCE_SECONDS))
    assert (reply.address, reply.params) == ("/synced", [AWKWARD_TOKEN])


def test_a_subscriber_gets_events_until_it_hangs_up(server, connect):
    sock = connect()
    sock.sendall(counted(packet("/subscribe")) + counted(packet("/play", "drip")))
    with sock.makefile("rb") as stream:
        assert OscMessage(stream.read(int.from_bytes(stream.read(4)))).params[-1] == "drip"
    sock.close()
    server.until(lambda status: status["subscribers"] == 0)


@pytest.mark.parametrize(
    "data",
    [
        (1 << 16 | 4).to_bytes(4),
        b"\xff\xff\xff\xff",
        b"\xc0" + bytes(140_000),
        b"POST / HTTP/1.1\r\n\r\n" + slipped(packet("/volume", "music", 0)),
    ],
    ids=["too long", "negative", "endless slip", "a web page's request"],
)
def test_a_client_that_claims_a_huge_packet_is_cut_off_and_nothing_of_it_runs(server, connect, data):
    sock, rejected = connect(), server.status()["rejected"]
    with suppress(ConnectionError):
        sock.sendall(data)
    read_to_end(sock)
    status = server.status()
    assert (status["rejected"], status["volumes"]["music"]) == (rejected + 1, 1)
    assert "at most 65,536 bytes" in server.stderr()


def test_a_client_that_reads_nothing_is_cut_off_and_others_are_served(server, connect):
    sock = connect()
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    sock.sendall(counted(packet("/subscribe")))
    server.until(lambda status: status["subscribers"] == 1)
    sock.sendall(counted(packet("/status")) * 1000)
    server.until(lambda status: status["subscribers"] == 0)


def test_a_host_outside_allow_gets_nothing(serve):
    server = serve("--output", "stepped", "--no-http", "--tcp-port", 0, "--allow", "127.0.0.1/32")
    with socket.create_connection(
        ("127.0.0.1", tcp_port(server)), PATIENCE_SECONDS, ("127.0.0.2", 0)
    ) as sock:
        with suppress(ConnectionError):
            sock.sendall(counted(packet("/volume", "music", 0)) + counted(packet("/sync")))
        assert read_to_end(sock) == b""
    assert server.status()["volumes"]["music"] == 1


def test_a_port_that_is_taken_is_named_with_its_flag(server):
    port = str(tcp_port(server))
    for other, cause in [("0", "choose another with --tcp-port"), (port, "is the console's")]:
        words = [*BEATWELL, "serve", "--output", "stepped", "--port", other, "--tcp-port", port]
        refused = subprocess.run(words, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
        assert refused.returncode == 1 and cause in refused.stderr
