"""A live server beside a renderer that is only arithmetic, on a clock that the test moves."""

from beatwell.renderer.messages import DeviceRequest, Setup, StreamNotice
from beatwell.server.outputs import LiveOutput
from beatwell.server.server import Server
from beatwell.server.supervisor import Supervisor
from beatwell.server.upkeep import Upkeep
from beatwell.takes.cues import JournalHeader
from beatwell.takes.recorder import Recorder, TakeFiles
from support.clocks import ManualClock
from support.rendering import RATE, defaults


class _NoRenderer(Supervisor):
    def _nothing(self, *_):
        pass

    _spawn = _hand_over = _tell = send = read_reports = restart_if_failed = _nothing


class Simulated:
    def __init__(self, project=None, rate=RATE, buffer=256, wakes_late_seconds=0.0, files=None):
        project, self.rate, self.buffer = project or defaults(), rate, buffer
        self.wall = ManualClock(wakes_late_seconds=wakes_late_seconds)
        setup = Setup(DeviceRequest(None, rate, buffer), wants_device=False)
        self.renderer = _NoRenderer(setup, lambda: project.server.cache_frames(rate), self.wall.now)
        self.renderer.playing = StreamNotice(None)
        self.renderer.memory.core.next_callback_frame = -self.renderer._delay_frames
        output = LiveOutput(self.renderer, project, rate, 0, "null", self.wall)
        self.server = Server(
            output, Recorder(files or TakeFiles(), JournalHeader(0, rate, ""), threaded=False)
        )
        Upkeep(self.server, output)

    def next_callback(self):
        """Runs the conductor until then, and gives the end of what that callback renders."""
        core = self.renderer.memory.core
        self.wall.run_to(max(0.0, core.next_callback_frame / self.rate))
        core.next_callback_frame += self.buffer
        return core.next_callback_frame + self.renderer._delay_frames

    def run(self, seconds):
        end = self.wall.seconds + seconds
        while self.wall.seconds < end:
            self.next_callback()
