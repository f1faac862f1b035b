"""Arguments as people type them, in a cue sheet or on the command line."""

import re
import shlex

from beatwell.errors import Refusal, is_plain_text

_NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE | re.ASCII)
_WORD_PROCESSOR = str.maketrans("“”\xa0−", '"" -')


def straightened(text: str) -> str:
    """With plain quotes, spaces and minus signs in place of a word processor's."""
    return text if text.isascii() else text.translate(_WORD_PROCESSOR)


def words_of(text: str) -> list[str]:
    """Quotes hold a word together, and # begins a comment. There is always a first word."""
    if "#" in text or '"' in text or "'" in text:
        try:
            words = shlex.split(text, comments=True)
        except ValueError:
            raise Refusal("a quote is not closed") from None
    else:
        words = text.split()
    if not is_plain_text("".join(words)):
        raise Refusal("not UTF-8 text; save the sheet as UTF-8")
    return words or [""]


def value_of(word: str) -> str | float:
    """A number if it looks like one."""
    return float(word) if _NUMBER.fullmatch(word) else word
