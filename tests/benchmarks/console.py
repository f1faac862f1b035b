"""What an open console costs the server, and how soon it shows what came of a click."""

import math
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from benchmarks.report import show
from support.rendering import write_project
from support.servers import Served, bundle, packet
from web.browsers import Page, chromium
from web.consoles import Console

BUSES, SOUNDS, EMITTERS, MOVES_A_SECOND = 64, 2000, 256, 20
ROUNDS, SECONDS, CLICKS = 2, 1, 10
VIEWS = ("play", "mixer", "sounds", "map")

TIME_CLICKS = """
    window.delays = [];
    const target = document.querySelector(args[0]);
    let clickedAt;
    target.addEventListener("click", (event) => { clickedAt = event.timeStamp; });
    const note = () => delays.push(performance.now() - clickedAt);
    new MutationObserver(() => requestAnimationFrame(() => setTimeout(note)))
      .observe(target, { attributeFilter: ["aria-pressed"] });
"""


def large_project():
    buses = [
        f"  bus-{n}: {{to: {f'bus-{n // 4 - 1}' if n >= 4 else 'master'},"
        " effects: {wall: {type: lowpass, hz: 9000}}}"
        for n in range(BUSES)
    ]
    sounds = [
        f"  sound-{n}: {{bus: bus-{n % BUSES}, loop: true, distance: {{silent: 100}},"
        f" layers: [{{tone: sine, hz: {200 + n}, seconds: 0.1, sustain: 1, level: 0.01}}]}}"
        for n in range(SOUNDS)
    ]
    return "\n".join([f"server: {{voices: {EMITTERS}}}", "buses:", *buses, "sounds:", *sounds])


@contextmanager
def moving_emitters(server):
    def move():
        start, tick = time.perf_counter(), 0
        while not done.wait(max(0, start + tick / MOVES_A_SECOND - time.perf_counter())):
            for data in ticks[tick % len(ticks)]:
                server.socket.sendto(data, server.target)
            tick += 1

    def place(id, tick):
        angle, radius = id + 2 * math.pi * tick / 200, 3 + id % 29
        return packet("/emitter/move", f"car-{id}", radius * math.sin(angle), radius * math.cos(angle))

    ticks = [
        [bundle(*(place(id, tick) for id in range(first, first + 64))) for first in range(0, EMITTERS, 64)]
        for tick in range(200)
    ]
    for id in range(EMITTERS):
        server.send("/emitter/play", f"car-{id}", f"sound-{id}")
        server.sync()
    server.until(lambda status: status["sounds"]["voices"] == EMITTERS)
    done, thread = threading.Event(), threading.Thread(target=move)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def added_cpu(page, server, views, rounds):
    """For each view, the median over the rounds of what it adds to the same server with no console.

    `listening` is what Listen here adds to the last view.
    Only the event loop's thread serves a console, and the renderer's share would drown the difference.
    """
    pid = server.process.pid

    def busy_seconds():
        return int(Path(f"/proc/{pid}/task/{pid}/schedstat").read_text().split()[0]) / 1e9

    def percent():
        before, start = busy_seconds(), time.perf_counter()
        time.sleep(SECONDS)
        return 100 * (busy_seconds() - before) / (time.perf_counter() - start)

    costs = {view: [] for view in (*views, "listening")}
    for _ in range(rounds):
        page.close()
        closed = percent()
        console = Console(page, server, views[0])
        for view in views:
            console.go(view)
            time.sleep(0.2)  # the parts that are sent only once
            costs[view].append((opened := percent()) - closed)
        page.click("#listen")
        time.sleep(0.1)
        costs["listening"].append(percent() - opened)
    return {view: median(each) for view, each in costs.items()}


def click_delays_ms(page, server, view, selector):
    """From a click until the page has painted the state that the server sent back."""
    page.close()
    console = Console(page, server, view)
    target = console.find(f"{selector}:enabled")
    console.run(TIME_CLICKS, selector)
    for count in range(1, CLICKS + 1):
        time.sleep(0.1 + 0.0123 * (count % 5))  # so that the clicks fall all over the feed's turn
        target.click()
        console.run("while (delays.length < args[0]) await new Promise(requestAnimationFrame)", count)
    return console.run("return delays")


def measure(rounds: int = ROUNDS) -> list[tuple[str, str, str]]:
    with chromium() as driver, tempfile.TemporaryDirectory() as folder:
        page = Page(driver)
        with Served("--output", "null") as server:
            server.send("/ambience/start")
            server.send("/beat/start")
            server.send("/beat/loop", 0, 4)
            time.sleep(2.2)  # one lap fills the clip cache
            small = added_cpu(page, server, ["play"], rounds)
        with Served("--output", "null", "--project", write_project(Path(folder), large_project())) as server:
            server.send("/beat/start")
            server.send("/beat/loop", 0, 4)
            with moving_emitters(server):
                large = added_cpu(page, server, VIEWS, rounds)
                delays = {
                    "a mute": click_delays_ms(page, server, "mixer", "#tree .mute"),
                    "a pause on the map": click_delays_ms(page, server, "map", "#pause"),
                }
    size = f"{BUSES} buses, {SOUNDS:,} sounds and {EMITTERS} moving emitters"
    by_view = ", ".join(f"{view} {percent:.1f}%" for view, percent in large.items())
    clicks = "; ".join(f"{what} {median(ms):.0f} ms, at most {max(ms):.0f}" for what, ms in delays.items())
    return [
        ("Server CPU added by an open console", f"{small['play']:.1f}% of a core", "under 5%"),
        ("What Listen here adds to that", f"{small['listening']:.1f}% of a core", "under 2%"),
        (f"The same with {size}, by view", by_view, "under 5%"),
        (
            f"From a click to the server's answer on screen, with that project (median of {CLICKS})",
            clicks,
            "100 ms",
        ),
    ]


if __name__ == "__main__":
    show(measure(*map(int, sys.argv[1:])))
