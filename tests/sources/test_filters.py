import random

import numpy as np
import pytest

from beatwell.project.layers import Layer, SweptFilter
from beatwell.sources.layer_synth import CHUNK, Filtering, LayerSynth
from beatwell.sources.synthesizer import Synthesizer
from beatwell.sources.waves import noise
from support.rendering import RATE


def test_a_filter_that_blew_up_does_not_spoil_the_next_clip():
    rig, filtering = LayerSynth(RATE), Filtering("lowpass", 1000.0, 1.0)
    good = rig.run(noise(1, CHUNK), filtering, 1)
    assert np.isnan(rig.run(np.full(CHUNK, np.inf, np.float32), filtering, 1)).any()
    assert np.array_equal(rig.run(noise(1, CHUNK), filtering, 1), good)
    rig.close()


@pytest.mark.parametrize("rate", [48_000, 96_000, 192_000])
def test_a_filter_transposed_far_down_stays_stable(rate):
    synthesizer, chance = Synthesizer(rate), random.Random(rate)
    for _ in range(25):
        shape = SweptFilter(hz=10, q=chance.choice([0.7, 20, chance.uniform(0.1, 30)]))
        clip = np.zeros(2 * rate, np.float32)
        synthesizer.add_layer(clip, Layer(noise=3, seconds=2, filter=shape), chance.uniform(0.1, 2), 1, False)
        assert np.abs(clip).max() < 2
    synthesizer.close()
