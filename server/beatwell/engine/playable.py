"""What the leaves and the containers of a sound have in common."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol

from beatwell.engine.definition import Definition
from beatwell.engine.instance import BY_BUS, BY_QUEUE, Instance, Instances
from beatwell.engine.scope import Scope
from beatwell.engine.variation import Draw
from beatwell.engine.voice_allocator import Rank
from beatwell.engine.voices import Route, VoiceParams, new_tuple
from beatwell.project.containers import SoundMove

KINDS: dict[str, Any] = {}
"""The class of each kind of definition."""


class Spot(Protocol):
    """Where a play is heard from: an emitter, or nowhere."""

    id: str | None
    values: dict[str, float]
    """Its own parameters."""
    pauses: int
    leaf_kind: str
    """The kind of its sounds that have a clip."""

    def own(self, play: Any) -> None:
        """Takes charge of a play that has begun here."""

    def adopt(self, leaf: Any) -> VoiceParams:
        """Moves that leaf with it from now on, and gives the params that the leaf starts with."""

    def near(self, dx: float, dy: float) -> "Spot":
        """A spot that stands still at this offset, with the same settings and parameters."""


class Context(NamedTuple):
    """What a play is given: by its command, and by each container above it."""

    spot: Spot
    gain: float = 1.0
    semitones: float = 0.0
    """A synthesized clip is made at this pitch."""
    pan: float = 0.0
    trim: float = 1.0
    """It scales the sound, but not the gain in its event."""
    bus: str | None = None
    is_key: bool = False
    """It is a note that lasts until it is let go."""
    delay_frames: int = 0
    scope: Scope | None = None
    is_queued: bool = False
    """It has its turn on a bus with a queue, or a container above it has."""
    fade_in_frames: int = 0
    offset: tuple[float, float] | None = None
    """For a sound on no emitter: how far it is to the listener's right, and ahead."""
    rate: float = 1.0
    moves: tuple[SoundMove, ...] = ()
    parent: Any = None
    """The container that plays it."""

    def inside(
        self, parent: Any, gain: float, semitones: float, rate: float, moves: tuple[SoundMove, ...]
    ) -> "Context":
        return new_tuple(Context, (self.spot, gain, semitones, *self[3:-3], rate, moves, parent))


class Delay(Instance):
    """Silence of some length. As an instance, it is paused and stopped with what it waits among."""

    def __init__(self, instances: Instances, route: Route, frames: int, pauses: int) -> None:
        super().__init__(instances, "", route, instances.voices.clock.frame)
        self._due = self.start_frame + frames
        self.pauses |= pauses
        if not self.pauses:
            self.end_at(self._due)
        instances.add(self)

    @property
    def is_cancelled(self) -> bool:
        return self.is_stopping and not self.fade

    def _go_on(self, paused_frames: int) -> None:
        self._due += paused_frames
        self.end_at(min(self.end, self._due))


class Playable(Instance):
    """One play of a sound of the project. A subclass registers itself for a `kind` of definition."""

    definition: Definition
    context: Context
    place: int
    """Which of its container's children it is. Only a child has one."""
    queue_wait: Delay | None
    """The time for which it may still wait for its turn on a bus with a queue."""

    def __init_subclass__(cls, kind: str | None = None) -> None:
        if kind is not None:
            KINDS[kind] = cls

    @property
    def root(self) -> Any:
        """The play that a command began. Voice limits count it as one, with all below it."""
        return self.context.parent.root if self.context.parent else self

    @property
    def repeats(self) -> bool:
        """Whether it goes on until it is stopped or released."""
        raise NotImplementedError

    @property
    def overshoot(self) -> float:
        """Once it has played to its end: the frames by which it is past that, for what follows it."""
        raise NotImplementedError

    def start(self, draw: Draw, skip_frames: float) -> None:
        """Begins that far into the sound. One that cannot play, or is over by then, ends at once."""
        raise NotImplementedError

    def let_go(self, has_next: bool = False) -> None:
        """Releases it. `has_next` says that a sequence above it has more to play."""
        raise NotImplementedError

    def leaves(self) -> Iterable[Any]:
        raise NotImplementedError

    def rank(self) -> Rank:
        raise NotImplementedError

    def give_way(self, is_news: bool = True) -> None:
        """Loses its voices. What repeats waits for others, and anything else is over."""
        raise NotImplementedError

    def follow_edit(self) -> None:
        raise NotImplementedError

    def first_turn_end(self) -> float:
        """The frame up to which a render must go for now. A loop counts for one turn."""
        raise NotImplementedError

    def inherit(self, context: Context) -> None:
        """Takes on the pauses and the fade of what it is played in."""
        if (parent := context.parent) is None:
            self.pauses |= context.spot.pauses
            return
        self.pauses |= parent.pauses & ~BY_BUS
        if parent.fade:
            self.share_fade(parent.fade)

    def pause(self, by: int, on: bool) -> None:
        super().pause(by, on)
        if self.queue_wait and by != BY_QUEUE:
            self.queue_wait.pause(by, on)
