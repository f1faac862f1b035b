"""The conductor's copy of a voice's position is the core's."""

import random

import pytest

from support.stepping import Caller, stepped_dispatcher
from support.tones import LEVEL, tones


@pytest.mark.parametrize("seed", range(4))
def test_the_cursor_is_where_the_core_reads_through_any_ramps(seed):
    """Each sample of `ramp` is its own position in its one-second loop."""
    game, dice = Caller(stepped_dispatcher(tones())), random.Random(seed)
    game("/emitter/play", "e", "ramp")
    (sound,) = game.dispatcher.conductor.emitters.sounds_of("e")
    positions = {}
    for _ in range(200):
        game("/emitter/set", "e", "semitones", dice.uniform(-20, 20), dice.choice([0, 0.05, 0.3]))
        game.step(dice.randrange(1, 2000) / 48_000)
        positions[game.dispatcher.conductor.clock.frame] = sound.position() % 48_000
    game.step(0.01)
    game.dispatcher.finish()
    left = [sample for chunk in game.dispatcher.audio for sample in chunk[:, 0]]
    centre_gain = 0.5**0.5
    errors = [
        abs(left[frame] / centre_gain / LEVEL * 48_000 - position)
        for frame, position in positions.items()
        if 600 < position < 47_400
    ]
    assert len(errors) > 150 and max(errors) < 3  # the core sums a ramp's rates frame by frame
