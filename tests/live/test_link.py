"""A real Link peer, in a network namespace of the test's own."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

import beatwell
from beatwell.cli import main
from support.networks import in_private_network
from support.programs import need_module


def notes_in(log):
    events = map(json.loads, log.read_text().splitlines())
    return [(each["frame"], each["name"], each["midi"]) for each in events if each["kind"] == "note"]


@pytest.mark.realtime
def test_a_server_meets_a_peer_and_its_journal_gives_the_same_notes_without_link(tmp_path):
    """It is one test, so that a retry meets the peer again."""
    need_module("aalink")
    seen = in_private_network("live.link_peer", tmp_path)
    assert seen["off_unless_asked"] == [0, False] and seen["left"] == [False, 0, 0]
    assert seen["joined_ms"] < 3 and abs(seen["peer_moved_beats"]) < 0.05, "joining takes the peer's time"
    assert seen["waiting"] == [0, pytest.approx(97, abs=0.01), 2], "a start waits for the shared bar"
    assert seen["started_ms"] < 3 and seen["followed_ms"] < 3 and seen["led_ms"] < 3

    journal, replay = tmp_path / "set.cues", tmp_path / "replay.jsonl"
    words = ["render", journal, "-o", tmp_path / "set.wav", "--events", replay]
    assert CliRunner().invoke(main, list(map(str, words))).exit_code == 0
    assert "/link" not in journal.read_text()
    live = notes_in(tmp_path / "live.jsonl")
    assert len(live) > 10 and live == notes_in(replay)[: len(live)]


def test_one_module_alone_imports_the_gpl_library():
    sources = Path(beatwell.__file__).parent.rglob("*.py")
    importing = [path for path in sources if re.search(r"(from|import) aalink", path.read_text("utf-8"))]
    assert [path.parts[-2:] for path in importing] == [("link", "switch.py")]
