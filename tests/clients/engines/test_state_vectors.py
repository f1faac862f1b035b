"""The state and the frames of the Python, Godot, C# and web clients, held together by the shared vectors."""

import json
import random
from math import inf
from pathlib import Path

import pytest
from pythonosc.osc_bundle import OscBundle
from pythonosc.osc_message import OscMessage

from beatwell_client.frame import Frame
from beatwell_client.rules import RULES
from beatwell_client.state import MAX_KEYS, GameState
from beatwell_client.wire import encode
from clients.engines.vectors import CLIENTS
from support.programs import need

CASES = json.loads((CLIENTS / "state-vectors.json").read_text())["cases"]
OTHERS = [pytest.param(name, marks=pytest.mark.realtime) for name in ("godot4", "csharp", "web")]


def in_python(steps):
    state, frame = GameState(), Frame()
    for kind, *words in steps:
        commands = None
        match kind:
            case "new":
                state = GameState()
            case "send":
                state.remember(words[1], words[2:], words[0])
            case "poll":
                state.on_poll(words[0], -inf if words[1] is None else words[1])
            case "track":
                state.track = words[0]
            case "finished":
                state.on_finished(words[0])
            case "restore":
                commands = state.restoring(*words)
            case "refusal":
                commands = state.on_refusal(words[1], words[0])
            case "give up":
                commands = [["/ids", *state.give_up()]]
            case "add":
                frame.add(words[0], words[1:])
            case "take":
                yield list(frame.take())
        if commands is not None:
            yield [encode(address, args).dgram for address, *args in commands]


def commands_in(packet):
    messages = OscBundle(packet) if OscBundle.dgram_is_bundle(packet) else [OscMessage(packet)]
    return [[message.address, *message.params] for message in messages]


def written(word):
    return f"'{word}" if isinstance(word, str) else "null" if word is None else repr(word + 0)


@pytest.fixture
def results(request, tmp_path):
    """For each step that has a result, its packets, each as a list of commands."""

    def run(client, steps):
        if client == "python":
            return [list(map(commands_in, packets)) for packets in in_python(steps)]
        (tmp_path / "steps.txt").write_text("".join("\t".join(map(written, step)) + "\n" for step in steps))
        if client == "godot4":
            program = request.getfixturevalue("godot")("--script", "tests/keeper.gd")
        elif client == "csharp":
            program = request.getfixturevalue("launch")(*request.getfixturevalue("build")("Keeper"))
        else:
            program = request.getfixturevalue("launch")(need("node"), Path(__file__).with_name("keeper.mjs"))
        lines = [line.split()[1:] for line in program.lines() if line.startswith(">")]
        return [[commands_in(bytes.fromhex(packet)) for packet in line] for line in lines]

    return run


def framed(commands):
    return [*(["add", *command] for command in commands), ["take"]]


@pytest.mark.parametrize("client", ["python", *OTHERS])
def test_the_shared_vectors(client, results):
    steps, expected = [], []
    for case in CASES:
        steps.append(["new"])
        for kind, *words in case["steps"]:
            if kind == "frame":
                steps += framed(words[0])
                expected.append((case["name"], words[1]))
            elif kind in ("restore", "refusal", "give up"):
                steps.append([kind, *words[:-1]])
                commands = [["/ids", *words[-1]]] if kind == "give up" else words[-1]
                expected.append((case["name"], [[command] for command in commands]))
            else:
                steps.append([kind, *words])
    for (name, wanted), got in zip(expected, results(client, steps), strict=True):
        assert got == [[pytest.approx(command) for command in packet] for packet in wanted], name


@pytest.mark.parametrize("client", ["python", *OTHERS])
def test_a_frame_is_split_only_at_the_limits_of_a_packet(client, results):
    moves = [["/emitter/move", f"e{n}", n, 0, 0] for n in range(600)]
    slow = [["/solo", "music", 1], ["/next/bar/action", "go"], ["/restore", 1, "/at", 4, "/fever", 1]] * 11
    long = [["/play", "x" * 5000]] * 13
    steps = [["new"], *framed(moves), *framed([["/play", "drip"]] * 1025), *framed(slow), *framed(long)]
    (moved,), *others = results(client, steps)
    assert [(len(words) - 1) // 4 for words in moved] == [256, 256, 88]
    assert [list(map(len, packets)) for packets in others] == [[1024, 1], [32, 1], [11, 2]]


@pytest.mark.parametrize("client", ["python", *OTHERS])
def test_the_state_is_bounded(client, results):
    sends = [["send", 1, "/emitter/pause", f"e{n}", 1] for n in range(MAX_KEYS + 2)]
    (restored,) = results(client, [["new"], *sends, ["restore", 2, True, None]])
    assert (len(restored), restored[0][0][3]) == (MAX_KEYS, "e2")


@pytest.mark.parametrize("client", OTHERS)
def test_any_commands_are_kept_as_in_python(client, results):
    rng, steps = random.Random(0), [["new"]]
    plain = [address for address, rule in RULES.items() if rule.inner < 0 and address != "/reset"]
    for count in range(1, 1500):
        now, beat = count / 4, rng.choice([None, 1, 5.5])
        command = [rng.choice(plain), *rng.choices(["a", "A", "b c", "b_c", 1, 2], k=rng.randrange(4))]
        wrapper = rng.choice([[], [], [], ["/at", rng.randrange(8)], ["/next/bar"]])
        steps.append(["send", now, *wrapper, *command])
        if rng.random() < 0.1:
            steps.append(["poll", now + 0.125, beat])
        if count % 100 == 0:
            steps.append(["restore", now + 1, rng.random() < 0.7, beat])

    def sorted_asking(commands):
        """The order in which emitters are asked about does not matter."""
        return sorted(commands, key=lambda each: each[0][1] if each[0][0] == "/emitter/await" else "")

    assert list(map(sorted_asking, results(client, steps))) == list(
        map(sorted_asking, results("python", steps))
    )
