"""Builds the core whenever Beatwell is installed from source, or made into a wheel.

$BEATWELL_TARGET names the platform of the wheel, if it is not this machine's.
"""

import os
import runpy
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_build = runpy.run_path(str(Path(__file__).with_name("build.py")))
_target = _build["TARGETS"][name] if (name := os.environ.get("BEATWELL_TARGET")) else None


class CoreHook(BuildHookInterface[Any]):
    def dependencies(self) -> list[str]:
        """The `ziglang` package is a C compiler. It is large, so it is asked for only when it is needed."""
        return ["ziglang>=0.13"] if _target or not _build["system_compiler"]() else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        own_tag = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"py3-none-{_target.wheel_tag if _target else own_tag}")
        if version == "editable":
            _build["build"]()
        else:
            self._built = TemporaryDirectory()  # so that the checkout keeps its own core
            _build["build"](Path(self._built.name), _target)
            build_data["force_include"][self._built.name] = "beatwell/renderer/built"
