"""The steps from a project to a package. Nothing in the output folder changes until all have gone well."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from beatwell.errors import Refusal, escaped_path
from beatwell.packaging import layout
from beatwell.packs import load_project
from beatwell.project.model import Project

STEPS = 4
_TRIAL_SECONDS = 120
_LOG_LINES = 8
_SPEC = "from beatwell.packaging.freezing import main\nmain(DISTPATH)\n"


def check_output(folder: Path, project_folder: Path, force: bool) -> None:
    if not force and folder.exists() and any(folder.iterdir()):
        raise Refusal(f"{escaped_path(folder)} is not empty. To replace the package in it, add --force")
    for entry in layout.ENTRIES:
        if project_folder.resolve().is_relative_to(folder.resolve() / entry):
            raise Refusal(f"the package would replace the project itself, in {escaped_path(folder / entry)}")


def build(project: Project, project_folder: Path, folder: Path, on_step: Callable[[str], None]) -> None:
    """`on_step` is told of each of the STEPS as it begins."""
    if find_spec("PyInstaller") is None:
        raise Refusal(
            'packaging needs an extra: `pip install "beatwell[package]"`, or ".[package]" in a checkout'
        )
    home = next(each for each in (folder.resolve(), *folder.resolve().parents) if each.is_dir())
    with tempfile.TemporaryDirectory(prefix=".beatwell-", dir=home) as name:  # so that renames are enough
        scratch = Path(name)
        on_step("copying the project")
        copy_project(project, project_folder, scratch / layout.PROJECT)
        on_step("building the server, which takes about a minute")
        made = _freeze(scratch)
        (scratch / layout.PROJECT).rename(made / layout.PROJECT)
        (made / layout.GODOT_IGNORE).touch()
        on_step("trying it")
        _try_out(made)
        on_step("putting it in place")
        _replace(folder, made, scratch)


def copy_project(project: Project, source: Path, target: Path) -> None:
    """Only the files that it uses, since its folder may be the game's own. Links become copies."""
    (target / "config").mkdir(parents=True)
    for name in project.origin.files:
        if ".." in Path(name).parts or Path(name).anchor:
            raise Refusal(f"{escaped_path(name)} is outside the project's folder. Move or link it into there")
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, target / name)
    copied = load_project(target).origin
    if (copied.fingerprint, set(copied.files)) != (project.origin.fingerprint, set(project.origin.files)):
        raise Refusal("the project changed while it was being copied; try again")


def _freeze(scratch: Path) -> Path:
    (scratch / "server.spec").write_text(_SPEC)
    done = subprocess.run(
        [sys.executable, "-P", "-m", "PyInstaller", "--log-level", "ERROR", "server.spec"],
        cwd=scratch,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
    )
    if done.returncode:
        raise Refusal(f"the server could not be built: {_last_lines(done.stderr)}")
    return scratch / "dist" / layout.BUILT


def _try_out(package: Path) -> None:
    """Starting it with no device runs its renderer, pyo and the core, and loads the project."""
    command = [str(package / layout.PROGRAM), "serve", "--port", "0", "--output", "null", "--exit-on-eof"]
    try:
        done = subprocess.run(
            command, input="", capture_output=True, encoding="utf-8", errors="replace", timeout=_TRIAL_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise Refusal(f"the packaged server did not start within {_TRIAL_SECONDS} s") from None
    if done.returncode or not done.stdout.startswith("beatwell ready"):
        raise Refusal(f"the packaged server does not run: {_last_lines(done.stderr)}")


def _last_lines(log: str) -> str:
    return "\n".join(log.strip().splitlines()[-_LOG_LINES:])


def _replace(folder: Path, made: Path, scratch: Path) -> None:
    """Other files in the folder stay. If one step fails, as on Windows while it runs, all are undone."""
    folder.mkdir(parents=True, exist_ok=True)
    moves = [
        (folder / entry, scratch / f"old-{entry}") for entry in layout.ENTRIES if (folder / entry).exists()
    ]
    moves += [(made / entry, folder / entry) for entry in layout.ENTRIES]
    for count, (source, target) in enumerate(moves):
        try:
            source.rename(target)
        except BaseException:
            for earlier_source, earlier_target in reversed(moves[:count]):
                earlier_target.rename(earlier_source)
            raise
