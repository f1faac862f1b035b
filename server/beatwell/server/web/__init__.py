"""HTTP on the OSC port's number: OSCQuery, OSC over WebSocket and the console."""

import asyncio
import gc
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from importlib import import_module

from beatwell.server.osc.access import Access
from beatwell.server.server import Server


@asynccontextmanager
async def serving_on_demand(
    server: Server, sockets: Sequence[socket.socket], access: Access
) -> AsyncIterator[None]:
    """Serves HTTP. Most games never use it, so aiohttp is loaded, on a thread, once a connection waits.

    A server that is open to the network loads it at once, to announce itself.
    """
    loop, wanted = asyncio.get_running_loop(), asyncio.Event()

    async def start() -> None:
        await wanted.wait()
        for each in sockets:
            loop.remove_reader(each)
        site = await asyncio.to_thread(import_module, f"{__name__}.site")
        gc.freeze()
        await stack.enter_async_context(site.serving(server, sockets, access))

    async with AsyncExitStack() as stack:
        for each in sockets:
            each.listen()
            loop.add_reader(each, wanted.set)
        if access.is_open:
            wanted.set()
            await start()
        else:
            stack.callback(asyncio.create_task(start()).cancel)
        yield
