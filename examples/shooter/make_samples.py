"""Makes the shooter's sound files, which stand in for a game's own recordings."""

from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

FOLDER = Path(__file__).parent
RATE = 48_000

LINES = {
    "samples": {
        "move out": "Move out to the hangar",
        "copy": "Copy that",
        "jeep": "There is a jeep coming up on our left",
        "take cover": "Take cover",
    },
    "localized/fr": {
        "move out": "Avancez vers le hangar",
        "copy": "Bien recu",
        "jeep": "Une jeep arrive sur notre gauche",
        "take cover": "A couvert",
    },
}
FORMANTS_HZ = {"a": (750, 1200), "e": (450, 1900), "i": (300, 2300), "o": (450, 850), "u": (320, 750)}

Wave = NDArray[np.float64]


def times(seconds: float) -> Wave:
    return np.arange(round(seconds * RATE)) / RATE


def noise(seconds: float, low_hz: float, high_hz: float, seed: int) -> Wave:
    """A band of noise with a peak of 1."""
    frames = round(seconds * RATE)
    hz = np.fft.rfftfreq(frames, 1 / RATE)
    spectrum = np.fft.rfft(np.random.default_rng(seed).normal(size=frames))
    band = np.fft.irfft(spectrum * ((low_hz <= hz) & (hz <= high_hz)), frames)
    return np.asarray(band / np.abs(band).max())


def struck(wave: Wave, decay_seconds: float) -> Wave:
    """With a sharp attack, and a fall that reaches silence at its end."""
    t = times(len(wave) / RATE)
    return np.asarray(wave * np.minimum(1, t / 0.001) * np.exp(-t / decay_seconds) * (1 - t / t[-1]))


def step(surface: str, seed: int) -> Wave:
    t = times(0.3)
    if surface == "grass":
        return 0.2 * struck(noise(0.3, 3000, 9000, seed), 0.07)
    if surface == "metal":
        ring = sum(np.sin(2 * np.pi * hz * (1 + seed / 100) * t) for hz in (820, 1310, 2170))
        return 0.08 * struck(np.asarray(ring), 0.1)
    return 0.3 * struck(noise(0.3, 60, 700, seed), 0.03)


def engine(rpm: float, harmonics: int) -> Wave:
    """Three firings a turn, for a whole number of turns, so that it loops."""
    phase = 2 * np.pi * rpm / 20 * times(0.6)
    return np.asarray(0.12 * sum(np.sin(n * phase + n * n) / n for n in range(1, harmonics + 1)))


def call(from_hz: float, to_hz: float, seconds: float, harmonics: int, repeats: int) -> Wave:
    t = times(seconds)
    phase = 2 * np.pi * np.cumsum(np.geomspace(from_hz, to_hz, len(t))) / RATE
    note = sum(np.sin(n * phase) / n for n in range(1, harmonics + 1)) * np.sin(np.pi * t / seconds) ** 2
    return np.asarray(0.12 * np.tile(note, repeats))


def speech(text: str, pitch_hz: float) -> Wave:
    """A buzz with the formants of each vowel in turn."""
    t, syllables = times(0.17), []
    vowels = [letter for letter in text.lower() if letter in FORMANTS_HZ]
    for place, vowel in enumerate(vowels):
        hz = np.arange(1, 25)[:, None] * pitch_hz * (1.1 - 0.2 * place / len(vowels))
        weights = sum(1 / (1 + ((hz - formant) / 120) ** 2) for formant in FORMANTS_HZ[vowel])
        syllables.append((weights * np.sin(2 * np.pi * hz * t)).sum(axis=0) * np.sin(np.pi * t / 0.17))
    line = np.concatenate(syllables)
    return np.asarray(0.3 * line / np.abs(line).max())


def main() -> None:
    samples = {
        **{f"steps/{each}/{n}": step(each, n) for each in ("stone", "grass", "metal") for n in (1, 2, 3, 4)},
        **{f"rifle/crack/{n}": 0.5 * struck(noise(0.1, 150, 9000, n), 0.025) for n in (1, 2, 3)},
        "rifle/tail-yard": 0.2 * struck(noise(0.6, 300, 3000, 4), 0.15),
        "rifle/tail-hangar": 0.3 * struck(noise(1.8, 80, 1200, 5), 0.6),
        "jeep/idle": engine(1000, 8),
        "jeep/roar": engine(4000, 20),
        "explosion": 0.8 * struck(noise(2, 30, 8000, 6) / 3 + noise(2, 30, 150, 7) / 1.5, 0.5),
        "bird/crow": call(700, 520, 0.25, 6, 2),
        "bird/tit": call(4200, 5600, 0.09, 1, 4),
    }
    files = {f"samples/{name}": wave for name, wave in samples.items()}
    for (top, lines), pitch_hz in zip(LINES.items(), (120, 200), strict=True):
        files |= {f"{top}/vo/{name}": speech(text, pitch_hz) for name, text in lines.items()}
    for name, wave in files.items():
        (FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(FOLDER / f"{name}.flac", wave, RATE)
    print(f"made {len(files)} files in {FOLDER}")


if __name__ == "__main__":
    main()
