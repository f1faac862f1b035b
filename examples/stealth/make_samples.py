"""Makes the stealth example's sound files, which stand in for a game's own recordings."""

from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

FOLDER = Path(__file__).parent
RATE = 44_100
REST = 0

# It is written with the files, so that the project names none that is missing.
SOUNDS = """\
version: 2

# Written by make_samples.py, with the files that it names.
sounds:
  boots:
    file: samples/boots-*.wav # one is drawn each time, never the same twice running
    vary: {semitones: 1, db: 2}
    distance: {full: 2, silent: 25}

  whistle: # the guard's, as he walks
    file: samples/whistle.flac
    loop: true
    priority: 1
    distance: {full: 2, silent: 25}
    doppler: 1

  radio:
    file: samples/radio.ogg
    bus: ambience
    loop: true
    distance: {full: 3, silent: 20, curve: linear}
"""

Wave = NDArray[np.float64]


def times(seconds: float) -> Wave:
    return np.arange(round(seconds * RATE)) / RATE


def boot(seed: int) -> Wave:
    """A heel's thud, and then the scuff of the sole."""
    dice, t = np.random.default_rng(seed), times(0.25)
    heel = np.sin(2 * np.pi * dice.uniform(70, 130) * t) * np.exp(-t / 0.025)
    grit = np.convolve(dice.uniform(-1, 1, len(t)), np.hanning(10) / 4, "same")
    sole = np.exp(-(((t - dice.uniform(0.06, 0.11)) / 0.025) ** 2))
    return np.asarray(0.3 * heel + 0.2 * grit * (np.exp(-t / 0.015) + 0.4 * sole))


def tune(notes: list[int], seconds: float, harmonics: int) -> Wave:
    """MIDI notes, each of that length."""
    t = times(seconds)
    envelope = np.minimum(1, t / 0.02) * np.minimum(1, (seconds - t) / 0.08)
    phases = [2 * np.pi * 440 * 2 ** ((note - 69) / 12) * t * (note != REST) for note in notes]
    return np.concatenate(
        [envelope * sum(np.sin(n * p) / n for n in range(1, harmonics + 1)) for p in phases]
    )


def main() -> None:
    melody = tune([69, 72, 77, 76, 74, 72, 69, 67, 65, 67, 69, 72, 67, 67, 65, REST], 0.3, 12)
    bass = tune([53, 48, 50, 46, 53, 50, 48, 53], 0.6, 6)
    hiss = np.random.default_rng(0).uniform(-1, 1, len(melody))
    files = {f"boots-{n}.wav": boot(n) for n in range(1, 6)} | {
        "whistle.flac": 0.1 * tune([86, 89, 88, 81, 81, REST, 86, 84, 86, REST, REST, REST], 0.35, 1),
        "radio.ogg": 0.08 * melody + 0.05 * bass + 0.004 * hiss,
    }
    (FOLDER / "samples").mkdir(exist_ok=True)
    for name, samples in files.items():
        soundfile.write(FOLDER / "samples" / name, samples, RATE)
    (FOLDER / "patches/recordings.yaml").write_text(SOUNDS, "utf-8")
    print(f"made {len(files)} files in {FOLDER / 'samples'}")


if __name__ == "__main__":
    main()
