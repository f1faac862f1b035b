"""Beatwell: a realtime game audio server."""

from pathlib import Path

__version__ = "0.2.0"

_PACKAGE = Path(__file__).resolve().parent

DEFAULTS = _PACKAGE / "defaults" if (_PACKAGE / "defaults").is_dir() else _PACKAGE.parents[1]
"""Holds `patches/`, `config/` and `clients/web/`: inside the wheel, or at the top of a checkout."""
