"""What the log tells a performer about the knobs and pads that they try."""

import json
import logging
from collections.abc import Sequence
from itertools import pairwise

from beatwell.project.controls import Source

MAX_SHOWN = 512

_VALUES_TO_JUDGE_BY = 5
_UP, _DOWN = set(range(1, 16)), set(range(113, 128))
_BELOW_64, _ABOVE_64 = set(range(57, 64)), set(range(65, 72))

_log = logging.getLogger(__name__)


class Hints:
    def __init__(self) -> None:
        self._shown: set[Source] = set()
        self._values: dict[Source, list[int] | None] = {}
        """A knob's latest values, while they could all be an encoder's steps and nothing has been said."""

    def show_unmapped(self, sources: Sequence[Source]) -> None:
        """Logs a line for the project's `controls`, the first time that a source is used."""
        lines = []
        for source in sources:
            if source not in self._shown and len(self._shown) < MAX_SHOWN:
                self._shown.add(source)
                lines.append(self._line_for(source, has_several=len(sources) > 1))
        if lines:  # the log indents them
            _log.info("not mapped. To use it, paste under `controls:`\n%s", "\n".join(lines))

    def notice_value(self, source: Source, value: int) -> None:
        """For a knob that is not mapped as relative. Logs once if its values look like an encoder's steps."""
        if (values := self._values.setdefault(source, [])) is None:
            return
        values[:] = *values[-2 * _VALUES_TO_JUDGE_BY :], value
        if not any(value in each for each in (_UP, _DOWN, _BELOW_64, _ABOVE_64)):
            self._values[source] = None
        elif len(values) >= _VALUES_TO_JUDGE_BY and (guess := _encoding_of(values)):
            self._values[source] = None
            _log.info(
                "cc %d on %d sends only values near %s, so it is probably relative. "
                "Give its control `relative: %s`",
                source.number,
                source.channel,
                *guess,
            )

    def _line_for(self, source: Source, has_several: bool) -> str:
        kind, channel, number = source
        if source.is_osc:
            name, keys = f"osc {len(self._shown)}", f"osc: {json.dumps(kind, ensure_ascii=False)}"
            keys += f", argument: {number}" * has_several
        else:
            name, keys = f"{kind} {number} on {channel}", f"{kind}: {number}, channel: {channel}"
        command = "/play click" if kind in ("note", "program") else "/volume music"
        return f"{name}: {{{keys}, command: {command}}}"


def _encoding_of(values: Sequence[int]) -> tuple[str, str] | None:
    """Where the values lie, and the setting for that. An ordinary knob sends no value twice running."""
    seen, repeats = set(values), any(one == other for one, other in pairwise(values))
    if seen <= _UP | _DOWN and seen & _UP and (repeats or seen & _DOWN):
        return "1 and 127", "true"
    if seen <= _UP | _ABOVE_64 and seen & _UP and seen & _ABOVE_64:
        return "1 and 65", "signed"
    return ("64", "offset") if seen <= _BELOW_64 | _ABOVE_64 and repeats else None
