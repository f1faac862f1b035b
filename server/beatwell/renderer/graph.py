"""The pyo graph: buses, ducking, beds, reverbs, the terrain's low-pass and the muffle."""

import math
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from beatwell.errors import Refusal
from beatwell.project.patches import Reverb
from beatwell.renderer.beds import WiredBed
from beatwell.renderer.controls import Controls
from beatwell.renderer.mixer import Route
from beatwell.renderer.ops import CUTOFF, DUCK, MUFFLE, MUSIC_SEND, GraphSpec
from beatwell.renderer.responses import impulse_response
from beatwell.renderer.wiring import Group, Lane
from beatwell.synth.samples import BLOCK, HIGHEST_SHARE, Samples
from beatwell.synth.studio import Studio, pyo

STEMS = ("music", "effects", "ambience", "reverb")
"""With stems, a block has the master's two channels and then two for each of these."""

_SIDES = (0, 1)
_FLAT_Q = 0.7071
_PRE_DELAY_SECONDS = 0.04
_RING_SECONDS = 0.25
"""How long filters are given to die away before they sleep."""
_BUS_VOLUMES = {bus: f"volume/{bus}" for bus in STEMS[:3]} | {"ducked": "volume/music"}


class _Room:
    """A convolution reverb, which sleeps once its tail is over."""

    def __init__(self, reverb: Reverb, beds: list[tuple[WiredBed, float]], sample_rate: int) -> None:
        self.group = own = Group()
        self.send = (Lane(), Lane())
        self.beds = [bed for bed, _ in beds]
        self.busy_until = -1
        # CvlVerb delays by one partition. That much is cut from the head of the response, and heard as a
        # room's pre-delay. Half the size would cost half as much CPU again.
        partition = 2 ** round(math.log2(_PRE_DELAY_SECONDS * sample_rate))
        self.tail_frames = round((reverb.seconds + _RING_SECONDS) * sample_rate)
        inputs = [lane.signal for lane in self.send]
        for bed, send in beds:
            for side, outputs in zip(_SIDES, (bed.left, bed.right), strict=True):
                for output in outputs:
                    inputs[side] = own(pyo.Sig(output, mul=send, add=inputs[side]))
        with tempfile.TemporaryDirectory() as folder:  # CvlVerb reads only files
            path = str(Path(folder, "response.wav"))
            try:
                soundfile.write(path, impulse_response(reverb, sample_rate)[partition:], sample_rate, "FLOAT")
            except (soundfile.SoundFileError, AssertionError):
                raise Refusal(f"there is no room for a temporary file in {tempfile.gettempdir()}") from None
            own_gain = 100 / (2 * partition)
            self.wet = own(pyo.CvlVerb(inputs, path, bal=1, size=partition, mul=reverb.gain / own_gain))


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
        self._rooms = {
            name: _Room(
                reverb,
                [(beds[key], bed.send) for key, bed in spec.beds.items() if bed.reverb == name and bed.send],
                sample_rate,
            )
            for name, reverb in spec.reverbs.items()
        }
        self._used: list[Lane] = []
        self._outputs: list[Any] = []
        for side in _SIDES:
            self._wire_side(side, spec.music_reverb, stems)

    def _wire_side(self, side: int, music_reverb: str, stems: bool) -> None:
        dry = {bus: lanes[side].signal for bus, lanes in self._dry.items()}
        music = pyo.Sig(dry["ducked"], mul=self._duck.signal, add=dry["music"])
        ambience = _total(
            [dry["ambience"], *(o for b in self._beds.values() for o in (b.left, b.right)[side])]
        )
        returns = {name: pyo.Sig(room.wet[side]) for name, room in self._rooms.items()}
        hall = returns.pop(music_reverb)
        mix = _total([self._terrain.of(_total([music, hall])), dry["effects"], ambience, *returns.values()])
        outputs = [self._muffle.of(pyo.Sig(mix, mul=self._master.signal))]
        if stems:
            reverb = _total([self._terrain.of(hall), *returns.values()])
            outputs += [pyo.Sig(s) for s in (self._terrain.of(music), dry["effects"], ambience, reverb)]
        self._outputs += [output.out(2 * pair + side) for pair, output in enumerate(outputs)]

    def close(self) -> None:
        studio = self._studio
        self.__dict__.clear()
        studio.release()

    def process(
        self, mixed: Iterable[tuple[Route, Samples]], controls: Controls, frame: int
    ) -> Samples | None:
        """One block, valid until the next call; None when it is silent and nothing was computed."""
        self._feed_voices(mixed, controls, frame)
        self._feed_beds(controls, frame)
        for room in self._rooms.values():
            if any(bed.group.awake for bed in room.beds):
                room.busy_until = frame + room.tail_frames
            room.group.wake(frame <= room.busy_until)
            self._busy_until = max(self._busy_until, room.busy_until)
        if frame > self._busy_until:
            return None
        self._duck.set(controls.block(DUCK, frame))
        self._master.set(controls.block("volume/master", frame))
        self._terrain.set(controls.block(CUTOFF, frame))
        self._muffle.set(controls.block(MUFFLE, frame))
        self._studio.process()
        return self._studio.output

    def _feed_voices(self, mixed: Iterable[tuple[Route, Samples]], controls: Controls, frame: int) -> None:
        filled: list[Lane] = []
        for (bus, reverb), lanes in mixed:
            _scale(lanes, controls.block(_BUS_VOLUMES[bus], frame))
            targets = list(self._dry[bus])
            if (room := self._rooms.get(reverb)) is not None:
                if bus in ("music", "ducked"):
                    _scale(lanes[2:], controls.block(MUSIC_SEND, frame))
                room.busy_until = frame + room.tail_frames
                targets += room.send
            for index, lane in enumerate(targets):
                if lane in filled:
                    lane.samples += lanes[index]
                else:
                    lane.set(lanes[index])
                    filled.append(lane)
            self._busy_until = max(self._busy_until, frame + self._ring_frames)
        for lane in self._used:
            if lane not in filled:
                lane.set(0.0)
        self._used = filled

    def _feed_beds(self, controls: Controls, frame: int) -> None:
        any_awake = False
        for control, bed in self._beds.items():
            gain = controls.block(control, frame)
            heard = _is_up(gain)
            if heard and bed.needs_any:
                heard = any(_is_up(controls.block(param, frame)) for param in bed.needs_any)
            bed.group.wake(heard)
            if bed.group.awake:
                any_awake = True
                bed.gain.set(gain * controls.block("volume/ambience", frame))
        if any_awake:
            self._busy_until = max(self._busy_until, frame + self._ring_frames)
            for control, lane in self._params.items():
                lane.set(controls.block(control, frame))


def _is_up(value: float | Samples) -> bool:
    return not isinstance(value, float) or value > 0


def _scale(lanes: Samples, gain: float | Samples) -> None:
    if not isinstance(gain, float) or gain != 1.0:
        lanes *= gain


def _total(signals: list[Any]) -> Any:
    return pyo.Mix(signals, voices=1)
