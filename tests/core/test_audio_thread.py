import json
import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

from support.programs import need

HERE = Path(__file__).parent

pytestmark = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it replaces glibc's malloc")


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    library = tmp_path_factory.mktemp("watch") / "allocations.so"
    subprocess.run([need("cc", "gcc"), "-shared", "-fPIC", HERE / "allocations.c", "-o", library], check=True)
    env = os.environ | {"LD_PRELOAD": str(library), "PYTHONMALLOC": "malloc", "PYTHONPATH": str(HERE.parent)}
    command = [sys.executable, HERE / "watched_play.py"]
    return lambda *flags: json.loads(subprocess.check_output([*command, *flags], env=env))


def test_through_changes_and_a_reset_it_runs_no_bytecode_and_allocates_nothing(watched):
    counted = watched()
    assert counted["peak"] > 0.8
    assert (counted["frames"], counted["allocations"]) == (0, 0)


def test_the_watch_would_see_both(watched):
    counted = watched("--with-a-python-callback")
    assert min(counted["frames"], counted["allocations"]) > 1000
