"""Arguments as people type them, in a cue sheet or on the command line."""

import re
import shlex

from beatwell.errors import Refusal, is_plain_text, quoted

_NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE | re.ASCII)
_UP_TO_COMMENT = re.compile(r"""(?:\\.|"(?:\\.|[^"\\])*"|'[^']*'|(?<=\S)#\d|[^#])*""")
_UNDECODED = re.compile("[\0\udc80-\udcff]")
_WORD_PROCESSOR = str.maketrans("“”\xa0−", '"" -')


class NumberOrName(float):
    """A word such as 1e3 or nan, which a project may also have as a name."""

    def __init__(self, word: str) -> None:
        self.word = word


def straightened(text: str) -> str:
    """With plain quotes, spaces and minus signs in place of a word processor's."""
    return text if text.isascii() else text.translate(_WORD_PROCESSOR)


def words_of(text: str) -> list[str]:
    """Quotes hold a word together, and # begins a comment, but not in c#4. There is always a first word."""
    if "#" in text or '"' in text or "'" in text:
        try:
            words = shlex.split(_UP_TO_COMMENT.findall(text)[0])
        except ValueError:
            raise Refusal("a quote is not closed") from None
    else:
        words = text.split()
    if not is_plain_text(joined := "".join(words)):
        if _UNDECODED.search(joined):
            raise Refusal("not UTF-8 text; save the sheet as UTF-8")
        unseen = next(character for character in joined if not is_plain_text(character))
        raise Refusal(f"remove the invisible character {quoted(unseen)}")
    return words or [""]


def value_of(word: str) -> str | float:
    """A number if it looks like one."""
    if word.removeprefix("-").replace(".", "", 1).isdecimal() and word.isascii():
        return float(word)
    if not _NUMBER.fullmatch(word):
        return word
    return float(word) if word[0] in "+-" else NumberOrName(word)


def split_line(text: str) -> tuple[str, list[str | float]]:
    """The address and arguments of a command in a project's YAML."""
    address, *words = words_of(straightened(text))
    if not address.startswith("/"):
        raise Refusal(f"expected a command, such as /play door, got {quoted(text)}")
    return address, [value_of(word) for word in words]
