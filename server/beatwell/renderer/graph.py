"""The pyo graph: buses, ducking, beds, the reverbs' returns, the terrain's low-pass and the muffle."""

from typing import Any

import numpy as np

from beatwell.renderer.beds import WiredBed
from beatwell.renderer.controls import SPAN, Controls, is_up
from beatwell.renderer.mixer import Mixed
from beatwell.renderer.ops import CUTOFF, DUCK, MUFFLE, MUSIC_SEND, GraphSpec
from beatwell.renderer.pyo_server import PyoServer, pyo
from beatwell.renderer.reverbs import Reverbs
from beatwell.renderer.samples import BLOCK, HIGHEST_SHARE, Samples
from beatwell.renderer.wiring import Lane, total

STEMS = ("music", "effects", "ambience", "reverb")
"""With stems, a block has the master's two channels and then two for each of these."""

_SIDES = (0, 1)
_FLAT_Q = 0.7071
_RING_SECONDS = 0.25
"""How long filters are given to die away before they sleep."""
_TRICKLE, _FLOOR = 1e-25, 1e-15
"""A filter that is fed silence sinks into denormal numbers, which are slow. So it is fed a trickle too, which
adding and subtracting the floor rounds away again."""
_BUS_VOLUMES = {bus: f"volume/{bus}" for bus in STEMS[:3]} | {"ducked": "volume/music"}


class _LowPass:
    """A stereo filter that works out its coefficients for each sample only while its cut-off moves."""

    def __init__(self, sample_rate: int, lane_frames: int) -> None:
        self._lane = Lane(lane_frames)
        self._filters: list[Any] = []
        self._top_hz = HIGHEST_SHARE * sample_rate
        self._steady: float | None = None

    def of(self, signal: Any) -> Any:
        fed = pyo.Sig(signal, add=_TRICKLE)
        self._filters.append(pyo.Biquad(fed, self._lane.signal, _FLAT_Q, add=_FLOOR))
        return pyo.Sig(self._filters[-1], add=-_FLOOR)

    def set(self, hz: float | Samples, at: int) -> None:
        steady = min(hz, self._top_hz) if isinstance(hz, float) else None
        if steady is None:
            self._lane.set(np.minimum(hz, self._top_hz), at)
        if steady != self._steady:
            self._steady = steady
            for biquad in self._filters:
                biquad.setFreq(self._lane.signal if steady is None else steady)


class Graph:
    """Build it on any thread; then use it from one."""

    def __init__(self, spec: GraphSpec, sample_rate: int, stems: bool) -> None:
        self._server = PyoServer(sample_rate, BLOCK, channels=2 + 2 * len(STEMS) * stems)
        self._server.select()
        self._ring_frames = round(_RING_SECONDS * sample_rate)
        self._awake = self._was_fed = False
        self._quiet_frames = self._unplayed = 0
        self._reverbs = Reverbs(spec.reverbs, sample_rate)
        frames = self._reverbs.partition
        self._output = np.empty((SPAN, self._server.output.shape[1]), np.float32)
        self._dry = {bus: (Lane(frames), Lane(frames)) for bus in _BUS_VOLUMES}
        self._duck, self._master = Lane(frames), Lane(frames)
        self._terrain, self._muffle = _LowPass(sample_rate, frames), _LowPass(sample_rate, frames)
        params = {name: Lane(frames) for name in spec.params}
        self._params = {f"param/{name}": lane for name, lane in params.items()}
        beds = {name: WiredBed(bed, params, sample_rate, frames) for name, bed in spec.beds.items()}
        self._beds = {f"bed/{name}": bed for name, bed in beds.items()}
        self._used: set[str] = set()
        self._outputs: list[Any] = []
        for side in _SIDES:
            self._wire_sends(side, spec)
            self._wire_side(side, spec, stems)

    def _wire_sends(self, side: int, spec: GraphSpec) -> None:
        sends: dict[str, Any] = {}
        for bed, wired in zip(spec.beds.values(), self._beds.values(), strict=True):
            if bed.send:
                sends[bed.reverb] = pyo.Sig(wired.sides[side], mul=bed.send, add=sends.get(bed.reverb, 0))
        for reverb, signal in sends.items():
            self._reverbs.tap(reverb, side, signal)

    def _wire_side(self, side: int, spec: GraphSpec, stems: bool) -> None:
        dry = {bus: lanes[side].signal for bus, lanes in self._dry.items()}
        music = pyo.Sig(dry["ducked"], mul=self._duck.signal, add=dry["music"])
        ambience = total([dry["ambience"], *(bed.sides[side] for bed in self._beds.values())])
        returns = {name: self._reverbs.wet(name, side) for name in spec.reverbs}
        hall = returns.pop(spec.music_reverb)
        mix = total([self._terrain.of(total([music, hall])), dry["effects"], ambience, *returns.values()])
        outputs = [self._muffle.of(pyo.Sig(mix, mul=self._master.signal))]
        if stems:
            reverb = total([self._terrain.of(hall), *returns.values()])
            outputs += [pyo.Sig(s) for s in (self._terrain.of(music), dry["effects"], ambience, reverb)]
        self._outputs += [output.out(2 * pair + side) for pair, output in enumerate(outputs)]

    def close(self) -> None:
        studio = self._server
        self.__dict__.clear()
        studio.release()

    @property
    def room(self) -> int:
        """The most blocks that it can be fed now."""
        return min(SPAN, self._reverbs.partition - self._reverbs.at) // BLOCK if self._awake else 1

    def process(self, mixed: Mixed, controls: Controls, frame: int) -> Samples | None:
        """Feeds and plays one block."""
        self.feed(mixed, controls, frame, 1)
        return self.play(1)

    def feed(self, mixed: Mixed, controls: Controls, frame: int, blocks: int) -> None:
        """The next blocks, in which no control starts or stops moving. They replace any not yet played."""
        at = self._reverbs.at
        if self._unplayed:
            self._reverbs.unsend()
        self._feed_voices(mixed, controls, frame, blocks)
        if self._feed_beds(controls, frame, blocks) or mixed:
            self._awake = self._was_fed = True
        self._unplayed = blocks if self._awake else 0
        if self._awake:
            self._duck.set(controls.block(DUCK, frame, blocks), at)
            self._master.set(controls.block("volume/master", frame, blocks), at)
            self._terrain.set(controls.block(CUTOFF, frame, blocks), at)
            self._muffle.set(controls.block(MUFFLE, frame, blocks), at)

    def play(self, blocks: int) -> Samples | None:
        """Blocks that were fed, valid until the next call; None if it is asleep, and so silent."""
        if not self._awake:
            return None
        studio = self._server
        if blocks == 1:
            studio.process()
        else:
            for first in range(0, blocks * BLOCK, BLOCK):
                studio.process()
                self._output[first : first + BLOCK] = studio.output
        self._unplayed -= blocks
        self._reverbs.advance(blocks)
        if not self._reverbs.at:
            self._sleep_if_quiet()
        return studio.output if blocks == 1 else self._output[: blocks * BLOCK]

    def _sleep_if_quiet(self) -> None:
        """Only between partitions, so that it makes no difference how many blocks are made at once."""
        busy = self._was_fed or self._reverbs.ringing
        self._quiet_frames = 0 if busy else self._quiet_frames + self._reverbs.partition
        self._awake, self._was_fed = self._quiet_frames < self._ring_frames, False

    def _feed_voices(self, mixed: Mixed, controls: Controls, frame: int, blocks: int) -> None:
        used = set()
        part = slice(self._reverbs.at, self._reverbs.at + blocks * BLOCK)
        for (bus, reverb), lanes in mixed:
            lanes = _scaled(lanes, controls.block(_BUS_VOLUMES[bus], frame, blocks))
            left, right = self._dry[bus]
            if bus in used:
                left.samples[part] += lanes[0]
                right.samples[part] += lanes[1]
            else:
                left.samples[part] = lanes[0]
                right.samples[part] = lanes[1]
                used.add(bus)
            depth = controls.block(MUSIC_SEND, frame, blocks) if bus in ("music", "ducked") else 1.0
            self._reverbs.send(reverb, _scaled(lanes[2:], depth))
        if used != self._used:
            for bus in self._used - used:
                for lane in self._dry[bus]:
                    lane.samples.fill(0)
            self._used = used

    def _feed_beds(self, controls: Controls, frame: int, blocks: int) -> bool:
        """Says whether any is awake."""
        params = None
        any_awake = False
        for control, bed in self._beds.items():
            gain = controls.block(control, frame, blocks)
            if heard := is_up(gain):
                if params is None:
                    params = {name: controls.block(name, frame, blocks) for name in self._params}
                    volume = controls.block("volume/ambience", frame, blocks)
                heard = bed.is_audible(params)
            if heard != bed.group.awake:
                bed.group.wake(heard)
            if heard:
                any_awake = True
                bed.gain.set(gain * volume, self._reverbs.at)
        if params:
            for control, lane in self._params.items():
                lane.set(params[control], self._reverbs.at)
        return any_awake


def _scaled(lanes: Samples, gain: float | Samples) -> Samples:
    return lanes if isinstance(gain, float) and gain == 1.0 else lanes * gain
