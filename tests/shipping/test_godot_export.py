"""The example Godot project: in the headless editor, exported, and run from its pack."""

import plistlib
import zipfile
from contextlib import closing

import pytest
import soundfile

from shipping.conftest import foreign_package
from support.listening import rms
from support.processes import assert_all_end, servers_of
from support.programs import need
from support.servers import Wire

MACOS_PRESET = """[preset.0]
name="macOS"
platform="macOS"
runnable=true
export_filter="all_resources"
include_filter=""
exclude_filter=""
export_path=""
[preset.0.options]
custom_template/release="{template}"
application/bundle_identifier="org.example.game"
binary_format/architecture="x86_64"
codesign/codesign=0
"""


def set_up(folder, old, new):
    settings = folder / "project.godot"
    assert old in settings.read_text()
    settings.write_text(settings.read_text().replace(old, new))


def test_the_editor_lists_previews_and_checks_the_projects_sounds(godot, unpackaged, tmp_path):
    (tmp_path / "addons/probe").mkdir()
    (tmp_path / "tests/editor.gd").rename(tmp_path / "addons/probe/editor.gd")
    (tmp_path / "addons/probe/plugin.cfg").write_text('[plugin]\nname="Probe"\nscript="editor.gd"\n')
    set_up(tmp_path, 'plugin.cfg"', 'plugin.cfg", "res://addons/probe/plugin.cfg"')
    said = [line[2:] for line in godot("--editor").lines() if line.startswith("> ")]
    assert set(said[:7]) == {
        "BeatwellPlayer Node true",
        *(
            f"Beatwell{kind}{space} Node{space} true"
            for kind in ("Player", "Listener")
            for space in ("2D", "3D")
        ),
        *(f"BeatwellArea{space} Area{space} true" for space in ("2D", "3D")),
    }
    assert said[7:] == [
        'The Beatwell project has no sound named "blipp". Did you mean "blip"?',
        "chose hum[]",
        'heard ["hum"]',
        "the saved sound is known",
    ]


def test_an_export_of_selected_scenes_plays_and_outlives_its_server(
    godot, launch, package, unpackaged, tmp_path, tmp_path_factory, monkeypatch
):
    out = tmp_path_factory.mktemp("Mein Spiel")
    flags = f'server_flags=PackedStringArray("--output", "null", "--record", "{out}/take.wav")'
    set_up(tmp_path, "[beatwell]\n", f'[beatwell]\nexport/server_for_linux="{package}"\n{flags}\n')
    list(godot("--export-pack", "Linux", out / "game.pck").lines())
    assert (out / "beatwell/project/patches/sounds.yaml").is_file()

    monkeypatch.setenv("BEATWELL_COMMAND", "no-such-beatwell")
    game = launch(need("godot4"), "--headless", "--main-pack", "game.pck", cwd=out)
    game.expect("beat 2")
    (first,) = servers_of(game.process.pid)
    assert first.exe() == str(out / "beatwell/beatwell")
    port = next(each.laddr.port for each in first.net_connections("udp"))
    with closing(Wire(port)) as server:
        first.kill()
        for line in game.lines():  # the beats that the first server had announced may still come
            if line.startswith("beat ") and (out / "take-2.wav").exists():
                break
        status = server.until(lambda status: status["track"] and status["sounding"])
        assert (status["track"], status["volumes"]["music"]) == ("SUNRISE HOP", pytest.approx(0.7))
        assert [(each["name"], each["emitter"][:6]) for each in status["sounding"]] == [("hum", "drone-")]
        assert status["rejected"] == 0 and server.beat() > 2
        game.expect(f"beat {int(server.beat()) + 2}")
    family = servers_of(game.process.pid)
    game.process.kill()
    assert_all_end(family)
    audio, rate = soundfile.read(out / "take-2.wav")
    assert rms(audio[-rate // 2 :]) > 0.01
    assert [line for line in game.printed if "ERROR" in line] == []


def test_a_macos_app_gets_its_package_among_its_resources(godot, unpackaged, tmp_path, tmp_path_factory):
    """The template is an outline, so the app cannot run. It is not signed."""
    out = tmp_path_factory.mktemp("macos")
    with zipfile.ZipFile(out / "template.zip", "w") as template:
        template.writestr("macos_template.app/Contents/Info.plist", plistlib.dumps({}))
        template.writestr("macos_template.app/Contents/MacOS/godot_macos_release.x86_64", "Godot")
    (tmp_path / "export_presets.cfg").write_text(MACOS_PRESET.format(template=out / "template.zip"))
    server = foreign_package(out / "server", "beatwell")
    set_up(tmp_path, "[beatwell]\n", f'[beatwell]\nexport/server_for_macos="{server}"\n')
    list(godot("--export-release", "macOS", out / "Game.app").lines())
    contents = out / "Game.app/Contents"
    assert [path for path in (contents / "MacOS").iterdir() if path.is_dir()] == []
    for name in ("beatwell", "project/patches/sounds.yaml", "runtime/pyo/.dylibs/liblo.7.dylib"):
        assert (contents / "Resources/beatwell" / name).is_file()
