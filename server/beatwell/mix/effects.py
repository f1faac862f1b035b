"""The types of effect. Each is one class: its YAML keys, and its pyo objects."""

import math
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from beatwell.project.buses import Effect, Signal, Wiring
from beatwell.project.keys import AnyCase, KeyPath, MissingKey, Name, Use, key
from beatwell.renderer.samples import HIGHEST_SHARE, OPEN_HZ

LONGEST_DELAY_SECONDS = 4.0

_LONGEST_RELEASE_SECONDS = 5.0
_KEY_HOLD_SECONDS = 0.025
"""A duck's key counts as above its threshold for this long after a sample was: a whole cycle at 40 Hz."""
_CHORUS_SECONDS, _CHORUS_SWING_SECONDS = 0.015, 0.005
_FALL_TO_SILENCE = math.log(1e4)
"""Time constants in a fall of 80 dB."""


def _hz(wiring: Wiring) -> Signal:
    top_hz = HIGHEST_SHARE * wiring.sample_rate
    return wiring.setting("hz") if top_hz >= OPEN_HZ else wiring.pyo.Min(wiring.setting("hz"), top_hz)


def _level(wiring: Wiring, sides: Sequence[Signal]) -> Signal:
    """The louder side's magnitude, so that both sides are turned down alike."""
    return wiring.pyo.Max(*map(wiring.pyo.Abs, sides))


def _mixed(wiring: Wiring, dry: Sequence[Signal], wet: Sequence[Signal]) -> Sequence[Signal]:
    return [wiring.pyo.Interp(*pair, wiring.setting("mix")) for pair in zip(dry, wet, strict=True)]


class _Biquad(Effect):
    hz: float = key("Cut-off", ge=20, le=OPEN_HZ)
    q: float = key("Resonance; 0.707 is flat", default=0.707, ge=0.1, le=30)

    @property
    def tail_seconds(self) -> float:
        return _FALL_TO_SILENCE * max(self.q, 0.5 / self.q) / (math.pi * self.hz)

    def wire(self, wiring: Wiring, sides: Sequence[Signal]) -> Sequence[Signal]:
        hz, shape = _hz(wiring), ("lowpass", "highpass", "bandpass").index(self.name)
        return [wiring.pyo.Biquad(side, hz, wiring.setting("q"), shape) for side in sides]


class LowPass(_Biquad, name="lowpass"):
    """A two-pole low-pass. At 20,000 Hz it is open, and changes nothing."""

    resonant: bool = key("With false it is flat, has no `q`, and takes less than half the CPU", default=True)

    bypass = ("hz", 18_000, 19_900)

    def settings(self) -> dict[str, float]:
        return super().settings() if self.resonant else {"hz": self.hz}

    def wire(self, wiring: Wiring, sides: Sequence[Signal]) -> Sequence[Signal]:
        if self.resonant:
            return super().wire(wiring, sides)
        hz = _hz(wiring)
        return [wiring.pyo.ButLP(side, hz) for side in sides]


class HighPass(_Biquad, name="highpass"):
    """A two-pole high-pass."""


class BandPass(_Biquad, name="bandpass"):
    """A two-pole band-pass, with a gain of 1 at its centre."""

    hz: float = key("Centre", ge=20, le=OPEN_HZ)
    q: float = key("The centre divided by the width", default=1.0, ge=0.1, le=30)


class Equalizer(_Biquad, name="eq"):
    """One band of an equalizer."""

    shape: Annotated[Literal["peak", "low", "high"], AnyCase] = key("A bell, or a shelf", default="peak")
    hz: float = key("The bell's centre, or where a shelf has half its decibels", ge=20, le=OPEN_HZ)
    q: float = key("Higher is narrower, or steeper", default=0.707, ge=0.1, le=30)
    db: float = key("Its gain", default=0.0, ge=-40, le=24)

    @property
    def tail_seconds(self) -> float:
        return float(super().tail_seconds * 10 ** (abs(self.db) / 40))

    def wire(self, wiring: Wiring, sides: Sequence[Signal]) -> Sequence[Signal]:
        hz, q, shape = _hz(wiring), wiring.setting("q"), ("peak", "low", "high").index(self.shape)
        if self.shape != "peak":  # pyo's shelves resonate √2 times as much as others do at the same Q
            q = wiring.pyo.Sig(q, mul=math.sqrt(0.5))
        return [wiring.pyo.EQ(side, hz, q, wiring.setting("db"), shape) for side in sides]


class Compressor(Effect, name="compressor"):
    """Turns both sides down while the louder one is over a threshold."""

    threshold_db: float = key("The level above which it acts", default=-20.0, ge=-80, le=0)
    ratio: float = key("Decibels in for each one out, above the threshold", default=4.0, ge=1, le=100)
    attack_seconds: float = key("Time constant of a rise in level", default=0.01, ge=0.0001, le=1)
    release_seconds: float = key("That of a fall", default=0.1, ge=0.001, le=_LONGEST_RELEASE_SECONDS)

    has_gauge = True

    def wire(self, wiring: Wiring, sides: Sequence[Signal]) -> Sequence[Signal]:
        pyo, keys = wiring.pyo, ("threshold_db", "ratio", "attack_seconds", "release_seconds")
        gain = pyo.Compress(_level(wiring, sides), *map(wiring.setting, keys), lookahead=0, outputAmp=True)
        wiring.stay_awake(2 * _LONGEST_RELEASE_SECONDS)
        wiring.show(pyo.Sig(gain, mul=-1, add=1))
        return [pyo.Sig(side, mul=gain) for side in sides]


class Ducker(Effect, name="duck"):
    """Turns its bus down while another one sounds."""

    gain: float = key("Its gain while the key is above the threshold", default=0.3, ge=0, le=1)
    threshold_db: float = key("A peak level of the key", default=-45.0, ge=-100, le=0)
    attack_seconds: float = key("Time that it takes to go down", default=0.05, ge=0.001, le=5)
    release_seconds: float = key("And to come back", default=0.4, ge=0.001, le=_LONGEST_RELEASE_SECONDS)
    key: Name = key("The bus that it listens to, after that bus's effects and faders")

    has_gauge = True

    def uses(self, path: KeyPath) -> Iterator[Use]:
        yield (*path, "key"), "buses", self.key

    def wire(self, wiring: Wiring, sides: Sequence[Signal]) -> Sequence[Signal]:
        pyo, setting = wiring.pyo, wiring.setting
        is_over = pyo.Compare(
            _level(wiring, wiring.listen(self.key)), pyo.DBToA(setting("threshold_db")), ">"
        )
        # Follower2 falls by a factor of e to the 2π in its fall time.
        is_held = pyo.Compare(pyo.Follower2(is_over, 0, _KEY_HOLD_SECONDS), math.exp(-2 * math.pi), ">")
        seconds = pyo.Interp(setting("release_seconds"), setting("attack_seconds"), is_held)
        taken = pyo.SigTo(is_held, seconds, mul=pyo.Sig(setting("gain"), mul=-1, add=1))
        gain = pyo.Sig(taken, mul=-1, add=1)
        wiring.stay_awake(_LONGEST_RELEASE_SECONDS + 2 * _KEY_HOLD_SECONDS)
        wiring.show(taken)
        return [pyo.Sig(side, mul=gain) for side in sides]


class Delay(Effect, name="delay"):
    """Echoes, a time or a number of beats apart."""

    seconds: float | None = key("Time between echoes", default=None, ge=0.001, le=LONGEST_DELAY_SECONDS)
    beats: float | None = key("In place of seconds: it follows the tempo", default=None, ge=0.01, le=16)
    feedback: float = key("Gain from one echo to the next", default=0.3, ge=0, le=0.99)
    mix: float = key("0 is only the dry sound, and 1 only the echoes", default=0.3, ge=0, le=1)

    def __post_init__(self) -> None:
        if self.seconds is None and self.beats is None:
            raise MissingKey("seconds", "`seconds` or `beats`")
        if self.seconds and self.beats:
            raise ValueError("beats should be left out, as there are seconds")

    @property
    def tail_seconds(self) -> float:
        """A beat is taken to last a second."""
        echoes = 1 + (_FALL_TO_SILENCE / -math.log(self.feedback) if self.feedback else 0)
        return echoes * min(self.seconds or self.beats or 0, LONGEST_DELAY_SECONDS)

    def wire(self, wiring: Wiring, sides: Sequence[Signal]) -> Sequence[Signal]:
        pyo, setting = wiring.pyo, wiring.setting
        seconds = setting("seconds") if self.seconds else pyo.Sig(setting("beats"), mul=wiring.beat_seconds())
        wiring.stay_awake(LONGEST_DELAY_SECONDS)
        echoes = [pyo.Delay(side, seconds, setting("feedback"), LONGEST_DELAY_SECONDS) for side in sides]
        return _mixed(wiring, sides, echoes)


class Drive(Effect, name="drive"):
    """Soft clipping. It makes quiet sounds louder, and leaves full scale where it is."""

    amount: float = key("0 is clean", default=0.5, ge=0, le=1)
    mix: float = key("0 is only the dry sound, and 1 only the driven one", default=1.0, ge=0, le=1)

    def wire(self, wiring: Wiring, sides: Sequence[Signal]) -> Sequence[Signal]:
        return _mixed(wiring, sides, [wiring.pyo.Disto(side, wiring.setting("amount"), 0) for side in sides])


class Chorus(Effect, name="chorus"):
    """A copy whose short delay swings, a quarter of a cycle apart on the two sides."""

    amount: float = key("Depth of the swing", default=0.5, ge=0, le=1)
    rate_hz: float = key("Swings a second", default=0.8, ge=0.05, le=10)
    mix: float = key("0 is only the dry sound, and 1 only the copy", default=0.5, ge=0, le=1)

    @property
    def tail_seconds(self) -> float:
        return _CHORUS_SECONDS + _CHORUS_SWING_SECONDS

    def wire(self, wiring: Wiring, sides: Sequence[Signal]) -> Sequence[Signal]:
        pyo, sine = wiring.pyo, wiring.sine()
        swing = pyo.Sig(wiring.setting("amount"), mul=_CHORUS_SWING_SECONDS)
        delays = [
            pyo.Osc(sine, wiring.setting("rate_hz"), phase, mul=swing, add=_CHORUS_SECONDS)
            for phase in (0, 0.25)
        ]
        wiring.stay_awake(self.tail_seconds)
        copies = [pyo.Delay(*pair, 0, 2 * self.tail_seconds) for pair in zip(sides, delays, strict=True)]
        return _mixed(wiring, sides, copies)


class Pump(Effect, name="pump"):
    """A dip on the very frame of each note of one part of the music, unless that part is not heard."""

    part: Name = key("The part")
    gain: float = key("Lowest gain", default=0.4, ge=0, le=1)
    attack_seconds: float = key("Time to get there", default=0.003, ge=0.001, le=0.02)
    seconds: float = key("Time from the note until the gain is 1 again", default=0.26, ge=0.03, le=2)

    def uses(self, path: KeyPath) -> Iterator[Use]:
        yield (*path, "part"), "parts", self.part

    def wire(self, wiring: Wiring, sides: Sequence[Signal]) -> Sequence[Signal]:
        """The conductor works out the dip, as it knows the notes before they sound."""
        return [wiring.pyo.Sig(side, mul=wiring.setting("dip")) for side in sides]
