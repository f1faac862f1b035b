"""Run make_samples.py first, and `pytest --beatwell-update` once to write the golden take."""

from game import play


def test_the_whole_patrol_is_a_mix_that_can_ship(beatwell):
    play(beatwell, beatwell.advance, None, print)
    patrol = beatwell.heard
    patrol.assert_not_limited()
    patrol.assert_loudness(-27, within=2)
    assert patrol.true_peak_db < -1
    assert patrol.bus("voice").lufs > patrol.bus("ambience").lufs + 3


def test_automatic_fire_goes_on_until_it_is_released(beatwell):
    rifle = beatwell.emitter()
    rifle.play("automatic fire")
    beatwell.advance(1)
    beatwell.advance(1).assert_sounding("rounds")
    rifle.release()
    beatwell.advance(0.2).assert_sounded("rifle/tail-yard", times=1)
    beatwell.advance(1).assert_not_sounding("rounds")


def test_a_shot_in_the_hangar_sounds_as_it_did(beatwell):
    beatwell.set_param("room", "hangar")
    beatwell.play("shot")
    beatwell.advance(1.5).assert_matches("golden/hangar-shot.flac")
