"""What a server is started with."""

from ipaddress import IPv4Network, IPv6Network
from pathlib import Path
from typing import NamedTuple

DEFAULT_PORT = 9000
DEFAULT_SAMPLE_RATE = 48_000
RATES = range(16_000, 192_001)


class Options(NamedTuple):
    """The flags of `beatwell serve`, whose help explains each."""

    port: int
    tcp_port: int | None
    host: str | None
    allow: tuple[IPv4Network | IPv6Network, ...]
    allow_origin: tuple[str, ...]
    http: bool
    output: str
    device: str | None
    record: Path | None
    defer_record: bool
    tape: Path | None
    events: Path | None
    journal: Path | None
    force: bool
    numbered: bool
    exit_on_eof: bool
    parent: int | None
    seed: int
    folder: Path | None
    sample_rate: int | None
    buffer: int
    device_latency: float | None
    channels: int
    midi_in: tuple[str, ...]
    midi_out: tuple[str, ...]
    midi_clock: str | None
    link: bool
    bits: int

    @property
    def rate(self) -> int:
        return self.sample_rate or DEFAULT_SAMPLE_RATE
