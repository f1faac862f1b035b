"""The HTTP server: its routes, its headers and its life."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

from aiohttp import hdrs, web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler
from cachetools import TTLCache

from beatwell import DEFAULTS
from beatwell.server.levels import measure_levels, window_frames
from beatwell.server.osc.access import Access
from beatwell.server.server import Server
from beatwell.server.web import audio_socket, feed_socket, oscquery, turn_socket
from beatwell.server.web.gate import Gate
from beatwell.server.web.origins import OriginRules
from beatwell.server.web.websockets import WebSockets

PAGES = Path(__file__).parent / "pages"

HEADERS = {
    # Only our own scripts run, and no other site can frame the console to steal a click.
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
    "Vary": "Accept, Origin",
}

log = logging.getLogger(__name__)

# aiohttp logs a traceback for every malformed request, as when a browser tries https:// first.
http_log = logging.getLogger(f"{__name__}.http")
http_log.addFilter(
    lambda record: not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))
)


@asynccontextmanager
async def serving(server: Server, sockets: Sequence[socket.socket], access: Access) -> AsyncIterator[None]:
    """Answers HTTP on the bound sockets until the block ends, which waits for no client."""
    port = sockets[0].getsockname()[1]
    websockets = WebSockets(server)
    runner = web.AppRunner(
        _application(server, websockets, OriginRules(access), port),
        access_log=None,
        logger=http_log,
        shutdown_timeout=0.2,
    )
    async with AsyncExitStack() as stack:
        await runner.setup()
        assert runner.server is not None
        stack.push_async_callback(runner.cleanup)
        stack.callback(websockets.cut_off_all)
        gate = partial(Gate, runner.server, access, websockets.holds)
        for each in sockets:
            stack.callback((await asyncio.get_running_loop().create_server(gate, sock=each)).close)
        # Zeroconf answers whoever asks, and a host outside --allow must get no reply at all.
        if access.is_open and not access.networks:
            from beatwell.server.web.announce import (
                announcing,  # zeroconf is slow to import, and seldom wanted
            )

            await stack.enter_async_context(announcing(sockets))
        yield


def _application(server: Server, websockets: WebSockets, rules: OriginRules, port: int) -> web.Application:
    logged: TTLCache[str, bool] = TTLCache(maxsize=8, ttl=60)

    def refusal(request: web.Request) -> str | None:
        return rules.refusal(request.headers.get(hdrs.HOST, "localhost"), request.headers.get(hdrs.ORIGIN))

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        if reason := refusal(request):
            # A browser hides the reason from the page, so the server's log is where it gets read.
            if reason not in logged and len(logged) < logged.maxsize:
                logged[reason] = True
                log.warning("%s", reason)
            raise web.HTTPForbidden(text=reason)
        return await handler(request)

    async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(HEADERS)
        if hdrs.ORIGIN in request.headers and not refusal(request):
            response.headers[hdrs.ACCESS_CONTROL_ALLOW_ORIGIN] = request.headers[hdrs.ORIGIN]

    async def levels(_: web.Request) -> web.Response:
        audio = server.output.recent_audio(window_frames(server.sample_rate))
        return web.json_response(measure_levels(audio, server.sample_rate))

    async def address(request: web.Request) -> web.StreamResponse:
        if request.headers.get(hdrs.UPGRADE, "").lower() == "websocket":
            return await websockets.converse(request)
        wants_page = "text/html" in request.headers.get(hdrs.ACCEPT, "")
        is_attribute_query = any(name.isupper() for name in request.query)
        if "HTML" in request.query or (request.path == "/" and wants_page and not is_attribute_query):
            return web.FileResponse(PAGES / "console.html")
        return oscquery.answer(request, server, port)

    app = web.Application(middlewares=[guard])
    app.on_response_prepare.append(add_headers)
    app.router.add_get("/web/levels", levels)
    for path in (feed_socket.PATH, audio_socket.PATH, turn_socket.PATH):
        app.router.add_get(path, websockets.converse)
    app.router.add_static("/web/client", DEFAULTS / "clients" / "web")
    app.router.add_static("/web", PAGES)
    app.router.add_get("/{address:.*}", address)
    return app
