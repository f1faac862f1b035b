"""Lets the example games take turns with the server's one output, from any tab, browser or device."""

import asyncio

from aiohttp import web

PATH = "/web/turn"
TAKEN = 4000


class Turns:
    """The page that opened this WebSocket last has the turn. The one before is closed with code `TAKEN`."""

    def __init__(self) -> None:
        self._holder: web.WebSocketResponse | None = None

    async def take(self, websocket: web.WebSocketResponse) -> None:
        before, self._holder = self._holder, websocket
        if before is not None:
            await before.close(code=TAKEN, drain=False)
        async for _ in websocket:
            await asyncio.sleep(0)  # aiohttp hands over buffered messages without yielding
