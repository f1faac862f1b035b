"""The steps from a project to a package. Nothing in the output folder changes until all have gone well."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from hashlib import file_digest
from pathlib import Path

from beatwell import __version__
from beatwell.errors import Refusal, escaped_path
from beatwell.extras import require_extra
from beatwell.packaging import layout
from beatwell.packs import load_project
from beatwell.project.model import Project
from beatwell.takes.drafts import check_outputs

STEPS = 4
_TRIAL_SECONDS = 120
_LOG_LINES = 8
_NATIVE_START = {"win32": b"MZ", "darwin": b"\xcf\xfa\xed\xfe"}.get(sys.platform, b"\x7fELF")
"""The first bytes of a program for this platform."""
_SPEC = "from beatwell.packaging.freezing import main\nmain(DISTPATH)\n"


def check_output(folder: Path, project: Project, project_folder: Path, force: bool) -> None:
    if not force and folder.exists() and any(folder.iterdir()):
        raise Refusal(
            f"{escaped_path(folder)} is not empty. To put a package in it, or replace one, add --force"
        )
    entries = [folder / entry for entry in layout.ENTRIES if entry != layout.GODOT_IGNORE]
    check_outputs(entries, project, project_folder, why_kept=_why_kept)


def _is_package(folder: Path) -> bool:
    return (folder / layout.NOTICES).is_file() and (folder / layout.RUNTIME / "beatwell").is_dir()


def _program_in(package: Path) -> Path | None:
    return next((package / name for name in layout.PROGRAMS if (package / name).is_file()), None)


def _why_kept(entry: Path) -> str | None:
    """An entry is replaced only if it is part of a package, and holds no work of the user's."""
    package = entry.parent
    if not _is_package(package):
        return "is not part of a package, so it is not replaced. Choose another folder"
    if entry.name == layout.PROJECT and (package / layout.HASHES).exists():
        packaged = json.loads((package / layout.HASHES).read_bytes())
        for name, digest in _hashes(entry).items():
            if packaged.get(name) != digest:
                return f"has {escaped_path(name)}, which was added or edited there. Move it out, or delete it"
    return None


def _hashes(project_folder: Path) -> dict[str, str]:
    """Of all its files, except those that engines and file managers put beside them."""
    hashes = {}
    for file in project_folder.rglob("[!.]*"):
        if file.is_file() and file.suffix not in (".meta", ".import", ".db", ".ini"):
            with file.open("rb") as content:
                hashes[file.relative_to(project_folder).as_posix()] = file_digest(
                    content, "sha256"
                ).hexdigest()
    return hashes


def build(
    project: Project, project_folder: Path, folder: Path, server: Path | None, on_step: Callable[[str], None]
) -> None:
    """Calls `on_step` as each of the STEPS begins. `server` is a package to copy the server from."""
    home = next(each for each in (folder.resolve(), *folder.resolve().parents) if each.is_dir())
    with tempfile.TemporaryDirectory(prefix=".beatwell-", dir=home) as name:  # so that renames are enough
        scratch = Path(name)
        on_step("copying the project")
        copy_project(project, project_folder, scratch / layout.PROJECT)
        on_step("copying the server" if server else "building the server, which takes about a minute")
        made = _copy_server(server, scratch) if server else _freeze(scratch)
        (scratch / layout.PROJECT).rename(made / layout.PROJECT)
        (made / layout.HASHES).write_text(json.dumps(_hashes(made / layout.PROJECT)), "utf-8")
        (made / layout.GODOT_IGNORE).touch()
        program = _native_program(made)
        on_step("trying it" if program else "not trying it, as it is for another platform")
        if program:
            _try_out(program)
        on_step("putting it in place")
        check_output(folder, project, project_folder, force=True)  # again, since a build takes a while
        _replace(folder, made, scratch)


def copy_project(project: Project, source: Path, target: Path) -> None:
    """Copies only the files that the project uses, as its folder may be the game's. Links become copies."""
    for name in ("config", *(language.folder for language in project.languages.values())):
        (target / name).mkdir(parents=True)
    for name in project.origin.files:
        if ".." in Path(name).parts or Path(name).anchor:
            raise Refusal(f"{escaped_path(name)} is outside the project's folder. Move or link it into there")
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, target / name)
    copied = load_project(target).origin
    if (copied.fingerprint, set(copied.files)) != (project.origin.fingerprint, set(project.origin.files)):
        raise Refusal("the project changed while it was being copied; try again")


def _copy_server(package: Path, scratch: Path) -> Path:
    if not (_is_package(package) and (program := _program_in(package))):
        raise Refusal(f"{escaped_path(package)} is not a folder that `beatwell package` made")
    if f"Beatwell {__version__},".encode() not in (package / layout.NOTICES).read_bytes():
        raise Refusal(f"{escaped_path(package)} is not of Beatwell {__version__}. Make it again")
    made = scratch / layout.BUILT
    without_unitys_files = shutil.ignore_patterns("*.meta")
    shutil.copytree(package / layout.RUNTIME, made / layout.RUNTIME, ignore=without_unitys_files)
    shutil.copy(package / layout.NOTICES, made)
    shutil.copy(program, made)
    (made / program.name).chmod(0o755)  # which a zip file or Windows may have lost on its way here
    return made


def _freeze(scratch: Path) -> Path:
    require_extra("package")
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


def _native_program(package: Path) -> Path | None:
    program = _program_in(package)
    return program if program and program.read_bytes().startswith(_NATIVE_START) else None


def _try_out(program: Path) -> None:
    """Starts the package with no device, which runs its renderer, pyo and the core, and loads the project."""
    command = [str(program), "serve", "--port", "0", "--output", "null", "--exit-on-eof"]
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
    """Swaps in the new entries. If a rename fails, as on Windows while the server runs, all are undone."""
    folder.mkdir(parents=True, exist_ok=True)
    entries = [each for each in layout.ENTRIES if each != layout.GODOT_IGNORE or not (folder / each).exists()]
    moves = [(folder / entry, scratch / f"old-{entry}") for entry in entries if (folder / entry).exists()]
    moves += [(made / entry, folder / entry) for entry in entries if (made / entry).exists()]
    for count, (source, target) in enumerate(moves):
        try:
            source.rename(target)
        except BaseException:
            for earlier_source, earlier_target in reversed(moves[:count]):
                earlier_target.rename(earlier_source)
            raise
