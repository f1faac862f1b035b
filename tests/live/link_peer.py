"""Has a server meet a real Link peer, and prints what both saw. test_link.py runs it in a private network."""

import asyncio
import json
import sys
import time
from pathlib import Path
from statistics import median

from aalink import Link

from support.midi_ports import wait_for
from support.networks import raise_loopback
from support.servers import Served


def observe(peer, server):
    def poll():
        _, whole, fraction, bpm, state, _ = server.ask("/beat", "/beat/poll")
        return whole + fraction, bpm, state

    def error_ms():
        errors = []
        for _ in range(15):
            time.sleep(0.01)
            before, beat, after = peer.beat, poll()[0], peer.beat
            errors.append(abs((beat - (before + after) / 2 + 2) % 4 - 2) * 60_000 / peer.tempo)
        return median(errors)

    def settles(bpm):
        """On a loaded machine the stand-in for a device loses time, so it is given many tries."""
        wait_for(lambda: abs(poll()[1] - bpm) < 0.01 and abs(peer.tempo - bpm) < 0.01 and poll()[2] == 1)
        return wait_for(lambda: (error := error_ms()) < 3 and [error])[0]

    origin_seconds, origin_beat = time.perf_counter(), peer.beat
    server.send("/latency", 60)
    server.send("/beat/start", 1)
    server.send("/link", 1)
    server.until(lambda status: status["link_peers"] == 1)
    seen = {"joined_ms": settles(97)}
    seen["peer_moved_beats"] = peer.beat - origin_beat - (time.perf_counter() - origin_seconds) * 97 / 60

    server.send("/beat/stop")
    wait_for(lambda: 1 < peer.beat % 4 < 2)
    server.send("/beat/start", 2)
    server.sync()
    seen["waiting"] = poll()
    seen["started_ms"] = settles(97)
    peer.tempo = 141
    seen["followed_ms"] = settles(141)
    server.send("/beat/bpm", 118)
    seen["led_ms"] = settles(118)

    server.send("/link", 0)
    wait_for(lambda: peer.num_peers == 0)
    seen["left"] = [server.status()[key] for key in ("link", "link_peers", "rejected")]
    return seen


async def main(folder):
    peer = Link(97)
    peer.quantum, peer.enabled = 4, True
    with Served(
        "--output", "null", "--journal", folder / "set.cues", "--events", folder / "live.jsonl"
    ) as server:
        seen = {"off_unless_asked": [peer.num_peers, server.status()["link"]]}
        wait_for(lambda: peer.beat > 1.5)  # of two sessions as old as each other, either may give way
        print(json.dumps(seen | observe(peer, server)))


if __name__ == "__main__":
    raise_loopback()
    asyncio.run(main(Path(sys.argv[1])))
