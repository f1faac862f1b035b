"""Windows Python under Wine, as .ci/toolchains installs it, with Beatwell's Windows wheel."""

import os
import subprocess
import sys
from pathlib import Path

from beatwell import DEFAULTS
from support.programs import need, need_module

PATIENCE_SECONDS = 240
# pip judges a requirement's markers by this machine, so what only Windows needs is named here.
_WINDOWS_ONLY = ["colorama"]


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Windows:
    def __init__(self, folder, *more_packages):
        """Builds the wheel, and installs it in `folder`."""
        self._python = need("windows-python")
        need_module("ziglang")
        self.folder = folder
        pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
        subprocess.run([sys.executable, DEFAULTS / "server/core/wheels.py", folder, "windows"], check=True)
        (wheel,) = folder.glob("beatwell-*-win_amd64.whl")
        platform = ["--platform", "win_amd64", "--python-version", "3.11", "--only-binary=:all:"]
        packages = [wheel, "pytest", *_WINDOWS_ONLY, *more_packages]
        subprocess.run([*pip, "install", *platform, "--target", folder / "site", *packages], check=True)

    def environment(self, base=os.environ):
        own = {
            "PYTHONPATH": self.folder / "site",
            "BEATWELL_STATE_DIR": base.get("BEATWELL_STATE_DIR", self.folder),
            "BEATWELL_CACHE_DIR": self.folder / "cache",
        }
        return {**base, **{name: windows_path(path) for name, path in own.items()}}

    def start(self, *args, env=os.environ, **popen):
        """Python will not start under Wine with a file as a standard stream, so all three are pipes."""
        return subprocess.Popen(
            [self._python, *(windows_path(arg) if isinstance(arg, Path) else str(arg) for arg in args)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=self.environment(env),
            encoding="utf-8",
            errors="replace",
            **popen,
        )

    def run(self, *args, **options):
        """Gives what it printed. It must exit 0."""
        with self.start(*args, **options) as process:
            try:
                printed, _ = process.communicate(timeout=PATIENCE_SECONDS)
            finally:
                process.kill()
        assert process.returncode == 0, printed
        return printed

    def registry(self, *args):
        return subprocess.check_output([need("windows"), "reg", *args], text=True, errors="replace")
