"""The clients' methods that come from the command table."""

import inspect

import pytest

from beatwell_client import Commands
from beatwell_client.commands import Routed
from manual.client_methods import fresh_files
from support.commands import COMMANDS

RELEASED = """
    at(beat) next_beat() next_bar() start(track=1,beat=0,speed=1) stop() pause() resume() seek(beat)
    set_speed(multiplier) set_bpm(bpm) set_terrain(name) set_zones(terrain_by_beat) set_fever(on)
    start_ambience(name=None) stop_ambience() pause_ambience() resume_ambience() set_tension(target)
    set_hunter(id,kind,dx,dy,alert=False) remove_hunter(id=None) ping(distances) ping_walls(walls)
    set_flashlight(on) death() play(name,gain=1,pan=0,semitones=0) place(name,dx,dy) set_param(name,value)
    set_bed(name,gain) set_volume(name,gain) muffle(hz,seconds=None) reset() set_latency(ms)
    start_calibration() stop_calibration()
"""


def test_the_generated_parts_are_in_step_with_the_table():
    stale = [path.name for path, text in fresh_files().items() if path.read_text("utf-8") != text]
    assert stale == [], "run `make references`"


def test_every_command_that_changes_the_sound_has_a_method():
    changes = [command for command in COMMANDS.values() if command.journaled]
    assert [command.address for command in changes if not hasattr(Commands, command.method or "")] == []


@pytest.mark.parametrize("signature", RELEASED.split())
def test_a_released_method_keeps_its_arguments(signature):
    name, released = signature.rstrip(")").split("(")
    _, *parameters = inspect.signature(getattr(Commands, name)).parameters.values()
    now = [each.name if each.default is each.empty else f"{each.name}={each.default}" for each in parameters]
    kept = list(filter(None, released.split(",")))
    assert now[: len(kept)] == kept
    assert all("=" in added for added in now[len(kept) :])


def test_with_no_name_the_server_chooses_the_ambience():
    sent = []
    Routed(lambda *message: sent.append(message)).start_ambience()
    assert sent == [("/ambience/start",)]
