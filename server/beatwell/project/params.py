"""Parameters: the numbers and labels that a game sets."""

import re
from typing import Annotated, Any

from beatwell.errors import Refusal, escaped, quoted, suggestion
from beatwell.project.keys import (
    Convert,
    Entry,
    Name,
    Span,
    canonical,
    key,
    optional_id,
)

MAX_LABELS = 256
_NUMBER = re.compile(r"[-+]?(\d*\.?\d*|[\d.]+e[-+]?\d+|nan|inf|infinity)", re.IGNORECASE)


class Param(Entry):
    """A named value that a game sets, and that sounds, beds and snapshots follow."""

    id: int | None = optional_id()
    range: Span = key("Least and most; values outside are clamped", default=(0.0, 1.0))
    labels: tuple[Name, ...] = key(
        "In place of a range: names for the values 0, 1, 2 and so on",
        default=(),
        min_length=1,
        max_length=MAX_LABELS,
    )
    initial: Annotated[float, Convert(lambda value: value, shorthand={"type": "string"})] | None = key(
        "Its value or label at the start; the least if left out", default=None
    )
    follow: float = key("Rate, per second, at which it closes on a new value", default=10.0, ge=0.01, le=500)

    def __post_init__(self) -> None:
        if not -1e9 <= self.range[0] < self.range[1] <= 1e9:
            raise ValueError("range should be [least, most], with least below most")
        if self.labels:
            if self.range not in (Param.range, span := (0.0, max(1.0, len(self.labels) - 1.0))):
                raise ValueError("range should be left out, as there are labels")
            object.__setattr__(self, "range", span)
        for place, label in enumerate(self.labels):
            if _NUMBER.fullmatch(label) or not label.isprintable() or label in self.labels[:place]:
                raise ValueError(f"labels should be different names, and no numbers; got {quoted(label)}")

    def number(self, value: str | float) -> float:
        """A value as a number. A label stands for its place in the list."""
        if not isinstance(value, str):
            return value
        if (label := canonical(value[:200])) not in self.labels:
            raise self.unknown_label(value)
        return float(self.labels.index(label))

    def label(self, value: float) -> str:
        """The label that is nearest to a value."""
        return self.labels[max(0, min(len(self.labels) - 1, int(value + 0.5)))]

    def carried_from(self, before: "Param", value: float) -> float:
        """What a value becomes in an edit. It keeps its label, wherever that now is in the list."""
        is_moved = before.labels and before.labels != self.labels and before.label(value) in self.labels
        return self.number(before.label(value)) if is_moved else value

    def unknown_label(self, label: str) -> Refusal:
        if not self.labels:
            return Refusal(f"expected a finite number, got {quoted(label)}; this parameter has no labels")
        hint, known = suggestion(canonical(label[:200]), self.labels), ", ".join(map(escaped, self.labels))
        return Refusal(f"unknown label {quoted(label)}{hint}; expected one of: {known}")

    def share(self, value: float | None) -> float:
        """How far up its range a value is, from 0 to 1."""
        low, high = self.range
        return 0.0 if value is None else min(1.0, max(0.0, (value - low) / (high - low)))

    def value(self, share: float) -> float:
        return self.range[0] + (self.range[1] - self.range[0]) * share


def _with_initial_number(param: Any) -> Any:
    """Turns an `initial` that is a label into its place in the list."""
    labels, initial = (param.get(key) if isinstance(param, dict) else None for key in ("labels", "initial"))
    if not (isinstance(labels, list) and isinstance(initial, str) and not _NUMBER.fullmatch(initial)):
        return param
    if canonical(initial) not in (names := [canonical(str(label)) for label in labels]):
        raise ValueError(
            f"initial should be a label; got {quoted(initial)}{suggestion(canonical(initial), names)}"
        )
    return param | {"initial": names.index(canonical(initial))}


LabelledParam = Annotated[Param, Convert(_with_initial_number)]
