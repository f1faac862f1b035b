"""Without an extra, the rest works, and what needs it says how to install it."""

import os
import subprocess
import sys

import pytest

from support.servers import BEATWELL

SERVE = "serve --port 0 --output null --exit-on-eof "


@pytest.mark.parametrize(
    ("words", "extra", "exit_code"),
    [
        ("render a.cues -o a.wav --plot a.png", "plot", 1),
        (SERVE + "--midi-in keys", "midi", 1),
        (SERVE + "--link", "link", 1),
        ("package game -o out", "package", 1),
        ("render a.cues -o a.wav", None, 0),
    ],
)
def test_a_missing_extra_says_how_to_install_it(tmp_path, words, extra, exit_code):
    hidden = ["matplotlib", "supriya_midi", "jack", "aalink", "PyInstaller"]
    (tmp_path / "sitecustomize.py").write_text(f"import sys\nsys.modules.update(dict.fromkeys({hidden}))")
    (tmp_path / "game/config").mkdir(parents=True)
    (tmp_path / "a.cues").write_text("0 /ping")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(
        [*BEATWELL, *words.split()], cwd=tmp_path, env=environment, input="", capture_output=True, text=True
    )
    assert done.returncode == exit_code and "Traceback" not in done.stderr
    assert f'pip install ".[{extra}]"' in done.stderr if extra else not done.stderr
    assert (tmp_path / "a.wav").exists() == (not extra)


def test_a_server_loads_no_http_library_until_it_is_asked_for_a_page():
    command = [sys.executable, "-X", "importtime", *BEATWELL[1:], *SERVE.replace("null", "stepped").split()]
    imported = subprocess.run(command, input="", capture_output=True, text=True, check=True).stderr
    assert " pyo\n" in imported and "aiohttp" not in imported
