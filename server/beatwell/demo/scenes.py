"""Each scene is a game loop: it sends what a game would, and yields once a frame."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import cos, hypot, radians, sin

from beatwell_client import Client

FRAMES_PER_SECOND = 30


@dataclass(frozen=True, slots=True)
class Moment:
    """What the game itself knows, to show beside what the server says."""

    title: str
    caption: str
    sight: tuple[str, str] = ("hunter", "-")
    """A thing in the game, and where it is."""


Scene = Callable[[Client], Iterator[Moment]]

TRACK = "SUNRISE HOP"
ZONES = {8.0: "burrow", 16.0: "sea", 24.0: "mountain"}
FEVER_BEAT = 28
LAST_BEAT = 36
CAPTIONS = [  # each holds until that beat
    (4, "An open field"),
    (8, "A riser and a fill lead into the burrow"),
    (16, "Underground: muffled, with a heavier kick"),
    (24, "At sea: a legato lead and more reverb"),
    (FEVER_BEAT, "On the mountain the lead climbs an octave"),
    (LAST_BEAT, "Fever, at 125% speed and the same pitch"),
]

WALLS = [(-3.0, 1.0), (5.0, 0.0), (-2.0, 7.0), (6.0, -9.0)]

DRUM_DISTANCE = 1.25
WALK = [  # seconds, and the heading and the elevation at their end
    (2, 90, 0, "Put on headphones. From ahead, round to your right"),
    (2, 180, 0, "Behind you"),
    (2, 270, 0, "On your left"),
    (2, 360, 0, "Ahead again"),
    (2, 360, 90, "Up over your head"),
    (2, 360, 180, "And down behind you"),
]


def frames(seconds: float) -> range:
    return range(round(seconds * FRAMES_PER_SECOND))


def rhythm(client: Client) -> Iterator[Moment]:
    with client.bundle() as together:
        together.start(TRACK)
        together.set_zones(ZONES)
        together.at(FEVER_BEAT).set_fever(True)
        together.at(FEVER_BEAT).set_speed(1.25)
        together.at(LAST_BEAT).play("impact")
        together.at(LAST_BEAT).stop()
    client.sync()
    run = client.position().run
    for until_beat, caption in CAPTIONS:
        while (position := client.position()).run == run and position.beat < until_beat:
            yield Moment(TRACK, caption)
    for _ in frames(1.5):
        yield Moment(TRACK, "The finish line")


def cave(client: Client) -> Iterator[Moment]:
    client.start_ambience()
    client.ping_walls(WALLS)
    client.sync()
    for _ in frames(2):
        yield Moment("THE CAVE", "A ping: each wall answers from its own side")
    yield from hunt(client, "Something approaches from the left", 3, (-8, 4), (-5, 3), alert=False)
    client.set_flashlight(False)
    client.ping_walls(WALLS)
    yield from hunt(client, "Light off. One ping too many", 1.5, (-5, 3), (-4, 3), alert=False)
    yield from hunt(client, "It heard you: the chase", 5, (-4, 3), (0.5, 0.2), alert=True)
    client.death()
    for _ in frames(2.5):
        yield Moment("THE CAVE", "Death: the world closes in")
    client.stop_ambience()
    for _ in frames(1):
        yield Moment("THE CAVE", "Death: the world closes in")


def hunt(
    client: Client,
    caption: str,
    seconds: float,
    start: tuple[float, float],
    end: tuple[float, float],
    alert: bool,
) -> Iterator[Moment]:
    """Walks the hunter along a line, while the player creeps or runs."""
    span = frames(seconds)
    frames_per_footstep = 8 if alert else 20
    for frame in span:
        dx, dy = (a + (b - a) * frame / len(span) for a, b in zip(start, end, strict=True))
        client.set_hunter(1, "ear", dx, dy, alert)
        if frame % frames_per_footstep == 0:
            client.play("footstep", pan=0.15 * (-1) ** (frame // frames_per_footstep))
        yield Moment("THE CAVE", caption, ("hunter", f"{hypot(dx, dy):.1f} tiles away"))


def headphones(client: Client) -> Iterator[Moment]:
    """A drum, as the ear needs a wide spectrum to tell ahead from behind and above."""
    client.set_headphones(True)
    start = (0, 0)
    for seconds, *end, caption in WALK:
        for frame in (span := frames(seconds)):
            heading, elevation = (a + (b - a) * frame / len(span) for a, b in zip(start, end, strict=True))
            across, up = DRUM_DISTANCE * cos(radians(elevation)), DRUM_DISTANCE * sin(radians(elevation))
            client.move_emitter("drum", across * sin(radians(heading)), across * cos(radians(heading)), up)
            if frame % 5 == 0:
                client.play_emitter("drum", "snare")
            yield Moment("HEADPHONES", caption, ("drum", f"{heading % 360:.0f}° round, {elevation:.0f}° up"))
        start = (end[0], end[1])
    for _ in frames(0.5):
        yield Moment("HEADPHONES", caption)


SCENES: dict[str, Scene] = {"rhythm": rhythm, "cave": cave, "headphones": headphones}
TOUR: list[Scene] = [rhythm, cave]
"""The scenes that suit speakers."""
