"""Replies, subscribers and rate limits."""

from itertools import count

import pytest

from beatwell.commands.reading import read_command
from beatwell.server.admission import LiveAdmission
from beatwell.server.fair_queue import MAX_WAITING, FairQueue
from beatwell.server.outbox import Outbox
from beatwell.server.rate_limits import RateLimiter
from support.clocks import ManualClock
from support.stepping import Caller


def test_a_reply_goes_to_the_port_asked_for(game):
    assert game("/sync", 7.0, 9001.0) == []
    assert game.ports[9001].inbox == [("/synced", [7])]


def test_status_has_the_promised_keys(game):
    promised = (
        "output output_ok sample_rate frame latency_ms dsp_load voices xruns late dropped rejected restarts"
    )
    assert {*promised.split(), "track", "terrain", "tension"} <= game.status().keys()


def test_an_error_reaches_the_sender_once_and_the_subscribers(game):
    other = Caller(game.dispatcher)
    other("/subscribe")
    game("/subscribe")
    assert game("/xyzzy") == other.inbox == [("/error", ["/xyzzy: unknown address"])]


def test_an_error_is_never_answered(game):
    assert game("/error", "from another server") == []


def test_a_query_can_wait_for_a_beat(game):
    game("/beat/start")
    assert game("/at", 2, "/sync", 5) == []
    assert game.step(1) == []
    assert game.step(0.1) == [("/synced", [5])]


def test_of_64_subscribers_the_longest_silent_gives_way(game):
    callers = [Caller(game.dispatcher) for _ in range(65)]
    for caller in callers[:64]:
        caller("/subscribe", 9001)
    callers[0]("/beat/poll")
    callers[64]("/subscribe", 9001)
    game("/play", "click")
    assert [index for index, caller in enumerate(callers) if not caller.ports[9001].inbox] == [1]


def test_a_reset_keeps_subscriptions_and_latency(game):
    for command in (["/subscribe"], ["/latency", 80], ["/beat/start"], ["/volume", "music", 0], ["/reset"]):
        game(*command)
    status = game.status()
    assert (status["latency_ms"], status["subscribers"], status["track"], status["volumes"]["music"]) == (
        80,
        1,
        None,
        1,
    )


def served_by_turns(packets):
    served, shed, wall = [], [], ManualClock()
    wall.now = count(0, 0.0001).__next__
    turns = FairQueue(lambda packet, peer: served.append((peer, packet)), lambda: shed.append(1), wall)
    turns.serve([(packet, peer) for peer, packet in packets])
    wall.run_to(1)
    return served, len(shed)


@pytest.mark.realtime
def test_a_few_packets_are_served_in_order_of_arrival():
    packets = [(peer, bytes([number])) for number, peer in enumerate("aaabacbba")]
    assert served_by_turns(packets) == (packets, 0)


@pytest.mark.realtime
def test_a_flood_loses_its_own_oldest_packets_and_delays_nobody_else():
    flood = [("flooder", b"%d" % number) for number in range(10_000)]
    served, shed = served_by_turns([*flood[:5000], ("game", b"poll"), *flood[5000:]])
    assert served.index(("game", b"poll")) <= 1
    assert [packet for packet in served if packet[0] == "flooder"] == flood[shed:]
    assert len(served) == MAX_WAITING


def admitted(game, rate_limiter, sender, *message):
    command, refusals = read_command(message[0], message[1:], game.dispatcher.project), []
    admission = LiveAdmission(game.dispatcher.conductor, rate_limiter)
    commands, _ = admission.admit([command], sender, lambda _, text: refusals.append(text))
    return commands == [command] or refusals[0]


@pytest.mark.parametrize(
    ("message", "rate"),
    [
        (["/ping"], 100),
        (["/next/bar/ping"], 100),
        (["/chart", 0, 4, 1], 100),
        (["/play/click"], 1000),
        (["/fever", 1], 200),
    ],
)
def test_costly_commands_are_refused_past_their_rate_for_that_sender_only(game, message, rate):
    clock = ManualClock()
    rate_limiter = RateLimiter(clock.now)
    results = [admitted(game, rate_limiter, "flooder", *message) for _ in range(3 * rate)]
    assert results.count(True) == pytest.approx(2 * rate, abs=1)
    assert f"over the limit of {rate:,}" in results[-1]
    assert admitted(game, rate_limiter, "another", *message) is True
    clock.seconds += 0.1
    assert admitted(game, rate_limiter, "flooder", *message) is True


def test_new_clips_have_a_limit_and_known_ones_still_play(game):
    rate_limiter = RateLimiter(ManualClock().now)
    results = [
        admitted(game, rate_limiter, "game", "/play", "moan", 1, 0, cents / 100) for cents in range(200)
    ]
    made = results.count(True)
    assert made * 2.2 == pytest.approx(300, abs=3)
    assert "new clips" in results[-1]
    assert admitted(game, rate_limiter, "game", "/play", "moan", 1, 0, (made - 1) / 100) is True


def test_replies_are_limited_for_each_sender_and_each_remote_host(game):
    outbox = Outbox(RateLimiter(ManualClock().now))
    callers = [Caller(game.dispatcher) for _ in range(4)]
    for caller in callers[:3]:
        caller.host = "192.0.2.1"  # never sent to: these peers have no socket
    answered = [sum(outbox.may_reply(caller) for _ in range(12_000)) for caller in callers]
    assert answered == pytest.approx([10_000, 10_000, 0, 10_000], abs=2)


def test_a_name_of_another_kind_is_pointed_out(game):
    assert "one of the beds" in game.error("/play", "drone")
