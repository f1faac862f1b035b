"""Arguments as people type them, in a cue sheet or on the command line."""

import re

_NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE | re.ASCII)


def value_of(word: str) -> str | float:
    """A number if it looks like one."""
    return float(word) if _NUMBER.fullmatch(word) else word
