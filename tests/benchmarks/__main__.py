"""Runs every benchmark but the soak, which `--soak` adds, and prints the table of docs/performance.md."""

import sys
from importlib import import_module

from benchmarks.report import show

NAMES = [
    "voices",
    "emitters",
    "songs",
    "offline",
    "device",
    "live",
    "recovery",
    "files",
    "fixture",
    "package",
    "console",
    "rig",
]

if __name__ == "__main__":
    show([("Measure", "Result", "Target"), ("---",) * 3])
    for name in NAMES + ["soak"] * ("--soak" in sys.argv):
        show(import_module(f"benchmarks.{name}").measure())
