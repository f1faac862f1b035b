"""Builds the core whenever Beatwell is installed from source, or made into a wheel."""

import runpy
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_build = runpy.run_path(str(Path(__file__).with_name("build.py")))


class CoreHook(BuildHookInterface[Any]):
    def dependencies(self) -> list[str]:
        """The `ziglang` package is a C compiler. It is large, so only a machine with none asks for it."""
        return [] if _build["system_compiler"]() else ["ziglang>=0.13"]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        _build["build"]()
        system = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"py3-none-{system}")
        build_data["artifacts"].append("server/beatwell/renderer/built/*.*")
