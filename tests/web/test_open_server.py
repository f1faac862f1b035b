"""`--host` and `--allow`. Nothing here is bound beyond loopback outside a private network namespace."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.programs import need


@pytest.fixture(scope="module")
def seen():
    private = [need("unshare"), "--map-root-user", "--net"]
    if subprocess.run([*private, "true"]).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("this user may not make a network namespace")
    command = [*private, sys.executable, "-m", "web.private_network", need("ip")]
    return json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[1]))


def test_only_a_server_that_is_open_to_all_is_announced_until_it_stops(seen):
    where = [["10.99.0.1"], seen["port"]]
    assert seen["announced"] == [["_osc._udp.local.", *where], ["_oscjson._tcp.local.", *where]]
    assert seen["withdrawn"]


def test_an_open_server_answers_to_its_own_names_only(seen):
    assert seen["host_statuses"] == [200, 200, 200, 403]


def test_a_host_outside_allow_gets_not_one_byte(seen):
    assert (seen["guest"], seen["stranger"]) == ("HTTP/1.0 200", "")


def test_zeroconf_is_not_even_imported_on_loopback(serve):
    server = serve("--output", "stepped", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    server.sync()
    assert "aiohttp" in server.stderr()
    assert "zeroconf" not in server.stderr()
