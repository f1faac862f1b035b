"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class Refusal(Exception):
    """Input that was turned down, with nothing changed. Its text names the cause."""


def quoted(value: object) -> str:
    """A user's value for a message: short, on one line, with control characters escaped."""
    text = repr(value[:200] if isinstance(value, str | bytes | list) else value)
    return text if len(text) <= 60 else text[:57] + "..."


def escaped(text: str) -> str:
    """The same without the quotes, for an address or a key."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text[:60]) + "..." * (len(text) > 60)


def suggestion(wrong: str, known: Iterable[str]) -> str:
    near = get_close_matches(wrong[:60], list(known), n=1)
    return f" (did you mean {near[0]}?)" if near else ""
