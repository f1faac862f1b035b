"""The YAML of the music: tracks, their parts, and the rules that they share."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Annotated, Any
from zlib import crc32

from beatwell.errors import quoted
from beatwell.project.buses import MUSIC
from beatwell.project.files import File, ProjectFile
from beatwell.project.keys import Convert, Entry, KeyPath, Mistake, Name, Span, canonical, key, within
from beatwell.project.note_table import Song

SLOWEST_BPM, FASTEST_BPM = 4, 1000
SNAP_SECONDS = 0.05
"""A recording that ends this near a beat ends on it, as rounding and encoders add or drop a little."""
MAX_PARTS = 256
MAX_STEMS = 32
WHOLE_SONG = "song"
"""The part of a track's one `file`."""
MAX_SECTIONS = 1024
MAX_CHANGES = 50_000
"""The most tempo changes in a track, the most stops, and the most meter changes."""
MAX_STOP_SECONDS = 600
OWN_LOOP = ("+0", "end")
"""What `loop: true` is read as: the recording's own loop if it has one, and else the whole track."""


def _of_fraction(text: Any) -> Any:
    upper, slash, lower = text.partition("/") if isinstance(text, str) else ("", "", "")
    try:
        return float(Fraction(int(upper), int(lower))) if slash else text
    except (ValueError, ArithmeticError):
        raise ValueError(f"expected beats, such as 0.5 or 1/3, got {quoted(text)}") from None


def _of_one_meter(value: Any) -> Any:
    return {"0": value} if isinstance(value, str) else value


def _of_switch(value: Any) -> Any:
    words = {"true": OWN_LOOP, "yes": OWN_LOOP, "on": OWN_LOOP, "false": (), "no": (), "off": ()}
    return words.get(value.lower(), value) if isinstance(value, str) else value


Beats = Annotated[float, Convert(_of_fraction, shorthand={"type": "string", "pattern": r"^\d+ */ *\d+$"})]
Meters = Annotated[dict[float, str], Convert(_of_one_meter, shorthand={"type": "string"})]
_LoopEnd = Annotated[str, Convert(lambda text: text, shorthand={"type": "number"})]
LoopEnds = Annotated[tuple[_LoopEnd, ...], Convert(_of_switch, shorthand={"type": "boolean"})]
Names = Annotated[
    tuple[Name, ...],
    Convert(lambda value: (value,) if isinstance(value, str) else value, shorthand={"type": "string"}),
]
"""One name, or a list."""


class Voicing(Entry):
    """Changes to how one part is played. Gains multiply and transpositions add."""

    sound: Name | None = key("The sound that plays it", names="instruments", default=None)
    gain: float = key("Its gain", default=1.0, ge=0, le=4)
    transpose: int = key("Semitones", default=0, ge=-24, le=24)
    bus: Name | None = key("Its bus; its track's if left out", names="buses", default=None)


class Part(Voicing):
    """One part of a track: its written notes, or how a generated part, a MIDI part or a stem is played."""

    notes: str | None = key(
        "c4 is MIDI 60, c4+e4 a chord, x a hit and o a soft one; - holds, . rests and a stroke ends a bar",
        default=None,
    )
    step: Beats = key("Beats for each note, hold or rest, such as 1/3", default=1.0)

    def __post_init__(self) -> None:
        if not 1 / 96 <= self.step <= 1024:
            raise ValueError(f"step should be from 1/96 to 1024 beats; got {self.step:g}")


class Track(Entry):
    """A song, written or recorded."""

    id: int | None = key("Its number, which also seeds a generated melody", default=None, ge=1, le=99_999)
    title: str = key("How replies spell its name; as its key if left out", default="", max_length=64)
    bpm: float | None = key(
        "Tempo, in quarter notes. A recording with none counts 60",
        default=None,
        ge=SLOWEST_BPM,
        le=FASTEST_BPM,
    )
    tempo: dict[float, float] = key(
        "In place of bpm: beats, each with the tempo from there on",
        default_factory=dict,
        max_length=MAX_CHANGES,
    )
    stops: dict[float, float] = key(
        "Beats, each with the seconds for which the beat stands still after its notes",
        default_factory=dict,
        max_length=MAX_CHANGES,
    )
    meter: Meters = key(
        "Such as 3/4, or beats, each with the meter from there on; 4/4 if left out",
        default_factory=dict,
    )
    bars: int | None = key("Length; that of its notes and files if left out", default=None, ge=1, le=100_000)
    sections: dict[Name, float] = key(
        "Names, each with the beat that it starts on", default_factory=dict, max_length=MAX_SECTIONS
    )
    loop: LoopEnds = key(
        "[from, to] as beats or sections, or true for its recording's own loop or else all of it", default=()
    )
    next: Names = key("The track that follows its end; one of a list is drawn", default=(), names="tracks")
    tail: bool = key("What sounds past its end rings on over what follows", default=False)
    midi: File | None = key("A MIDI file, which gives tempo, meter, sections and parts", default=None)
    chart: File | None = key(
        "An .sm, .ssc, .osu, .chart or notes.mid file, which gives audio, offset, tempos, stops and parts",
        default=None,
    )
    file: File | None = key("A recording of it, which is the part `song`", default=None)
    stems: dict[Name, File] = key(
        "In place of file: parts, each with its recording", default_factory=dict, max_length=MAX_STEMS
    )
    offset_seconds: float = key(
        "Where beat 0 falls in the recordings; it is added to a chart's", default=0.0, ge=-3600, le=3600
    )
    keep_pitch: bool = key("At another speed the recordings keep their pitch", default=True)
    difficulty: Annotated[Span, within(-1e6, 1e6)] = key(
        "Easiest and hardest, handed on to the game", default=(0.0, 1.0)
    )
    gain: float = key("Gain of all its parts", default=1.0, ge=0, le=4)
    bus: Name = key("The bus of those of its parts that name none", names="buses", default=MUSIC)
    parts: dict[Name, Part] = key(
        "Its written notes, instruments and balance", default_factory=dict, max_length=MAX_PARTS
    )

    def __post_init__(self) -> None:
        if self.bpm and self.tempo:
            raise ValueError("tempo should be left out, as there is a bpm")
        if self.file and self.stems:
            raise ValueError("stems should be left out, as there is a file")
        if self.chart and self.midi:
            raise ValueError("midi should be left out, as there is a chart")
        if len(self.loop) not in (0, 2):
            raise ValueError("loop should be [from, to], or true for the whole track")

    @property
    def number(self) -> int:
        """Its id, or else a number above every id that is drawn from its name."""
        return self.id or 100_000 + crc32(canonical(self.title).encode()) % 900_000

    @property
    def has_tempo(self) -> bool:
        return bool(self.bpm or self.tempo or self.midi or self.chart)

    @property
    def repeats(self) -> bool:
        """Whether the track starts again at its end, with the beat counting on."""
        return False

    def root_and_zones(self) -> tuple[int, Sequence[tuple[int, str]]]:
        """For /track: the MIDI note of its key, and each zone's first tick and name. Packs give both."""
        return 60, ()

    @property
    def recordings(self) -> dict[str, ProjectFile]:
        """The file of each recorded part."""
        return {WHOLE_SONG: self.file} if self.file else self.stems

    @property
    def files(self) -> dict[KeyPath, ProjectFile | None]:
        """Each file that it may name, by the path of its key."""
        stems: dict[KeyPath, ProjectFile | None] = {
            ("stems", part): file for part, file in self.stems.items()
        }
        return stems | {("file",): self.file, ("midi",): self.midi, ("chart",): self.chart}

    @property
    def is_only_recorded(self) -> bool:
        """Whether only its recordings sound, and its notes are just a chart."""
        return bool(self.recordings) and not any(part.sound for part in self.parts.values())

    @property
    def song(self) -> Song:
        """The track's form and notes, which loading works out from its keys and files."""
        song: Song = vars(self)["song"]
        return song

    def mistakes(self) -> Iterator[Mistake]:
        """Keys that do not go together, with paths from the track."""
        if not (self.has_tempo or self.recordings):
            yield Mistake(("bpm",), "missing; expected a bpm, a tempo map, a MIDI file or a recording")


class Drum(Entry):
    """The General MIDI keys that one part's instrument plays."""

    keys: tuple[int, ...] = key("The first also stands for a written x in a part of this name", min_length=1)
    tuned: bool = key("The key sets its pitch", default=False)


class Music(Entry):
    """Rules that all tracks share."""

    reverb: Name = key("The music's reverb", names="reverbs")
    parts: dict[Name, Voicing] = key("Each part's instrument, unless a track has its own")
    instrument: Name = key("The sound of a written or MIDI part that has no other", names="instruments")
    drums: dict[Name, Drum] = key(
        "The parts that play MIDI channel 10; the last takes unlisted keys", min_length=1
    )
    soft_gain: float = key("Gain of an `o` in a drum pattern", ge=0, le=1)
    count_in: Name = key("Sound of negative beats", names="instruments")

    def __post_init__(self) -> None:
        if unvoiced := [part for part, voicing in self.parts.items() if voicing.sound is None]:
            raise ValueError(f"parts: {unvoiced[0]} needs a sound")
        if unknown := [part for part in self.drums if part not in self.parts]:
            raise ValueError(f"drums should name parts of the music; got {quoted(unknown[0])}")
