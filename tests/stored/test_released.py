"""What release 0.1.0 stored still opens whole. That release wrote all but the YAML and sheet.cues.

Never write these files again with a later release: they are the right values.
"""

import json
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from beatwell.cli import main
from beatwell.project.loading import fingerprint
from beatwell.server.latency import remembered
from support.rendering import project_of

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


def test_the_event_log_has_the_lines_that_it_had(tmp_path):
    words = ["render", STORED / "sheet.cues", "--seconds", 7, "-o", tmp_path / "out.wav"]
    CliRunner().invoke(main, list(map(str, [*words, "--events", tmp_path / "log"])), catch_exceptions=False)
    assert (tmp_path / "log").read_text() == (STORED / "sheet.jsonl").read_text()


def test_the_journal_is_still_told_from_one_of_another_project(tmp_path):
    words = ["render", str(STORED / "take.cues"), "-o", str(tmp_path / "out.wav")]
    assert "made with other patches" in CliRunner().invoke(main, words).stderr


@pytest.mark.parametrize(
    ("text", "released"),
    [
        ("", "3f3da43670b33036"),
        ("sounds: {kick: {send: 0.0}}", "3f3da43670b33036"),
        ("sounds: {ping: {send: 0}}", "31060b7a3ddf8917"),
        ("terrains: {sea: {parts: {}}, burrow: {cutoff_hz: 2e4}}", "847eb034c2136b15"),
        ("params: {tension: {range: [0, 1]}, x: {}}", "f026424b15aea946"),
        ("tracks: {Sunrise_Hop: {id: 1}}", "7528ec84c799cfc1"),
        ("sounds: {ñ: {layers: [{noise: 2, seconds: 1, decay: 1e-4}]}}", "d702e56d819c9f60"),
    ],
)
def test_a_project_keeps_its_fingerprint(text, released):
    assert fingerprint(project_of(text)).startswith(released)


def test_the_latencies_are_remembered(monkeypatch):
    monkeypatch.setenv("BEATWELL_STATE_DIR", str(STORED))
    assert remembered() == {"Kopfhörer (USB), ALSA": 183.25, "system, JACK Audio Connection Kit": -12}
