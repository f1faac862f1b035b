from click.testing import CliRunner

from beatwell.cli import main
from beatwell.packs import load_project
from support.rendering import write_project
from support.stepping import Caller, stepped_dispatcher

PROJECT = "snapshots: {dark: {fade_seconds: 5, set: {master.muffle.hz: 500}}}"
MIX = ("settings", "snapshots", "volumes", "mutes", "solos", "beds", "params")


def test_a_saved_scene_brings_the_mix_back_from_any_other(serve, tmp_path):
    def scene(*words):
        return CliRunner().invoke(main, ["scene", "--port", str(server.server_port), *words])

    server = serve("--output", "stepped", "--project", write_project(tmp_path, PROJECT))
    assert "no changes" in scene("verse", "--changes").output
    for command in [
        ("/volume", "bass", 0.25),
        ("/set", "music.pan", -0.5),
        ("/mute", "hat", 1),
        ("/snapshot", "dark"),
    ]:
        server.send(*command)
    server.step(0.1)  # the snapshot has only begun to fade
    assert scene("Verse 2", "--changes", "--seconds", "2").output.splitlines() == [
        "version: 1",
        "actions:",
        "  Verse 2:",
        "  - /set music.pan -0.5 2",
        "  - /snapshot dark 1 2",
        "  - /volume bass 0.25 2",
        "  - /mute hat 1",
    ]
    assert scene("a: b").exit_code == 2
    (tmp_path / "patches" / "scene.yaml").write_text(scene("Verse 2").output)
    server.step(6)
    wanted = server.status()

    game = Caller(stepped_dispatcher(load_project(tmp_path)))
    for command in [
        ("/solo", "lead", 1),
        ("/volume", "kick", 2),
        ("/set", "effects.gain", 0),
        ("/param", "tension", 1),
    ]:
        assert game(*command) == []
    assert game("/action", "verse 2") == []
    game.step(6)
    status = game.status()
    game.dispatcher.finish()
    assert {key: status[key] for key in MIX} == {key: wanted[key] for key in MIX}
