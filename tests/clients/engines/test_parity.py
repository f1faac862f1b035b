"""The Godot and C# clients beside the Python one, with no server."""

import json
import random
from dataclasses import replace

import pytest
from pythonosc.osc_bundle import OscBundle
from pythonosc.osc_message import OscMessage

import beatwell_client as python
from beatwell_client.agenda import MAX_EVENTS, Agenda
from beatwell_client.commands import Routed
from beatwell_client.events import VoidEvent
from clients.engines.programs import RefusedError
from clients.engines.vectors import CASES, assert_passes
from clients.python.test_commands import arguments_of
from clients.python.timing import ROUGH, START, Scene, steps
from support.commands import COMMANDS
from support.servers import packet

ROUTES = [(), ("at", 57600 + 1 / 1024)]
ROUTES += [("next_bars", 8)]
ROUTES += [(c.method,) for c in COMMANDS.values() if c.method and c.wraps and len(c.args) == 1]
OPTIONS = [
    ("start", "daily", -4, 1.5),
    ("start_ambience", 2),
    ("remove_hunter", 2**31 - 1),
    ("remove_hunter", 0),
    ("set_hunter", 3, 1, -2.5, 0),
    ("ping", 3, 7.5),
    ("play", "höhle 洞"),
    ("send", "/a", "", "abc", "abcd"),
    ("muffle", 800),
]
EVENTS = {
    "beat": python.BeatEvent,
    "terrain": lambda number: python.TerrainEvent(str(number)),
    "run": lambda number: python.TransportEvent(0, 120, python.State.PLAYING, number),
    "end": lambda _: python.EndEvent(),
    "cancel": lambda _: python.CancelEvent(),
    "bar": lambda number: python.BarEvent(number, 4),
    "section": lambda number: python.SectionEvent(str(number)),
    "sound": lambda number: python.SoundEvent(str(number), 0, 1),
    "void": lambda number: VoidEvent(python.SoundEvent(str(number), 0, 1)),
}


@pytest.fixture
def replay(run_script, tmp_path):
    def run(lines):
        (tmp_path / "steps.txt").write_text("".join(" ".join(map(str, line)) + "\n" for line in lines))
        return [json.loads(line) for line in run_script("replay").lines() if line.startswith("[")]

    return run


def flat(args):
    for arg in args:
        if isinstance(arg, dict | list | tuple):
            yield from flat(arg.items() if isinstance(arg, dict) else arg)
        else:
            yield arg


def next_packet(mock):
    """The client's next packet that is not one of its routine ones, and where it came from."""
    while True:
        data, sender = mock.socket.recvfrom(65536)
        if not data.startswith((b"/subscribe", b"/identify", b"/beat/poll")):
            return data, sender


def test_timing_vectors(replay):
    reads = iter(replay(step for case in CASES for step in [["reset", 0], *case["steps"]]))
    for case in CASES:
        assert_passes(case, [next(reads) for step in case["steps"] if step[0] == "read"])


def test_the_clock_reads_as_pythons_on_a_rough_network(replay):
    rng = random.Random(0)
    options = [("pause",), ("resume",), ("resume",), ("bpm", 90), ("bpm", 200), ("seek", 57600)]
    cues = [START, *((1 + count / 3, *rng.choice(options)) for count in range(60))]
    scene = steps(Scene(cues, [(0.5, 35, 0)], ROUGH, read_seconds=1 / 30), 0)
    clock, expected = python.BeatClock(), []
    for kind, now, *values in scene:
        if kind == "poll":
            clock.on_poll(values[0], now, sum(values[1:3]), *values[3:])
        elif kind == "transport":
            clock.on_transport(now, sum(values[:2]), *values[2:])
        else:
            expected.append(clock.beat(now))
    assert [beat for beat, *_ in replay(scene)] == pytest.approx(expected, abs=1e-6)


def test_events_are_held_and_taken_back_as_in_python(replay):
    rng, lines = random.Random(0), []
    for count in range(3000):
        kind = rng.choices([*EVENTS, "take"], [8, 3, 1, 1, 4, 2, 1, 6, 3, 5])[0]
        lines.append((kind, round(count / 300 + rng.uniform(0, 0.06), 6), rng.randrange(3)))
    lines += [*(("sound", 20 + count, 0) for count in range(MAX_EVENTS + 9)), ("take", 1e9, 0)]
    agenda, expected = Agenda(), []
    for kind, seconds, number in lines:
        if kind == "take":
            expected.append([event.heard_at for event in agenda.take(seconds)])
        else:
            agenda.add(replace(EVENTS[kind](number), heard_at=seconds), 0.01)
    assert replay(lines) == expected


def test_every_command_sends_what_pythons_does(game, mock):
    names = {name for name in vars(python.Commands) if name[0] != "_"} - {route[0] for route in ROUTES[1:]}
    calls = [*((name, *arguments_of(name)) for name in sorted(names)), *OPTIONS]
    game.call("open", mock.port, "127.0.0.1", 60)
    sent = []
    commands = Routed(lambda *message: sent.append(message))
    for route in ROUTES:
        for name, *args in calls if route in ROUTES[:2] else OPTIONS:
            getattr(getattr(commands, route[0])(*route[1:]) if route else commands, name)(*args)
            game.call(*([*route, "."] if route else []), name, *flat(args))
            message = OscMessage(next_packet(mock)[0])
            address = "/emitter/move" if sent[-1][0] == "/emitters/move" else sent[-1][0]  # as it has one
            assert (message.address, *message.params) == (address, *sent[-1][1:])


def test_a_bundle_holds_its_commands_and_its_time(game, mock):
    game.call("open", mock.port, "127.0.0.1", 60)
    game.call("bundle", 1800000000.25)
    bundle = OscBundle(next_packet(mock)[0])
    assert bundle.timestamp == 1800000000.25
    assert [(m.address, *m.params) for m in bundle] == [("/beat/start", 2, 0, 1), ("/at", 4, "/fever", True)]
    game.call("bundle")
    assert next_packet(mock)[0][8:16] == (1).to_bytes(8)


def test_damaged_and_unknown_packets_are_passed_over(game, mock):
    game.call("open", mock.port, "127.0.0.1", 60)
    _, client = mock.socket.recvfrom(65536)
    whole = packet("/event/sound", 0.0, -0.5, 1.0, "höhle")
    odd = [packet("/event/beat", "1", 0.0), packet("/event/beat"), packet("/new", b"blob"), b"\xff" * 7]
    for data in [*(whole[:length] for length in range(len(whole))), *odd, whole, packet("/error", "")]:
        mock.socket.sendto(data, client)
    game.wait("sound_played", "höhle", -0.5, 1)
    assert game.wait("refused") == ("",)
    assert len(game.late_seconds) == 2


def test_bars_sections_emitters_and_lines_are_told_and_a_void_sound_is_not(game, mock):
    game.call("open", mock.port, "127.0.0.1", 60)
    _, client = mock.socket.recvfrom(65536)
    for message in [
        ("/event/sound", 0.3, 0.0, 1.0, "lights"),
        ("/event/void", 0.3, 0.0, 1.0, "lights"),
        ("/event/bar", 7, 3.0, 0.3),
        ("/event/section", 0.35, "verse"),
        ("/event/emitter", 0.4, "guard"),
        ("/event/line", 0.45, 1.5, "vo/hello"),
    ]:
        mock.socket.sendto(packet(*message), client)
    assert game.wait("bar_heard") == (7, 3)
    assert game.wait("section_started") == ("verse",)
    assert game.wait("emitter_finished") == ("guard",)
    assert game.wait("line_started") == ("vo/hello", 1.5)
    assert len(game.late_seconds) == 4


def test_a_listing_with_a_lost_reply_is_asked_for_again(game, mock):
    game.call("open", mock.port, "127.0.0.1", 60)
    game.order("names", "beds")
    for items in ([(0, "drone")], [(0, "drone"), (-1, "hiss")]):
        _, client = next_packet(mock)
        for data in [*(packet("/listed/item", *item) for item in items), packet("/listed/end", 2)]:
            mock.socket.sendto(data, client)
    assert game.answer() == {"drone": 0, "hiss": None}


def test_with_no_server_a_query_fails_and_says_why(game, mock):
    game.call("open", mock.port, "127.0.0.1", 0.1)
    for query in ("status", "sync", "wait_for_server"):
        with pytest.raises(RefusedError, match=f"port {mock.port}: is `beatwell serve` running"):
            game.call(query)
    game.wait("server_lost")
    assert (game.call("connected"), game.call("beat"), game.call("ticks")) == (False, 0, [])


def test_closing_unsubscribes_and_lets_the_game_exit(game, mock):
    game.call("open", mock.port, "127.0.0.1", 60)
    game.order("quit")
    assert OscMessage(next_packet(mock)[0]).address == "/unsubscribe"
    assert [line for line in game.program.lines() if line] == []
    assert game.program.process.wait() == 0
