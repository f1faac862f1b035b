"""A whole project: everything that its YAML files say."""

import math
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import fields, replace
from functools import cache, cached_property
from inspect import get_annotations
from typing import Any, ClassVar, NamedTuple, Self, get_args

from beatwell import is_packaged
from beatwell.errors import Refusal, escaped, quoted
from beatwell.project.beds import Bed
from beatwell.project.buses import MAX_BUSES, MUSIC, MUSIC_REVERB, REVERB, Bus
from beatwell.project.containers import EMITTER_PARAMS
from beatwell.project.controls import MAX_CONTROLS, Control
from beatwell.project.files import ProjectFile, Watched
from beatwell.project.keys import Entry, Mistake, Name, canonical, key
from beatwell.project.languages import Language, LocalizedSounds
from beatwell.project.library import Library
from beatwell.project.loops import MAX_LOOPS, LiveLoop
from beatwell.project.name_index import NameIndex
from beatwell.project.params import LabelledParam
from beatwell.project.patches import Patch
from beatwell.project.playback import EmitterRules
from beatwell.project.reverbs import Reverb
from beatwell.project.settings import SENDS, Setting, settings_of
from beatwell.project.snapshots import MAX_SNAPSHOTS, Snapshot
from beatwell.project.starting_mix import StartingMix
from beatwell.project.tracks import Music, Track
from beatwell.project.transitions import MAX_TRANSITIONS, TransitionRule

MAX_SOUNDS = 32_768
"""That have YAML. The limit of sound files bounds those of `samples/`."""
MAX_PARAMS = 1024
MAX_ACTIONS = 1024

_MAIN_BUSES = 4
_NAMES_IN_A_MESSAGE = 60


class Settings(Entry):
    """The server itself."""

    voices: int = key("Most sounds at once, besides the music", ge=1, le=16_384)
    sound_cache_seconds: float = key(
        "Mono audio kept ready for sounds; read at start-up only", ge=30, le=3600
    )
    music_cache_seconds: float = key("The same for the music", ge=120, le=3600)
    file_cache_megabytes: int | None = key(
        "Decoded files kept on disk: 4096 if left out, or 512 in a package. Read at start-up only",
        default=None,
        ge=1,
        le=1_000_000,
    )
    grades_ms: dict[Name, float] = key("The grade of a /hit whose error is within each window; else miss")
    calibration_click: Name = key("Sound to tap along to", names="sounds")
    metronome_click: Name = key("Sound of /metronome", names="sounds")
    reverb: Name = key("Reverb of the sounds and beds that name none", names="reverbs")
    ceiling_db: float | None = key(
        "A true-peak ceiling. Without it the limiter acts only past full scale", default=None, ge=-24, le=0
    )

    @property
    def file_cache_bytes(self) -> int:
        return 1_000_000 * (self.file_cache_megabytes or (512 if is_packaged() else 4096))

    def cache_frames(self, sample_rate: int) -> int:
        return round((self.music_cache_seconds + self.sound_cache_seconds) * sample_rate)


class Origin(NamedTuple):
    """What loading found out about a project, besides its values."""

    fingerprint: str = ""
    """Hashes of the project's own YAML values and of the built-in ones, joined by `_`, for journals."""
    digest: str = ""
    """A hash of all values and file stamps, by which two large projects are compared quickly."""
    problems: tuple[str, ...] = ()
    """Why tracks or files in `samples/` cannot be played. These fail `check`, but do not stop a server."""
    files: tuple[str, ...] = ()
    """The paths, from its folder, of its own YAML and of the files that it plays."""
    watched: Watched = Watched()
    own: Mapping[str, tuple[str, ...]] = {}
    """By section, the names that its YAML and `samples/` add or change. Empty with no project."""
    absent_packs: tuple[Any, ...] = ()
    absent_names: Mapping[tuple[str, str], str] = {}
    """For each section and name or id in an absent pack's YAML: that pack's name."""
    languages: Mapping[str, Language] = {}
    unmatched_patterns: tuple[str, ...] = ()
    library: Library = Library()


class Project(Entry):
    """Any YAML file may hold any of these sections."""

    packs: ClassVar[tuple[Any, ...]] = ()
    """The packs whose sections this type of project has."""
    lists: ClassVar[tuple[str, ...]] = (
        "tracks", "sounds", "beds", "params", "volumes", "parts", "buses", "snapshots", "settings", "actions",
        "languages", "reverbs", "loops",
    )  # fmt: skip
    """The kinds that this class adds to /list. Their entries may have an `id`."""
    origin: ClassVar[Origin] = Origin()
    """Loading gives each project its own."""

    sounds: dict[Name, Patch] = key(
        "Sounds, instruments and containers. A name with `*` or `?` gives defaults to those that it matches",
        max_length=MAX_SOUNDS,
    )
    beds: dict[Name, Bed] = key("Continuous sounds", default_factory=dict, max_length=32)
    params: dict[Name, LabelledParam] = key(
        "Values that sounds, beds and snapshots follow", default_factory=dict, max_length=MAX_PARAMS
    )
    reverbs: dict[Name, Reverb] = key("Rooms", max_length=7)
    buses: dict[Name, Bus] = key("The mix", max_length=MAX_BUSES)
    snapshots: dict[Name, Snapshot] = key("States of the mix", default_factory=dict, max_length=MAX_SNAPSHOTS)
    mix: StartingMix = key("Where the mixer stands at the start", default_factory=StartingMix)
    actions: dict[Name, tuple[str, ...]] = key(
        "Lists of commands, which /action runs", default_factory=dict, max_length=MAX_ACTIONS
    )
    controls: dict[Name, Control] = key(
        "What a controller's knobs, pads and keys do", default_factory=dict, max_length=MAX_CONTROLS
    )
    tracks: dict[Name, Track] = key("Songs", default_factory=dict, max_length=256)
    transitions: dict[Name, TransitionRule] = key(
        "How /music goes from one track to another", default_factory=dict, max_length=MAX_TRANSITIONS
    )
    loops: dict[Name, LiveLoop] = key(
        "What /loop/start launches on the bar", default_factory=dict, max_length=MAX_LOOPS
    )
    music: Music = key("Rules that all tracks share")
    emitters: EmitterRules = key("Rules that all emitters share")
    server: Settings = key("Limits and judgement")

    def __post_init__(self) -> None:
        for section in (self.sounds, self.beds):
            for name, entry in section.items():
                if not entry.reverb:
                    section[name] = replace(entry, reverb=self.server.reverb)  # type: ignore[assignment]

    @cached_property
    def parsed_actions(self) -> dict[str, Any]:
        """Each `commands.areas.actions.Action`, by name. Loading fills it."""
        return {}

    @cached_property
    def bindings(self) -> dict[str, Any]:
        """The `commands.controls.Binding` of each control that has a command. Loading fills it."""
        return {}

    def __reduce__(self) -> tuple[Any, ...]:
        return _empty_project, (self.packs,), vars(self)

    @property
    def languages(self) -> Mapping[str, Language]:
        return self.origin.languages

    @property
    def library(self) -> Library:
        """The tracks of `songs/`, which are not among `tracks`."""
        return self.origin.library

    @classmethod
    def track_type(cls) -> type[Track]:
        """A pack may give tracks more keys."""
        track_type: type[Track] = get_args(next(each.type for each in fields(cls) if each.name == "tracks"))[
            1
        ]
        return track_type

    @cached_property
    def titles(self) -> dict[str, str]:
        """The name of each track, with the way that it is spelled."""
        return {name: track.title or name for name, track in self.tracks.items()} | self.library.titles

    @cached_property
    def _all_tracks(self) -> dict[str, Track | None]:
        return {**self.tracks, **dict.fromkeys(self.library.folders)}

    def _section(self, kind: str) -> Mapping[str, Any]:
        return self._all_tracks if kind == "tracks" else getattr(self, kind)

    def in_language(self, name: str | None) -> Self:
        """A view of the project whose sounds have that language's files. None keeps those of `samples/`."""
        return self.altered(sounds=LocalizedSounds(self.sounds, self.languages[name])) if name else self

    @cached_property
    def containers(self) -> list[str]:
        return [name for name, patch in self.sounds.items() if not patch.layers]

    @cached_property
    def move_params(self) -> dict[str, object]:
        """The parameters that a sound's moves may follow."""
        return {**self.params, **dict.fromkeys(EMITTER_PARAMS)}

    @cached_property
    def parts(self) -> dict[str, None]:
        """The names of the music's parts, and then of each track's own."""
        own = (part for track in self.tracks.values() for part in track.song.parts)
        return dict.fromkeys([*self.music.parts, *own, *self.library.stems])

    @cached_property
    def volumes(self) -> dict[str, Bus | None]:
        """What the player's faders may name: the four main buses, the parts, and then the other buses."""
        return dict(list(self.buses.items())[:_MAIN_BUSES]) | self.parts | self.buses

    @cached_property
    def send_targets(self) -> dict[str, None]:
        return dict.fromkeys([*self.reverbs, *self.buses])

    @cached_property
    def settings(self) -> dict[str, Setting]:
        return settings_of(self.buses, {part: self.part_gain(None, part) for part in self.parts})

    def lineage(self, bus: str) -> list[str]:
        """The bus, and each that it passes on its way to the output."""
        buses = []
        while bus in self.buses:
            buses.append(bus)
            bus = self.buses[bus].to
        return buses

    def buses_under(self, buses: Set[str]) -> set[str]:
        """These buses, and every bus that feeds one of them."""
        return {bus for bus in self.buses if not buses.isdisjoint(self.lineage(bus))}

    def part_bus(self, track: Track | None, part: str) -> str:
        """The bus that a part plays on. Notes of no part, such as a count-in, have the part ""."""
        voicings = (track and track.parts.get(part), self.music.parts.get(part))
        return next((each.bus for each in voicings if each and each.bus), track.bus if track else MUSIC)

    def part_gain(self, track: Track | None, part: str) -> float:
        """The starting value of a part's gain setting while that track plays."""
        voicings = (track and track.parts.get(part), self.music.parts.get(part))
        return math.prod((each.gain for each in voicings if each), start=1.0)

    def parts_of(self, track: Track | None) -> Iterable[str]:
        return track.song.parts if track and track.song.parts else self.music.parts

    def buses_of(self, track: Track | None) -> set[str]:
        return {self.part_bus(track, part) for part in self.parts_of(track)}

    def return_bus(self, target: str) -> str:
        """The bus in which a send arrives: that of a reverb's return, or else the bus of that name."""
        if target not in self.reverbs:
            return target
        return self.reverbs[target].to or (MUSIC_REVERB if target == self.music.reverb else REVERB)

    @classmethod
    def list_kinds(cls) -> tuple[str, ...]:
        """All that /list takes, with the packs' kinds."""
        return tuple(kind for base in reversed(cls.__mro__) for kind in vars(base).get("lists", ()))

    def mistakes(self) -> Iterator[Mistake]:
        """Mistakes between a pack's entries. A pack yields its own, after those of `super()`."""
        yield from ()

    def recorded_files(self) -> Iterator[ProjectFile]:
        """The sound files that are played as they are, other than those of `sounds`."""
        tracks = (track for track in self.tracks.values() if not track.song.problem)
        yield from (file for track in tracks for file in track.recordings.values())

    def names(self, kind: str) -> list[str]:
        return list(self._section(kind))

    def ids(self, kind: str) -> dict[str, int | None]:
        return {name: getattr(entry, "id", None) for name, entry in self._section(kind).items()}

    def find(self, kind: str, wanted: str | int) -> str:
        """The canonical name of the entry with this name or id."""
        section = self._section(kind)
        if isinstance(wanted, str):
            if wanted in section:
                return wanted
            name = canonical(wanted[:200])
            if spelled := self.spelled(kind, name):
                return spelled
            if not (name.isascii() and name.isdigit()):
                raise self.unknown(kind, wanted)
            wanted = int(name)
        if (found := self._index(kind).by_id.get(wanted)) is None:
            raise self.unknown(kind, wanted)
        return found

    def track_name(self, wanted: str | int) -> str:
        """The canonical name of the track with this name or id. A pack may add tracks that are not listed."""
        return self.find("tracks", wanted)

    def track(self, name: str) -> Track:
        """The track for a name that `track_name` returned. Refuses one that has a bad file."""
        name = self.find("tracks", name)
        if (track := self.tracks.get(name) or self.library.track(name)).song.problem:
            raise Refusal(f"the track {quoted(name)} cannot be played: {track.song.problem}")
        return track

    def spelled(self, kind: str, name: str) -> str | None:
        """The entry that a canonical name stands for. A setting keeps the `_` of its key."""
        return name if name in self._section(kind) else self._index(kind).by_dashes.get(name)

    def _index(self, kind: str) -> NameIndex:
        indexes: dict[str, NameIndex] = vars(self).setdefault("_indexes", {})
        if kind not in indexes:
            indexes[kind] = NameIndex(self.ids(kind))
        return indexes[kind]

    def unknown(self, kind: str, wanted: str | int) -> Refusal:
        names = self.names(kind)
        name = canonical(str(wanted)[:200])
        if pack := self.origin.absent_names.get((kind, name)):
            return Refusal(f"unknown {_singular(kind)} {quoted(wanted)}: {add_pack(pack)}")
        others = [other for other in self.list_kinds() if other != kind and name in getattr(self, other)]
        hint = f" (that is one of the {others[0]})" if others else self._index(kind).suggestion(name)
        bus, is_send, target = name.partition(f".{SENDS}.")
        if kind == "settings" and is_send and bus in self.buses and target in self.send_targets:
            hint = f" (give the bus `{SENDS}: {{{target}: 0}}` first)"
        known = ", ".join(map(escaped, names[:_NAMES_IN_A_MESSAGE])) + ", ..." * (
            len(names) > _NAMES_IN_A_MESSAGE
        )
        rest = "" if hint and kind in ("sounds", "settings") else f"; expected one of: {known}"
        rest = rest if names else f"; the project has no {kind}"
        rest += ". Each is a folder of localized/, and no name means samples/" * (kind == "languages")
        return Refusal(f"unknown {_singular(kind)} {quoted(wanted)}{hint}{rest}")


@cache
def project_type(packs: tuple[Any, ...]) -> type[Project]:
    """The type of a project that has these packs' sections. It is always played with those packs."""
    bases = tuple(pack.sections for pack in reversed(packs)) or (Project,)
    composed = type("Project", bases, {"__doc__": Project.__doc__, "packs": packs})
    # A pack may give a section more keys. Another pack's inherited copy of that section must not hide them.
    for base in bases:
        own = {field.name: field for field in fields(base) if field.name in get_annotations(base)}
        vars(composed)["__dataclass_fields__"].update(own)
    return composed


def _empty_project(packs: tuple[Any, ...]) -> Project:
    """For pickle, which cannot import a composed type by its name."""
    return object.__new__(project_type(packs))


def add_pack(name: str) -> str:
    """What to tell a user who names something of a pack that the project lacks."""
    return f"it belongs to the {name} pack; add `packs: [{name}]` to one of the project's YAML files"


def _singular(kind: str) -> str:
    irregular = {"buses": "bus", "send_targets": "reverb or bus"}
    return irregular.get(kind) or kind.removeprefix("move_").removesuffix("s")
