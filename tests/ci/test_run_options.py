"""The options that keep CI honest, on a small suite of their own."""

import os
import subprocess
import sys
from pathlib import Path

SUITE = """
import os, pytest

def ran(name):
    with open("ran", "a") as file:
        print(name, file=file)
    return open("ran").read().split().count(name)

def test_plain():
    ran("plain")

def test_needs_more():
    if not os.path.exists("installed"):
        pytest.skip("it is not installed")
    ran("more")

@pytest.mark.realtime
def test_stalls_once():
    assert ran("stalls") > 1

def test_unmarked():
    assert ran("unmarked") > 1
"""


def test_only_realtime_tests_are_retried_none_runs_twice_and_a_skip_fails_the_second_part(tmp_path):
    def run(*options):
        command = [sys.executable, "-m", "pytest", "-p", "support.run_options", "--realtime-retries=2"]
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
        return subprocess.run(
            [*command, *options], cwd=tmp_path, env=environment, capture_output=True
        ).returncode

    (tmp_path / "test_suite.py").write_text(SUITE)
    assert run("--note-passed=passed", "--numprocesses=1") == 1
    assert (tmp_path / "ran").read_text().split() == ["plain", "stalls", "stalls", "unmarked"]
    assert run("--leave-out=passed", "--no-skips", "-k", "not unmarked") == 1
    (tmp_path / "installed").touch()
    assert run("--leave-out=passed", "--no-skips") == 0
    assert (tmp_path / "ran").read_text().split()[4:] == ["more", "unmarked"]
