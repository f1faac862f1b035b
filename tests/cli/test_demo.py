import os
import signal
import subprocess

import numpy as np
import psutil
import pytest
import soundfile

from beatwell.demo.scenes import FRAMES_PER_SECOND, cave, headphones, rhythm
from support.listening import ear_lag_seconds
from support.servers import BEATWELL, PATIENCE_SECONDS


def play(beatwell, scene):
    for _ in scene(beatwell):
        beatwell.advance(1 / FRAMES_PER_SECOND)
    return beatwell.heard


def test_the_cave_scene_is_an_approach_a_chase_and_a_death(beatwell):
    take = play(beatwell, cave)
    story = ["ping", "ear-patrol", "flashlight-off", "ear-alarm", "death"]
    times = [take.assert_sounded(name).seconds for name in story]
    assert times == sorted(times)
    assert times[-2] <= take.assert_sounded("heartbeat").seconds < times[-1]


def test_the_rhythm_scene_crosses_every_terrain_into_a_fever(beatwell):
    take = play(beatwell, rhythm)
    assert [onset.name for onset in take.onsets if onset.kind == "terrain"][-3:] == [
        "burrow",
        "sea",
        "mountain",
    ]
    assert take.assert_sounded("arp").beat == 28
    assert take.onsets[-1].seconds == take.assert_sounded("stop").seconds


def test_the_headphones_scene_goes_right_behind_left_and_over_the_head(beatwell):
    audio = play(beatwell, headphones).audio
    lags = [1e6 * ear_lag_seconds(audio, start, start + 0.06) for start in (0, 2, 4, 6, 8, 10)]
    assert lags == pytest.approx([0, 700, 0, -700, 0, 0], abs=90)


def test_without_a_device_it_says_so_and_writes_a_wav_under_a_free_name(tmp_path):
    (tmp_path / "beatwell-demo.wav").write_text("mine")
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    done = subprocess.run(
        [*BEATWELL, "demo"], cwd=tmp_path, env=env, capture_output=True, text=True, timeout=90
    )
    assert (done.returncode, done.stderr) == (0, "")
    for words in ("no audio device", "PortAudio", "terrain burrow", "the chase", "beatwell-demo-2.wav"):
        assert words in done.stdout
    assert "\x1b" not in done.stdout
    assert (tmp_path / "beatwell-demo.wav").read_text() == "mine"
    audio, rate = soundfile.read(tmp_path / "beatwell-demo-2.wav")
    assert 28 < len(audio) / rate < 38
    assert min(np.abs(part).max() for part in np.array_split(audio, 8)) > 0.02


@pytest.mark.realtime
@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("how", ["ctrl-c", "sigterm"])
def test_stopping_it_leaves_no_process(tmp_path, how):
    with subprocess.Popen(
        [*BEATWELL, "demo", "cave", "--output", "null"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as demo:
        assert "A ping" in demo.stdout.readline()
        children = psutil.Process(demo.pid).children(recursive=True)
        if how == "ctrl-c":
            os.killpg(demo.pid, signal.SIGINT)
        else:
            demo.terminate()
        out, errors = demo.communicate(timeout=PATIENCE_SECONDS)
    assert (demo.returncode, errors, out.splitlines()[-1]) == (0, "", "Stopped.")
    assert children
    alive = psutil.wait_procs(children, timeout=2)[1]
    assert not [child for child in alive if child.status() != psutil.STATUS_ZOMBIE]
    assert not list(tmp_path.iterdir())


@pytest.mark.realtime
def test_an_unknown_device_is_one_clear_message(tmp_path):
    command = [*BEATWELL, "demo", "--output", "device", "--device", "no such speaker"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    assert "the server did not start" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_wav_that_cannot_be_finished_is_an_error(tmp_path):
    resource = pytest.importorskip("resource")
    done = subprocess.run(
        [*BEATWELL, "demo", "cave", "--output", "stepped"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=60,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 21, 1 << 21)),
    )
    assert done.returncode == 1
    assert "beatwell-cave.wav was ended" in done.stderr
    assert "Wrote" not in done.stdout
