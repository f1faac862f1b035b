"""The optional parts of Beatwell, and how to install each."""

import sys
from functools import cache
from importlib.util import find_spec

from beatwell.errors import Refusal

_EXTRAS = {
    "link": ("aalink", "Ableton Link, whose library is under the GPL,"),
    "midi": ("supriya_midi", "MIDI"),
    "package": ("PyInstaller", "packaging"),
    "plot": ("matplotlib", "plotting"),
}


@cache
def missing_extra(name: str) -> str | None:
    """How to install that extra, or None if it is installed."""
    module, feature = _EXTRAS[name]
    if find_spec(module):
        return None
    if getattr(sys, "frozen", False):
        return f"{feature} is left out of a package"
    return f'{feature} needs an extra: run `pip install ".[{name}]"` in a checkout of Beatwell'


def require_extra(name: str) -> None:
    if advice := missing_extra(name):
        raise Refusal(advice)
