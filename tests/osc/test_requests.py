"""The rules that all messages share."""

import inspect
import math
from datetime import UTC, datetime
from functools import cache

import pytest

from beatwell.commands.areas.sounds import Play
from beatwell.commands.arguments import Opaque
from beatwell.commands.reading import read_command
from beatwell.errors import Refusal
from support.commands import AREAS, COMMANDS
from support.rendering import project_of

EXAMPLES = {"address": "/unsolo"}


@cache
def defaults():
    """With an entry of each kind that has no built-in one."""
    return project_of(
        "snapshots: {menu: {}}\nactions: {knock: [/play drip]}\nloops: {riff: {notes: c4}}", ["fr"]
    )


def words(address, *args):
    command = read_command(address, args, defaults())
    return command and list(command.words())


def example_args(command):
    return [
        defaults().names(a.kind)[0] if a.kind else getattr(a, "choices", [EXAMPLES.get(a.name, 1)])[0]
        for a in command.args
    ]


@pytest.mark.parametrize(
    ("sent", "meant"),
    [
        (["/terrain", "SEA"], ["/terrain", "sea"]),
        (["/terrain", 2.0], ["/terrain", "sea"]),
        (["/terrain/2"], ["/terrain", "sea"]),
        (["/Terrain/Sea/"], ["/terrain", "sea"]),
        (["/terrain/sea", 1.0], ["/terrain", "sea"]),
        (["/terrain/sea", 0.0], None),
        (["/beat/pause", True], ["/beat/pause"]),
        (["/beat/pause", 0], None),
        (["/play/drip", None], ["/play", "drip", 1, 0, 0]),
        (["/beat/start"], ["/beat/start", "sunrise-hop", 0, 1]),
        (["/beat/start", "Sunrise_Hop", -4, 9], ["/beat/start", "sunrise-hop", -4, 4]),
        (["/beat/start", 240229.0], ["/beat/start", "daily-2024-02-29", 0, 1]),
        (["/beat/start", 50101], ["/beat/start", "daily-2005-01-01", 0, 1]),
        (["/beat/start", "Daily 2026 1 5"], ["/beat/start", "daily-2026-01-05", 0, 1]),
        (["/play/drip", 0.5], ["/play", "drip", 0.5, 0, 0]),
        (["/play", "drip", 99, -7], ["/play", "drip", 4, -1, 0]),
        (["/ping", 1], ["/ping", 1]),
        (["/button/ping", 1], ["/ping"]),
        (["/button/ping", 0], None),
        (["/button/fever/1", 127], ["/fever", 1]),
        (["/button/next/bar/beat/start/2", 1.0], ["/next/bar", "/beat/start", "glass-tide", 0, 1]),
        (["/next/bar/terrain/sea", 0], None),
        (["/at", 64, "/terrain/sea"], ["/at", 64, "/terrain", "sea"]),
        (["/tension", 7], ["/tension", 1]),
        (["/muffle", -5], ["/muffle", 20, 0.05]),
        (["/fever", "On"], ["/fever", 1]),
        (["/hunter", 7.0, 1, 2, 3, False], ["/hunter", "7", "eye", 2, 3, 0]),
        (["/volume", 1, 0.5], ["/volume", "music", 0.5]),
        (["/volume/open_hat", 0], ["/volume", "open-hat", 0]),
    ],
)
def test_it_is_read_as_meant(sent, meant):
    assert words(*sent) == meant


@pytest.mark.parametrize(
    ("sent", "told"),
    [
        (["/beat/strat"], "/beat/strat: unknown address (did you mean /beat/start?)"),
        (["/ping/wals", 1, 2], "/ping/wals: unknown address (did you mean /ping/walls?)"),
        (["/it's\n"], "/it's\\n: unknown address"),
        (["/terrain", "see"], "/terrain: name: unknown terrain 'see' (did you mean sea?)"),
        (["/terrain", 9], "expected one of: field, burrow, sea, mountain"),
        (["/terrain", 1.5], "/terrain: name: expected a name or a whole number, got 1.5"),
        (["/terrain"], "/terrain: name: missing"),
        (["/beat/start", 7], "sunrise-hop, glass-tide"),
        (["/beat/start", "daily-2026-02-30"], "not a possible date"),
        (["/beat/start", 261332], "a possible date as YYMMDD"),
        (["/tension", "high"], "/tension: target: expected a finite number, got 'high'"),
        (["/tension", 0.5, 1], "too many arguments"),
        (["/zones", 16, "sea", 32], "odd number of arguments"),
        (["/ping", 3, -1], "/ping: distance: expected a finite number of at least 0, got -1"),
        (["/ping", *[1] * 257], "at most 256"),
        (["/ping/walls", *[1] * 514], "at most 256"),
        (["/beat/poll", 2**24], "/beat/poll: token: expected a whole number"),
        (["/beat/poll", 0.5], "/beat/poll: token: expected a whole number"),
        (["/latency", 1001], "from -200 to 1,000"),
        (["/play", "drip", 1, 0, 49], "/play: semitones"),
        (["/list", "track"], "did you mean tracks?"),
        (["/play", Opaque("m", bytes(4))], "expected a name or a whole number, got a MIDI message"),
        (["/play", "drip", b"1"], "expected a finite number, got a blob"),
        (["/play", "drip", None], "expected a finite number, got nil"),
        (["/at"], "/at: beat: missing"),
        (["/at", 4], "/at: address"),
        (["/at", 4, "/step", 1], "cannot wait"),
        (["/next/bar" * 5 + "/ping"], "limit of 4"),
    ],
)
def test_a_refusal_names_the_cause(sent, told):
    with pytest.raises(Refusal) as refusal:
        words(*sent)
    assert told in str(refusal.value)


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
@pytest.mark.parametrize("poison", [math.nan, math.inf, -math.inf, b"x", [1]], ids=repr)
def test_no_argument_takes_what_is_not_finite(command, poison):
    args = example_args(command)
    assert words(command.address, *args)
    for index in range(max(1, len(args))):
        with pytest.raises(Refusal):
            words(command.address, *args[:index], poison, *args[index + 1 :])


@pytest.mark.parametrize(
    "command", [c for c in COMMANDS.values() if c.ordering != "step"], ids=lambda c: c.address
)
def test_every_command_can_wait_or_be_a_button_and_reads_back(command):
    plain = words(command.address, *example_args(command))
    assert words(*plain) == plain
    assert words("/at", 8, *plain) == ["/at", 8, *plain]
    assert words("/next/beat" + plain[0], *plain[1:]) == ["/next/beat", *plain]
    assert words("/button" + plain[0], *plain[1:], 1) == plain


def test_daily_is_today_in_utc():
    before = datetime.now(UTC).date()
    assert words("/beat/start", "daily")[1] in (f"daily-{before}", f"daily-{datetime.now(UTC).date()}")


def test_every_command_has_one_address_and_a_handler():
    assert sum(map(len, AREAS.values())) == len(COMMANDS)
    assert [address for address, command in COMMANDS.items() if inspect.isabstract(command)] == []


def test_a_command_is_a_value():
    play = read_command("/play/Drip", [0.5], defaults())
    assert play == Play("drip", gain=0.5) and len({play, Play("drip", 0.5, 0.0, 0.0)}) == 1
