import asyncio
import json
from contextlib import closing

import pytest
import websocket

from beatwell.server.feed import feed as feed_module
from beatwell.server.feed.merge_patch import merge_patch
from beatwell.server.feed.parts import Part
from support.servers import PATIENCE_SECONDS

QUEUED = "buses: {voice: {queue: {wait_seconds: 2}}}"


def patched(target, patch):
    """RFC 7386."""
    if not isinstance(patch, dict):
        return patch
    result = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        result[key] = patched(result.get(key), value)
    return {key: value for key, value in result.items() if value is not None}


class Following:
    def __init__(self, server, query=""):
        url = f"ws://127.0.0.1:{server.server_port}/web/feed{query}"
        self.raw = websocket.create_connection(url, PATIENCE_SECONDS, http_no_proxy=["127.0.0.1"])
        self.state = {}
        self.close = self.raw.shutdown

    def next(self):
        patch = json.loads(self.raw.recv())
        self.state = patched(self.state, patch)
        return patch

    def until(self, condition):
        while not (self.state and condition(self.state)):
            self.next()


@pytest.mark.parametrize(
    ("old", "new", "patch"),
    [
        ({"a": 1, "b": {"c": 2, "d": 3}}, {"a": 1, "b": {"c": 2, "d": 4}}, {"b": {"d": 4}}),
        ({"a": 1, "b": None}, {}, {"a": None}),
        ({"a": {"b": 1}}, {"a": {}}, {"a": {"b": None}}),
        ({"a": [1, 2]}, {"a": [1, 3], "b": {}}, {"a": [1, 3], "b": {}}),
        ({"a": {"b": None}}, {"a": {}, "c": None}, {}),
    ],
)
def test_a_patch_holds_only_what_changed(old, new, patch):
    assert merge_patch(old, new) == patch


def test_a_snapshot_comes_first_and_then_only_changes(stepped):
    server = stepped()
    server.send("/volume", "music", 0.5)
    server.sync()
    with closing(Following(server, "?parts=faders,transport")) as feed:
        assert feed.next().keys() == {"faders", "transport"}
        assert feed.state["faders"]["volumes"]["music"] == 0.5
        server.send("/volume", "effects", 0.25)
        assert feed.next() == {"faders": {"volumes": {"effects": 0.25}}}
        feed.raw.send("transport, latency")
        assert feed.next().keys() == {"faders", "latency"}
        assert feed.state.keys() == {"transport", "latency"}


def test_it_lists_what_waits_until_it_has_run(stepped):
    server = stepped()
    with closing(Following(server)) as feed:
        server.send("/beat/start")
        server.step(0.1)
        server.send("/next/bar/terrain/sea")
        server.send("/at", 2, "/beat/speed", 2.0)
        feed.until(lambda state: len(state["transport"]["waiting"]) == 2)
        assert feed.state["transport"]["waiting"] == [
            {"beat": 2, "command": ["/beat/speed", 2]},
            {"beat": 4, "command": ["/terrain", "sea"]},
        ]
        server.step(3)
        feed.until(lambda state: state["packs"]["runner"]["terrain"] == "sea")
        feed.until(lambda state: state["transport"]["waiting"] == [])
    assert "fault" not in server.stderr()


@pytest.mark.parametrize(
    ("parts", "reason"),
    [
        ("fader", b"unknown part 'fader'; expected some of: "),
        ("tree", b"expected tree:SOUND"),
        ("mix:master", b"expected mix with no colon"),
    ],
)
def test_an_unknown_part_closes_the_socket_with_the_reason(shared, parts, reason):
    with closing(Following(shared(QUEUED), f"?parts={parts}")) as feed:
        assert reason in feed.raw.recv_frame().data


def test_followers_of_one_part_each_get_the_thing_that_they_name(shared):
    server = shared(QUEUED)
    with (
        closing(Following(server, "?parts=tree:Open_Hat,routing")) as one,
        closing(Following(server, "?parts=tree:nothing,tree_plays:nothing,emitter:nobody")) as other,
    ):
        assert [node["name"] for node in one.next()["tree"]["nodes"]] == ["open-hat"]
        assert one.state["routing"]["buses"][-1]["keys"]["queue"] == {"wait_seconds": 2}
        assert (other.next()["tree"]["nodes"], other.state["tree_plays"]["count"]) == ([], 0)
        other.raw.send("tree:kick")
        assert other.next()["tree"]["name"] == "kick"
    assert "fault" not in server.stderr()


def test_only_what_is_followed_is_read_and_a_slow_follower_skips_to_the_newest(monkeypatch):
    reads = {"wanted": 0, "other": 0}

    def counting(name):
        def read(_):
            reads[name] += 1
            return {"reads": reads[name]}

        return Part(read, 1, None)

    async def turns(count):
        for _ in range(count):
            await asyncio.sleep(0)

    async def follow():
        feed = feed_module.Feed(None)
        with feed.following(["wanted"]) as follower:
            assert await anext(follower) == {"wanted": {"reads": 1}}
            await turns(20)
            assert await anext(follower) == {"wanted": {"reads": reads["wanted"]}} != {"wanted": {"reads": 2}}
        before = reads["wanted"]
        await turns(20)
        assert reads == {"wanted": before, "other": 0}
        assert len(asyncio.all_tasks()) == 1

    monkeypatch.setattr(feed_module, "PARTS", {name: counting(name) for name in reads})
    monkeypatch.setattr(feed_module, "TURN_SECONDS", 0)
    asyncio.run(follow())


def test_each_bus_has_its_own_meter(stepped, tmp_path):
    (patches := tmp_path / "project" / "patches").mkdir(parents=True)
    (patches / "tone.yaml").write_text(
        "version: 1\nsounds:\n"
        "  {tone: {send: 0, layers: [{tone: sine, hz: 500, seconds: 1, sustain: 1, level: 0.5}]}}"
    )
    server = stepped("--project", patches.parent)
    server.send("/volume", "master", 0.5)
    server.send("/play", "tone", 1.0, -1.0)
    server.step(0.5)
    with closing(Following(server, "?parts=meters,project")) as feed:
        feed.next()
    assert [feed.state["meters"]["buses"][bus] for bus in ("effects", "master", "music")] == [-6, -12, -96]
    assert feed.state["project"]["own"]["sounds"] == ["tone"]
