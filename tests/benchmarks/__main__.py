"""Prints the figures of docs/performance.md, of the benchmarks named or else all. `--soak` adds the soak."""

import sys
from importlib import import_module

from benchmarks.report import show

NAMES = [
    "voices",
    "intake",
    "emitters",
    "containers",
    "songs",
    "loops",
    "offline",
    "mixer",
    "device",
    "startup",
    "live",
    "recovery",
    "files",
    "languages",
    "rhythm",
    "cold_start",
    "fixture",
    "package",
    "engines",
    "console",
    "rig",
]

if __name__ == "__main__":
    show([("Measure", "Result", "Target"), ("---",) * 3])
    named = [word for word in sys.argv[1:] if not word.startswith("--")]
    for name in (named or NAMES) + ["soak"] * ("--soak" in sys.argv):
        show(import_module(f"benchmarks.{name}").measure())
