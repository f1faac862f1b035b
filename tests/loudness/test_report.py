"""What `render` says of a take: its report, its figures and its exit code."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from beatwell.cli import main
from support.tones import sine

PROJECT = Path(__file__).with_name("calibrated")
JOURNAL = "# beatwell journal version=2 seed=0 sample-rate=48000 project=0"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def render(sheet, *flags, project=PROJECT):
    Path("take.cues").write_text(sheet.replace("; ", "\n") + "\n")
    words = ["render", "take.cues", "-o", "take.wav", "--report", "take.json", "--seconds", "2", *flags]
    return CliRunner().invoke(main, [*words, "--project", str(project)])


def report():
    return json.loads(Path("take.json").read_text(), parse_constant=pytest.fail)


def test_it_has_the_figures_of_the_output_and_of_each_bus():
    done = render("0 /volume world 0.5; 0 /action alarm; 0 /mute quiet 1; 0.5 /play blip; 0.6 /play blip")
    assert done.output.splitlines()[-1] == "-26.0 LUFS, true peak -26.0 dB"
    figures = report()
    for measured, db in ((figures, -26.02), (figures["buses"]["side"], -20)):
        assert [measured[key] for key in ("lufs", "true_peak_db", "limited_db")] == pytest.approx(
            [db, db, 0], abs=0.05
        )
    assert figures["buses"]["quiet"] == {"lufs": None, "true_peak_db": None, "limited_db": 0}
    assert figures["left_out"] == [
        {"name": "blip", "reason": "muted", "times": 1, "first_seconds": 0.5},
        {"name": "blip", "reason": "cooldown", "times": 1, "first_seconds": 0.6},
    ]
    assert figures["unplayed"] == {
        "sounds": ["blip", "organ", "over", "twice"],
        "beds": ["rain"],
        "tracks": ["calm", "tense"],
        "loops": ["riff"],
        "snapshots": ["hushed", "unused"],
        "actions": ["forgotten"],
    }


@pytest.mark.parametrize("channels", ["2", "4"])
def test_limiting_is_told_for_the_buses_that_sounded_meanwhile(channels):
    assert "limited by 6.0 dB" in render("0 /play blip; 1 /play over", "--channels", channels).output
    limited = {bus: each["limited_db"] for bus, each in report()["buses"].items() if each["limited_db"]}
    assert limited == pytest.approx(dict.fromkeys(["master", "world", "side"], 6.02), abs=0.05)
    assert soundfile.info("take.wav").channels == int(channels)


def test_silence_is_said_plainly():
    assert render("0 /volume master 1").output.splitlines()[-1] == "silence"
    assert report()["lufs"] is None


@pytest.fixture
def damaged(tmp_path):
    """A project whose cut.flac has lost its second half."""
    project = shutil.copytree(PROJECT, tmp_path / "project")
    (project / "samples").mkdir()
    soundfile.write(project / "samples/whole.flac", sine(500, 0.5), 48_000)
    soundfile.write(
        cut := project / "samples/cut.flac", np.random.default_rng(0).uniform(-0.1, 0.1, 96_000), 48_000
    )
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2])
    (project / "patches/more.yaml").write_text("""version: 2
sounds: {layered: {all: [tone, cut]}}
tracks:
  song: {file: samples/cut.flac, bpm: 120}
  opener: {file: samples/whole.flac, bpm: 480, next: song}
  written: {bpm: 120, bars: 1, parts: {hits: {sound: cut, step: 1, notes: c4 c4}}}
loops: {break: {file: samples/cut.flac, beats: 4, bus: side}}
""")
    return project


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("0 /beat/start song", "cut.flac"),
        ("0 /beat/start opener", "cut.flac"),
        ("0 /beat/start written", "cut.flac"),
        ("0 /loop/start break", "cut.flac"),
        ("0 /play cut", "cut.flac"),
        ("0 /play layered", "cut.flac"),
        ("0 /play tone; 1 /beat/seek 4", "line 2: /beat/seek"),
    ],
)
def test_a_render_that_is_not_what_its_sheet_asks_for_fails_and_changes_no_file(damaged, sheet, cause):
    Path("take.wav").write_text("the last one")
    done = render(sheet, project=damaged)
    assert done.exit_code == 1 and cause in done.stderr.partition("Error")[2], done.output
    assert sorted(path.name for path in Path().iterdir()) == ["project", "take.cues", "take.wav"]
    assert Path("take.wav").read_text() == "the last one"


def test_a_bad_file_that_is_not_played_does_not_fail_it(damaged):
    assert render("0 /play whole", project=damaged).exit_code == 0


def test_a_journal_replays_what_its_server_refused_too_but_not_a_bad_file(damaged):
    done = render(f"{JOURNAL}; 0 /play tone; 1 /beat/seek 4")
    assert done.exit_code == 0 and "line 3: /beat/seek" in done.stderr
    assert render(f"{JOURNAL}; 0 /beat/start song", project=damaged).exit_code == 1
