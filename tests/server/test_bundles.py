"""Bundles and their timetags."""

from itertools import count

import pytest

from support.clocks import ManualClock
from support.rendering import RATE
from support.servers import bundle, packet
from support.stepping import Caller, stepped_dispatcher

NOW = 1.8e9


@pytest.fixture
def wall():
    return ManualClock(NOW)


@pytest.fixture
def game(wall):
    server = stepped_dispatcher(wall=wall)
    yield Caller(server)
    server.finish()


def timed(*elements, in_seconds, now=NOW):
    timetag = round((now + in_seconds + 2_208_988_800) * 2**32) % 2**64
    return b"#bundle\0" + timetag.to_bytes(8) + bundle(*elements)[16:]


def test_a_bundle_acts_together_at_the_time_that_it_is_to_be_heard(game):
    game("/latency", 200)
    assert game.raw(timed(packet("/play", "drip"), packet("/ping"), in_seconds=1.5)) == []
    assert game.raw(timed(packet("/play", "click"), in_seconds=-5)) == []
    game.step(2)
    assert [(e["name"], e["frame"]) for e in game.dispatcher.log] == [
        ("click", 0),
        ("drip", 1.3 * RATE),
        ("ping", 1.3 * RATE),
    ]


def test_timetags_have_limits(game):
    ((_, (text,)),) = game.raw(timed(packet("/ping"), in_seconds=365 * 86_400))
    assert "the limit is 60 s" in text
    assert game.raw(timed(*[packet("/ping")] * 1024, in_seconds=50)) == []
    assert "at most 1,024" in game.raw(timed(packet("/ping"), in_seconds=50))[0][1][0]
    game("/reset")
    assert game.raw(timed(packet("/ping"), in_seconds=50)) == []


YEAR = 365 * 86_400
NTP_WRAP = 2**32 - 2_208_988_800


@pytest.mark.parametrize("now", [1.8e9, NTP_WRAP - YEAR / 2, NTP_WRAP + 10 * YEAR])
@pytest.mark.parametrize("since", ["the sender's start", "a month ago", "1970", "1970, in Unix time"])
def test_a_timetag_that_counts_from_1900_or_1970_is_past(game, wall, now, since):
    wall.unix_start = now
    seconds = {"the sender's start": 5, "a month ago": 2_600_000, "1970": 2_208_988_805}.get(since, now + 5)
    data = bundle(packet("/play", "drip"))
    assert game.raw(data[:8] + (int(seconds) << 32).to_bytes(8) + data[16:]) == []
    game.step(0.1)
    assert [e["frame"] for e in game.dispatcher.log] == [0]


def test_a_timetag_across_the_wrap_of_2036_waits(game, wall):
    wall.unix_start = NTP_WRAP - 0.5
    game.raw(timed(packet("/play", "drip"), in_seconds=1, now=wall.unix_start))
    game.step(1.1)
    assert [e["frame"] for e in game.dispatcher.log] == [RATE]


def test_a_timed_bundle_falls_on_one_frame_while_the_clock_runs(game, wall):
    data = timed(packet("/play", "drip"), packet("/play", "click"), packet("/ping"), in_seconds=1)
    wall.unix_now = count(NOW, 0.001).__next__
    game.raw(data)
    game.step(2)
    assert [e["name"] for e in game.dispatcher.log] == ["drip", "click", "ping"]
    assert len({e["frame"] for e in game.dispatcher.log}) == 1


def test_a_timed_reset_keeps_the_rest_of_its_bundle(game):
    game.raw(timed(packet("/reset"), packet("/play", "drip"), in_seconds=1))
    game.step(2)
    assert [e["name"] for e in game.dispatcher.log] == ["drip"]


@pytest.mark.realtime
def test_a_live_server_runs_only_so_many_slow_commands_of_one_packet(serve):
    server = serve("--output", "null", "--no-http")
    server.send("/beat/start")
    speeds = [packet("/beat/speed", 1 + n / 100) for n in range(1, 34)]
    server.socket.sendto(bundle(packet("/volume", "music", 0.5), *speeds), server.target)
    assert "at most 32" in server.wait("/error")[0]
    status = server.status()
    assert (status["speed"], status["volumes"]["music"]) == pytest.approx((1.32, 0.5))
