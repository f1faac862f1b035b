"""What the cave plays: ambiences, hunters, and the rules of ping, tension and heartbeat."""

from collections.abc import Iterator

from beatwell.project.keys import Entry, Name, Span, Use, check_span, each_use, key, optional_id
from beatwell.project.model import Project


class Scare(Entry):
    """A sound that an ambience plays at random."""

    sound: Name = key("The sound")
    pan: Span = key("Least and most distance from the centre, to either side", default=(0.0, 0.9))

    def __post_init__(self) -> None:
        check_span("pan", self.pan, 0, 1)


class Ambience(Entry):
    """The beds and scares of a place."""

    id: int | None = optional_id()
    beds: tuple[Name, ...] = key("Beds that it turns on", default=())
    scares: tuple[Scare, ...] = key("Its scares; none comes twice in a row", default=(), max_length=64)
    scare_gap_seconds: Span = key("Least and most time before each scare", default=(28.0, 60.0))

    def __post_init__(self) -> None:
        check_span("scare_gap_seconds", self.scare_gap_seconds, 0.1, 3600)


class Call(Entry):
    """A sound that a hunter repeats."""

    sound: Name = key("The sound")
    gap_seconds: Span = key("Least and most time between calls")

    def __post_init__(self) -> None:
        check_span("gap_seconds", self.gap_seconds, 0.1, 3600)


class HunterKind(Entry):
    """The voice of one kind of hunter."""

    id: int | None = optional_id()
    patrol: Call = key("While it is not alert")
    alert: Call = key("While it is alert")
    alarm: Name = key("Sound of turning alert")
    alarm_rest_seconds: float = key("Calm that it needs before its next alarm", default=3.0, ge=0.1, le=600)


class Distance(Entry):
    """How position is heard, for hunters and /place."""

    pan_tiles: float = key("Sideways offset that is fully to one side", gt=0)
    silent_tiles: float = key("Distance from which nothing is heard", gt=0)
    curve: float = key("Gain is (1 - distance / silent_tiles) to this power", ge=0.1, le=10)


class Ping(Entry):
    """The ping and its echoes. d is a wall's distance."""

    sound: Name = key("The ping")
    echo: Name = key("The echo; its first layer is brought to the pitch and level below")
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
    bpm: Span = key("At that distance, and at none")
    gain: Span = key("Likewise")
    first: Name = key("Sound of the beat")
    second: Name = key("Sound of its second half")
    second_share: float = key("Share of the period before the second half", gt=0, le=1)
    gasp: Name = key("Sound that joins past halfway")
    gasp_chance: float = key("Its chance at each beat", ge=0, le=1)

    def __post_init__(self) -> None:
        check_span("bpm", self.bpm, 10, 400)
        check_span("gain", self.gain, 0, 4)


class Flashlight(Entry):
    """The switch."""

    on: Name = key("Sound of switching on")
    off: Name = key("Sound of switching off")
    param: Name = key("Parameter that is at its most while the light is off")


class Death(Entry):
    """The end of a run."""

    sound: Name = key("Its sound")
    muffle_hz: float = key("Where the muffle closes to", ge=20, le=20_000)
    seconds: float = key("Time that it takes", ge=0.005, le=60)


class CaveRules(Entry):
    """Rules that all ambiences share."""

    ambience: Name = key("The default ambience")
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

    def uses(self) -> Iterator[Use]:
        yield from super().uses()
        for name, ambience in self.ambiences.items():
            yield from each_use(("ambiences", name, "beds"), "beds", ambience.beds)
            for index, scare in enumerate(ambience.scares):
                yield ("ambiences", name, "scares", index, "sound"), "sounds", scare.sound
        for name, kind in self.hunters.items():
            yield ("hunters", name, "patrol", "sound"), "sounds", kind.patrol.sound
            yield ("hunters", name, "alert", "sound"), "sounds", kind.alert.sound
            yield ("hunters", name, "alarm"), "sounds", kind.alarm
        yield ("cave", "ambience"), "ambiences", self.cave.ambience
        yield ("cave", "flashlight", "param"), "params", self.cave.flashlight.param
        sounds = {
            "ping": "sound echo",
            "heartbeat": "first second gasp",
            "flashlight": "on off",
            "death": "sound",
        }
        for section, keys in sounds.items():
            for name in keys.split():
                yield ("cave", section, name), "sounds", getattr(getattr(self.cave, section), name)
