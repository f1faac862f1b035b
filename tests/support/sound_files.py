"""Sound files for tests, which make their own."""

import struct

import numpy as np
import soundfile

from beatwell.project.files import Finder
from beatwell.sources.file_cache import Decoding, FileCache
from beatwell.sources.importing import import_file
from support.rendering import RATE

FORMATS = {
    "u8.wav": ("WAV", "PCM_U8"),
    "pcm16.wav": ("WAV", "PCM_16"),
    "pcm24.wav": ("WAV", "PCM_24"),
    "pcm32.wav": ("WAV", "PCM_32"),
    "float.wav": ("WAV", "FLOAT"),
    "double.wav": ("WAV", "DOUBLE"),
    "extensible.wav": ("WAVEX", "PCM_24"),
    "long.wav": ("RF64", "PCM_16"),
    "a.aiff": ("AIFF", "PCM_16"),
    "a.flac": ("FLAC", "PCM_24"),
    "a.ogg": ("OGG", "VORBIS"),
    "a.opus": ("OGG", "OPUS"),
    "a.mp3": ("MP3", "MPEG_LAYER_III"),
}
LOSSY = ("a.ogg", "a.opus", "a.mp3")


def sine(hz, seconds, rate=RATE, level=0.25, phase=0.0):
    return level * np.sin(2 * np.pi * hz * np.arange(round(seconds * rate)) / rate + phase)


def chirp(seconds, rate=RATE):
    """From 300 Hz up by 2 kHz, the same sound at any rate. It matches itself at one lag only."""
    t = np.arange(round(seconds * rate)) / rate
    return 0.25 * np.sin(2 * np.pi * (300 * t + 1000 * t * t / seconds))


def write(path, audio, rate=RATE, kind=None, loop=None):
    """`kind` is a key of FORMATS. `loop` is a WAV's own: its first frame and its last."""
    path.parent.mkdir(parents=True, exist_ok=True)
    container, subtype = FORMATS[kind or (path.name if path.name in FORMATS else "float.wav")]
    with (
        path.open("wb") as stream,
        soundfile.SoundFile(stream, "w", rate, audio[0].size, subtype, format=container) as sound,
    ):
        for at in range(0, len(audio), 1 << 15):  # libsndfile's Vorbis writer overflows its stack with more
            sound.write(audio[at : at + (1 << 15)])
    if loop:
        data = path.read_bytes() + b"smpl" + struct.pack("<I28xI4x8xII8x", 60, 1, *loop)
        path.write_bytes(data[:4] + struct.pack("<I", len(data) - 8) + data[8:])
    return path


def with_loop_tags(path, tags):
    """Gives a FLAC file these Vorbis comments, or an MP3 these ID3 frames."""
    data = path.read_bytes()
    if data.startswith(b"fLaC"):
        assert data[42] & 0x7F == 4, "its second block holds the comments"
        texts = [f"{key}={value}".encode() for key, value in tags.items()]
        block = struct.pack("<II", 0, len(texts)) + b"".join(struct.pack("<I", len(t)) + t for t in texts)
        data = data[:43] + len(block).to_bytes(3) + block + data[46 + int.from_bytes(data[43:46]) :]
    else:
        texts = [f"\0{key}\0{value}".encode() for key, value in tags.items()]
        frames = b"".join(b"TXXX" + struct.pack(">IH", len(text), 0) + text for text in texts)
        data = b"ID3\3\0\0\0\0" + bytes(divmod(len(frames), 128)) + frames + data
    path.write_bytes(data)
    return path


def wanted(path, **options):
    return Decoding(Finder(path.parent).file(path.name), **options)


def imported(path, rate=RATE, **options):
    """Decoded in this process, into a cache beside it."""
    return import_file(wanted(path, **options), FileCache(str(path.parent / "cache"), rate))


def lag_frames(audio, reference):
    """How much later than the reference it is."""
    size = 2 * max(len(audio), len(reference))
    match = np.fft.irfft(np.fft.rfft(audio, size) * np.fft.rfft(reference, size).conj(), size)
    return (int(np.argmax(match)) + size // 2) % size - size // 2


def error_db(audio, reference):
    return 10 * np.log10(np.mean((audio - reference) ** 2) / np.mean(reference**2) + 1e-30)
