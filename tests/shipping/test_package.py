"""`beatwell package`, and games that launch what it makes."""

import ctypes
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import psutil
import pytest
import soundfile
from click.testing import CliRunner

from beatwell.cli import main
from beatwell.errors import Refusal
from beatwell.packaging.building import copy_project
from beatwell.packaging.elf import compacted
from beatwell.packaging.notices import notices
from beatwell.packs import load_project
from beatwell_client import launch
from shipping.conftest import EXAMPLE, foreign_package
from support import songs
from support.processes import assert_all_end
from support.rendering import write_project
from support.servers import Wire
from support.sound_servers import Pulse

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it looks at Linux libraries")


@pytest.fixture
def no_python(monkeypatch, tmp_path):
    """A PATH with nothing on it but the engines."""
    folder = tmp_path / "path"
    folder.mkdir()
    for name in ("godot4", "dotnet"):
        if path := shutil.which(name):
            (folder / name).symlink_to(path)
    return lambda: monkeypatch.setenv("PATH", str(folder))


def stamps(folder):
    return {file: file.stat().st_mtime_ns for file in (folder, *folder.rglob("*"))}


def package_of(project, folder, *flags):
    return CliRunner().invoke(main, ["package", str(project), "-o", str(folder), *flags])


def test_it_shows_its_steps_and_replaces_only_a_package(packaging):
    done, folder = packaging
    assert re.findall(r"^(\d)/4 ", done.stderr, re.MULTILINE) == list("1234")
    names = {".gdignore", "NOTICES.txt", "beatwell", "game.txt", "project", "runtime"}
    assert {file.name for file in folder.iterdir()} == names
    assert not (folder / "project/config/stale.yaml").exists()
    assert "List the audio outputs" in subprocess.check_output([folder / "beatwell", "--help"], text=True)
    assert not any(file.is_symlink() for file in folder.rglob("*")), "zipping would spoil a link"


def test_it_sounds_as_the_installed_server_does_and_writes_nothing_into_itself(package, tmp_path, no_python):
    def take(name, server, *flags):
        with launch(server, ["--output", "stepped", "--record", tmp_path / name, *flags]) as client:
            client.run_action("begin")
            client.run_action("go inside")
            client.step(2)
        return soundfile.read(tmp_path / name)[0]

    before, installed = stamps(package), take("installed.wav", None, "--project", EXAMPLE)
    no_python()
    assert np.abs(installed).max() > 0.05
    assert np.array_equal(take("packaged.wav", package), installed)
    assert stamps(package) == before


def test_its_workers_decode_and_reload_and_its_console_is_served(package, tmp_path, no_python):
    samples = tmp_path / "mod/samples"
    samples.mkdir(parents=True)
    soundfile.write(samples / "tone.ogg", 0.5 * np.sin(np.arange(22_050) * 2 * np.pi / 50), 22_050)
    no_python()
    flags = ["--http", "--output", "stepped", "--project", samples.parent, "--record", tmp_path / "take.wav"]
    with launch(package, flags, timeout_seconds=30) as client:
        client.play("tone")
        client.step(1)
        (samples.parent / "config").mkdir()
        (samples.parent / "config/broken.yaml").write_text("version: 1\nsound: {}\n")
        Wire(client.port).until(lambda status: "broken.yaml" in (status["project_error"] or ""))
        with urlopen(f"http://127.0.0.1:{client.port}/web/client/beatwell.js") as page:
            assert b"class Client" in page.read()
    spectrum = np.abs(np.fft.rfft(soundfile.read(tmp_path / "take.wav")[0][:48_000, 0]))
    assert spectrum.argmax() == 441


def test_among_unitys_files_it_waits_for_a_device_and_plays_with_its_own_portaudio(
    package, tmp_path, monkeypatch
):
    package = shutil.copytree(package, tmp_path / "StreamingAssets", copy_function=os.link)
    for path in list(package.rglob("*")):
        path.with_name(path.name + ".meta").write_text("fileFormatVersion: 2\n")
    with Pulse(tmp_path) as pulse:
        for name, value in pulse.env.items():
            monkeypatch.setenv(name, value)
        with launch(package) as client:
            assert client.process.output == "null"
            pulse.start()
            Wire(client.port).until(lambda status: status["output"] == "device" and status["output_ok"])
            client.run_action("begin")
            Wire(client.port).until(lambda status: status["voices"] and not status["file_errors"])
            family = psutil.Process(client.process.pid).children()
            mapped = {each.path for child in family for each in child.memory_maps()}
    assert str(package / "runtime/libportaudio.so.2") in mapped
    assert not [path for path in mapped if path.startswith((sys.prefix, sys.base_prefix + "/lib/python"))]


@pytest.mark.parametrize("run_script", ["godot4", "dotnet"], indirect=True)
def test_a_game_launches_it_plays_and_is_killed_and_no_process_is_left(
    package, no_python, request, run_script
):
    no_python()
    game = request.getfixturevalue("game")
    assert game.call("launch", package, "--output", "null") is True
    game.wait("server_found")
    game.call("run_action", "begin")
    game.wait("beat_heard", 1)
    game.call("run_action", "spotted")
    game.wait("sound_played", "alarm")
    family = psutil.Process(game.program.process.pid).children(recursive=True)
    assert len(family) >= 2 and {process.exe() for process in family} == {str(package / "beatwell")}
    game.program.process.kill()
    assert_all_end(family)


def test_the_notices_name_all_that_it_holds_and_lgpl_code_is_in_files_of_its_own(package):
    text = (package / "NOTICES.txt").read_text(encoding="utf-8")
    listing = text.split("====")[0]
    for name in ("Python", "numpy", "pyo", "zeroconf", "soundfile", "soxr", "aiohttp", "pydantic"):
        assert re.search(rf"^{name} \d", listing, re.MULTILINE) and f"==== {name} " in text
    for name in ("Signalsmith Stretch", "nanobind", "libsoxr", r"pyo3 \d", r"jiter \d", r"notify \d"):
        assert re.search(rf"^    with {name}", listing, re.MULTILINE)
    libraries = [file.name for file in package.rglob("lib*.so*")]
    assert len(libraries) > 10 and all(name in listing for name in libraries)
    assert "not known" not in listing and "GNU LESSER GENERAL PUBLIC LICENSE" in text
    assert not re.search(r"readline|gdbm|libdb|aalink|supriya|; GPL(?!.*exception)", listing)
    for name in ("pyo", "zeroconf", "soxr"):
        assert (package / "runtime" / name / "__init__.pyc").is_file()


@pytest.mark.parametrize(
    ("flags", "told"),
    [(["--link"], "under the GPL"), (["--midi-in", "keys"], "MIDI is left out of a package")],
)
def test_what_needs_a_copyleft_library_is_left_out_and_says_so(package, flags, told):
    assert not [*package.rglob("*aalink*"), *package.rglob("*supriya*")]
    command = [package / "beatwell", "serve", "--port", "0", "--output", "null", "--exit-on-eof", *flags]
    done = subprocess.run(command, input="", capture_output=True, text=True)
    assert told in done.stderr and "Traceback" not in done.stderr


def test_zeroconf_loads_without_its_extensions(package):
    assert not [*package.glob("runtime/zeroconf/**/*.so")]
    assert subprocess.run([package / "beatwell", "-P", "-m", "zeroconf.asyncio"]).returncode == 0


def test_a_replaced_lgpl_module_is_the_one_that_runs(package, tmp_path):
    copy = shutil.copytree(package, tmp_path / "copy", copy_function=os.link)
    (copy / "runtime/pyo/__init__.py").write_text("raise SystemExit('this is my own pyo')")
    command = [copy / "beatwell", "serve", "--port", "0", "--output", "stepped", "--exit-on-eof"]
    assert "this is my own pyo" in subprocess.run(command, input="", capture_output=True, text=True).stderr


def test_the_server_of_an_earlier_package_takes_another_project(package, tmp_path, no_python):
    project = write_project(tmp_path / "game", "sounds: {own: {layers: [{tone: sine, seconds: 0.1}]}}")
    result = package_of(project, tmp_path / "out", "--server", package)
    assert result.exit_code == 0 and "3/4 trying it" in result.output
    no_python()
    with launch(tmp_path / "out", ["--output", "stepped"], timeout_seconds=30) as client:
        assert "own" in client.names("sounds") and "alarm" not in client.names("sounds")


def test_a_server_for_another_platform_is_copied_untried_if_it_is_of_this_version(tmp_path):
    project = write_project(tmp_path / "game", "")
    windows = foreign_package(tmp_path / "windows", "beatwell.exe")
    assert "not trying it" in package_of(project, tmp_path / "out", "--server", windows).output
    names = {".gdignore", "NOTICES.txt", "beatwell.exe", "project", "runtime"}
    assert {file.name for file in (tmp_path / "out").iterdir()} == names
    assert "is not a folder that" in package_of(project, tmp_path / "new", "--server", project).output
    (windows / "NOTICES.txt").write_text("This folder holds Beatwell 0.1.0, with")
    assert "Make it again" in package_of(project, tmp_path / "new", "--server", windows).output
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("folder", "ignored"), [("game/a/sound", "game/a/sound"), ("game", "game/samples"), ("sound", None)]
)
def test_init_hides_its_samples_from_godot_and_nothing_of_the_game(tmp_path, folder, ignored):
    (tmp_path / "game").mkdir()
    (tmp_path / "game/project.godot").touch()
    assert CliRunner().invoke(main, ["init", str(tmp_path / folder)]).exit_code == 0
    assert [file.parent for file in tmp_path.rglob(".gdignore")] == ([tmp_path / ignored] if ignored else [])


def test_a_python_package_under_the_gpl_is_refused(tmp_path, monkeypatch):
    (tmp_path / "strict-1.0.dist-info").mkdir()
    (tmp_path / "strict-1.0.dist-info/METADATA").write_text("Name: strict\nVersion: 1.0\nLicense: GPLv3\n")
    (tmp_path / "strict-1.0.dist-info/RECORD").write_text("strict.py,,\n")
    (tmp_path / "strict.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(Refusal, match=r"strict 1\.0 is under the GPLv3"):
        notices([("strict", str(tmp_path / "strict.py"))])


def test_a_compacted_library_is_smaller_and_still_loads(tmp_path):
    library = next(Path(find_spec("pyo").origin).parents[1].glob("pyo.libs/liblo-*"))
    (tmp_path / "copy.so").write_bytes(compacted(library.read_bytes()))
    assert (tmp_path / "copy.so").stat().st_size < library.stat().st_size
    assert ctypes.CDLL(str(tmp_path / "copy.so")).lo_pattern_match(b"/beat", b"/b*") == 1
    assert compacted(b"INPUT(libc.so.6)") == b"INPUT(libc.so.6)"


@pytest.mark.parametrize(
    ("name", "content", "told"),
    [
        ("config/game.yaml", "version: 1\nsound: {}\n", "game.yaml:2"),
        ("samples/door.wav", "not audio", "door.wav"),
        ("config/game.yaml", "version: 1\nsounds: {door: {file: ../door.wav}}\n", "outside the project"),
    ],
)
def test_a_project_that_fails_check_or_cannot_be_copied_is_not_packaged(tmp_path, name, content, told):
    soundfile.write(tmp_path / "door.wav", np.ones(100) / 2, 48_000)
    (tmp_path / "game" / name).parent.mkdir(parents=True)
    (tmp_path / "game" / name).write_text(content)
    before = set(tmp_path.rglob("*"))
    result = package_of(tmp_path / "game", tmp_path / "out/sound")
    assert result.exit_code == 1 and told in result.output
    assert set(tmp_path.rglob("*")) == before


def test_every_kind_of_file_that_a_project_plays_is_copied_and_no_other(tmp_path):
    game, used = tmp_path / "game", ["samples/door.wav", "sfx/step-1.wav", "sfx/step-2.wav", "band.wav"]
    for name in [*used, "unused.wav"]:
        (game / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(game / name, np.ones(48_000) / 4, 48_000)
    (game / "band.wav").rename(tmp_path / "elsewhere.wav")
    (game / "band.wav").symlink_to(tmp_path / "elsewhere.wav")
    midi = {"song.mid": songs.midi_file(songs.track(*songs.note(0, 1, 60)))}
    more = "  other: {id: 101, bpm: 120, file: band.wav}\n"
    songs.song_project(game, "midi: song.mid", midi, more)
    (game / "patches/steps.yaml").write_text("version: 1\nsounds: {step: {file: sfx/step-*.wav}}\n")
    copy_project(load_project(game), game, tmp_path / "copy")
    copies = [file for file in (tmp_path / "copy").rglob("*.*") if file.suffix != ".yaml"]
    assert {file.relative_to(tmp_path / "copy").as_posix() for file in copies} == {*used, *midi}
    assert not any(file.is_symlink() for file in copies)


def test_a_folder_in_use_is_left_untouched_and_the_project_is_never_replaced(tmp_path):
    project = shutil.copytree(EXAMPLE, tmp_path / "project")
    before = stamps(tmp_path)
    assert "add --force" in package_of(EXAMPLE, tmp_path).output
    assert "is a folder with the project's files" in package_of(project, tmp_path, "--force").output
    assert stamps(tmp_path) == before
