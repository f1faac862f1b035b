import shutil

import numpy as np
import pytest

from beatwell import DEFAULTS
from beatwell.packs import load_project
from support.listening import band, pitch_hz, rms
from support.rendering import RATE, defaults, project_of, render, write_project
from support.stepping import Caller, stepped_dispatcher

HUM = "sounds: {hum: {layers: [{tone: sine, hz: %d, seconds: 1, sustain: 1}]}}"


def heard(game):
    return np.concatenate(game.dispatcher.audio)


def test_an_edit_leaves_the_beat_and_the_other_sound_exactly_as_they_were(game):
    game("/beat/start")
    game("/tension", 1)
    game.step(1.3)
    before = game.poll()
    game.dispatcher.reload(project_of(HUM % 300))
    assert game.poll() == before
    game.step(2.7)
    game.step(0.1)
    assert np.array_equal(heard(game)[: 4 * RATE], render("0 /beat/start\n0 /tension 1", 4).master)


def test_a_sound_that_is_playing_finishes_as_it_was_and_the_next_is_new():
    game = Caller(stepped_dispatcher(project_of(HUM % 300)))
    game("/play", "hum")
    game.step(0.3)
    game.dispatcher.reload(project_of(HUM % 700))
    game.step(0.8)
    game("/play", "hum")
    game.step(0.6)
    assert (pitch_hz(heard(game), 0.4, 0.9), pitch_hz(heard(game), 1.2, 1.6)) == pytest.approx(
        (300, 700), abs=1
    )


def test_an_edited_bed_is_rewired_at_the_same_gain_and_tension(game):
    game("/tension", 1)
    game.step(4)
    layer = "{sources: [{tone: sine, hz: 200}], moves: [{param: tension, target: hz, to: 300}]}"
    game.dispatcher.reload(project_of(f"beds: {{drone: {{send: 0, layers: [{layer}]}}}}"))
    game.step(1)
    assert pitch_hz(heard(game), 4.1, 4.9) == pytest.approx(300, abs=1)
    assert rms(heard(game), 4.02, 4.1) > 0.13


def test_a_new_tempo_goes_on_from_the_same_beat(game):
    game("/beat/start")
    game.step(1)
    beat, _, _, run = game.poll()
    game.dispatcher.reload(project_of("tracks: {sunrise hop: {bpm: 60}}"))
    game.step(1)
    assert game.poll() == (pytest.approx(beat + 1), 60, 1, run)


def test_a_parameter_keeps_its_value_when_its_range_changes():
    game = Caller(stepped_dispatcher(project_of("params: {speed: {range: [0, 100], follow: 50}}")))
    game("/param", "speed", 40)
    game.dispatcher.reload(project_of("params: {speed: {range: [0, 400], follow: 50}}"))
    game.step(1)
    assert game.status()["params"]["speed"]["value"] == pytest.approx(40, abs=0.01)


def test_a_bed_that_is_removed_and_put_back_is_off():
    hum = project_of("beds: {hum: {send: 0, layers: [{sources: [{tone: sine, hz: 200}]}]}}")
    game = Caller(stepped_dispatcher(hum))
    game("/bed", "hum", 1)
    for project in (defaults(), hum):
        game.step(1)
        game.dispatcher.reload(project)
    game.step(1)
    assert game.status()["beds"]["hum"] == 0
    assert rms(heard(game), 2.1) < 1e-6 < rms(heard(game), 0.5, 1)


def test_whatever_is_in_use_may_be_deleted(caplog):
    game = Caller(stepped_dispatcher(load_project(DEFAULTS / "examples" / "racer")))
    game("/beat/start", 1)
    for command in (
        ["/zones", 2, "tunnel"],
        ["/ambience/start"],
        ["/at", 3, "/play/crash"],
        ["/at", 3, "/bed/road", 1],
        ["/at", 3, "/param/speed", 9],
        ["/at", 3, "/ambience/start/circuit"],
        ["/at", 3, "/beat/start", 100],
        ["/at", 3, "/at", 4, "/terrain/tunnel"],
    ):
        assert game(*command) == []
    game.step(0.5)
    game.dispatcher.reload(defaults())
    errors = [args[0] for address, args in game.step(2) if address == "/error"]
    assert len(errors) == 6 and all("unknown" in error for error in errors)
    status = game.status()
    assert (status["track"], status["terrain"], status["ambience"]) == ("SUNRISE HOP", "field", None)
    assert not [record for record in caplog.records if record.exc_info]


def test_a_saved_file_takes_effect_and_a_broken_one_keeps_the_old_sound(serve, tmp_path):
    server = serve("--output", "stepped", "--no-http", "--project", write_project(tmp_path, ""))
    server.ask("/synced", "/next/beat/sync")
    server.send("/subscribe")
    write_project(tmp_path, HUM % 300)
    server.until(lambda status: status["reloads"] == 1)
    write_project(tmp_path, HUM.replace("sine", "sinus") % 300)
    assert "own.yaml:2: sounds.hum.layers[0].tone" in server.wait("/error")[0]
    assert "did you mean sine?" in server.status()["project_error"]
    assert server.ask("/event/sound", "/play", "hum")[-1] == "hum"
    write_project(tmp_path, HUM % 400)
    assert server.until(lambda status: status["reloads"] == 2)["project_error"] is None


def test_a_project_folder_that_is_made_anew_is_still_followed(serve, tmp_path):
    folder = write_project(tmp_path / "game", "")
    server = serve("--output", "stepped", "--no-http", "--project", folder)
    server.sync()
    shutil.rmtree(folder)
    server.until(lambda status: status["project_error"])
    for reloads, hz in enumerate((300, 400), 1):
        write_project(folder, HUM % hz)
        server.until(lambda status, reloads=reloads: status["reloads"] >= reloads)
    assert server.stop() == 0
    assert "the edit was applied" in server.stderr()


def test_the_racers_engine_follows_its_speed():
    folder = DEFAULTS / "examples" / "racer"
    lap = render((folder / "lap.cues").read_text(), 19, project=load_project(folder))
    engine = lap.stem("ambience")
    assert [pitch_hz(engine, t, t + 0.9) for t in (0.5, 4, 8)] == pytest.approx([40, 120, 200], abs=1)
    assert band(engine, 1700, 1800, 9.4, 10) > 3 * band(engine, 1700, 1800, 8.4, 9)
    assert lap.frames("crash") == [18 * RATE] and len(lap.events("lights")) == 4
    assert lap.events("tunnel") and lap.limited_blocks == 0
