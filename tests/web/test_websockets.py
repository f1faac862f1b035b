import json
import socket
from contextlib import ExitStack

import psutil
import pytest
import websocket

from beatwell.server.web.websockets import LARGEST_MESSAGE_BYTES, MOST_WEBSOCKETS
from web.calls import UPGRADE, Socket, get


def test_commands_replies_and_events_cross_a_websocket(stepped):
    server = stepped()
    with Socket(server) as link:
        link.send("/subscribe", 1234)  # a port means nothing here
        link.send("/play", "drip", 0.5)
        link.send("/step", 0.1)
        assert link.wait("/event/sound")[2:] == [0.5, "drip"]
        assert link.ask("/synced", "/sync", 5, 1234) == [5]
    assert [event["name"] for event in server.sounded("sound")] == ["drip"]


def test_bad_messages_get_an_error_and_leave_the_socket_open(stepped):
    with Socket(stepped()) as link:
        link.raw.send("/beat/start")
        assert "binary" in link.wait("/error")[0]
        link.raw.send_binary(b"\xff\xfe")
        assert link.wait("/error")
        assert link.ask("/beat", "/beat/poll", 3) == [3, 0, 0, 0, 0, 0]


def test_a_message_of_exactly_64_kib_is_taken(stepped):
    with Socket(stepped()) as link:
        link.raw.send_binary(b"/sync\0\0\0,i\0\0\0\0\0\7".ljust(64 * 1024, b"\0"))
        assert link.wait("/synced") == [7]


def test_a_message_past_the_limit_closes_the_socket(stepped):
    with Socket(stepped()) as link:
        header = b"\x82\xff" + (LARGEST_MESSAGE_BYTES + 1).to_bytes(8) + bytes(4)
        link.raw.sock.sendall(header)
        frame = link.raw.recv_frame()
    assert (frame.opcode, int.from_bytes(frame.data[:2])) == (websocket.ABNF.OPCODE_CLOSE, 1009)


def test_sockets_are_limited_and_a_closed_one_frees_its_place(stepped):
    server = stepped()
    with ExitStack() as stack:
        links = [stack.enter_context(Socket(server)) for _ in range(MOST_WEBSOCKETS)]
        refusal = get(server, "/", UPGRADE)
        assert (refusal.status, str(MOST_WEBSOCKETS) in refusal.text) == (503, True)
        links[0].raw.close()
        server.until(lambda _: get(server, "/", UPGRADE).status == 101)


def test_a_reader_that_stalls_is_cut_off_and_holds_nobody_up(stepped):
    server = stepped()
    with (
        Socket(server) as lively,
        Socket(server, sockopt=[(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)]) as stalled,
    ):
        with pytest.raises(ConnectionError):
            for token in range(400):
                for _ in range(50):
                    stalled.send("/status")
                assert lively.ask("/synced", "/sync", token) == [token]
                server.sync()
        assert lively.ask("/synced", "/sync", 1) == [1]
    assert "Traceback" not in server.stderr()


def test_a_burst_on_one_socket_takes_turns_with_the_others(stepped):
    server = stepped()
    process = psutil.Process(server.process.pid)
    with Socket(server) as busy, Socket(server) as other:
        process.suspend()  # so that all of it is waiting at once
        for count in range(1, 257):
            busy.send("/volume/music", 2 + count / 256)
        other.send("/status")
        process.resume()
        assert json.loads(other.wait("/status/json")[0])["volumes"]["music"] < 3
        server.until(lambda status: status["volumes"]["music"] == 3)


def test_the_server_exits_cleanly_with_sockets_open(stepped):
    server = stepped()
    with Socket(server) as link, socket.create_connection(("127.0.0.1", server.server_port)) as half_sent:
        half_sent.sendall(b"GET / HT")
        link.ask("/synced", "/sync")
        assert server.stop() == 0
    assert server.stderr() == ""
