"""Marks a journal as soon as something happens that a replay will not repeat."""

from functools import partial

from beatwell.server.outputs import Output
from beatwell.takes.cues import inexact_line
from beatwell.takes.recorder import Recorder


class InexactMarks:
    """Each cause is marked once."""

    def __init__(self, output: Output, recorder: Recorder) -> None:
        self._output = output
        self._recorder = recorder
        self._marked: set[str] = set()

    def look(self) -> None:
        output, conductor = self._output, self._output.conductor
        counts = {
            "gap": output.gaps + conductor.events.missed,
            "late": output.late,
            "left-out": conductor.voices.left_out,
        }
        for cause, count in counts.items():
            if count and cause not in self._marked:
                self._marked.add(cause)
                seconds = conductor.clock.frame / conductor.clock.sample_rate
                self._recorder.note(partial(inexact_line, cause, seconds))
