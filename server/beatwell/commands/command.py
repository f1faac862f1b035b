"""What a command is: a value whose class gives its address, its arguments and its one handler."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import MISSING, dataclass, fields, replace
from typing import Any, ClassVar, Literal, NamedTuple, dataclass_transform

from beatwell.commands.arguments import Argument, Inner, Repeated
from beatwell.commands.kept import Kept
from beatwell.engine.conductor import Conductor
from beatwell.errors import Refusal
from beatwell.project.model import Project
from beatwell.sources.cache import ClipNeed
from beatwell.sources.clips import Clip

Budget = Literal["music", "sounds", "moves", "pings", "charts"]

Ordering = Literal[
    "in turn",  # holds up all that follows, if it has to wait for a clip
    "lone sound",  # no later command depends on it, so others go ahead while it waits
    "emitter",  # holds up only the later commands that may touch its `emitter`
    "after sounds",  # bears on plays that came before it, so it waits behind those that wait for a clip
    "move",  # only stores positions, so those that arrive together are worked out together
    "fader",  # in a burst, only the newest value for the same names is applied
    "reset",  # drops the sounds that wait for a clip and the bundles that wait for a timetag
    "poll",  # is answered at once, without a frame
    "sync",  # goes after all that has arrived
    "step",  # does too, and moves time, so it cannot wait for a beat, a timetag or a time in a cue sheet
]


class Context(NamedTuple):
    """Where a command is carried out. Both callbacks may be called later, on a beat."""

    conductor: Conductor
    refuse: Callable[[str], None]
    ask: Callable[[Any], None] = lambda _query: None
    """Answers a `Query`. Offline there is nobody to answer."""


@dataclass_transform(frozen_default=True)  # mypy enforces this; a frozen dataclass is slow to make
class Command(ABC):
    """Subclass `Change`, `Query` or `Wait`, and give an `address`.

    The fields are the arguments, each annotated with its kind. The docstring is the summary that the
    protocol reference, OSCQuery and the clients show.
    """

    address: ClassVar[str]
    method: ClassVar[str | None]
    """Its name in the clients, in snake case. Their methods are generated for each command that has one."""
    args: ClassVar[tuple[Argument, ...]]
    summary: ClassVar[str]
    repeats: ClassVar[bool]
    wraps: ClassVar[bool] = False
    """Its last argument is another command."""

    ordering: ClassVar[Ordering] = "in turn"
    budget: ClassVar[Budget | None] = None
    """The rate limit that it counts against."""
    cost: ClassVar[float] = 1.0
    """How many commands it counts as there."""
    slow: ClassVar[bool] = False
    """Only a few may share a packet. The `music` and `charts` budgets imply it, unless it says otherwise."""
    journaled: ClassVar[bool] = False
    kept: ClassVar[Kept] = Kept()
    """How clients keep it as the game's state, and where they put it in a game frame's bundle."""
    replies: ClassVar[str] = ""
    status_key: ClassVar[str | None] = None
    """Where /status has the value that it sets. With a name and a value, that is a mapping by name."""

    check: ClassVar[Callable[[Any, Any], None] | None] = None
    """Takes its values and the project, and refuses those that are each right, but do not fit together."""

    def __init_subclass__(cls, address: str | None = None, method: str | None = None) -> None:
        if address is None:
            return
        cls.address, cls.method = address, method
        cls.summary = " ".join((cls.__doc__ or "").split()).removesuffix(".")
        cls.slow = vars(cls).get("slow", cls.slow or cls.budget in ("music", "charts"))
        args: list[Argument] = []
        cls.repeats = False
        for field in fields(dataclass(unsafe_hash=True)(cls)):  # type: ignore[arg-type]
            kind = field.type.__metadata__[0]  # type: ignore[union-attr]
            if isinstance(kind, Repeated):
                cls.repeats = True
                args += kind.group
            else:
                default = kind.default if field.default is MISSING else field.default
                args.append(replace(kind, name=kind.name or field.name.rstrip("_"), default=default))
        cls.args = tuple(args)
        cls.wraps = any(isinstance(argument, Inner) for argument in args)

    @property
    def values(self) -> tuple[Any, ...]:
        return tuple(vars(self).values())

    @property
    def innermost(self) -> "Command":
        """Itself, or the command that it holds back."""
        return self

    @property
    def emitter(self) -> str | None:
        """The emitter that it is for. It waits behind any earlier command for the same one."""
        return None

    def words(self) -> Iterator[str | float]:
        """An address and arguments that read back as this command, on any day."""
        yield self.address
        for group in self.values[0] if self.repeats else [self.values]:
            for argument, value in zip(self.args, group, strict=True):
                yield from argument.written(value)

    def resolved(self, project: Project) -> "Command | None":
        """What a command that holds another is read as."""
        return self

    def restored(self, age_seconds: float, project: Project) -> "Command | None":
        """What is left of it so long after it was given. By default its state, with less of a fade."""
        if not (self.kept.slot or self.kept.forgets):
            return None
        if "seconds" not in vars(self):
            return self
        left = max(0.0, (vars(self)["seconds"] or 0.0) - age_seconds)
        return replace(self, seconds=left)  # type: ignore[type-var]

    def clips(self, conductor: Conductor) -> Sequence[ClipNeed | Clip]:
        """What it plays on its first frame. A live server has these ready before it gives it that frame."""
        return ()

    def charged_to(self) -> Budget | None:
        return self.budget

    def changes_nothing(self, conductor: Conductor) -> bool:
        """True for state that a game sends again on every frame. That counts against no rate limit."""
        return False

    def extra_seconds(self, conductor: Conductor) -> float | None:
        """How much longer than a /play it takes, or None if that is not known to be little."""
        return None if self.slow or self.budget in ("pings", "music") else 0.0

    def perform(self, context: Context) -> bool:
        """Carries it out on the conductor's present frame, and returns False if it was refused."""
        try:
            self.handle(context)
        except Refusal as refusal:
            context.refuse(f"{self.address}: {refusal}")
            return False
        return True

    @abstractmethod
    def handle(self, context: Context) -> None:
        """Raises `Refusal`, with nothing changed, if it cannot be done."""

    def wait(self, conductor: Conductor, tick: float | None, perform: Callable[[], None]) -> None:
        """Has `perform` called on that tick, or now for None. Override it to be booked ahead instead."""
        conductor.launches.at(tick, perform, words=tuple(self.words()))


class Change(Command):
    """A command that changes what sounds. It works offline too, and goes in the journal."""

    journaled = True

    def handle(self, context: Context) -> None:
        self.run(context.conductor)

    @abstractmethod
    def run(self, conductor: Conductor) -> None:
        """The handler."""
