"""How things sound: one-shot patches, beds, their parameters, and reverbs."""

import re
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal

from beatwell.errors import Refusal, escaped, quoted, suggestion
from beatwell.project.containers import (
    KINDS,
    MAX_CHILDREN,
    MAX_MOVES,
    Child,
    ChildOrName,
    Children,
    SoundMove,
)
from beatwell.project.files import File, Files, ProjectFile
from beatwell.project.keys import (
    AnyCase,
    Convert,
    Entry,
    KeyPath,
    MissingKey,
    Name,
    Span,
    canonical,
    key,
    optional_id,
    within,
)
from beatwell.project.playback import Cone, Falloff, Loop, Vary, check_loop

MAX_SOUND_SECONDS = 10.0
MAX_RESPONSE_SECONDS = 20
MAX_LABELS = 256
LEAST_GAP_SECONDS = 0.02
INHERITED = frozenset({"bus", "send", "reverb", "distance", "doppler", "cone", "size"})
"""The keys that a container's children take from it, unless they give their own."""
_MAX_NOISE_RESPONSE_SECONDS = 6
_NUMBER = re.compile(r"[-+]?(\d*\.?\d*|[\d.]+e[-+]?\d+|nan|inf|infinity)", re.IGNORECASE)
_TONES_ONLY = "should be left out, as noise has no pitch; give it a `filter` with that key"
_VARIATIONS = "A pattern or a list gives variations, of which one is drawn each time"

Wave = Annotated[Literal["sine", "triangle", "saw", "square"], AnyCase]
Target = Annotated[Literal["hz", "cutoff", "level"], AnyCase]
_OneOrSpan = Convert(
    lambda value: (value, value) if isinstance(value, str) else value, shorthand={"type": "number"}
)


class Filter(Entry):
    """A two-pole filter."""

    type: Annotated[Literal["lowpass", "highpass", "bandpass"], AnyCase] = key("Its kind", default="lowpass")
    hz: float = key("Cut-off, or centre of the band", ge=10, le=24_000)
    q: float = key("Resonance; 0.707 is flat", default=0.707, ge=0.1, le=30)


class SweptFilter(Filter):
    """The filter of a one-shot layer."""

    to_hz: float | None = key("Where it sweeps to", default=None, ge=10, le=24_000)
    sweep_seconds: float | None = key(
        "Time of the sweep; the layer's length if left out", default=None, gt=0, le=3600
    )
    keytrack: float = key("How far it follows transposition", default=1.0, ge=0, le=1)


class Source(Entry):
    """An oscillator, or noise."""

    tone: Wave | None = key("A band-limited wave", default=None)
    noise: int | None = key("White noise from this seed, in place of a tone", default=None, ge=0)
    hz: float = key("Pitch of the tone", default=440.0, ge=1, le=20_000)
    level: float = key("Peak amplitude; 1 is full scale", default=0.2, ge=0, le=4)

    def __post_init__(self) -> None:
        if (self.tone is None) == (self.noise is None):
            raise ValueError("expected either `tone: WAVE` or `noise: SEED`")
        if self.tone is None and self.hz != Source.hz:
            raise ValueError(f"hz {_TONES_ONLY}")


class Layer(Source):
    """One tone, noise or file in a sound, through a filter and an envelope."""

    file: Files = key(
        f"A recording, in place of a tone. It has level 1 and no envelope, unless told. {_VARIATIONS}",
        default=(),
    )
    to_hz: float | None = key("Pitch that the tone sweeps to", default=None, ge=1, le=20_000)
    sweep_seconds: float | None = key(
        "Time of the sweep; the layer's length if left out", default=None, gt=0, le=3600
    )
    filter: SweptFilter | None = key("Its filter", default=None)
    seconds: float = key(
        "Length. A tone or noise needs it; without it a file plays whole",
        default=0.0,
        ge=0.002,
        le=MAX_SOUND_SECONDS,
    )
    delay: float = key("Seconds before it starts", default=0.0, ge=0, le=MAX_SOUND_SECONDS)
    attack: float = key("Seconds to reach its level", default=0.002, ge=0, le=MAX_SOUND_SECONDS)
    decay: float | None = key(
        "Time constant of the fall after the attack; a quarter of the time left if left out",
        default=None,
        ge=0.0001,
        le=3600,
    )
    sustain: float = key("Share of the level that the fall settles on", default=0.0, ge=0, le=1)
    pan: float = key("Added to the pan that the sound is played with", default=0.0, ge=-1, le=1)
    send: float | None = key("Reverb send; the sound's if left out", default=None, ge=0, le=4)
    ducked: bool = key("As music, it goes through the `ducked` bus", default=False)

    def __post_init__(self) -> None:
        if self.file:
            self._take_file_defaults()
        elif self.tone is None and self.noise is None:
            raise ValueError("expected `tone: WAVE`, `noise: SEED` or `file: PATH`")
        else:
            super().__post_init__()
            if self.tone is None and self.to_hz is not None:
                raise ValueError(f"to_hz {_TONES_ONLY}")
            if not self.seconds:
                raise MissingKey("seconds")
        if self.delay + self.seconds > MAX_SOUND_SECONDS:
            raise ValueError(f"delay plus seconds should be at most {MAX_SOUND_SECONDS:g}")
        if self.seconds and self.attack > self.seconds:
            raise ValueError("attack should not be longer than seconds")

    def _take_file_defaults(self) -> None:
        for name in ("tone", "noise", "hz", "to_hz", "sweep_seconds"):
            if getattr(self, name) != getattr(Layer, name):
                raise ValueError(f"{name} should be left out, as this layer plays a file")
        # A key that was left out is identical to its default object, and a key that was written is not.
        for name, value in (("level", 1.0), ("attack", 0.0), ("sustain", float(self.decay is None))):
            if getattr(self, name) is getattr(Layer, name):
                object.__setattr__(self, name, value)


class Patch(Entry):
    """A sound or an instrument. It has one source: `layers`, a `file`, or a container of other sounds."""

    given: ClassVar[frozenset[str]] = frozenset()
    """The keys that its YAML or a pattern gave it. Loading gives each sound its own."""

    id: int | None = optional_id()
    layers: tuple[Layer, ...] = key("Played together", default=(), min_length=1, max_length=16)
    file: Files = key(f"Short for one layer with this `file`. {_VARIATIONS}", default=())
    all: Children = key("Sounds that play together", default=(), min_length=1, max_length=MAX_CHILDREN)
    sequence: Children = key(
        "Sounds that play one after another", default=(), min_length=1, max_length=MAX_CHILDREN
    )
    random: Children = key("Sounds of which one is drawn", default=(), min_length=1, max_length=MAX_CHILDREN)
    switch: Name = key("A parameter, whose label chooses one of the `cases`", names="params", default="")
    cases: dict[Name, ChildOrName] = key(
        "For a switch: labels, each with its sound", default_factory=dict, max_length=MAX_CHILDREN
    )
    otherwise: ChildOrName | None = key("For a switch: the sound of any other label", default=None)
    scatter: Children = key(
        "Sounds of which one is drawn after each gap, for ever",
        default=(),
        min_length=1,
        max_length=MAX_CHILDREN,
    )
    gap_seconds: Annotated[Span, within(LEAST_GAP_SECONDS, 3600), _OneOrSpan] = key(
        "For a scatter: the least and most time before each sound", default=(1.0, 3.0)
    )
    radius: Annotated[Span, within(0, 1e6), _OneOrSpan] = key(
        "For a scatter: the least and most distance from its emitter, or the listener", default=(0.0, 0.0)
    )
    gain: float = key("Multiplies the gain that it is played with", default=1.0, ge=0, le=4)
    moves: tuple[SoundMove, ...] = key(
        "How parameters change it, unless it is music", default=(), max_length=MAX_MOVES
    )
    bus: Name = key("Its bus, unless it is music", names="buses", default="effects")
    reverb: Name = key(
        "Its reverb, unless it is music; the server's if left out", names="reverbs", default=""
    )
    send: float = key("Reverb send", default=0.0, ge=0, le=4)
    voices: int = key("How many may sound at once, unless it is music", default=16, ge=1, le=16_384)
    note: float = key("The MIDI note that its pitches are written for", default=69.0, ge=0, le=127)
    length: Annotated[Literal["fixed", "held", "stretched"], AnyCase] = key(
        "held: layers with a sustain last as long as the note. stretched: all its times scale to the note",
        default="fixed",
    )
    release: float = key("Seconds of fade after a held or stretched note", default=0.03, ge=0.002, le=2)
    vary: Vary = key("Random pitch and level, unless it is music", default=Vary())
    cooldown_seconds: float = key("A second play within this is left out", default=0.0, ge=0, le=3600)
    priority: float = key(
        "Past a voice limit the lowest gives way, then the quietest", default=0.0, ge=-1e6, le=1e6
    )
    loop: Loop = key(
        "It repeats until it is stopped, unless it is music. Also takes [from_seconds, to_seconds]",
        default=False,
    )
    distance: Falloff = key("How it fades with distance, on an emitter", default=Falloff())
    doppler: float = key("Strength of its Doppler shift on an emitter; 1 is true", default=0.0, ge=0, le=10)
    cone: Cone | None = key("How it changes as its emitter faces away", default=None)
    size: float = key(
        "Nearer than this, on an emitter, it widens from a point to its own stereo", default=1.0, ge=0, le=1e9
    )

    def __post_init__(self) -> None:
        check_loop(self.loop)
        if self.file and self.layers:
            raise ValueError("file should be in one of the layers, when there are any")
        if not (sources := [name for name in ("file", "layers", *KINDS) if getattr(self, name)]):
            if self.cases or self.otherwise:
                raise MissingKey("switch", "the parameter whose label chooses a case")
            raise MissingKey(
                "layers", "a list of layers here, a `file`, or audio of this sound's name in samples/"
            )
        if len(sources) > 1:
            raise ValueError(f"{sources[1]} should be in a sound of its own, as this one has `{sources[0]}`")
        self._check_container_keys()
        if self.file:
            object.__setattr__(self, "layers", (Layer(file=self.file),))
            object.__setattr__(self, "file", ())

    def _check_container_keys(self) -> None:
        for name in ("cases", "otherwise"):
            if getattr(self, name) and not self.switch:
                raise ValueError(f"{name} should go with `switch`")
        for name in ("gap_seconds", "radius"):
            if getattr(self, name) != getattr(Patch, name) and not self.scatter:
                raise ValueError(f"{name} should go with `scatter`")
        if self.switch and not self.children:
            raise MissingKey("cases", "labels here, each with its sound")
        if self.kind and self.loop and not (self.loop is True and (self.random or self.sequence)):
            raise ValueError("loop should be on a child; only a `random` or a `sequence` takes `loop: true`")
        if not (self.random or self.scatter) and any(child.weight != 1 for child in self.children):
            raise ValueError(f"{self.kind} should have no `weight`, which is for a `random` or a `scatter`")

    @classmethod
    def plain(cls, reverb: str) -> "Patch":
        """The defaults of a sample that no pattern matches. Keys that it lacks are read from the class."""
        return object.__new__(cls).altered(cases={}, reverb=reverb)

    def as_defaults(self) -> "Patch":
        """Only the keys that were given, so that each of many thousand samples is small and quick to make."""
        given = self.given - {"layers"}
        return self.plain(self.reverb).altered(**{name: getattr(self, name) for name in given}, given=given)

    def with_files(self, files: tuple[ProjectFile, ...]) -> "Patch":
        layer = object.__new__(Layer)
        vars(layer).update(file=files, level=1.0, attack=0.0, sustain=1.0)
        return self.altered(layers=(layer,))

    def under(self, parent: "Patch") -> "Patch":
        """The sound as it plays in a container, which may itself have come from `under`."""
        taken = (INHERITED & parent.given) - self.given
        values = {name: getattr(parent, name) for name in taken}
        return self.altered(**values, given=self.given | taken) if taken else self

    @property
    def kind(self) -> str:
        """Which container it is, as one of `KINDS`. It is empty for a sound that has layers."""
        return "" if self.layers else next((kind for kind in KINDS if getattr(self, kind)), "")

    @property
    def children_by_path(self) -> dict[KeyPath, Child]:
        """Each child, by where it is written in the sound."""
        if not self.switch:
            listed = self.all or self.sequence or self.random or self.scatter
            return {(self.kind, index): child for index, child in enumerate(listed)}
        cases: dict[KeyPath, Child] = {("cases", label): child for label, child in self.cases.items()}
        return cases | ({("otherwise",): self.otherwise} if self.otherwise else {})

    @cached_property
    def children(self) -> tuple[Child, ...]:
        return tuple(self.children_by_path.values())

    @property
    def synthesized(self) -> list[Layer]:
        return [layer for layer in self.layers if not layer.file]

    @property
    def recorded(self) -> list[Layer]:
        return [layer for layer in self.layers if layer.file]

    @cached_property
    def variations(self) -> int:
        """How many variations there are. A layer with fewer files than that repeats its own."""
        return max((len(layer.file) for layer in self.layers), default=0) or 1

    @property
    def seconds(self) -> float:
        """The length of the synthesized layers. A file's length is known only once it is decoded."""
        return max((layer.delay + layer.seconds for layer in self.layers if not layer.file), default=0.0)


class Param(Entry):
    """A named value that a game sets, and that sounds, beds and snapshots follow."""

    id: int | None = optional_id()
    range: Span = key("Least and most; values outside are clamped", default=(0.0, 1.0))
    labels: tuple[Name, ...] = key(
        "In place of a range: names for the values 0, 1, 2 and so on",
        default=(),
        min_length=1,
        max_length=MAX_LABELS,
    )
    initial: Annotated[float, Convert(lambda value: value, shorthand={"type": "string"})] | None = key(
        "Its value or label at the start; the least if left out", default=None
    )
    follow: float = key("Rate, per second, at which it closes on a new value", default=10.0, ge=0.01, le=500)

    def __post_init__(self) -> None:
        if not -1e9 <= self.range[0] < self.range[1] <= 1e9:
            raise ValueError("range should be [least, most], with least below most")
        if self.labels:
            if self.range not in (Param.range, span := (0.0, max(1.0, len(self.labels) - 1.0))):
                raise ValueError("range should be left out, as there are labels")
            object.__setattr__(self, "range", span)
        for place, label in enumerate(self.labels):
            if _NUMBER.fullmatch(label) or not label.isprintable() or label in self.labels[:place]:
                raise ValueError(f"labels should be different names, and no numbers; got {quoted(label)}")

    def number(self, value: str | float) -> float:
        """A value as a number. A label stands for its place in the list."""
        if not isinstance(value, str):
            return value
        if (label := canonical(value[:200])) not in self.labels:
            raise self.unknown_label(value)
        return float(self.labels.index(label))

    def label(self, value: float) -> str:
        """The label that is nearest to a value."""
        return self.labels[max(0, min(len(self.labels) - 1, int(value + 0.5)))]

    def unknown_label(self, label: str) -> Refusal:
        if not self.labels:
            return Refusal(f"expected a finite number, got {quoted(label)}; this parameter has no labels")
        hint, known = suggestion(canonical(label[:200]), self.labels), ", ".join(map(escaped, self.labels))
        return Refusal(f"unknown label {quoted(label)}{hint}; expected one of: {known}")

    def share(self, value: float | None) -> float:
        """How far up its range a value is, from 0 to 1."""
        low, high = self.range
        return 0.0 if value is None else min(1.0, max(0.0, (value - low) / (high - low)))

    def value(self, share: float) -> float:
        return self.range[0] + (self.range[1] - self.range[0]) * share


def _with_initial_number(param: Any) -> Any:
    """Turns an `initial` that is a label into its place in the list."""
    labels, initial = (param.get(key) if isinstance(param, dict) else None for key in ("labels", "initial"))
    if not (isinstance(labels, list) and isinstance(initial, str) and not _NUMBER.fullmatch(initial)):
        return param
    if canonical(initial) not in (names := [canonical(str(label)) for label in labels]):
        raise ValueError(
            f"initial should be a label; got {quoted(initial)}{suggestion(canonical(initial), names)}"
        )
    return param | {"initial": names.index(canonical(initial))}


LabelledParam = Annotated[Param, Convert(_with_initial_number)]


class BedMove(Entry):
    """How a parameter moves a bed's layer. Moves of one target add up."""

    param: Name = key("The parameter", names="params")
    target: Target = key("hz is the first tone's pitch; the other tones keep in proportion")
    to: float = key("The target's value when the parameter is at its most", ge=0, le=24_000)
    curve: float = key("Power that the parameter's share is raised to", default=1.0, ge=0.1, le=10)


class Lfo(Entry):
    """A sine that swings a bed's layer."""

    target: Target = key("What it swings")
    hz: float = key("Its rate", gt=0, le=200)
    depth: float = key("Swing each way: in Hz, or for level a share of it", ge=0, le=12_000)


class BedLayer(Entry):
    """Sources that share a filter and a level."""

    sources: tuple[Source, ...] = key("Summed", min_length=1, max_length=8)
    filter: Filter | None = key("Its filter", default=None)
    level: float = key("Level, with every parameter at its least", default=1.0, ge=0, le=4)
    pan: float = key("Left to right", default=0.0, ge=-1, le=1)
    moves: tuple[BedMove, ...] = key("How parameters move it", default=(), max_length=8)
    lfos: tuple[Lfo, ...] = key("How it swings by itself", default=(), max_length=4)

    def __post_init__(self) -> None:
        targets = {move.target for move in self.moves} | {lfo.target for lfo in self.lfos}
        if "cutoff" in targets and self.filter is None:
            raise ValueError("target: cutoff needs a filter")
        if "hz" in targets and not any(source.tone for source in self.sources):
            raise ValueError("target: hz needs a tone among the sources")
        if any(move.target == "level" and move.to > 4 for move in self.moves):
            raise ValueError("a level should move to at most 4")
        if any(lfo.target == "level" and lfo.depth > 1 for lfo in self.lfos):
            raise ValueError("the depth of an LFO on level is a share, at most 1")


class Bed(Entry):
    """A continuous sound."""

    id: int | None = optional_id()
    layers: tuple[BedLayer, ...] = key("Played together", min_length=1, max_length=4)
    bus: Name = key("Its bus", names="buses", default="ambience")
    reverb: Name = key("Its reverb; the server's if left out", names="reverbs", default="")
    send: float = key("Reverb send", default=0.0, ge=0, le=4)
    fade_seconds: float = key("Time that it takes to fade in or out", default=0.5, ge=0.005, le=30)


class Reverb(Entry):
    """A stereo impulse response, made of noise or read from a file."""

    file: File | None = key("A recorded response, in place of noise. Its own level is ignored", default=None)
    seconds: float = key(
        f"Length, which is at most {_MAX_NOISE_RESPONSE_SECONDS} for noise. A file's own if left out",
        default=0.0,
        ge=0.1,
        le=MAX_RESPONSE_SECONDS,
    )
    shape: Annotated[Literal["exponential", "power"], AnyCase] = key(
        "With t from 0 to 1: exp(-decay × t), or (1 - t) to the power of decay", default="exponential"
    )
    decay: float = key("Steepness of the shape", default=6.9, gt=0, le=40)
    damping_hz: float = key("Highs above this are rolled off", default=8000.0, ge=200, le=24_000)
    reflection_seconds: float | None = key("Gap between early reflections", default=None, ge=0.01, le=1)
    reflections: int = key("How many early reflections", default=8, ge=1, le=64)
    balance: float = key("Level of the right side, as a share of the left", default=1.0, ge=0.1, le=10)
    to: Name = key(
        "The bus of its return; `reverb` if left out, or `music-reverb` for the music's",
        names="buses",
        default="",
    )
    gain: float = key("Return gain; at 1 it gives back as much energy as it is sent", default=0.3, ge=0, le=2)

    def __post_init__(self) -> None:
        if self.file is None:
            if not self.seconds:
                raise MissingKey("seconds")
            if self.seconds > _MAX_NOISE_RESPONSE_SECONDS:
                raise ValueError(f"seconds should be at most {_MAX_NOISE_RESPONSE_SECONDS}, without a `file`")
        elif not self.seconds:
            if (seconds := self.file.seconds()) > MAX_RESPONSE_SECONDS:
                raise ValueError(
                    f"{self.file} is longer than the limit of {MAX_RESPONSE_SECONDS} s for a response; "
                    "give `seconds` to cut it"
                )
            object.__setattr__(self, "seconds", max(seconds, 0.1))
