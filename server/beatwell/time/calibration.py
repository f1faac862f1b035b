"""Finds the listener's latency from taps along to clicks."""

from collections.abc import Sequence
from statistics import fmean, median, pstdev
from typing import NamedTuple

from beatwell.errors import Refusal

LEAST_LATENCY_MS, MOST_LATENCY_MS = -200.0, 1000.0
CLICK_SECONDS = 1.4
"""Longer than the range of latencies, so that a tap can belong to one click only."""
TAPS = 12

_STEADY_MS = 75.0
_STEADY_TAPS = 9
_MOST_SPREAD_MS = 40.0


class Calibration(NamedTuple):
    latency_ms: float
    spread_ms: float


def calibrate(taps_seconds: Sequence[float]) -> Calibration:
    """Each tap is timed from the moment that the first click left the device."""
    period_ms = 1000 * CLICK_SECONDS
    earliest_ms = (LEAST_LATENCY_MS + MOST_LATENCY_MS - period_ms) / 2
    taps = [divmod(1000 * tap - earliest_ms, period_ms) for tap in taps_seconds]
    centre_ms = median(ms for _, ms in taps)
    one_a_click = {
        click: ms for click, ms in reversed(taps) if click >= 0 and abs(ms - centre_ms) <= _STEADY_MS
    }
    steady = [ms + earliest_ms for ms in one_a_click.values()]
    if len(steady) < _STEADY_TAPS or pstdev(steady) > _MOST_SPREAD_MS:
        raise Refusal(
            f"the taps were too erratic: {_STEADY_TAPS} of {len(taps)} should agree to within about "
            f"{_MOST_SPREAD_MS:g} ms. The latency is unchanged; start again and tap once on each click"
        )
    return Calibration(max(LEAST_LATENCY_MS, min(MOST_LATENCY_MS, fmean(steady))), pstdev(steady))
