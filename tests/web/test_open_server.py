"""`--host` and `--allow`. Nothing here is bound beyond loopback outside a private network namespace."""

import os

import pytest

from support.networks import in_private_network
from support.programs import need
from web.calls import get


@pytest.fixture(scope="module")
def seen():
    return in_private_network("web.private_network", need("ip"))


@pytest.mark.realtime
def test_only_a_server_that_is_open_to_all_is_announced_until_it_stops(seen):
    where = [["10.99.0.1"], seen["port"]]
    assert seen["announced"] == [["_osc._udp.local.", *where], ["_oscjson._tcp.local.", *where]]
    assert seen["withdrawn"]


@pytest.mark.realtime
def test_an_open_server_answers_to_its_own_names_only(seen):
    assert seen["host_statuses"] == [200, 200, 200, 403]


@pytest.mark.realtime
def test_a_host_outside_allow_gets_not_one_byte(seen):
    assert (seen["guest"], seen["stranger"]) == ("HTTP/1.0 200", "")


def test_zeroconf_is_not_even_imported_on_loopback(serve):
    server = serve("--output", "stepped", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    server.sync()
    assert get(server, "/?HOST_INFO").status == 200
    assert "aiohttp" in server.stderr()
    assert "zeroconf" not in server.stderr()
