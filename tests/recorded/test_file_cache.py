"""The cache of decoded files, through real workers."""

import os
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import psutil
import pytest

from beatwell.errors import Refusal
from beatwell.sources.recordings import Recordings
from support.rendering import RATE
from support.sound_files import sine, wanted, write
from support.workers import Killed


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BEATWELL_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache" / "decoded"


@pytest.fixture
def start(cache):
    with ExitStack() as stack:
        yield lambda most_bytes=1 << 30: stack.enter_context(closing(Recordings(RATE, most_bytes)))


def tones(folder, count):
    return [wanted(write(folder / f"{n}.wav", sine(100 + n, 0.5))) for n in range(count)]


def holds(recording, hz):
    return np.array_equal(np.fromfile(recording.path, "<f4"), sine(hz, 0.5).astype("f"))


def test_a_file_is_decoded_once_wherever_it_lies_and_again_when_it_changes(start, cache, tmp_path):
    (tone,) = tones(tmp_path, 1)
    first = start()
    assert not first.request(tone).done()
    recording = first.wait(tone)
    assert holds(recording, 100) and (recording.frames, recording.channels) == (RATE // 2, 1)
    inode = os.stat(recording.path).st_ino
    assert start().request(tone).result(timeout=0) == recording
    assert first.wait(wanted(Path(shutil.copy(tone.file.path, tmp_path / "copy.wav")))) == recording
    assert os.stat(recording.path).st_ino == inode
    before = os.stat(tone.file.path)
    write(tmp_path / "0.wav", sine(300, 0.5))
    os.utime(tone.file.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert holds(first.wait(wanted(tmp_path / "0.wav")), 300)


def test_a_damaged_or_emptied_cache_is_filled_again(start, cache, tmp_path):
    (tone,), recordings = tones(tmp_path, 1), start()
    recordings.wait(tone)
    shutil.rmtree(cache)
    assert holds(recordings.wait(tone), 100)
    for pattern, content in (("*.f32", b"1234"), ("*.json", b"[1]"), ("*.hash", b"\xff")):
        for file in cache.glob(pattern):
            file.write_bytes(content)
        recordings.warm([]).result()
        assert holds(recordings.wait(tone), 100)


def test_the_least_recently_used_give_way_but_not_those_in_use_or_other_files(start, cache, tmp_path):
    every, old = tones(tmp_path, 6), start()
    paths = [old.wait(tone).path for tone in every[:4]]
    (cache / "notes.txt").write_text("mine")
    for file in cache.iterdir():
        if str(file) not in paths:
            os.utime(file, (1e9, 1e9))
    for path in (paths[0], paths[3]):
        os.utime(path, (time.time() + 100, os.stat(path).st_mtime))
    start(most_bytes=560_000).warm(every[4:]).result()  # each takes 96,000 bytes
    assert [os.path.exists(path) for path in paths] == [True, False, False, True]
    assert sum(file.stat().st_size for file in cache.iterdir()) < 420_000
    assert (cache / "notes.txt").exists()
    assert holds(old.wait(every[1]), 101)


def test_warming_stops_at_the_bound_and_the_rest_play_all_the_same(start, cache, tmp_path):
    every, recordings, told = tones(tmp_path, 4), start(most_bytes=300_000), []
    recordings.warm(every, lambda *counts: told.append(counts)).result()
    assert len(list(cache.glob("*.f32"))) == 2 and told == [(1, 4), (2, 4), (3, 4), (4, 4)]
    assert all(holds(recordings.wait(tone), 100 + n) for n, tone in enumerate(every))


def test_two_servers_share_the_folder(start, cache, tmp_path):
    every, both = tones(tmp_path, 30), [start(), start()]
    with ThreadPoolExecutor(2) as threads:
        results = list(threads.map(lambda recordings: list(map(recordings.wait, every)), both))
    assert all(holds(each, 100 + n) for result in results for n, each in enumerate(result))
    assert len(list(cache.glob("*.json"))) == 30 and len(list(cache.glob("*.f32"))) < 45


def test_a_cache_folder_that_cannot_be_written_loses_nothing(start, cache, tmp_path):
    cache.parent.write_text("a file, which stops root too")
    recordings = start()
    recording = recordings.wait(*tones(tmp_path, 1))
    assert holds(recording, 100)
    recordings.close()
    assert not Path(recording.path).parent.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="fills the disk with a limit that only Linux can set")
def test_with_no_room_anywhere_it_says_so_and_a_later_play_tries_again(start, cache, tmp_path):
    first, second = tones(tmp_path, 2)
    recordings, before = start(), psutil.Process().children()
    recordings.wait(first)
    (worker,) = set(psutil.Process().children()) - set(before)
    worker.rlimit(psutil.RLIMIT_FSIZE, (50_000, psutil.RLIM_INFINITY))
    with pytest.raises(Refusal, match=r"1\.wav: the cache folder cannot hold it: File too large"):
        recordings.wait(second)
    assert len(list(cache.glob("*.f32"))) == 1 and recordings.problems()
    worker.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY, psutil.RLIM_INFINITY))
    assert holds(recordings.wait(second), 101) and recordings.problems() == []


def test_an_entry_that_a_power_cut_left_as_zeros_is_decoded_again(start, tmp_path):
    (tone,) = tones(tmp_path, 1)
    entry = Path(start().wait(tone).path)
    before = entry.stat()
    entry.write_bytes(bytes(before.st_size))
    os.utime(entry, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert holds(start().wait(tone), 100)


@pytest.mark.parametrize("kills", [1, 2])
def test_a_killed_worker_does_not_leave_its_file_bad(start, tmp_path, monkeypatch, kills):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
    (tmp_path / "kills").mkdir()
    for kill in range(kills):
        (tmp_path / f"kills/{kill}").touch()
    tone, recordings = tones(tmp_path, 1)[0]._replace(process=Killed(tmp_path / "kills")), start()
    assert bool(recordings.request(tone).exception()) == (kills == 2)
    assert holds(recordings.wait(tone), 100) and recordings.problems() == []


def test_a_failure_of_an_earlier_version_of_a_file_does_not_stand(start, tmp_path):
    (half_copied,), recordings = tones(tmp_path, 1), start()
    whole = wanted(write(Path(half_copied.file.path), sine(300, 0.5)))
    recordings.warm([whole]).result()
    with pytest.raises(Refusal, match="changed while it was being read"):
        recordings.wait(half_copied)
    assert recordings.problems() == []
