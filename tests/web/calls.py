"""Plain HTTP requests and WebSockets to a server on this machine."""

import json
from contextlib import closing
from http.client import HTTPConnection
from typing import NamedTuple

import websocket
from pythonosc.osc_message import OscMessage

from support.servers import PATIENCE_SECONDS, packet

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "YmVhdHdlbGwgdGVzdGluZw==",
}


class Reply(NamedTuple):
    status: int
    headers: dict
    text: str

    @property
    def json(self):
        assert self.status == 200 and self.headers["Content-Type"].startswith("application/json"), self
        return json.loads(self.text)


def get(server, path, headers=(), host="127.0.0.1", source=None):
    source_address = source and (source, 0)
    with closing(HTTPConnection(host, server.server_port, PATIENCE_SECONDS, source_address)) as connection:
        connection.request("GET", path, headers=dict(headers))
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read().decode())


class Socket:
    """OSC over a WebSocket, as a program that is not a browser opens it: with no Origin."""

    def __init__(self, server, **options):
        url = f"ws://127.0.0.1:{server.server_port}/"
        self.raw = websocket.create_connection(url, PATIENCE_SECONDS, suppress_origin=True, **options)

    def send(self, address, *args):
        self.raw.send_binary(packet(address, *args))

    def wait(self, address):
        while (message := OscMessage(self.raw.recv())).address != address:
            pass
        return message.params

    def ask(self, reply, address, *args):
        self.send(address, *args)
        return self.wait(reply)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.raw.shutdown()
