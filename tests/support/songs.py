"""Projects with a composer's own music, and the MIDI files for them."""

import io
import struct
from fractions import Fraction

import numpy as np
import soundfile

from beatwell.packs import load_project
from support.rendering import write_project

TICK = "tick: {layers: [{noise: 1, seconds: 0.004, attack: 0}]}"
"""A sound that begins on its first sample and has no reverb."""
ORGAN = "organ: {length: held, release: 0.005, layers: [{tone: sine, seconds: 1, sustain: 1}]}"


def song_project(folder, track, files=None, more=""):
    """With one track, `song`, whose keys are given as the inside of a YAML flow mapping."""
    for name, content in (files or {}).items():
        (folder / name).write_bytes(content)
    text = f"sounds: {{{TICK}, {ORGAN}}}\ntracks:\n  song: {{id: 100, {track}}}\n{more}"
    return load_project(write_project(folder, text))


def seconds_at(beat, tempo):
    """Exact, for a mapping from beats to tempos."""
    ends = [*list(tempo)[1:], beat]
    spans = zip(tempo.items(), ends, strict=True)
    return sum(Fraction(60 * max(0, Fraction(min(beat, end)) - start)) / bpm for (start, bpm), end in spans)


def frames_near(frames, seconds, rate, within):
    assert len(frames) == len(seconds)
    return np.abs(np.array(frames) - np.array(seconds, float) * rate).max() <= within


def number(value):
    """As MIDI writes one of variable length."""
    sevens = [value >> shift & 0x7F for shift in (21, 14, 7, 0) if value >> shift or not shift]
    return bytes([0x80 | seven for seven in sevens[:-1]] + sevens[-1:])


def meta(kind, data=b""):
    return bytes([0xFF, kind]) + number(len(data)) + data


def tempo(bpm):
    return meta(0x51, round(60e6 / bpm).to_bytes(3))


def meter(upper, lower):
    return meta(0x58, bytes([upper, lower.bit_length() - 1, 24, 8]))


def name(text):
    return meta(0x03, text if isinstance(text, bytes) else text.encode())


def marker(text):
    return meta(0x06, text.encode())


def note(beat, beats, key, velocity=127, channel=0):
    return [(beat, bytes([0x90 | channel, key, velocity])), (beat + beats, bytes([0x80 | channel, key, 0]))]


def chunk(kind, data):
    return kind + struct.pack(">I", len(data)) + data


def track(*events, pulses=480):
    """Each event is a beat and its bytes."""
    data, last = [], 0
    for beat, message in sorted(events, key=lambda event: event[0]):
        data.append(number(round(beat * pulses) - last) + message)
        last = round(beat * pulses)
    return chunk(b"MTrk", b"".join(data) + b"\0" + meta(0x2F))


def midi_file(*chunks, kind=1, pulses=480):
    tracks = sum(each.startswith(b"MTrk") for each in chunks)
    return chunk(b"MThd", struct.pack(">HHH", kind, tracks, pulses)) + b"".join(chunks)


def wav(samples, rate):
    stream = io.BytesIO()
    soundfile.write(stream, samples, rate, "FLOAT", format="WAV")
    return stream.getvalue()


def click_track(times, seconds, rate, channels=1):
    """A millisecond of square wave at each time."""
    samples = np.zeros((round(seconds * rate), channels), np.float32)
    for at in times:
        samples[round(at * rate) :][: rate // 1000] = 0.5
    return wav(samples, rate)


def click_frames(audio, quiet_frames=2400):
    """Where each click first passes a third of the loudest."""
    level = np.abs(audio[:, 0])
    loud = np.flatnonzero(level > level.max() / 3)
    return loud[np.diff(loud, prepend=-quiet_frames - 1) > quiet_frames]


def tone(hz, seconds, rate):
    return wav(0.3 * np.sin(2 * np.pi * hz * np.arange(round(seconds * rate)) / rate), rate)
