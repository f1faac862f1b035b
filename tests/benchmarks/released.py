"""The last release, installed apart from its commit, so that both are measured in the same run."""

import compileall
import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import platformdirs

COMMIT = "e8b62cb"

_CHECKOUT = Path(__file__).parents[2]
FOLDER = platformdirs.user_cache_path("beatwell-tools") / f"released-{COMMIT}"
_BIN = FOLDER / ".venv" / "bin"


@cache
def python():
    """The release's interpreter. The first call on a machine installs it."""
    compileall.compile_dir(_CHECKOUT / "server", quiet=1)  # as pip does for the release
    if not (_BIN / "beatwell").exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        archive = subprocess.check_output(["git", "archive", COMMIT], cwd=_CHECKOUT)
        subprocess.run(["tar", "-x"], input=archive, cwd=FOLDER, check=True)
        subprocess.run([sys.executable, "-m", "venv", FOLDER / ".venv"], check=True)
        subprocess.run([_BIN / "python", "-m", "pip", "install", "--quiet", f"{FOLDER}[test]"], check=True)
    return str(_BIN / "python")


def program():
    """The start of the release's command line."""
    return [python(), "-m", "beatwell"]


def run_in_both(code):
    """The JSON on the last line that `code` prints here, and in the release.

    Each runs in a new process, and imports `support` and `benchmarks` from the tests of its own commit.
    """
    sides = (sys.executable, _CHECKOUT), (python(), FOLDER)
    return tuple(
        json.loads(subprocess.check_output([each, "-c", code], cwd=root / "tests").splitlines()[-1])
        for each, root in sides
    )


def both(module, expression):
    """The value of an expression in a benchmark that both commits have: here, and in the release."""
    return run_in_both(f"import json\nfrom benchmarks.{module} import *\nprint(json.dumps({expression}))")
