"""Measurements on audio, of shape [frames] or [frames, 2]. Times are in seconds."""

import numpy as np
from scipy import signal

from support.rendering import RATE


def cut(audio, start=0.0, end=None):
    return audio[round(start * RATE) : None if end is None else round(end * RATE)]


def mono(audio):
    return audio.mean(axis=1) if audio.ndim > 1 else audio


def size(audio):
    """Each frame's magnitude, which an equal-power pan leaves alone."""
    return np.hypot(audio[:, 0], audio[:, 1]) if audio.ndim > 1 else np.abs(audio)


def peak(audio, start=0.0, end=None):
    return float(size(cut(audio, start, end)).max())


def rms(audio, start=0.0, end=None):
    return float(np.sqrt(np.mean(size(cut(audio, start, end)).astype(float) ** 2)))


def decibels(ratio):
    return 20 * np.log10(ratio + 1e-30)


def onset_frames(audio, quiet_frames=480):
    """Frames on which sound begins after at least that much exact silence."""
    sounding = np.flatnonzero(size(audio) > 0)
    return sounding[np.diff(sounding, prepend=-quiet_frames - 1) > quiet_frames].tolist()


def last_frame(audio):
    return int(np.flatnonzero(size(audio) > 0)[-1])


def spectrum(audio, start=0.0, end=None):
    """Frequencies, and the amplitude that a sine at each would have."""
    piece = mono(cut(audio, start, end)).astype(float)
    window = signal.windows.blackmanharris(len(piece))
    length = max(4 * len(piece), 1 << 16)
    return np.fft.rfftfreq(length, 1 / RATE), np.abs(np.fft.rfft(piece * window, length)) * 2 / window.sum()


def pitch_hz(audio, start=0.0, end=None, low=15, high=24_000):
    hz, amplitude = spectrum(audio, start, end)
    return float(hz[np.argmax(np.where((hz >= low) & (hz <= high), amplitude, 0))])


def centre_hz(audio, start=0.0, end=None, low=0, high=24_000):
    hz, amplitude = spectrum(audio, start, end)
    power = np.where((hz >= low) & (hz <= high), amplitude**2, 0)
    return float((hz * power).sum() / power.sum())


def band(audio, low, high=24_000, start=0.0, end=None):
    """RMS between two frequencies."""
    hz, density = signal.periodogram(mono(cut(audio, start, end)).astype(float), RATE, "blackmanharris")
    return float(np.sqrt(density[(hz >= low) & (hz <= high)].sum() * hz[1]))


def pan_of(audio, start=0.0, end=None):
    piece = cut(audio, start, end)
    return float(np.arctan2(rms(piece[:, 1]), rms(piece[:, 0])) * 4 / np.pi - 1)


def hz_of(midi):
    return 440 * 2 ** ((midi - 69) / 12)


def ear_lag_seconds(audio, start=0.0, end=None):
    """How much later the left ear hears than the right, below 1.5 kHz."""
    left, right = signal.sosfilt(signal.butter(4, 1500, fs=RATE, output="sos"), cut(audio, start, end).T)
    return (np.argmax(signal.correlate(left, right)) - len(right) + 1) / RATE
