"""What commit e8b62cb stored opens whole: a project with a mix, files, songs and controls, and its takes.

That commit wrote the journal, the event logs, the levels and latency.json. Never write them again with a
later one: they are the right values.
"""

import json

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from beatwell.cli import main
from beatwell.server.latency import remembered
from stored.recordings import STORED, make_project


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return make_project(tmp_path_factory.mktemp("stored") / "project")


def beatwell(*words):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert (result.exit_code, result.stderr) == (0, "")
    return result.stdout


def events_in(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def quarter_second_levels_db(path):
    """A row for each channel."""
    audio, rate = soundfile.read(path)
    quarters = audio.reshape(-1, rate // 4, audio.shape[1])
    return 10 * np.log10(np.mean(quarters**2, axis=1) + 1e-7).T


def test_the_project_has_all_that_it_had(project):
    assert " 9 tracks, 4 terrains, 9 sound files" in beatwell("check", project)


@pytest.mark.parametrize(("name", "flags"), [("take", []), ("sheet", ["--channels", 4, "--seconds", 16])])
def test_the_journal_and_the_sheet_sound_as_they_did_with_no_warning(project, tmp_path, name, flags):
    outputs = ["-o", tmp_path / "out.wav", "--stems", tmp_path, "--events", tmp_path / "out.jsonl"]
    beatwell("render", STORED / f"{name}.cues", "--project", project, *outputs, *flags)
    events, stored_events = events_in(tmp_path / "out.jsonl"), events_in(STORED / f"{name}.jsonl")
    assert [(e["frame"], e["name"]) for e in events] == [(e["frame"], e["name"]) for e in stored_events]
    for event, stored in zip(events, stored_events, strict=True):
        assert {key: event.get(key) for key in stored} == pytest.approx(stored, abs=1e-5)
    for file, levels_db in json.loads((STORED / f"{name}-levels.json").read_bytes()).items():
        heard_db = quarter_second_levels_db(tmp_path / f"{file}.wav")
        np.testing.assert_allclose(heard_db, levels_db, atol=0.3, err_msg=f"{file}, by channel and quarter")


def test_the_controls_run_their_commands(project, serve):
    server = serve("--output", "stepped", "--no-http", "--project", project)
    server.send("/1/fader1", 0.5)
    server.send("/1/push1", 1.0)
    server.step(1)
    status = server.status()
    assert (status["volumes"]["keys"], status["snapshots"]["indoors"]) == (0.25, 1)


def test_the_latencies_are_remembered(monkeypatch):
    monkeypatch.setenv("BEATWELL_STATE_DIR", str(STORED))
    assert remembered() == {
        "Kopfhörer (USB) via default, ALSA": 183.25,
        "Speakers (Realtek(R) Audio), Windows WASAPI": -12,
    }
