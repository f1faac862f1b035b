"""What a cue sheet asked for and its render does not have."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from beatwell.errors import Refusal, escaped_path

_MOST_KEPT, _MOST_SHOWN = 1000, 10
_NOTICES = "beatwell.engine.performed_tempo"
"""Each other warning of the engine says that something was not played."""


class Omissions(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.texts: dict[str, None] = {}
        """Each once, in order."""

    def add(self, text: str) -> None:
        if len(self.texts) < _MOST_KEPT:
            self.texts[text] = None

    def emit(self, record: logging.LogRecord) -> None:
        if record.name != _NOTICES:
            self.add(record.getMessage())
        elif logging.lastResort:
            logging.lastResort.handle(record)

    def refusal(self, sheet_path: Path) -> Refusal:
        lines = [f"{escaped_path(sheet_path)}: {text}" for text in list(self.texts)[:_MOST_SHOWN]]
        return Refusal(
            "\n".join([*lines, *["and more"] * (len(self.texts) > _MOST_SHOWN), "No file was written"])
        )


@contextmanager
def noting_omissions() -> Iterator[Omissions]:
    """It collects the engine's warnings. Add the commands that are refused."""
    logger, omissions = logging.getLogger("beatwell.engine"), Omissions()
    logger.addHandler(omissions)
    try:
        yield omissions
    finally:
        logger.removeHandler(omissions)
