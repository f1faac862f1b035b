"""A sound or an instrument: its source, and how it is played."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, ClassVar, Literal

from beatwell.project.containers import (
    KINDS,
    MAX_CHILDREN,
    MAX_MOVES,
    Child,
    ChildOrName,
    Children,
    SoundMove,
)
from beatwell.project.files import Files, ProjectFile
from beatwell.project.keys import (
    AnyCase,
    Convert,
    Entry,
    KeyPath,
    MissingKey,
    Name,
    Span,
    key,
    optional_id,
    within,
)
from beatwell.project.layers import VARIATIONS, Layer
from beatwell.project.playback import Cone, Falloff, Loop, Vary, check_loop

LEAST_GAP_SECONDS = 0.02
INHERITED = frozenset({"bus", "send", "reverb", "distance", "doppler", "cone", "size"})
"""The keys that a container's children take from it, unless they give their own."""

_OneOrSpan = Convert(
    lambda value: (value, value) if isinstance(value, str) else value, shorthand={"type": "number"}
)


class Patch(Entry):
    """A sound or an instrument. It has one source: `layers`, a `file`, or a container of other sounds."""

    given: ClassVar[frozenset[str]] = frozenset()
    """The keys that its YAML or a pattern gave it. Loading gives each sound its own."""

    id: int | None = optional_id()
    layers: tuple[Layer, ...] = key("Played together", default=(), min_length=1, max_length=16)
    file: Files = key(f"Short for one layer with this `file`. {VARIATIONS}", default=())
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
    def file_counts(self) -> tuple[int, ...]:
        """Of each layer that has several files. It is (1,) if none has."""
        return tuple(len(layer.file) for layer in self.layers if len(layer.file) > 1) or (1,)

    @cached_property
    def variations(self) -> int:
        """How many variations there are. A layer with fewer files than that repeats its own."""
        return max((len(layer.file) for layer in self.layers), default=0) or 1

    @property
    def seconds(self) -> float:
        """The length of the synthesized layers. A file's length is known only once it is decoded."""
        return max((layer.delay + layer.seconds for layer in self.layers if not layer.file), default=0.0)


def tree_of(sounds: Mapping[str, Patch], name: str) -> list[Patch]:
    """That sound and all below it, each once, however many containers share it."""
    tree, seen = [sounds[name]], {name}
    for patch in tree:
        new = dict.fromkeys(child.sound for child in patch.children if child.sound not in seen)
        seen.update(new)
        tree += map(sounds.__getitem__, new)
    return tree
