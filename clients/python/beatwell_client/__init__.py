"""Drive a Beatwell server from Python, and use its beat as a game's clock."""

from .client import Client
from .clock import BeatClock, State
from .commands import Commands
from .errors import BeatwellError, NoServerError, ServerError
from .events import (
    BeatEvent,
    CalibratedEvent,
    CancelEvent,
    ConnectedEvent,
    DisconnectedEvent,
    EndEvent,
    ErrorEvent,
    Event,
    SoundEvent,
    TerrainEvent,
    TransportEvent,
)
from .remote import Remote
from .replies import Identity, Judgement, Note, Position, Track

__all__ = [
    "BeatClock",
    "BeatEvent",
    "BeatwellError",
    "CalibratedEvent",
    "CancelEvent",
    "Client",
    "Commands",
    "ConnectedEvent",
    "DisconnectedEvent",
    "EndEvent",
    "ErrorEvent",
    "Event",
    "Identity",
    "Judgement",
    "NoServerError",
    "Note",
    "Position",
    "Remote",
    "ServerError",
    "SoundEvent",
    "State",
    "TerrainEvent",
    "Track",
    "TransportEvent",
]
