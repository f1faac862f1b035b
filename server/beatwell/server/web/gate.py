"""Decides, before a byte is read or written, which TCP connections reach the HTTP server."""

import asyncio
from collections.abc import Callable

from aiohttp import web

from beatwell.server.osc.access import Access

MOST_CONNECTIONS = 128


class Gate(asyncio.Protocol):
    """Holds one new connection only long enough to drop it or hand it to aiohttp."""

    def __init__(
        self, server: web.Server, access: Access, is_websocket: Callable[[web.RequestHandler], bool]
    ) -> None:
        self._server = server
        self._access = access
        self._is_websocket = is_websocket

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        address = transport.get_extra_info("peername")  # None if the caller has already hung up
        if address is None or not self._access.admits(address[0]):
            transport.close()
            return
        self._make_room()
        handler = self._server()
        transport.set_protocol(handler)
        handler.connection_made(transport)

    def _make_room(self) -> None:
        """The oldest plain connection gives way, so that idle ones can never lock a console out."""
        held = {each: each.transport for each in self._server.connections if each.transport}
        if len(held) >= MOST_CONNECTIONS:
            oldest = next(each for each in held if not self._is_websocket(each))
            held[oldest].abort()
            oldest.force_close()
