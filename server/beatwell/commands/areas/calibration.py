"""The delay between the device and the listener's ear."""

from typing import Annotated

from beatwell.commands.arguments import Age, Argument, Port
from beatwell.commands.command import Change
from beatwell.commands.kept import Kept
from beatwell.commands.peer import Peer
from beatwell.commands.queries import Query, Reply, Server
from beatwell.engine.conductor import Conductor
from beatwell.time.calibration import LEAST_LATENCY_MS, MOST_LATENCY_MS


class SetLatency(Query, address="/latency", method="set_latency"):
    """Extra delay between device and ear. Moves polls, events and judgement, never the audio."""

    ms: Annotated[float, Argument(round(LEAST_LATENCY_MS), round(MOST_LATENCY_MS))]

    status_key = "latency_ms"
    kept = Kept("latency", outlasts_reset=True)

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        server.latency.choose(self.ms)
        return []


class StartCalibration(Change, address="/calibrate/start", method="start_calibration"):
    """Plays clicks to tap along to."""

    def run(self, conductor: Conductor) -> None:
        conductor.calibration_clicks.start()


class StopCalibration(Change, address="/calibrate/stop", method="stop_calibration"):
    """Stops the clicks."""

    def run(self, conductor: Conductor) -> None:
        conductor.calibration_clicks.stop()


class CalibrationTap(Query, address="/calibrate/tap"):
    """A tap. The twelfth sets the latency and stops the clicks."""

    age: Age = 0.0
    port: Port = 0

    replies = "/calibrated ms:f spread_ms:f"

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        if not server.latency.is_last_tap(self.age):
            return []
        server.act(StopCalibration())
        return [("/calibrated", *server.latency.calibrate())]
