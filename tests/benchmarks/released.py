"""Release 0.1.0, installed apart from its commit, so that both are measured in the same run."""

import compileall
import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import platformdirs

COMMIT = "792a41b"

_FOLDER = platformdirs.user_cache_path("beatwell-tools") / f"released-{COMMIT}"
_PYTHON = _FOLDER / ".venv" / "bin" / "python"


@cache
def program():
    """The start of its command line."""
    compileall.compile_dir(Path(__file__).parents[2] / "server", quiet=1)  # as pip does for the release
    if not (_FOLDER / "installed").exists():
        _FOLDER.mkdir(parents=True, exist_ok=True)
        archive = subprocess.check_output(["git", "archive", COMMIT], cwd=Path(__file__).parents[2])
        subprocess.run(["tar", "-x"], input=archive, cwd=_FOLDER, check=True)
        subprocess.run([sys.executable, "-m", "venv", _FOLDER / ".venv"], check=True)
        subprocess.run([_PYTHON, "-m", "pip", "install", "--quiet", f"{_FOLDER}[test]"], check=True)
        (_FOLDER / "installed").touch()
    return [str(_PYTHON), "-m", "beatwell"]


def both(module, expression):
    """What a benchmark that both have gives here, and there. Each runs in a new process."""
    program()
    code = f"import json\nfrom benchmarks.{module} import *\nprint(json.dumps({expression}))"
    return tuple(
        json.loads(subprocess.check_output([python, "-c", code], cwd=tests).splitlines()[-1])
        for python, tests in ((sys.executable, Path(__file__).parents[1]), (_PYTHON, _FOLDER / "tests"))
    )
