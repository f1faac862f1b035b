"""The entry point of a package. It is the `beatwell` command, and also the Python of the server's workers."""

import ctypes.util
import os
import runpy
import sys
from pathlib import Path

from beatwell.packaging.layout import PROJECT, RUNTIME

_COMMANDS = ("serve", "send", "devices", "calibrate")
"""The commands that a player's machine has a use for."""

_AS_PYTHON = ["-P", "-m"]
"""How the server starts a module in a process of its own."""


def _find_libraries_in(runtime: Path) -> None:
    """On Linux, sounddevice looks for PortAudio only among the system's libraries.

    The whole name must match, since Unity puts a .meta file beside each library.
    """
    find_on_system = ctypes.util.find_library
    ctypes.util.find_library = lambda name: (
        str(next(runtime.glob(f"lib{name}.so.[0-9]"), "")) or find_on_system(name)
    )


def main() -> None:
    os.environ["BEATWELL_PACKAGED"] = "1"
    home = Path(sys.executable).resolve().parent
    _find_libraries_in(home / RUNTIME)
    if sys.argv[1:3] == _AS_PYTHON:
        del sys.argv[:3]
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
        return

    from beatwell import cli

    cli.COMMANDS[:] = _COMMANDS
    cli.main.help = "Beatwell: the audio server of a game. `serve` plays the project beside this program."
    cli.main(prog_name="beatwell", default_map={"serve": {"folder": str(home / PROJECT)}})


if __name__ == "__main__":
    main()
