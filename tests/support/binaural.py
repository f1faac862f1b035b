"""What a listener's two ears make of a pair of impulse responses."""

import numpy as np

OCTAVES_HZ = (125, 250, 500, 1000, 2000, 4000, 8000)

_FRAMES, _FINER = 8192, 16


def direction(azimuth, elevation):
    """To the right, ahead and up, for degrees clockwise from ahead and up from level."""
    turn, rise = np.radians(azimuth), np.radians(elevation)
    return np.sin(turn) * np.cos(rise), np.cos(turn) * np.cos(rise), np.sin(rise)


def ear_differences(responses, rate):
    """How much later the left ear hears, in µs, and how much louder in each octave, in dB.

    The delay is the peak of the ears' cross-correlation below 1.5 kHz.
    """
    left, right = np.fft.rfft(responses, _FRAMES, axis=0).T
    hz, size = np.fft.rfftfreq(_FRAMES, 1 / rate), _FRAMES * _FINER
    lag = np.fft.fftshift(np.fft.irfft(left * right.conj() * (hz < 1500), size)).argmax() - size // 2
    bands = [(hz > each / 2**0.5) & (hz < each * 2**0.5) for each in OCTAVES_HZ if each * 2**0.5 < 0.4 * rate]
    levels = [10 * np.log10(np.sum(abs(left[band]) ** 2) / np.sum(abs(right[band]) ** 2)) for band in bands]
    return 1e6 * lag / _FINER / rate, np.array(levels)
