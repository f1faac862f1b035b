"""A player's score: how each press and each note turned out, added up."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from beatwell.music.judgement import MISS

Kind = Literal["hit", "release", "passed", "stray"]
"""A press that took a note, the end of a hold, a note that was let pass, or a press with no note."""


class Outcome(NamedTuple):
    time: float
    """When the note was due, or when a stray press was made."""
    kind: Kind
    run: int
    starts: int
    grade: str = MISS
    error_ms: float = 0.0


@dataclass
class Tally:
    """Add outcomes in the order of their times."""

    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By kind and grade."""
    streak: int = 0
    best_streak: int = 0
    error_sum: float = 0.0
    error_squares: float = 0.0

    def add(self, outcome: Outcome) -> None:
        self.counts[outcome.kind, outcome.grade] += 1
        if outcome.grade == MISS:
            self.streak = 0
        elif outcome.kind == "hit":
            self.streak += 1
            self.best_streak = max(self.best_streak, self.streak)
            self.error_sum += outcome.error_ms
            self.error_squares += outcome.error_ms**2

    def as_json(self, grades: Iterable[str]) -> dict[str, Any]:
        counts, grades = self.counts, list(grades)
        passed, strays = counts["passed", MISS], counts["stray", MISS]
        hits = max(1, sum(count for (kind, _), count in counts.items() if kind == "hit"))
        mean_ms = self.error_sum / hits
        return {
            "grades": {grade: counts["hit", grade] for grade in grades} | {MISS: passed + strays},
            "passed": passed,
            "strays": strays,
            "releases": {grade: counts["release", grade] for grade in (*grades, MISS)},
            "streak": self.streak,
            "best_streak": self.best_streak,
            "mean_ms": round(mean_ms, 3),
            "spread_ms": round(math.sqrt(max(0.0, self.error_squares / hits - mean_ms**2)), 3),
        }
