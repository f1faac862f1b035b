"""What release 0.1.0 stored still opens whole. That release wrote all but the YAML and sheet.cues.

Never write these files again with a later release: they are the right values.
"""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from beatwell.cli import main
from beatwell.server.latency import remembered

STORED = Path(__file__).with_name("0.1.0")


def events_in(path):
    events = map(json.loads, path.read_text("utf-8").splitlines())
    return [(e["frame"], e["kind"], e["name"], e.get("midi"), e.get("sound"), e.get("pan")) for e in events]


def half_second_levels_db(path):
    audio, rate = soundfile.read(path)
    halves = audio[: len(audio) // (rate // 2) * (rate // 2)].reshape(-1, rate)
    return 10 * np.log10(np.mean(halves**2, axis=1) + 1e-8)


@pytest.mark.parametrize(
    ("name", "flags"), [("take", ["--project", STORED / "project"]), ("sheet", ["--seconds", 7])]
)
def test_a_journal_and_a_sheet_sound_as_they_did_with_no_warning(tmp_path, name, flags):
    outputs = ["-o", tmp_path / "out.wav", "--stems", tmp_path, "--events", tmp_path / "out.jsonl"]
    words = map(str, ["render", STORED / f"{name}.cues", *outputs, *flags])
    result = CliRunner().invoke(main, list(words), catch_exceptions=False)
    assert (result.exit_code, result.stderr) == (0, "")
    assert events_in(tmp_path / "out.jsonl") == events_in(STORED / f"{name}.jsonl")
    for stem, levels_db in json.loads((STORED / f"{name}-levels.json").read_bytes()).items():
        assert half_second_levels_db(tmp_path / f"{stem}.wav") == pytest.approx(levels_db, abs=0.5), stem


def test_the_event_log_has_the_lines_that_it_had_and_the_bus_of_each(tmp_path):
    words = ["render", STORED / "sheet.cues", "--seconds", 7, "-o", tmp_path / "out.wav"]
    CliRunner().invoke(main, list(map(str, [*words, "--events", tmp_path / "log"])), catch_exceptions=False)
    without_buses, buses = re.subn(r', "bus": "[a-z]+"', "", (tmp_path / "log").read_text())
    assert without_buses == (STORED / "sheet.jsonl").read_text()
    assert buses == len(re.findall('"kind": "(note|sound)"', without_buses))


def test_the_latencies_are_remembered(monkeypatch):
    monkeypatch.setenv("BEATWELL_STATE_DIR", str(STORED))
    assert remembered() == {"Kopfhörer (USB), ALSA": 183.25, "system, JACK Audio Connection Kit": -12}
