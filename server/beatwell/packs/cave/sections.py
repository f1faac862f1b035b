"""What the cave plays: ambiences, hunters, and the rules of ping, tension and heartbeat."""

from typing import Annotated

from beatwell.project.keys import Entry, Name, Span, key, optional_id, within
from beatwell.project.model import Project


class Scare(Entry):
    """A sound that an ambience plays at random."""

    sound: Name = key("The sound", names="sounds")
    pan: Annotated[Span, within(0, 1)] = key(
        "Least and most distance from the centre, to either side", default=(0.0, 0.9)
    )


class Ambience(Entry):
    """The beds and scares of a place."""

    id: int | None = optional_id()
    beds: tuple[Name, ...] = key("Beds that it turns on", names="beds", default=())
    scares: tuple[Scare, ...] = key("Its scares; none comes twice in a row", default=(), max_length=64)
    scare_gap_seconds: Annotated[Span, within(0.1, 3600)] = key(
        "Least and most time before each scare", default=(28.0, 60.0)
    )


class Call(Entry):
    """A sound that a hunter repeats."""

    sound: Name = key("The sound", names="sounds")
    gap_seconds: Annotated[Span, within(0.1, 3600)] = key("Least and most time between calls")


class HunterKind(Entry):
    """The voice of one kind of hunter."""

    id: int | None = optional_id()
    patrol: Call = key("While it is not alert")
    alert: Call = key("While it is alert")
    alarm: Name = key("Sound of turning alert", names="sounds")
    alarm_rest_seconds: float = key("Calm that it needs before its next alarm", default=3.0, ge=0.1, le=600)


class Distance(Entry):
    """How position is heard, for hunters and /place."""

    pan_tiles: float = key("Sideways offset that is fully to one side", gt=0)
    silent_tiles: float = key("Distance from which nothing is heard", gt=0)
    curve: float = key("Gain is (1 - distance / silent_tiles) to this power", ge=0.1, le=10)


class Ping(Entry):
    """The ping and its echoes. d is a wall's distance."""

    sound: Name = key("The ping", names="sounds")
    echo: Name = key("The echo; its first layer is brought to the pitch and level below", names="instruments")
    echoes: int = key("Most echoes of one ping", ge=0, le=16)
    apart_tiles: float = key("Least difference between their distances", ge=0)
    tiles_per_second: float = key("Delay is d divided by this", ge=1)
    silent_tiles: float = key("Walls past this give no echo", gt=0, le=1000)
    hz: float = key("Pitch is hz - hz_per_tile × d", ge=20, le=20_000)
    hz_per_tile: float = key("See hz", ge=0)
    least_hz: float = key("Lowest pitch", ge=20, le=20_000)
    level: float = key("Level is level / (1 + falloff × d)", ge=0, le=4)
    falloff: float = key("See level", ge=0)
    most_level: float = key("Highest level", ge=0, le=4)
    random_pan: float = key("Widest pan when the wall's side is not given", ge=0, le=1)


class Tension(Entry):
    """How hunters set the `tension` parameter."""

    reach_tiles: float = key("Target is 1 - nearest distance / reach_tiles", gt=0)
    calm_share: float = key("Share of that while no hunter is alert", ge=0, le=1)


class Heartbeat(Entry):
    """The player's heart, while a hunter is alert."""

    reach_tiles: float = key("It runs while the nearest hunter is within this", gt=0)
    bpm: Annotated[Span, within(10, 400)] = key("At that distance, and at none")
    gain: Annotated[Span, within(0, 4)] = key("Likewise")
    first: Name = key("Sound of the beat", names="sounds")
    second: Name = key("Sound of its second half", names="sounds")
    second_share: float = key("Share of the period before the second half", gt=0, le=1)
    gasp: Name = key("Sound that joins past halfway", names="sounds")
    gasp_chance: float = key("Its chance at each beat", ge=0, le=1)


class Flashlight(Entry):
    """The switch."""

    on: Name = key("Sound of switching on", names="sounds")
    off: Name = key("Sound of switching off", names="sounds")
    param: Name = key("Parameter that is at its most while the light is off", names="params")


class Death(Entry):
    """The end of a run."""

    sound: Name = key("Its sound", names="sounds")
    muffle_hz: float = key("Where the muffle closes to", ge=20, le=20_000)
    seconds: float = key("Time that it takes", ge=0.005, le=60)


class CaveRules(Entry):
    """Rules that all ambiences share."""

    ambience: Name = key("The default ambience", names="ambiences")
    distance: Distance = key("Position")
    ping: Ping = key("Sonar")
    tension: Tension = key("Tension")
    heartbeat: Heartbeat = key("Heartbeat")
    flashlight: Flashlight = key("Flashlight")
    death: Death = key("Death")


class CaveProject(Project):
    """The sections that the cave adds."""

    lists = ("hunters", "ambiences")

    ambiences: dict[Name, Ambience] = key("Places", max_length=256)
    hunters: dict[Name, HunterKind] = key("Kinds of hunter", max_length=256)
    cave: CaveRules = key("Rules that all ambiences share")
