"""The output's loudness and true peak, and how far the limiter turns it down."""

from weakref import WeakKeyDictionary

from beatwell.loudness import MixMeter, limited_db, rounded
from beatwell.server.feed.merge_patch import State
from beatwell.server.feed.parts import part
from beatwell.server.server import Server

_READ_SECONDS = 0.1
_LONGEST_GAP_SECONDS = 1
"""After this long with no reading, nobody was following, and the figures begin again."""
_REMEMBERED_SECONDS = 600


class _Measurement:
    def __init__(self, server: Server) -> None:
        self.meter = MixMeter(server.sample_rate, _REMEMBERED_SECONDS)
        self.reset_frame = server.conductor.faders.reset_frame
        self.frame = server.output.audio_since(0, most_frames=0)[1]


_measurements: WeakKeyDictionary[Server, _Measurement] = WeakKeyDictionary()


@part("loudness", _READ_SECONDS, stamp=lambda server: server.output.device_frame())
def loudness(server: Server) -> State:
    """`lufs`, `true_peak_db` and `limited_db` count from a /reset, or from when the part was first followed.

    `limiting_db` is of the time since the last reading. Silence has no loudness and no peak.
    """
    output, most_frames = server.output, _LONGEST_GAP_SECONDS * server.sample_rate
    now = _measurements.get(server)
    audio, end = output.audio_since(now.frame if now else 0, most_frames)
    if not now or now.reset_frame != server.conductor.faders.reset_frame or end - now.frame > most_frames:
        now = _measurements[server] = _Measurement(server)
        audio, end = audio[:0], now.frame
    reductions, meter, now.frame = output.reductions(end - len(audio), len(audio)), now.meter, end
    meter.add(audio, reductions)
    figures = {
        "momentary_lufs": meter.loudness.momentary,
        "short_term_lufs": meter.loudness.short_term,
        "limiting_db": limited_db(audio, reductions),
    }
    return rounded(meter.figures() | figures, 1)
