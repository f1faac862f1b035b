"""Golden takes: stored FLAC files, and how a take differs from one."""

import math
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from .tape import Audio, peak_db

SOFTWARE = "Beatwell golden take"
HEADROOM = "headroom in bits: "
"""A bus may pass full scale, which a FLAC cannot. Its file is then turned down, and says by how much."""
FULL_SCALE = 1 << 23
WINDOW_SECONDS = 0.1
OCTAVES_HZ = (31.5, 63, 125, 250, 500, 1000, 2000, 4000, 8000, 16000)
UPDATE = "`pytest --beatwell-update`"


class Mismatch(NamedTuple):
    text: str
    evidence: dict[str, Audio]


@dataclass
class Goldens:
    folder: Path = Path()
    """Where a relative path begins."""
    updates: bool = False
    claimed: dict[Path, bool] = field(default_factory=dict)
    """The files that this run has updated, each with whether it had to be written."""

    def compare(self, name: str | os.PathLike[str], audio: Audio, rate: int, db: float) -> Mismatch | None:
        """While updating, the first take to name a file replaces it, and any other is compared with that."""
        path = (self.folder / name).resolve()
        if path.suffix.lower() != ".flac":
            raise ValueError(f"a golden take is a FLAC file, so {os.fspath(name)!r} should end in .flac")
        mismatch = _mismatch(path, audio, rate, db)
        if not self.updates:
            return mismatch and mismatch._replace(
                text=f"{mismatch.text}. If this take is right, run {UPDATE}"
            )
        if path in self.claimed:
            return mismatch and mismatch._replace(
                text=f"{mismatch.text}. Another take of this run has that file"
            )
        if mismatch and path.exists() and not _is_golden(path):
            return Mismatch(
                f"{path} is not marked as a golden take, so it was kept. Delete it to update it", {}
            )
        if mismatch:
            _write(path, audio, rate)
        self.claimed[path] = bool(mismatch)
        return None


def _is_golden(path: Path) -> bool:
    try:
        with path.open("rb") as file, soundfile.SoundFile(file) as sound:
            return bool(sound.software.startswith(SOFTWARE))
    except (soundfile.SoundFileError, OSError):
        return False


def _write(path: Path, audio: Audio, rate: int) -> None:
    bits = math.ceil(math.log2(max(1.0, float(np.abs(audio).max()))))
    samples = np.rint(audio * (FULL_SCALE / 2**bits)).clip(-FULL_SCALE, FULL_SCALE - 1).astype(np.int32) << 8
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".beatwell-{os.getpid()}")
    try:
        with (
            draft.open("wb") as file,
            soundfile.SoundFile(file, "w", rate, 2, "PCM_24", format="FLAC") as sound,
        ):
            sound.software, sound.comment = SOFTWARE, f"{HEADROOM}{bits}"
            sound.write(samples)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _read(path: Path) -> tuple[Audio, int]:
    with path.open("rb") as file, soundfile.SoundFile(file) as sound:
        bits = sound.comment.removeprefix(HEADROOM) if sound.comment.startswith(HEADROOM) else ""
        return sound.read(dtype="float32", always_2d=True) * 2 ** int(bits or 0), sound.samplerate


def _mismatch(path: Path, audio: Audio, rate: int, within_db: float) -> Mismatch | None:
    try:
        stored, stored_rate = _read(path)
    except FileNotFoundError:
        return Mismatch(f"the golden take {path} does not exist", {})
    except soundfile.SoundFileError:
        return Mismatch(f"the golden take {path} is damaged, or is not audio, such as a Git LFS pointer", {})
    if stored_rate != rate:
        return Mismatch(f"this take is at {rate} Hz, but {path} is at {stored_rate} Hz", {})
    if stored.shape[1] != 2:
        return Mismatch(f"this take has 2 channels, but {path} has {stored.shape[1]}", {})
    if len(stored) != len(audio):
        mine, theirs = (f"{len(each) / rate:g} s ({len(each):,} frames)" for each in (audio, stored))
        return Mismatch(f"this take lasts {mine}, but {path} lasts {theirs}", {})
    difference = audio - stored
    if (worst_db := peak_db(difference)) < within_db or not difference.any():
        return None
    return Mismatch(
        f"this take differs from {path} by a peak of {worst_db:.1f} dB, not under {within_db:g} dB. "
        + _where(audio, stored, rate, within_db),
        {"golden": stored, "difference": difference},
    )


def _where(audio: Audio, stored: Audio, rate: int, within_db: float) -> str:
    """When they differ, and in which octave they do so most at the worst time."""
    levels = np.abs(audio - stored).max(axis=1)
    worst = int(levels.argmax())
    over = np.flatnonzero(levels >= min(levels[worst], 10 ** (within_db / 20)))
    half = round(WINDOW_SECONDS * rate / 2)
    around = slice(max(0, worst - half), worst + half)
    window = np.hanning(2 * half + 1)[max(0, half - worst) :][: len(levels[around]), None]
    octaves = np.digitize(np.fft.rfftfreq(2 * half, 1 / rate), np.multiply(OCTAVES_HZ[:-1], math.sqrt(2)))

    def powers(samples: Audio) -> list[float]:
        spectrum = np.abs(np.fft.rfft(samples * window, 2 * half, axis=0)) ** 2
        return list(np.bincount(octaves, spectrum.sum(axis=1)) + 1e-20)

    mine, theirs = audio[around], stored[around]
    octave = int(np.argmax(powers(mine - theirs)))
    change_db = 10 * math.log10(powers(mine)[octave] / powers(theirs)[octave])
    how = f"{abs(change_db):.1f} dB {'louder' if change_db > 0 else 'quieter'}"
    if abs(change_db) < 0.05:
        how = "as loud, but differs in time, pitch or side"
    elif abs(change_db) > 60:
        how = "the only one with sound" if change_db > 0 else "silent"
    return (
        f"They differ from {over[0] / rate:.3f} s to {over[-1] / rate:.3f} s, "
        f"and most at {worst / rate:.3f} s in the octave around {OCTAVES_HZ[octave]:g} Hz, "
        f"where this take is {how}"
    )
