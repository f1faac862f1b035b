"""Drive a Beatwell server from Python, and use its beat as a game's clock."""

from .client import Client
from .clock import BeatClock, State
from .commands import Commands
from .emitters import Emitter
from .errors import BeatwellError, NoServerError, ServerError
from .events import (
    BarEvent,
    BeatEvent,
    CalibratedEvent,
    CancelEvent,
    ConnectedEvent,
    DisconnectedEvent,
    EmitterEvent,
    EndEvent,
    ErrorEvent,
    Event,
    LineEvent,
    MissEvent,
    SectionEvent,
    ServerFailedEvent,
    SoundEvent,
    TerrainEvent,
    TransportEvent,
)
from .launching import LaunchedClient, launch
from .remote import Remote
from .replies import Identity, Judgement, Note, Part, Position, Track, TrackMap

__all__ = [
    "BarEvent",
    "BeatClock",
    "BeatEvent",
    "BeatwellError",
    "CalibratedEvent",
    "CancelEvent",
    "Client",
    "Commands",
    "ConnectedEvent",
    "DisconnectedEvent",
    "Emitter",
    "EmitterEvent",
    "EndEvent",
    "ErrorEvent",
    "Event",
    "Identity",
    "Judgement",
    "LaunchedClient",
    "LineEvent",
    "MissEvent",
    "NoServerError",
    "Note",
    "Part",
    "Position",
    "Remote",
    "SectionEvent",
    "ServerError",
    "ServerFailedEvent",
    "SoundEvent",
    "State",
    "TerrainEvent",
    "Track",
    "TrackMap",
    "TransportEvent",
    "launch",
]
