"""The sound files and the MIDI file of the stored project. A journal has their hashes, so change no byte."""

import shutil
import struct
import wave
from pathlib import Path

import numpy as np

STORED = Path(__file__).with_name("e8b62cb")


def _tone(hz, seconds, level, rate=48_000, decay=0.0):
    times = np.arange(round(seconds * rate)) / rate
    return level * np.sin(2 * np.pi * hz * times) * np.exp(-decay * times)


def _write_wav(path, *channels, rate=48_000):
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((len(channels), 2, rate, 0, "NONE", ""))
        file.writeframes(np.round(np.column_stack(channels) * 32_000).astype("<i2").tobytes())


def _midi_file():
    """100 bpm, a marker, and four beats of a part named Bass."""

    def track(events):
        return b"MTrk" + struct.pack(">I", len(events) + 4) + events + b"\0\xff\x2f\0"

    notes = b"".join(bytes([0, 0x90, midi, 100, 96, 0x80, midi, 0]) for midi in (40, 43, 45, 47))
    tempos = b"\0\xff\x51\x03" + (600_000).to_bytes(3) + b"\0\xff\x06\x05Verse"
    return b"MThd" + struct.pack(">IHHH", 6, 1, 2, 96) + track(tempos) + track(b"\0\xff\x03\x04Bass" + notes)


def make_project(folder):
    """Copies the stored YAML to a new folder, and writes the files that it names."""
    shutil.copytree(STORED / "project", folder)
    _write_wav(folder / "samples/Big Door.wav", _tone(310, 0.6, 0.2, decay=8), _tone(465, 0.6, 0.1, decay=8))
    for number, hz in enumerate((500, 700, 900), 1):
        _write_wav(folder / f"samples/step/{number}.wav", _tone(hz, 0.1, 0.2, 44_100, 40), rate=44_100)
    _write_wav(folder / "voice/line.wav", _tone(600, 1, 0.25, 22_050), rate=22_050)
    _write_wav(folder / "cello.wav", _tone(220, 0.5, 0.1) + _tone(440, 0.5, 0.03))
    hiss = np.arange(14_400) ** 2 * 7919 % 10_007 / 10_007 - 0.5
    _write_wav(folder / "rooms/room.wav", hiss * np.exp(-np.arange(14_400) / 3000))
    lead_in = np.zeros(12_000)
    chords = [np.concatenate([lead_in, _tone(hz, 2, 0.08), _tone(1.5 * hz, 2, 0.12)]) for hz in (220, 330)]
    _write_wav(folder / "music/band.wav", *chords)
    _write_wav(folder / "music/drums.wav", np.concatenate([lead_in, *[_tone(80, 0.5, 0.25, decay=20)] * 8]))
    (folder / "music/song.mid").write_bytes(_midi_file())
    return folder
