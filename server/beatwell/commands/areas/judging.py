"""How well a press was timed, and a player's holds, misses and score."""

import json
from typing import Annotated

from beatwell.commands.arguments import Age, Argument, Named, On, Port, Token
from beatwell.commands.kept import Kept
from beatwell.commands.peer import Peer
from beatwell.commands.queries import Query, Reply, Server, split_beat
from beatwell.errors import Refusal
from beatwell.music.judgement import MISS, grade, grid_lines, lead_notes, notes_of
from beatwell.project.keys import canonical
from beatwell.project.model import Project
from beatwell.time.ticks import TICKS_PER_BEAT

_JUDGED = "/judged token:i whole:i fraction:f error_ms:f grade:s"


class PartName(Named):
    """The parts of the songs in `songs/` are not known until they play, so any name may be one."""

    kind: str | None = "parts"

    def read(self, value: object, project: Project) -> str:
        try:
            return super().read(value, project)
        except Refusal:
            if project.library and isinstance(value, str) and value.isprintable():
                return canonical(value[:128])
            raise


Part = Annotated[str, PartName()]
Lane = Annotated[int, Argument(-1, 127, tag="i")]
Player = Annotated[int, Argument(0, 2**24 - 1, tag="i")]
"""Any socket of the sender's host that gives this number is the same player. 0 is the sender itself."""


def _press_frame(server: Server, age_seconds: float) -> float:
    return server.latency.frame() - age_seconds * server.sample_rate


def _judged(token: int, tick: float, error_ms: float, grade: str) -> list[Reply]:
    return [("/judged", token, *split_beat(tick / TICKS_PER_BEAT), error_ms, grade)]


class Hit(Query, address="/hit"):
    """Judges a press made `age` seconds ago against the nearest multiple of `grid` beats (0: the nearest
    lead note), which the reply gives. Late is positive."""

    token: Token = 0
    age: Age = 0.0
    grid: Annotated[float, Argument(0, 1024)] = 1.0
    port: Port = 0

    replies = _JUDGED
    slow = True

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        targets = grid_lines(self.grid) if self.grid else lead_notes
        tick, error_ms = server.conductor.transport.judge(_press_frame(server, self.age), targets)
        return _judged(self.token, tick, error_ms, grade(error_ms, server.project.server.grades_ms))


class HitNote(Query, address="/hit/note"):
    """Takes the player's earliest unhit note of that part and pitch (−1 for any) within the widest window,
    passing over one whose successor's time has come. With none it is a `miss`, and gives the nearest note."""

    part: Part
    midi: Lane
    token: Token = 0
    age: Age = 0.0
    port: Port = 0
    player: Player = 0

    replies = _JUDGED
    slow = True

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        judge, frame = server.judges.of(sender, self.player), _press_frame(server, self.age)
        if verdict := judge.press(frame, self.part, self.midi):
            return _judged(self.token, *verdict)
        nearest = server.conductor.transport.judge(frame, notes_of(self.part, self.midi))
        judge.count_stray(frame)
        return _judged(self.token, *nearest, MISS)


class HitRelease(Query, address="/hit/release"):
    """Judges the end of the note that the player holds there. With none it is a `miss` of beat 0, which the
    score leaves out."""

    part: Part
    midi: Lane
    token: Token = 0
    age: Age = 0.0
    port: Port = 0
    player: Player = 0

    replies = _JUDGED
    slow = True

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        judge = server.judges.of(sender, self.player)
        verdict = judge.release(_press_frame(server, self.age), self.part, self.midi)
        return _judged(self.token, *(verdict or (0.0, 0.0, MISS)))


class Judge(Query, address="/judge"):
    """While on, each note of that part that the player lets pass is a miss in the score, and gives the sender
    an /event/miss."""

    part: Part
    on: On
    port: Port = 0
    player: Player = 0

    kept = Kept("judge {part}")

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        server.judges.watch(server.judges.of(sender, self.player), self.listener(sender), self.part, self.on)
        return []


class Score(Query, address="/score"):
    """The player's run so far: the count of each grade, the best streak, and the mean and spread of the
    error."""

    port: Port = 0
    player: Player = 0

    replies = "/score/json text:s"
    slow = True

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        return [
            ("/score/json", json.dumps(server.judges.of(sender, self.player).score(), separators=(",", ":")))
        ]
