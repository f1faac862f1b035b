"""The output's first two channels over a WebSocket, for the console's Listen here."""

import asyncio
from contextlib import suppress

import numpy as np
from aiohttp import web

from beatwell.server.outputs import Output

PATH = "/web/audio"

_PIECE_SECONDS = 0.04
_MOST_SECONDS = 0.15
"""The most that is sent at once. Older audio, which a slow reader has fallen behind, is left out."""


async def stream_audio(output: Output, websocket: web.WebSocketResponse) -> None:
    """The first message is JSON text that gives the format. The rest are interleaved 16-bit frames."""
    writer = asyncio.create_task(_write(output, websocket))
    try:
        async for _ in websocket:
            await asyncio.sleep(0)  # aiohttp hands over buffered messages without yielding
    finally:
        writer.cancel()


async def _write(output: Output, websocket: web.WebSocketResponse) -> None:
    clock = output.conductor.clock
    _, sent_frames = output.audio_since(0, most_frames=0)
    with suppress(ConnectionError):
        await websocket.send_json({"sample_rate": clock.sample_rate, "channels": 2, "format": "s16le"})
        while True:
            await asyncio.sleep(_PIECE_SECONDS)
            audio, sent_frames = output.audio_since(sent_frames, clock.frames(_MOST_SECONDS))
            if len(audio):
                await websocket.send_bytes(np.rint(32767 * audio.clip(-1, 1)).astype("<i2").tobytes())
