"""The feed of state over a WebSocket, as JSON text."""

import asyncio
import json
import logging

from aiohttp import WSCloseCode, WSMsgType, web

from beatwell.errors import Refusal
from beatwell.server.feed.feed import Feed, Follower

PATH = "/web/feed"

_LONGEST_REASON_BYTES = 123

_log = logging.getLogger(__name__)


async def follow_feed(feed: Feed, websocket: web.WebSocketResponse, parts: str | None) -> None:
    """`parts` are names with commas between them. A text message of that form chooses others."""
    try:
        with feed.following(None if parts is None else _names(parts)) as follower:
            writer = asyncio.create_task(_write(follower, websocket))
            try:
                async for message in websocket:
                    if message.type is WSMsgType.TEXT:
                        follower.choose(_names(message.data))
                    await asyncio.sleep(0)  # aiohttp hands over buffered messages without yielding
            finally:
                writer.cancel()
    except Refusal as refusal:
        reason = str(refusal).encode("ascii", "replace")[:_LONGEST_REASON_BYTES]
        await websocket.close(code=WSCloseCode.POLICY_VIOLATION, message=reason)


def _names(text: str) -> list[str]:
    return list(dict.fromkeys(text.replace(",", " ").lower().split()))


async def _write(follower: Follower, websocket: web.WebSocketResponse) -> None:
    try:
        async for patch in follower:
            await websocket.send_str(json.dumps(patch, separators=(",", ":"), allow_nan=False))
    except ConnectionError:
        pass
    except (TypeError, ValueError):  # left open, the socket would show a state that no longer changes
        _log.exception("a fault in Beatwell: a part of the feed is not JSON")
        await websocket.close(code=WSCloseCode.INTERNAL_ERROR)
