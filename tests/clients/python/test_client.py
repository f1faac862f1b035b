"""The client, with its thread, against real servers that run in real time."""

import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from beatwell_client import (
    BeatEvent,
    Client,
    ConnectedEvent,
    DisconnectedEvent,
    ErrorEvent,
    ServerError,
    SoundEvent,
    State,
)
from support.servers import PATIENCE_SECONDS, Served

pytestmark = pytest.mark.realtime

ROOT = Path(__file__).parents[3]
LIVE = ("--output", "null", "--no-http")


@pytest.fixture(scope="module")
def server():
    with Served(*LIVE) as server:
        yield server


@pytest.fixture
def client(server):
    with Client(server.server_port, timeout_seconds=PATIENCE_SECONDS) as client:
        client.reset()
        client.set_latency(0)
        client.sync()
        yield client


def frames():
    """A game's loop, which gives up in the end."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        yield
        time.sleep(0.005)
    pytest.fail("it never happened")


def wait_for(client, wanted):
    return next(event for _ in frames() for event in client.events() if wanted(event))


def test_the_local_beat_is_the_servers(client):
    client.start(speed=2)
    wait_for(client, lambda event: event == BeatEvent(2))
    for _ in range(50):
        before, local, after = client.poll(), client.beat(), client.poll()
        slack = 0.015 * before.bpm / 60
        assert before.beat - slack <= local <= after.beat + slack


def test_ticks_are_whole_and_the_beat_never_goes_back_through_every_kind_of_change(client):
    client.start(beat=4, speed=2)
    client.at(4.5).set_speed(4)
    client.at(5).set_latency(80)
    client.at(7).pause()
    ticks, beats = [], []
    for _ in frames():
        ticks += client.ticks()
        if (position := client.position()).state != State.STOPPED:
            beats.append(position.beat)
        if position.state == State.PAUSED:
            client.resume()
        if len(ticks) > 24 * 5:
            break
    assert ticks == [(4 * 24 + count) / 24 for count in range(len(ticks))]
    assert beats == sorted(beats)


def test_a_bundle_is_heard_at_its_time(client):
    due = client.now() + 0.4
    with client.bundle(time.time() + 0.4) as later:
        later.play("drip")
    sound = wait_for(client, lambda event: isinstance(event, SoundEvent))
    assert sound.name == "drip"
    assert due - 0.02 <= sound.heard_at <= client.now()


def test_a_refused_command_is_raised_once_logged_and_an_event(client, caplog):
    client.set_terrain("see")
    with pytest.raises(ServerError, match=r"^/terrain.*sea"):
        client.sync()
    client.sync()
    assert len([event for event in client.events() if isinstance(event, ErrorEvent)]) == 1
    assert "/terrain" in caplog.text


def test_another_clients_mistake_raises_nothing_here(client, server):
    server.ask("/error", "/hit")
    client.sync()
    assert any(isinstance(event, ErrorEvent) for event in client.events())


def test_it_follows_a_server_that_goes_and_comes_back_and_one_that_starts_late(serve):
    first = serve(*LIVE)
    with Client(first.server_port, timeout_seconds=0.3) as early:
        early.wait_for_server(PATIENCE_SECONDS)
        early.start(beat=100)
        wait_for(early, lambda event: event == BeatEvent(100))
        first.stop()
        wait_for(early, lambda event: event == DisconnectedEvent())
        assert not early.connected
        assert early.beat() > 100
        with Client(first.server_port) as late:
            serve(*LIVE, "--port", first.server_port)
            wait_for(early, lambda event: event == ConnectedEvent(restarted=True))
            wait_for(late, lambda event: event == ConnectedEvent(restarted=False))
            early.start()
            for client in (early, late):
                wait_for(client, lambda event: event == BeatEvent(1))
                assert 0.9 < client.beat() < 100


def test_the_example_runs(server):
    command = [sys.executable, ROOT / "clients/python/examples/runner.py", str(server.server_port)]
    lines = subprocess.check_output(command, text=True, timeout=PATIENCE_SECONDS).splitlines()
    assert "now in the sea" in lines
    beats = [line.split(",")[0] for line in lines if line.startswith("beat")]
    assert beats[:6] == [f"beat {count}" for count in range(6)]


def test_the_examples_in_the_sync_page_run(client, server, capsys):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/sync.md").read_text("utf-8"), re.DOTALL)
    script = "\n".join(blocks)
    assert script.count("Client(") == script.count("Client(port=9000)") == 1
    exec(script.replace("port=9000", f"port={server.server_port}"), {})
    assert "ms from beat" in capsys.readouterr().out
