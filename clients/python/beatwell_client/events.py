"""What a client is told. `heard_at` is when it reaches the ear, on the clock of `time.perf_counter()`."""

from dataclasses import dataclass, field

from .clock import State
from .wire import Message


@dataclass(frozen=True, slots=True)
class Event:
    """Events are equal whatever their times, so that `BeatEvent(4) in client.events()` works."""

    heard_at: float = field(default=0.0, compare=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class BeatEvent(Event):
    beat: int


@dataclass(frozen=True, slots=True)
class BarEvent(Event):
    """A bar line. Bars count from 0, and `beats` is the length of this one."""

    bar: int
    beats: float


@dataclass(frozen=True, slots=True)
class SectionEvent(Event):
    name: str


@dataclass(frozen=True, slots=True)
class EmitterEvent(Event):
    """The last sound of this emitter ends."""

    id: str


@dataclass(frozen=True, slots=True)
class LineEvent(Event):
    """For subtitles: a sound starts on a bus with a queue. It comes again with 0 seconds if cut short."""

    name: str
    seconds: float


@dataclass(frozen=True, slots=True)
class TransportEvent(Event):
    """A start, stop, pause, resume, seek or change of speed."""

    beat: float
    bpm: float
    state: State
    run: int


@dataclass(frozen=True, slots=True)
class TerrainEvent(Event):
    name: str


@dataclass(frozen=True, slots=True)
class SoundEvent(Event):
    """Any sound but the music's notes."""

    name: str
    pan: float
    gain: float


@dataclass(frozen=True, slots=True)
class VoidEvent(Event):
    """The server takes back a sound that it announced. The client acts on this, and does not pass it on."""

    sound: SoundEvent


@dataclass(frozen=True, slots=True)
class MissEvent(Event):
    """The player let a note pass, in a part that `judge` has turned on."""

    beat: float
    midi: int
    part: str


@dataclass(frozen=True, slots=True)
class EndEvent(Event):
    """The track's last bar line."""


@dataclass(frozen=True, slots=True)
class CancelEvent(Event):
    """Music events that were taken ahead of time, and are due from `heard_at` on, are void."""


@dataclass(frozen=True, slots=True)
class CalibratedEvent(Event):
    latency_ms: float
    spread_ms: float


@dataclass(frozen=True, slots=True)
class ErrorEvent(Event):
    """The server refused a message, from this client or another."""

    text: str


@dataclass(frozen=True, slots=True)
class ConnectedEvent(Event):
    """The server answers. One that came late or has restarted has just been given the game's state."""

    restarted: bool


@dataclass(frozen=True, slots=True)
class DisconnectedEvent(Event):
    """The server has stopped answering, or never did."""


@dataclass(frozen=True, slots=True)
class ServerFailedEvent(Event):
    """A launched server keeps dying, and is not started again. The text says why, and can be shown."""

    text: str


def read_event(message: Message, sent_at: float) -> Event | None:
    match message:
        case "/event/beat", [whole, delay]:
            return BeatEvent(whole, heard_at=sent_at + delay)
        case "/event/transport", [whole, fraction, bpm, state, run, delay]:
            return TransportEvent(whole + fraction, bpm, State(state), run, heard_at=sent_at + delay)
        case "/event/terrain", [delay, name]:
            return TerrainEvent(name, heard_at=sent_at + delay)
        case "/event/sound", [delay, pan, gain, name]:
            return SoundEvent(name, pan, gain, heard_at=sent_at + delay)
        case "/event/void", [delay, pan, gain, name]:
            return VoidEvent(SoundEvent(name, pan, gain), heard_at=sent_at + delay)
        case "/event/bar", [bar, beats, delay]:
            return BarEvent(bar, beats, heard_at=sent_at + delay)
        case "/event/section", [delay, name]:
            return SectionEvent(name, heard_at=sent_at + delay)
        case "/event/emitter", [delay, id]:
            return EmitterEvent(id, heard_at=sent_at + delay)
        case "/event/line", [delay, seconds, name]:
            return LineEvent(name, seconds, heard_at=sent_at + delay)
        case "/event/miss", [whole, fraction, midi, part]:
            return MissEvent(whole + fraction, midi, part, heard_at=sent_at)
        case "/event/end", [delay]:
            return EndEvent(heard_at=sent_at + delay)
        case "/event/cancel", [delay]:
            return CancelEvent(heard_at=sent_at + delay)
        case "/calibrated", [ms, spread_ms]:
            return CalibratedEvent(ms, spread_ms, heard_at=sent_at)
        case "/error", [text]:
            return ErrorEvent(text, heard_at=sent_at)
    return None
