"""The client against a scripted socket: what it sends, and what it does when packets go missing."""

import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pythonosc.osc_bundle import OscBundle
from pythonosc.osc_message import OscMessage

from beatwell_client import Client, DisconnectedEvent, NoServerError, Remote
from support.servers import PATIENCE_SECONDS, packet


@pytest.fixture
def peer():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as peer:
        peer.bind(("127.0.0.1", 0))
        peer.settimeout(PATIENCE_SECONDS)
        yield peer


@pytest.fixture
def remote(peer):
    with Remote(peer.getsockname()[1], timeout_seconds=PATIENCE_SECONDS) as remote:
        yield remote


def test_the_client_imports_nothing_heavy():
    script = "import sys, beatwell_client.pytest_plugin; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"pyo", "beatwell", "numpy", "soundfile"} & set(modules)


def test_numpy_values_and_late_beats_arrive_whole(peer, remote):
    remote.at(200_000 + 1 / 96).set_hunter(np.int64(3), "ear", np.float32(0.5), np.float64(-2), np.True_)
    assert OscMessage(peer.recv(999)).params == [200_000 + 1 / 96, "/hunter", 3, "ear", 0.5, -2, 1]


def test_an_argument_that_osc_cannot_carry_is_named(remote):
    with pytest.raises(TypeError, match=r"/ping.*\[3, 7\]"):
        remote.ping([3, 7])


def test_a_bundle_is_one_packet_with_its_time(peer, remote):
    with remote.bundle(1_900_000_000.25) as together:
        together.death()
        together.next_bar().stop()
    bundle = OscBundle(peer.recv(999))
    assert bundle.timestamp == pytest.approx(1_900_000_000.25, abs=1e-6)
    assert [message.address for message in bundle] == ["/death", "/next/bar/beat/stop"]


def test_a_list_with_a_lost_item_is_asked_for_again(peer, remote):
    items = [packet("/listed/item", 0, "field"), packet("/listed/item", -1, "moon"), packet("/listed/end", 2)]
    with ThreadPoolExecutor() as pool:
        names = pool.submit(remote.names, "terrains")
        for replies in ([b"not osc", *items[1:]], items):
            sender = peer.recvfrom(999)[1]
            for reply in replies:
                peer.sendto(reply, sender)
        assert names.result() == {"field": 0, "moon": None}


@pytest.mark.parametrize("call", [Client.wait_for_server, Client.sync, Client.status, Client.hit])
def test_no_server_is_a_clear_error(peer, call):
    port = peer.getsockname()[1]
    with Client(port, timeout_seconds=0.05) as client:
        with pytest.raises(NoServerError, match=f"127.0.0.1 port {port}.*beatwell serve"):
            call(client)
        assert (client.connected, client.beat(), list(client.ticks())) == (False, 0, [])


def test_a_game_that_never_asks_is_still_told_of_no_server(peer, caplog):
    with Client(peer.getsockname()[1], timeout_seconds=0.1) as client:
        for _ in range(4):
            while OscMessage(peer.recv(999)).address != "/beat/poll":
                pass
        assert client.events() == [DisconnectedEvent()]
    assert "no answer from a Beatwell server" in caplog.text
