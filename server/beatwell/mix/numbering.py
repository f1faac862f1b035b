"""The core knows only numbers. A name keeps its number through every edit, so what sounds keeps its place."""

from beatwell.errors import Refusal


class Numbering(dict[str, int]):
    """Looking a name up gives it a number."""

    def __init__(self, noun: str, most: int) -> None:
        self._noun = noun
        self._most = most

    def __missing__(self, name: str) -> int:
        if len(self) >= self._most:
            raise Refusal(f"this server has used all its {self._most:,} {self._noun}; restart it")
        self[name] = number = len(self)
        return number
