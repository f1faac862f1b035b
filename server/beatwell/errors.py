"""The one error that users are meant to see."""

from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from typing import TypeVar
from unicodedata import normalize

T = TypeVar("T")

_FINDINGS_SHOWN = 20
_ALSO_TEXT = dict.fromkeys(map(ord, "\u200c\u200d\xa0\u3000"))


class Refusal(Exception):
    """Input that was turned down, with nothing changed. Its text names the cause."""


def quoted(value: object) -> str:
    """A user's value for a message: short, on one line, with control characters escaped."""
    text = repr(value[:200] if isinstance(value, str | bytes | list) else value)
    return text if len(text) <= 60 else text[:57] + "..."


def escaped(text: object, most: int = 60) -> str:
    """The same without the quotes, for an address or a key."""
    whole = str(text)
    shown = "".join(c if is_plain_text(c) else repr(c)[1:-1] for c in whole[:most])
    return shown + "..." * (len(whole) > most)


def escaped_lines(text: str) -> str:
    """For all that is printed or logged: whatever it holds, it cannot move a terminal's cursor."""
    return "\n".join(escaped(line, len(line)) for line in text.split("\n"))


def escaped_path(path: object) -> str:
    return escaped(path, 400)


def first_lines(findings: Sequence[T], worded: Callable[[T], str] = str) -> str:
    """A line for each of the first few, and a count of the rest."""
    lines = list(map(worded, findings[:_FINDINGS_SHOWN]))
    if len(findings) > _FINDINGS_SHOWN:
        lines.append(f"and {len(findings) - _FINDINGS_SHOWN:,} more")
    return "\n".join(lines)


def is_plain_text(text: str) -> bool:
    """It has no control characters. Some scripts need joiners, or a space of their own."""
    return text.isprintable() or text.translate(_ALSO_TEXT).isprintable()


def suggestion(wrong: str, known: Iterable[str]) -> str:
    near = get_close_matches(normalize("NFKC", wrong[:60]), list(known), n=1)
    return f" (did you mean {escaped(near[0], 128)}?)" if near else ""
