"""The `mix` section: where the mixer's controls stand when a server starts. The console writes it."""

from beatwell.project.keys import Entry, Name, key

MOST_VOLUME = 4


class StartingMix(Entry):
    """The mix at the start and after a /reset. The console's Copy as YAML writes it."""

    volumes: dict[Name, float] = key(
        "Buses and parts, each with its /volume", default_factory=dict, names="volumes"
    )
    settings: dict[Name, float] = key("Settings, each with its value as by /set", default_factory=dict)
    snapshots: dict[Name, float] = key(
        "Snapshots, each with its amount", default_factory=dict, names="snapshots"
    )
    muted: tuple[Name, ...] = key("Buses and parts that are muted", default=(), names="volumes")
    soloed: tuple[Name, ...] = key("Buses and parts that are soloed", default=(), names="volumes")

    def __post_init__(self) -> None:
        for kind, values, most in (("volume", self.volumes, MOST_VOLUME), ("amount", self.snapshots, 1)):
            for name, value in values.items():
                if not 0 <= value <= most:
                    raise ValueError(f"the {kind} of {name!r} should be 0 to {most}, not {value:g}")
