"""The size, start-up time and memory of the stealth example's package."""

import subprocess
import tempfile
import time
from importlib.metadata import version
from pathlib import Path
from statistics import median

import psutil

from beatwell import DEFAULTS
from beatwell_client import launch
from benchmarks import released
from benchmarks.report import show
from support.servers import BEATWELL

EXAMPLE = DEFAULTS / "examples/stealth"
SILENT = ("--output", "null")


def seconds_until_ready(server, *flags):
    start = time.perf_counter()
    with launch(server, [*SILENT, *flags]):
        return time.perf_counter() - start


def megabytes_in_play(package):
    """Of all its processes, with shared pages counted once. The most that is seen in 5 s."""
    most = 0
    with launch(package, SILENT) as client:
        client.run_action("begin")
        client.sync()
        server = psutil.Process(client.process.pid)
        for _ in range(10):
            time.sleep(0.5)
            family = [server, *server.children(recursive=True)]
            most = max(most, sum(process.memory_full_info().pss for process in family))
    return most / 1e6


def megabytes_of(package):
    return sum(file.stat().st_size for file in package.rglob("*") if file.is_file()) / 1e6


def released_megabytes():
    """Of the release's package of its own stealth example. It is built once, and kept with the release."""
    package = released.FOLDER / "package"
    if not package.exists():
        pip = [released.python(), "-m", "pip", "install", "--quiet"]
        subprocess.run([*pip, f"pyinstaller=={version('pyinstaller')}"], check=True)
        command = [*released.program(), "package", released.FOLDER / "examples/stealth", "-o", package]
        subprocess.run(command, check=True, capture_output=True)
    return megabytes_of(package)


def measure():
    with tempfile.TemporaryDirectory() as name:
        package = Path(name)
        subprocess.run([*BEATWELL, "package", EXAMPLE, "-o", package], check=True, capture_output=True)
        size = megabytes_of(package)
        times = [
            (seconds_until_ready(package), seconds_until_ready(None, "--project", EXAMPLE)) for _ in range(5)
        ]
        memory = megabytes_in_play(package)
    packaged, installed = map(median, zip(*times, strict=True))
    ready = f"{packaged:.2f} s, or {packaged / installed:.2f} × an installed server's {installed:.2f} s"
    return [
        (
            "A package, without audio files",
            f"{size:.1f} MB",
            f"{released.COMMIT}'s {released_megabytes():.1f} MB",
        ),
        ("It is ready in", ready, "1.5 ×"),
        ("Its memory while it plays", f"{memory:.0f} MB", "200 MB"),
    ]


if __name__ == "__main__":
    show(measure())
