"""A running server's sound files: decoded ahead of their use, reported when bad, and noted in its journal."""

import logging
from concurrent.futures import Future
from functools import partial
from typing import Any

from beatwell import is_packaged
from beatwell.engine.conductor import Conductor
from beatwell.server.outbox import Outbox
from beatwell.server.song_survey import SongSurvey
from beatwell.sources.file_cache import Decoding, Recording
from beatwell.sources.file_layers import decodings
from beatwell.sources.recordings import Progress
from beatwell.takes.cues import file_line
from beatwell.takes.recorder import Recorder

_ERRORS_SHOWN, _ERROR_CHARACTERS = 20, 300
"""So that /status fits one datagram."""

_log = logging.getLogger(__name__)


class SoundFiles:
    def __init__(self, conductor: Conductor, recorder: Recorder, outbox: Outbox, is_live: bool) -> None:
        """Decoding keeps no stepped time, so stepped clients learn of a bad file only as they play it."""
        self._report = outbox.complain if is_live else partial(_log.warning, "%s")
        self.progress: Progress | None = None
        self.songs = SongSurvey()
        self._conductor = conductor
        self._recordings = conductor.recordings
        self._outbox = outbox
        self._language: str | None = None
        self._told: tuple[str, ...] = ()
        self._responses: dict[Decoding, Future[Recording]] = {}
        """The renderer reads a reverb's file for itself, so it counts as played once it is decoded."""
        self._recordings.on_first_use = lambda wanted, recording: recorder.note(
            lambda: file_line(recording.content_hash, wanted.file.name)
        )

    def follow_project(self) -> None:
        """At the start, and after each edit."""
        project = self._conductor.project
        for problem in project.origin.problems[:_ERRORS_SHOWN]:
            if problem not in self._told:
                self._outbox.complain(problem)
        self._told = project.origin.problems
        responses = [Decoding(reverb.file) for reverb in project.reverbs.values() if reverb.file]
        self._responses = {wanted: self._recordings.request(wanted) for wanted in responses}
        self.songs.follow(project.library)
        self._warm()

    def _warm(self) -> None:
        """Decodes the files of the language in use, and of no other."""
        self._language = self._conductor.language
        project = self._conductor.project.in_language(self._language)
        self._recordings.warm(decodings(project, with_long=not is_packaged()), self.progress)

    def tend(self) -> None:
        if self._language != self._conductor.language:
            self._warm()
        self._conductor.files.tend()
        self._conductor.files.tend_cache()
        for wanted in [wanted for wanted, decoding in self._responses.items() if decoding.done()]:
            if not (decoding := self._responses.pop(wanted)).exception():
                self._recordings.note_use(wanted, decoding.result())
        for problems in (self._recordings.new_problems, self.songs.new_problems):
            while problems:
                self._report(problems.popleft())

    def status(self) -> dict[str, Any]:
        # The counts are read first, so that at 0 the errors are complete.
        left = {
            "files_to_decode": self._recordings.files_to_decode,
            "songs_to_read": self.songs.songs_to_read,
        }
        problems = (
            *self._conductor.project.origin.problems,
            *self._recordings.problems(),
            *self.songs.problems(),
        )
        errors = list(dict.fromkeys(problems))
        return left | {
            "bad_files": len(errors),
            "file_errors": [error[:_ERROR_CHARACTERS] for error in errors[:_ERRORS_SHOWN]],
        }
