"""OpenAL Soft from conda-forge, mixing moving loops offline.

It runs in a process of its own with no NumPy, since it needs a newer libstdc++ than the one that NumPy loads.
"""

import ctypes
import json
import random
import subprocess
import sys
import time
from array import array
from ctypes import byref, c_char_p, c_float, c_int, c_uint, c_void_p
from itertools import pairwise

import platformdirs

RATE, BUFFER_FRAMES = 48_000, 240
SINC, DEFAULT = "23rd order Sinc (fast)", None

_FOLDER = platformdirs.user_cache_path("beatwell-tools") / "openal"
_LIBRARY = _FOLDER / "lib" / "libopenal.so.1"

_FREQUENCY, _CHANNELS, _TYPE, _MONO_SOURCES, _HRTF = 0x1007, 0x1990, 0x1991, 0x1010, 0x1992
_STEREO, _FLOAT, _MONO_FLOAT = 0x1501, 0x1406, 0x10010
_POSITION, _VELOCITY, _LOOPING, _BUFFER, _GAIN, _DIRECT_FILTER = (
    0x1004,
    0x1006,
    0x1007,
    0x1009,
    0x100A,
    0x20005,
)
_FILTER_TYPE, _LOW_PASS, _HIGH_GAIN = 0x8001, 1, 2
_RESAMPLER_COUNT, _RESAMPLER, _RESAMPLER_NAME = 0x1210, 0x1212, 0x1213


def cpu_seconds(places, moves_a_second, gain, resampler, binaural):
    """Of its mixing alone. `places` has a row for each tick, with an (x, y) for each source."""
    if not _LIBRARY.exists():
        command = ["micromamba", "create", "-qy", "-p", _FOLDER, "-c", "conda-forge", "openal-soft=1.25"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    arguments = json.dumps([places, moves_a_second, gain, resampler, binaural]).encode()
    return float(subprocess.check_output([sys.executable, "-m", __name__], input=arguments))


def _ints(*values):
    return (c_int * len(values))(*values)


def _open(al, sources, binaural):
    al.alcLoopbackOpenDeviceSOFT.restype = al.alcCreateContext.restype = c_void_p
    device, is_binaural = c_void_p(al.alcLoopbackOpenDeviceSOFT(None)), c_int()
    wanted = _FREQUENCY, RATE, _CHANNELS, _STEREO, _TYPE, _FLOAT, _MONO_SOURCES, sources, _HRTF, binaural, 0
    al.alcMakeContextCurrent(c_void_p(al.alcCreateContext(device, _ints(*wanted))))
    al.alcGetIntegerv(device, _HRTF, 1, byref(is_binaural))
    assert is_binaural.value == binaural
    return device


def _start_sources(al, count, gain, resampler):
    noise = array("f", (random.uniform(-0.5, 0.5) for _ in range(2 * RATE))).tobytes()
    buffer, low_pass, sources = c_uint(), c_uint(), (c_uint * count)()
    al.alGenBuffers(1, byref(buffer))
    al.alBufferData(buffer, _MONO_FLOAT, noise, len(noise), RATE)
    al.alGenFilters(1, byref(low_pass))
    al.alFilteri(low_pass, _FILTER_TYPE, _LOW_PASS)
    al.alFilterf(low_pass, _HIGH_GAIN, c_float(0.3))
    al.alGenSources(count, sources)
    al.alGetStringiSOFT.restype = c_char_p
    names = [
        al.alGetStringiSOFT(_RESAMPLER_NAME, n).decode() for n in range(al.alGetInteger(_RESAMPLER_COUNT))
    ]
    for source in sources:
        al.alSourcei(source, _BUFFER, buffer)
        al.alSourcei(source, _LOOPING, 1)
        al.alSourcei(source, _DIRECT_FILTER, low_pass)
        al.alSourcef(source, _GAIN, c_float(gain))
        if resampler:
            al.alSourcei(source, _RESAMPLER, names.index(resampler))
    al.alSourcePlayv(count, sources)
    return sources


def _mix(places, moves_a_second, gain, resampler, binaural):
    al = ctypes.CDLL(str(_LIBRARY))
    device = _open(al, len(places[0]), binaural)
    sources = _start_sources(al, len(places[0]), gain, resampler)
    al.alSource3f.argtypes = c_uint, c_int, c_float, c_float, c_float
    output, used = (c_float * (2 * BUFFER_FRAMES))(), 0.0
    for before, now in pairwise(places):
        for source, (last_x, last_y), (x, y) in zip(sources, before, now, strict=True):
            al.alSource3f(source, _POSITION, x, 0, -y)
            al.alSource3f(source, _VELOCITY, (x - last_x) * moves_a_second, 0, (last_y - y) * moves_a_second)
        start = time.process_time()
        for _ in range(RATE // moves_a_second // BUFFER_FRAMES):
            al.alcRenderSamplesSOFT(device, output, BUFFER_FRAMES)
        used += time.process_time() - start
    assert any(output) and not al.alGetError()
    return used


if __name__ == "__main__":
    print(_mix(*json.load(sys.stdin)))
