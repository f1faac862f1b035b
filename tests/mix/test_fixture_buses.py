"""`take.bus(name)`, on the stealth game."""

import numpy as np
import pytest

pytestmark = pytest.mark.beatwell(project="examples/stealth")


@pytest.mark.parametrize("earlier_seconds", [0.31, 0.1])
def test_a_take_of_a_bus_holds_what_passed_it(beatwell, earlier_seconds):
    """The second run is on a server that has been used."""
    beatwell.run_action("begin")
    beatwell.advance(earlier_seconds)
    beatwell.play("step")
    beatwell.play("menu-open")
    take = beatwell.advance(0.5)
    beatwell.advance(0.1)
    master, ui, world = (take.bus(name) for name in ("master", "UI", "world"))
    assert ui.peak_db > -30 and np.allclose(master.audio + ui.audio, take.audio, atol=1e-7)
    assert [onset.name for onset in world.onsets] == ["step"] and world.seconds == 0.5
    ui.assert_sounded("menu-open", at_seconds=0)
    master.assert_not_sounded("menu-open")
    take.bus("voice").assert_silent()
    beatwell.play("handler")
    assert beatwell.advance(0.2).bus("voice").peak_db > -30


def test_an_unknown_bus_is_told_with_the_nearest(beatwell):
    with pytest.raises(ValueError, match=r"no bus 'wrold' \(did you mean world\?\)"):
        beatwell.advance(0.01).bus("wrold")


def test_the_end_of_an_emitter_is_no_onset_of_the_sound_of_its_name(beatwell):
    beatwell.play_emitter("door", "door")
    beatwell.advance(3).assert_sounded("door", times=1)
    beatwell.move_emitter("door", 5000, 0)
    beatwell.play_emitter("door", "door")
    assert beatwell.advance(3).onsets == []


@pytest.mark.beatwell(project="tests/mix/sectioned")
def test_a_section_is_a_name_that_could_sound(beatwell):
    beatwell.start("song")
    beatwell.advance(1).assert_not_sounded("verse")
    beatwell.advance(2).assert_sounded("verse", at_seconds=1)


def test_a_failure_says_why_a_sound_was_left_out(beatwell):
    beatwell.move_emitter("far", 5000, 0)
    beatwell.play_emitter("far", "step")
    with pytest.raises(AssertionError, match=r"it was left out \(too far\)"):
        beatwell.advance(1).assert_sounded("step")
