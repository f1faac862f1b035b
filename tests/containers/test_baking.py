"""`beatwell bake` of containers."""

from pathlib import Path

import pytest
import soundfile
from click.testing import CliRunner

from beatwell.cli import main
from support.listening import peak, pitch_hz
from support.rendering import RATE
from support.sound_files import sine, write

FILES = {"grass/1": 300, "grass/2": 400, "stone": 500, "crack": 1000, "tail": 2000}
YAML = """\
version: 2
params: {surface: {labels: [stone, grass, snow]}, rpm: {range: [0, 10], initial: 5}}
sounds:
  step: {switch: surface, cases: {stone: stone, grass: grass}, vary: {semitones: 5}}
  any: {random: [grass, {sound: stone, semitones: 12}]}
  shot: {all: [crack, {sound: tail, delay: 0.3, gain: 0.5}]}
  firing: {file: samples/crack.wav, loop: true}
  burst: {sequence: [stone, firing, tail]}
  motor: {all: [crack], moves: [{param: rpm, target: speed, points: {0: 1, 10: 2}}]}
  birds: {scatter: [tail], gap_seconds: 0.4}
"""


@pytest.fixture
def bake(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, hz in FILES.items():
        write(tmp_path / f"samples/{name}.wav", sine(hz, 0.2))
    write(tmp_path / "localized/fr/tail.wav", sine(3000, 0.2))
    Path("config").mkdir()
    Path("config/a.yaml").write_text(YAML)

    def baked(*words):
        result = CliRunner().invoke(main, ["bake", *words], catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        files = Path("baked/sounds").rglob("*.wav")
        return {file.as_posix()[len("baked/sounds/") : -4]: soundfile.read(file)[0] for file in files}

    return baked


def test_each_label_and_each_draw_has_a_file(bake):
    assert {
        name: round(pitch_hz(audio, 0, 0.1), -1) for name, audio in bake("step", "any", "motor").items()
    } == {
        "step/surface=stone": 500,
        "step/surface=grass/1": 300,
        "step/surface=grass/2": 400,
        "any/1": 300,
        "any/2": 400,
        "any/3": 1000,
        "motor": 1500,
    }


def test_a_parameter_may_be_given(bake):
    assert pitch_hz(bake("motor", "--param", "RPM", "2")["motor"]) == pytest.approx(1200, abs=5)


def test_children_keep_their_delay_gain_and_language(bake):
    shot = bake("shot", "--language", "FR")["shot"]
    assert len(shot) / RATE == pytest.approx(0.5, abs=0.001)
    assert (peak(shot, 0.21, 0.29), peak(shot, 0.3) / peak(shot, 0, 0.2)) == pytest.approx(
        (0, 0.5), abs=0.001
    )
    assert pitch_hz(shot, 0.3) == pytest.approx(3000, abs=5)


def test_what_repeats_is_released_after_the_time_given(bake):
    baked = bake("burst", "birds", "--seconds", "0.9")
    assert [len(baked[name]) / RATE for name in ("burst", "birds")] == pytest.approx([1.2, 1.0], abs=0.002)
    assert [round(pitch_hz(baked["burst"], at, at + 0.15), -1) for at in (0, 0.8, 1.02)] == [500, 1000, 2000]


def test_a_container_of_too_many_files_is_refused(bake):
    levels = "".join(f"  l{n + 1}: {{random: [l{n}, l{n}, l{n}, l{n}]}}\n" for n in range(12))
    Path("config/a.yaml").write_text(f"{YAML}  l0: {{all: [grass]}}\n{levels}")
    result = CliRunner().invoke(main, ["bake", "l12"])
    assert (result.exit_code, "bake its children" in result.stderr, Path("baked").exists()) == (
        1,
        True,
        False,
    )
