"""Takes that are compared with stored ones."""

import re

import numpy as np
import pytest
import soundfile

from beatwell_client.testing.golden import Goldens

pytestmark = pytest.mark.beatwell(project="tests/loudness/calibrated")


@pytest.fixture
def goldens(beatwell, tmp_path):
    beatwell.reel.goldens = Goldens(tmp_path)
    return beatwell.reel.goldens


def scene(beatwell, seconds=1.0, gain=1.0, blip_at=None):
    beatwell.reset()
    start = beatwell.frame
    beatwell.play("tone", gain)
    if blip_at:
        beatwell.advance(blip_at)
        beatwell.play("blip")
    beatwell.advance(seconds - (blip_at or 0))
    return type(beatwell.heard)(beatwell.reel, start, beatwell.frame)


def store(goldens, take, name="golden/täke.flac"):
    goldens.updates = True
    take.assert_matches(name)
    goldens.updates = False


def message_of(take, *args):
    with pytest.raises(AssertionError) as failure:
        take.assert_matches(*args or ["golden/täke.flac"])
    return str(failure.value)


def test_a_missing_file_fails_and_says_how_to_write_it(beatwell, goldens, tmp_path):
    assert re.search(r"täke.flac does not exist.*`pytest --beatwell-update`", message_of(scene(beatwell)))
    assert not list(tmp_path.iterdir())


def test_a_difference_is_told_by_its_time_and_its_band(beatwell, goldens, tmp_path):
    store(goldens, scene(beatwell))
    assert [path.name for path in tmp_path.rglob("*")] == ["golden", "täke.flac"]
    scene(beatwell).assert_matches("golden/täke.flac", within_db=-130)
    extra = message_of(scene(beatwell, blip_at=0.6))
    assert re.search(
        r"from 0.600 s to 0.6[0-5]\d s, and most at 0.60\d s in the octave around 4000 Hz", extra
    )
    quieter = scene(beatwell, gain=0.5)
    assert re.search(
        r"by a peak of -26.0 dB.*1000 Hz, where this take is 6.0 dB quieter", message_of(quieter)
    )
    quieter.assert_matches("golden/täke.flac", within_db=-25)


def test_another_length_rate_or_kind_of_file_is_named(beatwell, goldens, tmp_path):
    store(goldens, take := scene(beatwell))
    assert re.search(r"lasts 0.5 s \(24,000 frames\), but .* lasts 1 s", message_of(scene(beatwell, 0.5)))
    soundfile.write(tmp_path / "slow.flac", take.audio, 44_100)
    assert re.search("is at 48000 Hz, but .* is at 44100 Hz", message_of(take, "slow.flac"))
    soundfile.write(tmp_path / "mono.flac", take.audio[:, 0], 48_000)
    assert "has 1" in message_of(take, "mono.flac")
    (tmp_path / "pointer.flac").write_text("version https://git-lfs.github.com/spec/v1\n")
    assert "is damaged, or is not audio" in message_of(take, "pointer.flac")
    with pytest.raises(ValueError, match=r"should end in \.flac"):
        take.assert_matches("take.wav")


def test_a_bus_past_full_scale_is_stored_whole(beatwell, goldens):
    beatwell.play("over")
    store(goldens, bus := beatwell.advance(0.2).bus("side"))
    assert np.abs(bus.audio).max() > 1.9
    bus.assert_matches("golden/täke.flac", within_db=-120)


def test_an_update_replaces_only_a_golden_take_that_differs(beatwell, goldens, tmp_path):
    path, loud, quiet = tmp_path / "golden/täke.flac", scene(beatwell, 0.1), scene(beatwell, 0.1, 0.5)
    store(goldens, loud)
    goldens.updates, written = True, path.stat()
    assert "Another take of this run has that file" in message_of(quiet)
    goldens.claimed.clear()
    loud.assert_matches(path)
    assert path.stat().st_ino == written.st_ino and goldens.claimed == {path: False}
    goldens.claimed.clear()
    quiet.assert_matches(path)
    assert np.abs(soundfile.read(path)[0]).max() == pytest.approx(0.05, abs=0.001)
    soundfile.write(song := tmp_path / "song.flac", np.zeros((100, 2)), 48_000)
    assert "is not marked as a golden take, so it was kept" in message_of(loud, song)
    assert soundfile.info(song).frames == 100
