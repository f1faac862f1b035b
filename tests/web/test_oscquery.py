import re

import pytest

from support.commands import COMMANDS
from support.servers import Served
from web.calls import get

RELEASED = """
    /beat/start+sff /beat/stop /beat/pause /beat/resume /beat/seek:f /beat/loop+ff /beat/speed:f /beat/bpm:f
    /beat/poll+ii /terrain:s /zones:fs /fever:i /at:fs /next/beat:s /next/bar:s /next/section:s /button:s
    /play:s+fff /place:sff /param:sf /bed:sf /set:sf+f /unset:s+f /snapshot:s+ff /volume:sf+f /mute:si
    /solo:si /unsolo /bus/pause:si /bus/stop:s+f /panic /muffle:f+f /action:s /reset /list:s+i
    /list/page:s+ii /status+i /identify+i /sync+ii /step:f+ii /subscribe+i /unsubscribe+i
    /emitter/play:ss+ff /emitter/move:sff+f /emitter/set:ssf+f /emitter/pause:si /emitter/stop:s+f
    /emitter/remove+s /listener:ff+ff /note:sff /beat/tap+f /beat/hold:i /beat/nudge:f /metronome:i /link:i
    /scene+i /track:s+i /track/map:s+i /chart:ff+si /hit+iffi /hit/note:si+ifi /latency:f /calibrate/start
    /calibrate/stop /calibrate/tap+fi /ambience/start+s /ambience/stop /ambience/pause /ambience/resume
    /tension:f /hunter:ssffi /hunter/remove+s /ping:f /ping/walls:ff /flashlight:i /death
"""
"""From the protocol: each address, a colon and its required types, a plus and its optional ones."""

JSON_TYPES = {"i": int, "f": (int, float), "s": str, "N": type(None)}


@pytest.fixture(scope="module")
def server():
    with Served("--output", "stepped") as server:
        yield server


def nodes(node):
    yield node
    for name, child in node.get("CONTENTS", {}).items():
        assert child["FULL_PATH"] == f"{node['FULL_PATH'].rstrip('/')}/{name}"
        yield from nodes(child)


def test_each_released_address_has_the_types_of_its_arguments(server):
    """A later release may add optional arguments, at the end."""
    described = {node["FULL_PATH"]: node for node in nodes(get(server, "/").json)}
    for word in RELEASED.split():
        address, required, optional = re.fullmatch(r"([/a-z]+):?([ifs]*)\+?([ifs]*)", word).groups()
        node = described[address]
        assert node["ACCESS"] & 2 and node["DESCRIPTION"].startswith(f"{address.rpartition('/')[2]}: ")
        assert node["TYPE"] == (required or "N"), address
        assert node.get("OVERLOADS", [node])[-1]["TYPE"].startswith(required + optional), address
    assert "Holds the beat" in described["/beat/pause"]["DESCRIPTION"]
    assert "Arguments: name [gain] [pan] [semitones]" in described["/play"]["DESCRIPTION"]


def test_no_command_is_left_out(server):
    assert {node["FULL_PATH"] for node in nodes(get(server, "/").json)} >= COMMANDS.keys()


def test_the_tree_has_the_shape_that_the_specification_gives(server):
    extensions = get(server, "/?HOST_INFO").json["EXTENSIONS"]
    for node in nodes(get(server, "/").json):
        assert not re.search(r"[ #*,?\[\]{}]", node["FULL_PATH"])
        assert all(extensions[name] for name in node.keys() - {"FULL_PATH", "CONTENTS", "TYPE"})
        assert ("TYPE" in node) == (node["ACCESS"] > 0)
        for form in [node, *node.get("OVERLOADS", [])]:
            for name in form.keys() & {"VALUE", "RANGE", "CLIPMODE"}:
                assert len(form[name]) == len(form["TYPE"]), node
            for tag, value in zip(form.get("TYPE", ""), form.get("VALUE", []), strict=False):
                assert isinstance(value, JSON_TYPES[tag]), node
            for tag, limits in zip(form.get("TYPE", ""), form.get("RANGE", []), strict=False):
                for key, limit in (limits or {}).items():
                    values = limit if key == "VALS" else [limit]
                    assert key in ("MIN", "MAX", "VALS")
                    assert all(isinstance(value, JSON_TYPES[tag]) for value in values), node


def test_host_info_ignores_the_path(server):
    info = get(server, "/no/such/node?HOST_INFO").json
    assert (info["NAME"], info["OSC_PORT"], info["OSC_TRANSPORT"]) == ("Beatwell", server.server_port, "UDP")


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/beat/speed?RANGE", {"RANGE": [{"MIN": 0.25, "MAX": 4}]}),
        ("/beat/speed/?CLIPMODE", {"CLIPMODE": ["both"]}),
        ("/latency?CLIPMODE&TYPE", {"CLIPMODE": ["none"], "TYPE": "f"}),
        ("/terrain?RANGE", {"RANGE": [{"VALS": ["field", "burrow", "sea", "mountain"]}]}),
        ("/terrain/sea?TYPE", {"TYPE": "N"}),
        ("/param/tension?RANGE", {"RANGE": [{"MIN": 0, "MAX": 1}]}),
        ("/beat?TYPE", {}),
    ],
)
def test_attribute_queries(server, path, expected):
    assert get(server, path).json == expected


@pytest.mark.parametrize(
    ("path", "status"), [("/nothing?TYPE", 404), ("/beat/speed?COLOUR", 400), ("/beat/stop?VALUE", 204)]
)
def test_errors_have_the_specified_status(server, path, status):
    assert get(server, path).status == status


def test_values_follow_the_server(server):
    server.send("/volume/music", 0.5)
    server.send("/fever", 1)
    server.step(0.1)
    assert get(server, "/volume/music?VALUE").json == {"VALUE": [0.5]}
    assert get(server, "/fever?VALUE").json == {"VALUE": [1]}


def test_the_node_for_each_name_takes_what_it_declares(server):
    server.inbox.clear()
    named = [n for n in nodes(get(server, "/").json) if "TYPE" in n and n["FULL_PATH"] not in COMMANDS]
    for node in named:
        server.send(node["FULL_PATH"], *({"N": None, "f": 0.5, "i": 1}[tag] for tag in node["TYPE"]))
        server.sync()
    assert len(named) > 50
    assert server.inbox == []


def test_a_browser_gets_the_console_at_the_root_and_json_elsewhere(server):
    browser = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
    for path, headers in [("/", browser), ("/?from=bookmark", browser), ("/?HTML", {})]:
        assert "<title>Beatwell console" in get(server, path, headers).text
    assert get(server, "/?HOST_INFO", browser).json["NAME"] == "Beatwell"
    assert get(server, "/beat", browser).json["FULL_PATH"] == "/beat"


@pytest.mark.parametrize(
    "path", ["/volume", "/volume/", "/volume/music", "/beat", "/play/open-hat", "/button", "/button/ping"]
)
def test_one_node_is_answered_as_it_stands_in_the_whole_tree(server, path):
    whole = {node["FULL_PATH"]: node for node in nodes(get(server, "/").json)}
    assert get(server, path).json == whole[path.rstrip("/")]
