"""What the runner adds to a project: styles, terrains, and the keys from which a track is generated."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal, get_args

from pydantic import Field

from beatwell.errors import quoted, suggestion
from beatwell.packs.runner.course import Course, Zone
from beatwell.project import tracks as base
from beatwell.project.keys import AnyCase, Entry, Mistake, Name, Span, key, optional_id, within
from beatwell.project.mistakes import MISSING
from beatwell.project.tracks import Voicing

PartName = Literal["kick", "snare", "hat", "open-hat", "bass", "pad", "lead", "harmony", "arp", "tom"]
PARTS: tuple[str, ...] = get_args(PartName)
STEPS_PER_BAR = 16

if TYPE_CHECKING:
    Part = str
else:
    Part = Annotated[PartName, AnyCase]
Mode = Annotated[Literal["major", "minor"], AnyCase]
Progression = Annotated[tuple[Annotated[int, Field(ge=0, le=6)], ...], Field(min_length=1)]


_GENERATOR_KEYS = ("bpm", "root", "mode", "prog", "style", "bars", "plan")
_OWN_MUSIC_KEYS = ("file", "stems", "midi", "chart", "tempo", "stops", "meter")


class Style(Entry):
    """One bar of drums and bass, a character a sixteenth. Spaces are ignored."""

    kick: str = key("x is a hit, o a soft one, . a rest")
    snare: str = key("As kick")
    hat: str = key("As kick")
    open_hat: str = key("As kick")
    bass: str = key("x is the chord's root, 5 its fifth, 8 the octave; - holds, . rests")

    def __post_init__(self) -> None:
        for name, written in vars(self).items():
            steps, allowed = "".join(written.lower().split()), "x58-." if name == "bass" else "xo."
            if len(steps) != STEPS_PER_BAR or not set(steps) <= set(allowed):
                raise ValueError(
                    f"{name} should be {STEPS_PER_BAR} steps, each one of {' '.join(allowed)}; "
                    f"got {len(steps)}: {quoted(steps)}"
                )
            object.__setattr__(self, name, steps)


class Terrain(Entry):
    """A mix of the music."""

    id: int | None = optional_id()
    cutoff_hz: float = key("The music's low-pass", default=20_000.0, ge=40, le=20_000)
    reverb: float = key("Gain of the music's reverb send", default=1.0, ge=0, le=8)
    legato: bool = key("Each lead note lasts until the next", default=False)
    parts: dict[Name, Voicing] = key("Changes to the parts", default_factory=dict)

    def __post_init__(self) -> None:
        if any(voicing.bus for voicing in self.parts.values()):
            raise ValueError("parts should have no `bus`, as a terrain cannot move a part")


class Track(base.Track):
    """A song. With `mode`, `prog` and `style` it is generated; else it is written or recorded."""

    root: int | None = key("MIDI note of the key", default=None, ge=36, le=84)
    mode: Mode | None = key("To generate it: its scale", default=None)
    prog: Progression = key(
        "To generate it: scale degree under each bar's chord, 0 to 6", default=(), max_length=16
    )
    style: Name | None = key("To generate it: its drum and bass patterns", names="styles", default=None)
    plan: tuple[Name, ...] = key(
        "Terrains, spread evenly over its length; only a generated track needs any",
        names="terrains",
        default=(),
        max_length=64,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.is_generated and self.bpm and not 40 <= self.bpm <= 300:
            raise ValueError(f"bpm should be from 40 to 300 in a generated track; got {self.bpm:g}")

    @property
    def is_generated(self) -> bool:
        return bool(self.mode or self.prog or self.style)

    @property
    def repeats(self) -> bool:
        return self.is_generated

    def root_and_zones(self) -> tuple[int, tuple[Zone, ...]]:
        return self.root or super().root_and_zones()[0], Course.of(self.plan, self.song.form.end_tick).plan

    def mistakes(self) -> Iterator[Mistake]:
        if not self.is_generated:
            yield from super().mistakes()
            return
        yield from (Mistake((name,), MISSING) for name in _GENERATOR_KEYS if not getattr(self, name))
        unwanted = "should be left out of a generated track; for your own music, remove mode, prog and style"
        yield from (Mistake((name,), unwanted) for name in _OWN_MUSIC_KEYS if getattr(self, name))
        for name, part in self.parts.items():
            if part.notes is not None:
                yield Mistake(("parts", name, "notes"), unwanted)
            elif name not in PARTS:
                text = f"expected one of: {', '.join(PARTS)}, got {quoted(name)}{suggestion(name, PARTS)}"
                yield Mistake(("parts", name), text)


class MelodyRules(Entry):
    """How a track's tune is drawn. A change here changes every tune."""

    on_beat: float = key("Chance of a note on a beat", ge=0, le=1)
    on_eighth: float = key("On the eighth between", ge=0, le=1)
    on_sixteenth: float = key("On the other sixteenths", ge=0, le=1)
    leap: int = key("Most scale steps from one note to the next", ge=0, le=7)
    chord_pull: float = key("Share of notes that move to the nearest chord tone", ge=0, le=1)
    range: Annotated[tuple[int, int], within(-14, 21)] = key("Lowest and highest scale index")
    first: int = key("Scale index that the walk starts from", ge=-14, le=21)
    breath_steps: int = key("Empty steps at the end", ge=0, le=16)

    def __post_init__(self) -> None:
        if self.range[1] - self.range[0] < 2:
            raise ValueError("range should span at least 2 steps, so that it holds a tone of every chord")


class Transition(Entry):
    """What leads into a boundary between terrains."""

    riser: Name = key("Sound that ends on the boundary", names="instruments")
    riser_beats: int = key("Its length", ge=1, le=8)
    toms: tuple[Annotated[int, Field(ge=0, le=127)], ...] = key(
        "MIDI notes of the fill, one each eighth up to the boundary", max_length=8
    )
    impact: Name = key("Sound on the boundary", names="instruments")
    glide_seconds: float = key("Time that the mix takes to change", ge=0.005, le=10)


class Daily(Entry):
    """What the daily track is drawn from. A change here changes every day's song."""

    bpm: Annotated[tuple[int, int], within(40, 300)] = key("Slowest and fastest")
    root: Annotated[tuple[int, int], within(36, 84)] = key("Lowest and highest MIDI note")
    progs: dict[Mode, Annotated[tuple[Progression, ...], Field(min_length=1)]] = key(
        "Progressions for each mode"
    )
    styles: dict[Name, Annotated[float, Field(ge=0, le=4)]] = key(
        "Styles, each with the gain of a track in it", names="styles", min_length=1
    )
    leads: tuple[Name, ...] = key("Sounds for the lead", names="instruments", min_length=1)
    plans: tuple[Annotated[tuple[Name, ...], Field(min_length=1)], ...] = key(
        "Plans", names="terrains", min_length=1
    )
    bars: int = key("Length", ge=1, le=1024)
    difficulty: Annotated[Span, within(-1e6, 1e6)] = key("Easiest and hardest")


class Music(base.Music):
    """Rules that all tracks share."""

    parts: dict[Part, Voicing] = key("Each part's instrument, unless a track or terrain has its own")
    bass_floor: int = key("The bass plays roots in the octave from this MIDI note up", ge=12, le=72)
    pad_centre: int = key("Pad chords are voiced around this MIDI note", ge=36, le=96)
    pad_spread: float = key("Pan of a chord's outer notes", ge=0, le=1)
    arp: tuple[Annotated[int, Field(ge=0, le=8)], ...] = key(
        "Tones of the pad's chord, one a sixteenth; 3 is 0 an octave up", min_length=1
    )
    melody: MelodyRules = key("The tunes")
    transition: Transition = key("Terrain changes")
    daily: Daily = key("The daily track")
