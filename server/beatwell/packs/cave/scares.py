"""Sounds that come out of nowhere."""

from beatwell.engine.variation import choose
from beatwell.packs.cave.run import Run


class Scares:
    def __init__(self, run: Run, ambience: str) -> None:
        self.run = run
        self._ambience = ambience
        self._last = ""
        self._wait()

    def sounds(self) -> list[str]:
        return [scare.sound for scare in self.run.project.ambiences[self._ambience].scares]

    def _wait(self) -> None:
        run = self.run
        gap_seconds = run.project.ambiences[self._ambience].scare_gap_seconds
        run.set("scare", run.after_gap(run.stream("scare-gaps"), gap_seconds), self._scare)

    def _scare(self) -> None:
        if scares := self.run.project.ambiences[self._ambience].scares:
            stream = self.run.stream("scares")
            scare = scares[choose(stream, [each.sound for each in scares], self._last)]
            self._last = scare.sound
            self.run.play(scare.sound, pan=stream.between(*scare.pan) * stream.pick((-1, 1)))
        self._wait()
