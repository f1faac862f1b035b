"""Ableton Link. Only `switch` imports aalink, which is under the GPL, and only when Link is turned on."""

from functools import cache
from importlib.util import find_spec

from beatwell.errors import Refusal

NOT_INSTALLED = 'Ableton Link is an extra, as it is under the GPL. To get it: pip install "beatwell[link]"'


@cache
def is_installed() -> bool:
    return find_spec("aalink") is not None


def check_installed() -> None:
    if not is_installed():
        raise Refusal(NOT_INSTALLED)
