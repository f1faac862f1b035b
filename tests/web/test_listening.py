"""OSCQuery's LISTEN, and what controllers need of the tree."""

import json
from collections import Counter

import pytest
from pythonosc.osc_message import OscMessage

from support.rendering import write_project
from support.servers import Served
from web.calls import Socket, get
from web.test_oscquery import nodes

PROJECT = "snapshots: {dark: {fade_seconds: 5, set: {master.muffle.hz: 500}}}"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_project(tmp_path_factory.mktemp("project"), PROJECT)


@pytest.fixture(scope="module")
def server(folder):
    with Served("--output", "stepped", "--project", folder) as server:
        yield server


def ask(socket, command, path):
    socket.raw.send(json.dumps({"COMMAND": command, "DATA": path}))


def heard(socket):
    message = OscMessage(socket.raw.recv())
    return message.address, *message.params


def test_a_fader_follows_the_server_until_it_is_ignored(server):
    assert get(server, "/?HOST_INFO").json["EXTENSIONS"]["LISTEN"]
    with Socket(server) as socket:
        ask(socket, "LISTEN", "/volume/music")
        assert heard(socket) == ("/volume/music", 1)
        server.send("/volume", "effects", 0.25)
        server.send("/volume", "music", 0.5, 10)
        assert heard(socket) == ("/volume/music", 0.5)
        ask(socket, "IGNORE", "/volume/music")
        ask(socket, "LISTEN", "/snapshot/")
        assert heard(socket) == ("/snapshot/dark", 0)
        server.send("/volume", "music", 0.75)
        server.send("/snapshot", "dark")
        assert heard(socket) == ("/snapshot/dark", 1)


def test_a_path_may_be_spelled_as_osc_would_take_it(server):
    with Socket(server) as socket:
        ask(socket, "LISTEN", "/Mute/OPEN_HAT")
        assert heard(socket) == ("/mute/open-hat", 0)


def test_listening_to_every_node_gives_each_true_value_once_and_no_error(server):
    tree = list(nodes(get(server, "/").json))
    values = {node["FULL_PATH"]: node["VALUE"][0] for node in tree if node["ACCESS"] == 3}
    with Socket(server) as socket:
        socket.raw.send(json.dumps({"COMMAND": "START_OSC_STREAMING", "DATA": {"LOCAL_SERVER_PORT": 1}}))
        for path in [*(node["FULL_PATH"] for node in tree), "/no/such/node", 7, None]:
            ask(socket, "LISTEN", path)
        socket.raw.send("[]")
        seen = {}
        while len(seen) <= len(values):
            address, value = heard(socket)
            assert address != "/error" or address not in seen
            seen[address] = value
    assert "not text" in seen.pop("/error") and seen == pytest.approx(values)


def test_each_control_has_a_value_and_a_label_of_its_own(server):
    tree = {node["FULL_PATH"]: node for node in nodes(get(server, "/").json)}
    for node in tree.values():
        assert ("TYPE" in node) == ("VALUE" in node)
        labels = Counter(
            child["DESCRIPTION"] for child in node.get("CONTENTS", {}).values() if "TYPE" in child
        )
        assert max(labels.values(), default=1) == 1
    assert tree["/terrain/sea"]["DESCRIPTION"] == "sea"
    assert tree["/set/music.pan"]["RANGE"] == [{"MIN": -1, "MAX": 1}]
    assert tree["/button/ping"]["TYPE"] == "N" and "CONTENTS" not in tree["/button/ping"]


def test_a_listener_is_told_when_an_edit_changes_the_tree(server, folder):
    with Socket(server) as socket:
        ask(socket, "LISTEN", "/fever")
        heard(socket)
        write_project(folder, PROJECT + "\nactions: {go: [/ping]}")
        assert json.loads(socket.raw.recv()) == {"COMMAND": "PATH_CHANGED", "DATA": "/"}
    assert get(server, "/action/go?TYPE").json == {"TYPE": "N"}
