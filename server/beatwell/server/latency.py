"""The listener: how long after the device they hear a sound, and what was measured for each device."""

import json
import logging
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from platformdirs import user_state_path

from beatwell.errors import Refusal
from beatwell.renderer.device import VIA
from beatwell.server.outputs import Output
from beatwell.takes.drafts import drafting
from beatwell.time.calibration import LEAST_LATENCY_MS, MOST_LATENCY_MS, TAPS, Calibration, calibrate

_log = logging.getLogger(__name__)


def _memory_file() -> Path:
    return Path(
        os.environ.get("BEATWELL_STATE_DIR") or user_state_path("beatwell", appauthor=False), "latency.json"
    )


def remembered() -> dict[str, float]:
    """Milliseconds for each device."""
    try:
        stored = json.loads(_memory_file().read_bytes())
        return {
            device: float(ms) for device, ms in stored.items() if LEAST_LATENCY_MS <= ms <= MOST_LATENCY_MS
        }
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError, AttributeError) as error:
        _log.warning("%s cannot be read, so calibrate again: %s", _memory_file(), error)
        return {}


def remember(device: str, latency_ms: float) -> None:
    file, latencies_ms = _memory_file(), remembered() | {device: latency_ms}
    try:
        with drafting([file], [file.parent]) as drafts:
            drafts[file].write_text(json.dumps(latencies_ms, indent=2))
    except OSError as error:
        _log.warning("the latency holds for now, but could not be saved in %s: %s", file, error.strerror)


class ListenerLatency:
    def __init__(self, output: Output) -> None:
        self.latency_ms = 0.0
        self._output = output
        self._rate = output.conductor.clock.sample_rate
        self._device: str | None = None
        self._taps: list[float] = []
        self._taps_since: int | None = None
        self._chosen_ms: dict[str, float] = {}
        self._unsaved: dict[str, float] = {}
        self._saver = ThreadPoolExecutor(1, "latency")

    def choose(self, latency_ms: float) -> None:
        """Remembers it for the device. A fader may send many, so a thread saves only the newest."""
        self.latency_ms = latency_ms
        if device := self._device:
            self._chosen_ms[device] = self._unsaved[device] = latency_ms
            self._saver.submit(self._save)

    def wait_until_saved(self) -> None:
        self._saver.submit(self._save).result()

    def _save(self) -> None:
        while self._unsaved:
            remember(*self._unsaved.popitem())

    def follow_device(self) -> None:
        """Takes up the latency that was measured or set for the device, when that changes."""
        if (device := self._output.device) and device != self._device:
            known, otherwise = remembered() | self._chosen_ms, 0.0 if self._device else self.latency_ms
            # A sink with no figure of its own takes that of the device that leads to it.
            self.latency_ms = known.get(device, known.get(device.rpartition(VIA)[2], otherwise))
            self._device = device

    def frame(self) -> float:
        """The one being heard."""
        return self._output.device_frame() - self.latency_ms / 1000 * self._rate

    def seconds_until(self, frame: int) -> float:
        """A frame that a long /step has already passed counts as the one that it ends on."""
        return (max(frame, self._output.device_frame()) - self.frame()) / self._rate

    @property
    def taps(self) -> int | None:
        """How many the calibration has so far, or None while its clicks are off."""
        if (first_click := self._output.conductor.calibration_clicks.first_frame) is None:
            return None
        return len(self._taps) if first_click == self._taps_since else 0

    def is_last_tap(self, age_seconds: float) -> bool:
        first_click = self._output.conductor.calibration_clicks.first_frame
        if first_click is None:
            raise Refusal("no clicks are playing; send /calibrate/start first")
        if first_click != self._taps_since:
            self._taps, self._taps_since = [], first_click
        self._taps.append((self._output.device_frame() - first_click) / self._rate - age_seconds)
        return len(self._taps) >= TAPS

    def calibrate(self) -> Calibration:
        taps, self._taps = self._taps, []
        result = calibrate(taps)
        self.choose(result.latency_ms)
        self.wait_until_saved()
        return result
