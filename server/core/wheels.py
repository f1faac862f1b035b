"""Builds a wheel for each platform: `python server/core/wheels.py FOLDER [PLATFORM...]`."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

_HERE = Path(__file__).resolve().parent


def main(folder: str, *names: str) -> None:
    for name in names or runpy.run_path(str(_HERE / "build.py"))["TARGETS"]:
        subprocess.run(
            [
                sys.executable,
                "-m",
                "hatchling",
                "build",
                "--target",
                "wheel",
                "--directory",
                Path(folder).resolve(),
            ],
            cwd=_HERE.parents[1],
            env=os.environ | {"BEATWELL_TARGET": name},
            check=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
