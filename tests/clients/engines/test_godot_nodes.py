"""The add-on's nodes in small games, heard in the recording of a stepped server that launches by itself."""

import textwrap

import pytest

from clients.engines.takes import SOUNDS, Take
from support.listening import pan_of, peak, pitch_hz, rms
from support.rendering import write_project

PROJECT = """config_version=5
[application]
run/main_scene="res://game.tscn"
run/max_fps=120
[autoload]
Beatwell="*res://addons/beatwell/beatwell.gd"
[beatwell]
project_folder="res://sound"
server_flags=PackedStringArray("--output", "stepped", "--record", "take.wav", "--journal", "take.cues")
"""
SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://game.gd" id="1"]
[node name="Game" type="Node"]
script = ExtResource("1")
"""
GAME = """extends Node

func make(kind, values = {}, parent = self):
    var script = "res://addons/beatwell/%s.gd" % kind
    var node = load(script).new() if kind[0] >= "a" else ClassDB.instantiate(kind)
    for key in values:
        node.set(key, values[key])
    parent.add_child(node)
    return node

func frames():
    await get_tree().create_timer(0.08).timeout
    await get_tree().process_frame

func advance(seconds):
    while not Beatwell.connected:
        await get_tree().process_frame
    await frames()
    await Beatwell.step(seconds).finished
    await frames()

func say(value):
    print("> ", value)

func _ready():
    process_mode = PROCESS_MODE_PAUSABLE
    await play()
    get_tree().quit()

func play():
"""


@pytest.fixture
def run(godot, unpackaged, tmp_path):
    """Runs these lines, once the server is there unless they are `early`."""

    def run(lines, early=False):
        write_project(tmp_path / "sound", SOUNDS)
        lines = ("" if early else "await advance(0)\n") + textwrap.dedent(lines).strip()
        files = {
            "project.godot": PROJECT,
            "game.tscn": SCENE,
            "game.gd": GAME + textwrap.indent(lines, "    "),
        }
        for name, text in files.items():
            (tmp_path / name).write_text(text + "\n")
        take = Take(tmp_path, list(godot().lines()))
        assert early or [line for line in take.printed if "WARNING" in line] == []
        return take

    return run


def test_a_player_has_the_habits_of_godots_own(run):
    take = run("""
        var player = make("nodes/player", {"sound": "boom"})
        player.finished.connect(say.bind("finished"))
        player.play()
        await advance(0.3)
        say(player.playing)
        await advance(0.7)
        say(player.playing)
        player.volume_db = -12
        player.playing = true
        player.pitch_scale = 1.5
        await advance(0.1)
        player.play()
        await advance(0.2)
        player.stop()
        say(player.playing)
        await advance(0.7)
        player.pitch_scale = 1
        player.play(0.4)
        await advance(0.5)
    """)
    assert take.said == ["true", "finished", "false", "false", "finished"]
    assert pitch_hz(take.audio, 0, 0.3) == pytest.approx(1000, abs=5)
    assert pitch_hz(take.audio, 1, 1.3) == pytest.approx(1500, abs=5)
    for start in (1.01, 1.15):  # the second play took the place of the first
        assert rms(take.audio, start, start + 0.08) == pytest.approx(rms(take.audio, 0.1, 0.3) / 4, rel=0.03)
    assert peak(take.audio, 1.35, 1.99) == peak(take.audio, 2.25) == 0 < peak(take.audio, 2.05, 2.1)


def test_a_spawned_sound_starts_where_it_is_put_and_rings_out_when_it_is_freed(run):
    take = run("""
        make("Camera3D")
        var shot = make("nodes/player_3d", {"sound": "boom", "autoplay": true})
        shot.global_position = Vector3(4, 0, 0)
        shot.queue_free()
        await advance(1)
        var motor = make("nodes/player_3d", {"sound": "hum", "autoplay": true})
        await advance(0.2)
        motor.reparent(make("Node3D"))
        await advance(0.3)
        motor.queue_free()
        await advance(1.5)
        say((await Beatwell.status().finished).emitters)
    """)
    level = peak(take.audio, 1.05, 1.2)
    assert peak(take.audio, 0, 0.05) == pytest.approx(level / 4, rel=0.02)
    assert peak(take.audio, 0.4, 0.5) == pytest.approx(level / 4, rel=0.02)
    assert pan_of(take.audio, 0, 0.02) > 0.95
    assert rms(take.audio, 1.2, 1.5) == pytest.approx(rms(take.audio, 1.05, 1.2), rel=0.01)
    assert (peak(take.audio, 2.5), take.said) == (0, ["0.0"])


def test_what_is_sent_during_the_launch_arrives_and_each_play_ends(run):
    take = run(
        """
        Beatwell.set_volume("effects", 0.5)
        make("nodes/player", {"sound": "hum", "autoplay": true})
        var typo = make("nodes/player", {"sound": "mtoor", "autoplay": true})
        await typo.finished
        typo.play()
        await typo.finished
        await advance(0.5)
        Beatwell.set_volume("effects", 1)
        await advance(0.5)
        """,
        early=True,
    )
    assert rms(take.audio, 0.2, 0.5) == pytest.approx(rms(take.audio, 0.7, 1) / 2, rel=0.01)
    assert rms(take.audio, 0.7, 1) > 0.05


def test_an_autoplay_waits_for_the_launch_unless_it_is_stopped(run):
    lines = """
        var jingle = make("nodes/player", {"sound": "boom", "autoplay": true, "volume_linear": 0.5})
        say(jingle.playing)
        make("nodes/player", {"sound": "hum", "autoplay": true}).stop()
        make("nodes/player", {"sound": "hum", "autoplay": true}).queue_free()
        await advance(1)
        say(jingle.playing)
    """
    take = run(lines, early=True)
    assert [peak(take.audio, at, at + 0.05) for at in (0.01, 0.5)] == pytest.approx([0.1] * 2, rel=0.02)
    assert (peak(take.audio, 0.7), take.said) == (0, ["true", "false"])


def test_with_no_server_the_game_runs_on_and_every_finished_comes(run, monkeypatch):
    monkeypatch.setenv("BEATWELL_COMMAND", "no-such-beatwell")
    lines = """
        for kind in ["nodes/player", "nodes/player_2d", "nodes/player_3d"]:
            await make(kind, {"sound": "boom", "autoplay": true}).finished
            say(kind)
        await make("emitter", {"autoplay": "boom"}).finished
        await make("nodes/player", {"autoplay": true}).finished
        say("no sound")
    """
    take = run(lines, early=True)
    assert len(take.said) == 4
    assert any("did not start" in line and "no-such-beatwell" in line for line in take.printed)


def test_a_pause_and_its_end_in_one_frame_leave_no_dip_and_a_paused_tree_holds_a_sound(run):
    take = run("""
        var motor = make("nodes/player", {"sound": "hum", "autoplay": true})
        await advance(0.2)
        await get_tree().process_frame
        motor.stream_paused = true
        await get_tree().create_timer(0).timeout
        say(Beatwell._outbox.frame._others.size())  # the pause is still to be sent
        motor.stream_paused = false
        await advance(0.2)
        get_tree().paused = true
        await advance(0.2)
        get_tree().paused = false
        await advance(0.2)
    """)
    level = rms(take.audio, 0.1, 0.2)
    assert [rms(take.audio, 0.2, 0.22), rms(take.audio, 0.7, 0.8)] == pytest.approx([level] * 2, rel=0.001)
    assert (peak(take.audio, 0.45, 0.6), take.said) == (0, ["1"])


def test_the_camera_is_the_listener_unless_there_is_another(run):
    take = run("""
        var camera = make("Camera3D", {"position": Vector3(1, 2, -3)})
        camera.rotation_degrees = Vector3(20, -90, -10)
        make("nodes/player_3d", {"sound": "hum", "autoplay": true, "position": Vector3(1, 2, 1)})
        await advance(0.2)
        var ears = make("nodes/listener_3d", {"position": Vector3(5, 2, 1)})
        await advance(0.2)
        ears.clear_current()
        await advance(0.2)
    """)
    assert [round(pan_of(take.audio, at, at + 0.1)) for at in (0.1, 0.3, 0.5)] == [1, -1, 1]
    assert take.listener == pytest.approx([1, 3, 2, 90, 20, 10], abs=1e-3)


def test_in_2d_the_middle_of_the_screen_hears_and_pixels_become_units(run):
    take = run("""
        make("Camera2D", {"position": Vector2(1000, 640)})
        var motor = make("nodes/player_2d", {"sound": "hum", "position": Vector2(1000, 640)})
        await frames()
        motor.play()
        await advance(0.2)
        motor.position.x -= 4 * 64
        motor.jump()
        await advance(0.2)
        motor.stop()
        Beatwell.play_at("boom", Vector2(1000 + 2 * 64, 640))
        await advance(0.2)
    """)
    assert rms(take.audio, 0.3, 0.4) == pytest.approx(rms(take.audio, 0.1, 0.2) / 4, rel=0.02)
    assert rms(take.audio, 0.5, 0.6) == pytest.approx(rms(take.audio, 0.1, 0.2) / 2, rel=0.02)
    assert pan_of(take.audio, 0.3, 0.4) < -0.95 and pan_of(take.audio, 0.5, 0.6) > 0.95
    assert take.listener[:2] == pytest.approx([1000 / 64, -10])


def test_a_cone_points_where_the_node_does_and_many_move_in_one_message(run):
    take = run("""
        make("Camera3D")
        var horn = make("nodes/player_3d", {"sound": "horn", "directional": true})
        horn.position.z = 2
        horn.play()
        await advance(0.2)
        horn.rotation.y = PI
        await advance(0.2)
        horn.set_param("rpm", 1)
        horn.release()
        await advance(1)
        var humming = {"sound": "hum", "autoplay": true}
        var crowd = range(300).map(func(_n): return make("nodes/player_3d", humming))
        await advance(0)
        for each in crowd:
            each.position.x = 50
        await advance(0.1)
        say((await Beatwell.status().finished).sounds.voices)
    """)
    assert rms(take.audio, 0.3, 0.4) == pytest.approx(rms(take.audio, 0.1, 0.2) / 10, rel=0.05)
    assert (peak(take.audio, 1.2, 1.4), take.said) == (0, ["0.0"])
    assert {len(args) // 4 for args in take.sent("/emitters/move")} >= {256}


@pytest.mark.parametrize("space", ["2D", "3D"])
def test_an_area_gives_emitters_its_room_and_the_listener_its_snapshot(run, space):
    inside, shape = (
        ("Vector2(640, 0)", "CircleShape2D") if space == "2D" else ("Vector3(10, 0, 0)", "SphereShape3D")
    )
    take = run(f"""
        var hall = make("nodes/area_{space.lower()}", {{"reverb": "hall", "snapshot": "indoors"}})
        hall.position = {inside}
        make("CollisionShape{space}", {{"shape": {shape}.new()}}, hall)
        var ears = make("nodes/listener_{space.lower()}")
        var gun = make("nodes/player_{space.lower()}", {{"sound": "boom"}})
        for place in [{inside}, {inside} * 0]:
            ears.position = place
            gun.position = place
            await frames()
            gun.play()
            await advance(4)
            say((await Beatwell.status().finished).snapshots.indoors)
    """)
    assert take.said == ["1.0", "0.0"]
    assert rms(take.audio, 0.7, 0.9) > 1e-4 > 100 * rms(take.audio, 4.7, 4.9)


@pytest.mark.parametrize("space", ["2D", "3D"])
def test_the_released_emitter_and_ears_follow_their_parents(run, space):
    def at(right, ahead):
        return f"Vector2({right}, {-ahead})" if space == "2D" else f"Vector3({right}, 0, {-ahead})"

    turn = "PI / 2" if space == "2D" else "Vector3(0, -PI / 2, 0)"
    take = run(f"""
        make("ears", {{"units": 0.1}}, make("Node{space}", {{"position": {at(10, 0)}, "rotation": {turn}}}))
        var thing = make("Node{space}", {{"position": {at(10, 20)}}})
        var emitter = make("emitter", {{"units": 0.1, "autoplay": "hum"}}, thing)
        emitter.finished.connect(say.bind("finished"))
        await advance(0.3)
        thing.position = {at(10, -40)}
        emitter.set_value("gain", 0.5)
        await advance(0.7)
        emitter.stop()
        await advance(0.2)
    """)
    assert rms(take.audio, 0.8, 1) == pytest.approx(rms(take.audio, 0.1, 0.3) / 4, rel=0.02)
    assert pan_of(take.audio, 0.1, 0.3) < -0.95 and pan_of(take.audio, 0.8, 1) > 0.95
    assert take.said == ["finished"]
