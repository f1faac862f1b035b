"""OSC over WebSocket: each binary message is one packet, both ways."""

import asyncio
import socket
from collections import deque
from contextlib import closing, suppress
from typing import Self

from aiohttp import WSMsgType, web

from beatwell.server.feed.feed import Feed
from beatwell.server.osc.packets import encode
from beatwell.server.server import Server
from beatwell.server.web import audio_socket, feed_socket, turn_socket
from beatwell.server.web.listening import Listener

MOST_WEBSOCKETS = 64
LARGEST_MESSAGE_BYTES = 1 << 16
LARGEST_BACKLOG_BYTES = 1 << 20
SEND_BUFFER_BYTES = 1 << 16
HEARTBEAT_SECONDS = 20
MESSAGES_PER_TURN = 16


class WebSocketPeer:
    """One browser, as the server sees it. Use it on the event loop's thread."""

    def __init__(self, host: str, transport: asyncio.Transport) -> None:
        self.host = host
        self._transport = transport
        self._backlog: deque[bytes] = deque()
        self._backlog_bytes = 0
        self._has_backlog = asyncio.Event()

    def send(self, packet: bytes) -> None:
        """Never waits. A reader that falls too far behind is cut off, rather than left with gaps."""
        if self._backlog_bytes + len(packet) > LARGEST_BACKLOG_BYTES:
            self.cut_off()
            return
        self._backlog.append(packet)
        self._backlog_bytes += len(packet)
        self._has_backlog.set()

    def at_port(self, port: int) -> Self:
        return self

    def cut_off(self) -> None:
        """With no closing handshake, which a stalled reader would never finish."""
        self._transport.abort()

    async def write_to(self, websocket: web.WebSocketResponse) -> None:
        with suppress(ConnectionError):
            while await self._has_backlog.wait():
                self._has_backlog.clear()
                while self._backlog:
                    packet = self._backlog.popleft()
                    self._backlog_bytes -= len(packet)
                    await websocket.send_bytes(packet)


class WebSockets:
    """The open WebSockets of one server."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._feed = Feed(server)
        self._turns = turn_socket.Turns()
        self._peers: dict[web.RequestHandler, WebSocketPeer] = {}

    def holds(self, connection: web.RequestHandler) -> bool:
        return connection in self._peers

    def cut_off_all(self) -> None:
        for peer in self._peers.values():
            peer.cut_off()

    async def converse(self, request: web.Request) -> web.StreamResponse:
        """Upgrades the request, and returns when the socket has closed."""
        if len(self._peers) >= MOST_WEBSOCKETS:
            raise web.HTTPServiceUnavailable(text=f"At most {MOST_WEBSOCKETS} WebSockets may be open.")
        transport = request.transport
        if transport is None or transport.is_closing() or request.remote is None:
            raise web.HTTPBadRequest()
        # Left alone, the system would queue megabytes of stale events behind our own limit.
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER_BYTES)
        # aiohttp closes the socket for a message that is as large as its limit.
        websocket = web.WebSocketResponse(
            compress=False, heartbeat=HEARTBEAT_SECONDS, max_msg_size=LARGEST_MESSAGE_BYTES + 1, timeout=1
        )
        peer = self._peers[request.protocol] = WebSocketPeer(request.remote, transport)
        writer = asyncio.create_task(peer.write_to(websocket))
        try:
            await websocket.prepare(request)
            if request.path == feed_socket.PATH:
                await feed_socket.follow_feed(self._feed, websocket, request.query.get("parts"))
            elif request.path == audio_socket.PATH:
                await audio_socket.stream_audio(self._server.output, websocket)
            elif request.path == turn_socket.PATH:
                await self._turns.take(websocket)
            else:
                with closing(
                    Listener(self._feed, self._server.project, peer, websocket.send_str)
                ) as listener:
                    await self._read(websocket, peer, listener)
        finally:
            writer.cancel()
            del self._peers[request.protocol]
            self._server.outbox.unsubscribe(peer)
        return websocket

    async def _read(self, websocket: web.WebSocketResponse, peer: WebSocketPeer, listener: Listener) -> None:
        count = 0
        async for message in websocket:
            if message.type is WSMsgType.BINARY:
                self._server.receive(message.data, peer)
            elif message.type is WSMsgType.TEXT and not listener.read(message.data):
                peer.send(encode("/error", "WebSocket: expected an OSC packet as a binary message, not text"))
            count += 1
            if count % MESSAGES_PER_TURN == 0:
                # aiohttp hands over buffered messages without yielding: a flood would hold up the music.
                await asyncio.sleep(0)
