import random
from types import SimpleNamespace

import numpy as np
import pytest

from beatwell.errors import Refusal
from beatwell.renderer.core import ffi
from beatwell.renderer.pyo_server import pyo
from beatwell.sources.allocator import Allocator
from beatwell.sources.cache import ClipCache
from beatwell.sources.layering import Layering
from beatwell.sources.synthesizer import Synthesizer
from support.rendering import RATE, conduct, defaults, project_of


def cache_of(seconds):
    memory = np.zeros(seconds * RATE, np.float32)
    layering = Layering(SimpleNamespace(on_full=[]), RATE, lambda: 100, is_music=False)
    cache = ClipCache(
        Synthesizer(RATE), memory, range(len(memory)), lambda: 100, lambda: None, None, layering
    )
    cache.use(defaults().sounds)
    return cache, lambda clip: memory[ffi.from_buffer("BwClip *", clip.layers[0].source).offset :][
        : clip.frames
    ].copy()


def test_a_longer_clip_of_a_held_note_begins_with_the_shorter_one():
    for name in ("pad-hollow", "bass", "riser"):
        cache, samples = cache_of(30)
        short = samples(cache.get((name, 300, 0), RATE))
        long = samples(cache.get((name, 300, 0), 5 * RATE))
        assert len(long) >= 5 * RATE > len(short)
        assert np.array_equal(long[: len(short)], short)


def test_the_least_recently_used_clip_goes_but_never_one_that_is_playing():
    cache, _ = cache_of(7)
    for cents in (0, 1, 2):
        cache.get(("moan", cents, 0)).busy_until = 101 if cents == 0 else 100
    cache.get(("moan", 3, 0)).busy_until = 101
    assert [cache.holds(("moan", cents, 0)) for cents in range(4)] == [True, False, True, True]
    cache.get(("moan", 2, 0)).busy_until = 101
    with pytest.raises(Refusal, match="cache is full"):
        cache.get(("moan", 4, 0))


def test_new_clips_make_no_pyo_objects_since_each_would_leak():
    cache, _ = cache_of(30)

    def next_stream_id():
        return pyo.Sig_base(0)._getStream().getId()

    before = next_stream_id()
    for name in defaults().sounds:
        cache.get((name, 7, 0))
    assert next_stream_id() == before + 1


def test_a_clip_does_not_depend_on_the_one_made_before_it():
    names = list(defaults().sounds)
    (one, samples), (other, others) = cache_of(30), cache_of(30)
    forwards = {name: samples(one.get((name, 0, 0))) for name in names}
    for name in reversed(names):
        assert np.array_equal(others(other.get((name, 0, 0))), forwards[name]), name


def test_the_shelf_never_overlaps_and_joins_up_again():
    chance, allocator, taken = random.Random(1), Allocator(10, 1010), {}
    for _ in range(2000):
        size = chance.randint(1, 120)
        if (start := allocator.take(size)) is not None:
            assert all(start + size <= other or other + length <= start for other, length in taken.items())
            taken[start] = size
        elif taken:
            start = chance.choice(list(taken))
            allocator.give_back(start, taken.pop(start))
    for start, size in taken.items():
        allocator.give_back(start, size)
    assert allocator.take(1000) == 10


@pytest.mark.parametrize(
    "sheet",
    [
        [f"{n / 10} /beat/start {n % 6 + 1} {4 * n} 0.5" for n in range(60)],
        [f"{n / 20} /play long 1 0 {n / 10}" for n in range(30)],
        [f"{n / 20} /play long 1 0 {n / 10}\n{n / 20 + 0.02} /reset" for n in range(30)],
    ],
    ids=["skipping through tracks", "stolen voices", "resets"],
)
def test_a_sound_that_was_cut_leaves_room_in_the_cache(sheet, caplog):
    project = project_of("sounds: {long: {voices: 2, layers: [{tone: sine, hz: 200, seconds: 8}]}}")
    conduct(sheet, 6, project=project)
    assert "was not played" not in caplog.text


@pytest.mark.parametrize(
    ("track", "start", "steps", "fever"), [*((track, 1, 120, 0) for track in range(1, 7)), (1, 0.3, 60, 1)]
)
def test_a_tempo_that_eases_down_leaves_no_note_out(track, start, steps, fever, caplog):
    easing = [f"{start + n / 60} /beat/speed {1 - 0.75 * n / steps}" for n in range(steps + 1)]
    heard = conduct([f"0 /beat/start {track}", f"0 /fever {fever}", *easing], 20)
    assert "was not played" not in caplog.text
    bars = int(heard.events(kind="note")[-1]["beat"] // 4) + 1
    assert len(heard.events("pad")) == 3 * bars
