"""A simulated server and network for the clients' clocks. Run this file to rewrite the timing vectors."""

import json
import random
from dataclasses import dataclass, field, replace
from pathlib import Path

VECTORS = Path(__file__).parents[3] / "clients" / "timing-vectors.json"
STOPPED, PLAYING, PAUSED = range(3)
NOTICE_SECONDS = 0.08  # from a command to its being heard
TIMER_SECONDS = 0.001  # from the turn of a loop being heard to its event being sent


@dataclass(frozen=True)
class Link:
    delay_seconds: float = 0.0003
    jitter_seconds: float = 0.0002
    loss: float = 0.0

    def trip(self, rng):
        """Seconds on the way, or None for a lost packet."""
        seconds = self.delay_seconds + self.jitter_seconds * (2 * rng.random() - 1)
        return None if rng.random() < self.loss else seconds


ROUGH = Link(0.020, 0.015, 0.1)


@dataclass(frozen=True)
class Stretch:
    """What polls show from `since` on: `beat` is heard at `heard_at`."""

    since: float
    heard_at: float
    beat: float
    bpm: float
    state: int
    run: int
    floor: float = -1e9

    def at(self, now, drift=0.0):
        moved = (now - self.heard_at) * (1 + drift) * self.bpm / 60 if self.state == PLAYING else 0
        return max(self.floor, self.beat + moved)


@dataclass(frozen=True)
class Scene:
    """`cues` are (seconds, command, values...). `checks` are (from, to, tolerance in ms)."""

    cues: list
    checks: list
    link: Link = field(default_factory=Link)
    events: bool = True
    smooth: bool = False
    drift: float = 0.0
    poll_seconds: float = 0.05
    read_seconds: float = 0.11


def play(scene):
    """The server's stretches, and (time, stretch) for each transport event or (time, None) for a restart."""
    stretches, notices = [Stretch(-1, -1, 0, 0, STOPPED, 0)], []
    for at, command, *values in scene.cues:
        last, heard = stretches[-1], at + NOTICE_SECONDS
        onward = replace(last, since=heard, heard_at=heard, beat=last.at(heard, scene.drift))
        match command:
            case "start":
                new = Stretch(at, heard, *values, PLAYING, last.run + 1)
            case "seek":
                new = Stretch(at, heard, *values, last.bpm, last.state, last.run + 1)
            case "stop":
                new = Stretch(at, heard, 0, 0, STOPPED, last.run + 1)
            case "loop":
                new = Stretch(heard, heard, *values, PLAYING, last.run + 1)
            case "end":
                new = Stretch(heard, heard, 0, 0, STOPPED, last.run + 1)
            case "bpm":
                new = replace(onward, bpm=values[0])
            case "pause" | "resume":
                new = replace(onward, state=PAUSED if command == "pause" else PLAYING)
            case "latency":
                new = replace(last, since=at, heard_at=last.heard_at + values[0], floor=last.at(at))
            case "restart":
                new = Stretch(at, heard, *values, PLAYING, 1)
                notices.append((at, None))
        stretches.append(new)
        if scene.events and command != "latency":
            notices.append((heard + TIMER_SECONDS if command in ("loop", "end") else at + 1e-4, new))
    return stretches, notices


def steps(scene, seed):
    """The scene as a client meets it, in the form of the timing vectors."""
    rng = random.Random(seed)
    stretches, notices = play(scene)

    def truth(now):
        stretch = next(s for s in reversed(stretches) if s.since <= now)
        return stretch.at(now, scene.drift), stretch

    def last_bpm(now):
        return next(s.bpm for s in reversed(stretches) if s.since <= now and s.bpm)

    def wire(beat, stretch):
        whole, millionths = divmod(round(beat * 1e6), 10**6)
        return [whole, millionths / 1e6, stretch.bpm, stretch.state, stretch.run]

    found = []
    for count in range(round(scene.checks[-1][1] / scene.poll_seconds)):
        sent, out, back = count * scene.poll_seconds, scene.link.trip(rng), scene.link.trip(rng)
        if out and back:
            found.append(["poll", round(sent + out + back, 5), round(sent, 5), *wire(*truth(sent + out))])
    for at, stretch in notices:
        if stretch is None:
            found.append(["reset", at])
        elif back := scene.link.trip(rng):
            delay = round(max(0, stretch.heard_at - at), 5)
            found.append(["transport", round(at + back, 5), *wire(stretch.beat, stretch), delay])
    for start, end, tolerance_ms in scene.checks:
        for count in range(int((end - start) / scene.read_seconds) + 1):
            now = round(start + count * scene.read_seconds, 5)
            beat, stretch = truth(now)
            bpm = stretch.bpm or (last_bpm(now) if stretch.state != STOPPED else 0)
            found.append(["read", now, round(beat, 6), round(tolerance_ms / 60_000 * bpm + 2e-6, 6)])
    return sorted(found, key=lambda step: step[1])


START = (0, "start", 0, 120)
SCENES = {
    "count-in": Scene([(0.3, "start", -2, 112)], [(0.1, 0.29, 0), (0.31, 1.8, 1)]),
    "jitter and loss": Scene([START], [(0.4, 2.9, 16), (3, 5, 3)], ROUGH, smooth=True, drift=1e-4),
    "reordering": Scene(
        [START, (1.2, "seek", 32)],
        [(0.6, 1.19, 12), (1.4, 2, 25)],
        Link(0.04, 0.038),
        poll_seconds=0.02,
    ),
    "speed changes": Scene([START, (0.5, "bpm", 240), (1, "bpm", 60)], [(0.1, 1.6, 1)], read_seconds=0.047),
    "speed change under jitter": Scene([START, (3, "bpm", 180)], [(2.9, 3.8, 3)], Link(0.02, 0.015)),
    "pause and resume": Scene(
        [START, (0.5, "pause"), (0.8, "bpm", 90), (1.2, "resume")],
        [(0.1, 0.57, 1), (0.59, 1.27, 0), (1.29, 1.7, 1)],
        read_seconds=0.047,
    ),
    "polls alone": Scene(
        [START, (0.5, "bpm", 150), (1.2, "pause"), (1.6, "resume")],
        [(0.1, 0.57, 1), (0.6, 1, 15), (1.05, 1.27, 1), (1.3, 2.2, 50), (2.3, 2.6, 1)],
        events=False,
    ),
    "seek, paused seek and stop": Scene(
        [START, (0.4, "seek", 64), (0.8, "seek", 8), (1.1, "pause"), (1.3, "seek", 4), (1.6, "stop")],
        [(0.1, 1.9, 1)],
    ),
    "latency grows": Scene([START, (0.52, "latency", 0.4)], [(0.1, 0.5, 1), (0.55, 1.4, 120), (1.5, 1.9, 1)]),
    "a small correction is slewed": Scene(
        [START, (0.42, "latency", -0.03)],
        [(0.2, 0.8, 31), (0.85, 1, 1)],
        smooth=True,
        read_seconds=0.025,
    ),
    "server restart": Scene([(0, "start", 100, 120), (0.52, "restart", 0, 96)], [(0.1, 1.1, 1)]),
    "tempo map": Scene(
        [(0, "start", 0, 90), (2 / 3, "bpm", 120), (7 / 6, "bpm", 73), (2, "end")],
        [(0.1, 2.07, 1), (2.09, 2.3, 0)],
        read_seconds=0.047,
    ),
    "ritardando": Scene(
        [START, *((0.4 + count / 40, "bpm", 120 - count) for count in range(1, 41))],
        [(0.2, 1.8, 1)],
        smooth=True,
        read_seconds=0.031,
    ),
    "a loop with a tempo change in it": Scene(
        [
            (0, "start", 4, 120),
            (0.5, "bpm", 240),
            (0.75, "loop", 4, 120),
            (1.25, "bpm", 240),
            (1.5, "loop", 4, 120),
        ],
        [(0.1, 0.829, 1), (0.833, 1.579, 2), (1.583, 2, 2)],
        read_seconds=0.031,
    ),
    "a loop under jitter": Scene(
        [START, (1, "loop", 0, 120), (2, "loop", 0, 120)],
        [(0.5, 1.06, 15), (1.13, 2.06, 15), (2.13, 2.9, 15)],
        Link(0.02, 0.015),
    ),
    "stops in the tempo map": Scene(
        [START, (0.5, "bpm", 0), (0.7, "bpm", 120), (0.9, "bpm", 0), (0.941, "bpm", 180)],
        [(0.1, 1.5, 1)],
        read_seconds=0.017,
    ),
    "a pause within a stop": Scene(
        [START, (0.5, "bpm", 0), (0.7, "pause"), (1, "resume"), (1.2, "bpm", 120)],
        [(0.1, 1.7, 1)],
        read_seconds=0.047,
    ),
    "a stop under jitter": Scene(
        [START, (3, "bpm", 0), (3.4, "bpm", 120)],
        [(2.9, 3.45, 3), (3.5, 4.5, 15)],
        Link(0.02, 0.015),
        read_seconds=0.047,
    ),
    "a stop, by polls alone": Scene(
        [START, (0.5, "bpm", 0), (0.9, "bpm", 120)],
        [(0.1, 0.57, 1), (0.6, 1.5, 50), (1.6, 1.9, 1)],
        events=False,
    ),
    "eight hours in": Scene([(0, "start", 57600.25, 120), (0.5, "bpm", 133.5)], [(0.1, 1.2, 1)]),
}

ABOUT = {
    "version": 1,
    "about": "Give each case's steps, in order, to a new beat clock. "
    "Times are seconds on the client's clock. A beat is whole + fraction. "
    "Written by tests/clients/python/timing.py.",
    "steps": {
        "poll": ["received", "sent", "whole", "fraction", "bpm", "state", "run"],
        "transport": ["received", "whole", "fraction", "bpm", "state", "run", "delay"],
        "reset": ["now"],
        "read": ["now", "true_beat", "tolerance_beats"],
    },
    "rules": [
        "State 1 with a bpm of 0 is a stop in the tempo map: the music plays, and the beat stands still.",
        "A read gives true_beat, give or take tolerance_beats.",
        "A read is never below the one before, unless the clock's run changed or it was reset in between.",
        "In a smooth case, the beat moves from one read to the next at the clock's bpm, give or take 11%.",
    ],
}


def vectors_text():
    cases = []
    for name, scene in SCENES.items():
        head = json.dumps({"name": name, "smooth": scene.smooth})[:-1]
        rows = ",\n".join(json.dumps(step, separators=(",", ":")) for step in steps(scene, name))
        cases.append(f'{head}, "steps": [\n{rows}\n]}}')
    about = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in ABOUT.items())
    return "{\n" + about + ',\n"cases": [\n' + ",\n".join(cases) + "\n]}\n"


if __name__ == "__main__":
    VECTORS.write_text(vectors_text())
