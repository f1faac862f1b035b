"""The pyo graph: buses, ducking, beds, the reverbs' returns, the terrain's low-pass and the muffle."""

from typing import Any

import numpy as np

from beatwell.renderer.beds import WiredBed
from beatwell.renderer.controls import Controls, is_up
from beatwell.renderer.mixer import Mixed
from beatwell.renderer.ops import CUTOFF, DUCK, MUFFLE, MUSIC_SEND, GraphSpec
from beatwell.renderer.reverbs import Reverbs
from beatwell.renderer.wiring import Lane, total
from beatwell.synth.samples import BLOCK, HIGHEST_SHARE, Samples
from beatwell.synth.studio import Studio, pyo

STEMS = ("music", "effects", "ambience", "reverb")
"""With stems, a block has the master's two channels and then two for each of these."""

_SIDES = (0, 1)
_FLAT_Q = 0.7071
_RING_SECONDS = 0.25
"""How long filters are given to die away before they sleep."""
_BUS_VOLUMES = {bus: f"volume/{bus}" for bus in STEMS[:3]} | {"ducked": "volume/music"}


class _LowPass:
    """A stereo filter that works out its coefficients for each sample only while its cut-off moves."""

    def __init__(self, sample_rate: int) -> None:
        self._lane = Lane()
        self._filters: list[Any] = []
        self._top_hz = HIGHEST_SHARE * sample_rate
        self._steady: float | None = None

    def of(self, signal: Any) -> Any:
        self._filters.append(pyo.Biquad(signal, self._lane.signal, _FLAT_Q))
        return self._filters[-1]

    def set(self, hz: float | Samples) -> None:
        steady = min(hz, self._top_hz) if isinstance(hz, float) else None
        if steady is None:
            self._lane.set(np.minimum(hz, self._top_hz))
        if steady != self._steady:
            self._steady = steady
            for biquad in self._filters:
                biquad.setFreq(self._lane.signal if steady is None else steady)


class Graph:
    """Build it on any thread; then use it from one."""

    def __init__(self, spec: GraphSpec, sample_rate: int, stems: bool) -> None:
        self._studio = Studio(sample_rate, BLOCK, channels=2 + 2 * len(STEMS) * stems)
        self._studio.select()
        self._ring_frames = round(_RING_SECONDS * sample_rate)
        self._busy_until = -1
        self._dry = {bus: (Lane(), Lane()) for bus in _BUS_VOLUMES}
        self._duck, self._master = Lane(), Lane()
        self._terrain, self._muffle = _LowPass(sample_rate), _LowPass(sample_rate)
        params = {name: Lane() for name in spec.params}
        self._params = {f"param/{name}": lane for name, lane in params.items()}
        beds = {name: WiredBed(bed, params, sample_rate) for name, bed in spec.beds.items()}
        self._beds = {f"bed/{name}": bed for name, bed in beds.items()}
        self._reverbs = Reverbs(spec.reverbs, sample_rate)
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
        studio = self._studio
        self.__dict__.clear()
        studio.release()

    def process(self, mixed: Mixed, controls: Controls, frame: int) -> Samples | None:
        """One block, valid until the next call; None when it is silent and nothing was computed."""
        self._feed_voices(mixed, controls, frame)
        if self._feed_beds(controls, frame) or mixed or self._reverbs.ringing:
            self._busy_until = frame + self._ring_frames
        if frame > self._busy_until:
            return None
        self._duck.set(controls.block(DUCK, frame))
        self._master.set(controls.block("volume/master", frame))
        self._terrain.set(controls.block(CUTOFF, frame))
        self._muffle.set(controls.block(MUFFLE, frame))
        self._studio.process()
        self._reverbs.advance()
        return self._studio.output

    def _feed_voices(self, mixed: Mixed, controls: Controls, frame: int) -> None:
        used = set()
        for (bus, reverb), lanes in mixed:
            lanes = _scaled(lanes, controls.block(_BUS_VOLUMES[bus], frame))
            left, right = self._dry[bus]
            if bus in used:
                left.samples += lanes[0]
                right.samples += lanes[1]
            else:
                left.samples[:] = lanes[0]
                right.samples[:] = lanes[1]
                used.add(bus)
            depth = controls.block(MUSIC_SEND, frame) if bus in ("music", "ducked") else 1.0
            self._reverbs.send(reverb, _scaled(lanes[2:], depth))
        if used != self._used:
            for bus in self._used - used:
                for lane in self._dry[bus]:
                    lane.samples.fill(0)
            self._used = used

    def _feed_beds(self, controls: Controls, frame: int) -> bool:
        """Says whether any is awake."""
        params = None
        any_awake = False
        for control, bed in self._beds.items():
            gain = controls.block(control, frame)
            if heard := is_up(gain):
                if params is None:
                    params = {name: controls.block(name, frame) for name in self._params}
                    volume = controls.block("volume/ambience", frame)
                heard = bed.is_audible(params)
            if heard != bed.group.awake:
                bed.group.wake(heard)
            if heard:
                any_awake = True
                bed.gain.set(gain * volume)
        if params:
            for control, lane in self._params.items():
                lane.set(params[control])
        return any_awake


def _scaled(lanes: Samples, gain: float | Samples) -> Samples:
    return lanes if isinstance(gain, float) and gain == 1.0 else lanes * gain
