"""A real Link peer, in a network namespace of the test's own."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

import beatwell
from beatwell.cli import main
from beatwell.server import link
from support.networks import in_private_network
from support.programs import need_module


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("link")


@pytest.fixture(scope="module")
def seen(folder):
    need_module("aalink")
    return in_private_network("live.link_peer", folder)


def test_link_is_off_until_it_is_asked_for_and_can_be_left(seen):
    assert seen["off_unless_asked"] == [0, False] and seen["left"] == [False, 0, 0]


def test_joining_takes_the_peer_s_time_and_does_not_move_it(seen):
    assert seen["joined_ms"] < 3 and abs(seen["peer_moved_beats"]) < 0.05


def test_a_start_waits_for_the_shared_bar(seen):
    assert seen["waiting"] == [0, pytest.approx(97, abs=0.01), 2] and seen["started_ms"] < 3


def test_tempo_changes_go_both_ways(seen):
    assert seen["followed_ms"] < 3 and seen["led_ms"] < 3


def test_the_journal_gives_the_same_notes_on_the_same_frames_without_link(seen, folder):
    def notes(name):
        events = map(json.loads, (folder / name).read_text().splitlines())
        return [(each["frame"], each["name"], each["midi"]) for each in events if each["kind"] == "note"]

    words = ["render", folder / "set.cues", "-o", folder / "set.wav", "--events", folder / "replay.jsonl"]
    assert CliRunner().invoke(main, list(map(str, words))).exit_code == 0
    assert "/link" not in (folder / "set.cues").read_text()
    live, replay = notes("live.jsonl"), notes("replay.jsonl")
    heard = set(live)
    assert len(live) > 10 and live == [note for note in replay if note in heard]
    # Notes in a gap, when a loaded machine has stalled the renderer, are not in the live log.
    assert "# inexact" in (folder / "set.cues").read_text() or live == replay[: len(live)]


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(link, "is_installed", lambda: False)
    result = CliRunner().invoke(main, ["serve", "--port", "0", "--output", "null", "--link"])
    assert result.exit_code == 1 and 'pip install "beatwell[link]"' in result.output


def test_one_module_alone_imports_the_gpl_library():
    sources = Path(beatwell.__file__).parent.rglob("*.py")
    importing = [path for path in sources if re.search(r"(from|import) aalink", path.read_text("utf-8"))]
    assert [path.parts[-2:] for path in importing] == [("link", "switch.py")]
