"""Loads the C core. Its functions and structures are described in server/core/core.h."""

import sys
from pathlib import Path
from typing import Any

from beatwell.errors import Refusal

try:
    from beatwell.renderer.built.declarations import ffi
except ImportError:
    raise Refusal("Beatwell's core has not been built. In a checkout, run `pip install -e .`") from None

__all__ = ["ffi", "lib", "load"]

_SUFFIX = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")


def load(name: str) -> Any:
    return ffi.dlopen(str(Path(__file__).with_name("built") / (name + _SUFFIX)))


_baseline = load("core")
lib = load("core_avx2") if _baseline.bw_has_wide_vectors() else _baseline
"""Both give the same samples."""
