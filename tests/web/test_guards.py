import socket
from contextlib import ExitStack

import pytest

from beatwell.server.web.gate import MOST_CONNECTIONS
from support.servers import PATIENCE_SECONDS, Served
from web.calls import UPGRADE, Socket, get


@pytest.fixture(scope="module")
def server():
    allowed = ("--allow-origin", "http://localhost:5173", "--allow-origin", "HTTPS://Game.example:443/play/")
    with Served("--output", "stepped", *allowed) as server:
        yield server


def connect(server):
    return socket.create_connection(("127.0.0.1", server.server_port), PATIENCE_SECONDS)


@pytest.mark.parametrize("headers", [{}, UPGRADE], ids=["http", "websocket"])
@pytest.mark.parametrize(
    "origin",
    [
        "http://other.example",
        "http://localhost:5174",
        "https://localhost:5173",
        "http://localhost:5173.other.example",
        "http://game.example",
        "http://[",
        "null",
        "",
    ],
)
def test_another_origin_is_refused_and_told_of_the_flag(server, origin, headers):
    reply = get(server, "/", {"Origin": origin, **headers})
    assert reply.status == 403
    assert "--allow-origin" in reply.text
    assert "Access-Control-Allow-Origin" not in reply.headers


@pytest.mark.parametrize("origin", ["http://127.0.0.1:{}", "http://localhost:5173", "https://game.example"])
def test_its_own_and_the_allowed_origins_are_served(server, origin):
    origin = origin.format(server.server_port)
    assert get(server, "/", {"Origin": origin, **UPGRADE}).status == 101
    module = get(server, "/web/client/beatwell.js", {"Origin": origin})
    assert module.headers["Access-Control-Allow-Origin"] == origin
    assert "javascript" in module.headers["Content-Type"]


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example:9000", "192.0.2.7", "a b", ""])
def test_a_foreign_host_is_refused_even_with_a_matching_origin(server, host):
    assert get(server, "/", {"Host": host}).status in (400, 403)
    assert get(server, "/", {"Host": host, "Origin": f"http://{host}", **UPGRADE}).status in (400, 403)


@pytest.mark.parametrize(
    "host", ["localhost:9000", "LOCALHOST", "localhost.:1", "127.0.0.1:80", "[::1]:9000"]
)
def test_loopback_is_served_by_any_of_its_names(server, host):
    assert get(server, "/?HOST_INFO", {"Host": host}).status == 200


def test_http_is_on_ipv6_too(server):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    assert get(server, "/?HOST_INFO", host="::1").status == 200


def test_only_our_own_scripts_run_and_no_site_may_frame_them(server):
    policy = get(server, "/?HTML").headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "frame-ancestors 'none'" in policy


@pytest.mark.parametrize(
    "path", ["/web/../site.py", "/web/%2e%2e/site.py", "/web/client/..%2f..%2fREADME.md"]
)
def test_no_file_outside_the_pages_is_served(server, path):
    assert get(server, path).status in (403, 404)


def test_idle_connections_give_way_and_websockets_do_not(server):
    with Socket(server) as console, ExitStack() as stack:
        idle = [stack.enter_context(connect(server)) for _ in range(MOST_CONNECTIONS + 8)]
        assert idle[0].recv(1) == b""
        assert get(server, "/?HOST_INFO").status == 200
        assert console.ask("/synced", "/sync", 7) == [7]


def test_the_log_has_one_line_for_a_refused_page_and_none_for_garbage(serve):
    server = serve("--output", "stepped")
    for _ in range(3):
        get(server, "/", {"Origin": "http://localhost:8000"})
    with connect(server) as raw:
        raw.sendall(b"\x16\x03\x01\x02\x00 a TLS greeting\r\n\r\n")
        assert b" 400 " in raw.recv(100)
    server.sync()
    (line,) = server.stderr().splitlines()
    assert "--allow-origin http://localhost:8000" in line
