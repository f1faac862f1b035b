"""A running server: its parts, joined together, and what queries and the feed may ask of it."""

import logging
import secrets
from functools import partial
from typing import Any

from beatwell.commands.command import Command
from beatwell.engine.events import Event
from beatwell.mix.channels import unheard_buses
from beatwell.project.model import Project
from beatwell.server.controls import Controls
from beatwell.server.dispatcher import Dispatcher
from beatwell.server.intake import Intake
from beatwell.server.judges import Judges
from beatwell.server.latency import ListenerLatency
from beatwell.server.link.switch import LinkSwitch
from beatwell.server.osc.replies import event_packet
from beatwell.server.outbox import Outbox
from beatwell.server.outputs import Output
from beatwell.server.sound_files import SoundFiles
from beatwell.server.status import conductor_status
from beatwell.takes.cues import end_line, inexact_line, reloaded_line
from beatwell.takes.recorder import Recorder

_EDIT_SECONDS = 0.05
"""An edit takes effect this far ahead, as working out a large mix again takes many blocks."""

_CLOSE_LINES_SECONDS = 0.1

_log = logging.getLogger(__name__)


class Server:
    def __init__(self, output: Output, recorder: Recorder) -> None:
        self.output, self.recorder = output, recorder
        self.conductor = output.conductor
        self.sample_rate = self.conductor.clock.sample_rate
        self.instance = secrets.randbits(23) + 1
        self.latency = ListenerLatency(output)
        self.outbox = Outbox(output.admission.rate_limiter)
        self.dispatcher = Dispatcher(output, recorder, self.outbox, self)
        self.sound_files = SoundFiles(self.conductor, recorder, self.outbox, output.is_live)
        self.songs = self.sound_files.songs
        self.judges = Judges(self.dispatcher, self.outbox, self.latency)
        self.controls = Controls(self, self.dispatcher)
        self.link = LinkSwitch(self.dispatcher, self.latency)
        self._intake = Intake(self.dispatcher, self.outbox, self.controls, self.latency)
        self.receive = self._intake.receive
        self.project_error: str | None = None
        self.midi_ports: dict[int, str] = {}
        """The connected ports, by their place among those that were asked for."""
        self._reloads = 0
        self._last_line = 0, 0.0
        self._marked_inexact: set[str] = set()
        self.conductor.events.on_scheduled = self._publish
        self.conductor.events.audience = self.outbox.subscribers
        self.latency.follow_device()
        self._warn_of_unheard_buses()

    @property
    def project(self) -> Project:
        return self.conductor.project

    def act(self, command: Command) -> None:
        self.dispatcher.act(command)

    def step(self, seconds: float) -> None:
        self.output.step(seconds, self.dispatcher.advance)
        self.tend()

    def tend(self) -> None:
        """Takes in the work of decoders, and reports on the take. Call it whenever time has moved."""
        self.sound_files.tend()
        self._mark_inexact()
        self._report_failures()

    def reload(self, project: Project) -> None:
        self.project_error = None
        # Equal mappings may differ in their order, and the order of effects and snapshots is heard.
        if project.origin.digest != self.project.origin.digest or project != self.project:
            with self.dispatcher.on_next_frame(_EDIT_SECONDS):
                self.conductor.reload(project)
                self.sound_files.follow_project()
                self.controls.use(project)
                self._intake.follow_edit()
            self._warn_of_unheard_buses()
            self._reloads += 1
            self.recorder.note(lambda: reloaded_line(self._seconds()))

    def finish(self) -> None:
        self.dispatcher.move_to_now()
        self.controls.flush()
        self.songs.close()
        self.link.switch(False)
        self.output.finish()
        self._mark_inexact()
        self.recorder.note(lambda: end_line(self._seconds()))
        self.recorder.close()
        self._report_failures()

    def status(self) -> dict[str, Any]:
        return {
            "output": self.output.kind,
            "device": self.output.device,
            **self.output.status(),
            "latency_ms": self.latency.latency_ms,
            "rejected": self.outbox.rejected,
            "unanswered": self.outbox.unanswered,
            "subscribers": len(self.outbox.subscribers),
            "reloads": self._reloads,
            "project_error": self.project_error and self.project_error[:1000],
            **self.sound_files.status(),
            **conductor_status(self.conductor),
            **self.live_status(),
        }

    def live_status(self) -> dict[str, Any]:
        """The performer's switches."""
        return {
            "metronome": self.conductor.metronome.is_on,
            "hold": self.conductor.tempo.is_held,
            "unreached_bpm": self.conductor.tempo.unreached_bpm,
            "nudge": self.conductor.transport.nudge,
            "link": self.link.is_on,
            "link_peers": self.link.peers,
            "midi_ports": list(self.midi_ports.values()),
        }

    def _mark_inexact(self) -> None:
        """Notes in the journal, once for each cause, what a replay will not repeat."""
        counts = {
            "gap": self.output.gaps + self.conductor.events.missed,
            "late": self.output.late,
            "left-out": self.conductor.voices.left_out,
        }
        for cause, count in counts.items():
            if count and cause not in self._marked_inexact:
                self._marked_inexact.add(cause)
                self.recorder.note(partial(inexact_line, cause, self._seconds()))

    def _report_failures(self) -> None:
        while self.recorder.failures:
            self.outbox.complain(self.recorder.failures.popleft())

    def _warn_of_unheard_buses(self) -> None:
        for warning in unheard_buses(self.project, self.conductor.faders.channels):
            _log.warning("%s", warning)

    def _seconds(self) -> float:
        return self.conductor.clock.frame / self.sample_rate

    def _publish(self, event: Event) -> None:
        if self.outbox.subscribers and (event.kind != "sound" or self.output.is_playing):
            delay = self.latency.seconds_until(event.frame)
            if event.kind == "line":
                delay = self._after_the_last_line(event.frame, delay)
            self.outbox.publish(event_packet(event, delay))

    def _after_the_last_line(self, frame: int, delay: float) -> float:
        """Clients add the delay to the time of arrival, so a shorter one could put a line before a cut."""
        last_frame, last_delay = self._last_line
        if frame - last_frame < _CLOSE_LINES_SECONDS * self.sample_rate:
            delay = max(delay, last_delay)
        self._last_line = frame, delay
        return delay
