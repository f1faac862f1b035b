"""Beatwell: a realtime game audio server."""

import os
from pathlib import Path

__version__ = "0.2.0"

_PACKAGE = Path(__file__).resolve().parent

DEFAULTS = _PACKAGE / "defaults" if (_PACKAGE / "defaults").is_dir() else _PACKAGE.parents[1]
"""Holds `patches/`, `config/` and `clients/web/`: inside the wheel, or at the top of a checkout."""


def is_packaged() -> bool:
    """Whether this is a game's package on a player's machine, which sets the variable as it starts."""
    return bool(os.environ.get("BEATWELL_PACKAGED"))
