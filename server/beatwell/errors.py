"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches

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
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in whole[:most]) + "..." * (
        len(whole) > most
    )


def escaped_path(path: object) -> str:
    return escaped(path, 400)


def is_plain_text(text: str) -> bool:
    """It has no control characters. Some scripts need joiners, or a space of their own."""
    return text.isprintable() or text.translate(_ALSO_TEXT).isprintable()


def suggestion(wrong: str, known: Iterable[str]) -> str:
    near = get_close_matches(wrong[:60], list(known), n=1)
    return f" (did you mean {escaped(near[0], 128)}?)" if near else ""
