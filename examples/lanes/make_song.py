"""Writes the game's song, as a composer would export it: two stems, and a MIDI file that is the chart."""

import struct
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

RATE = 44_100
LEAD_IN_SECONDS = 0.25
PULSES_PER_BEAT = 480
TEMPOS = {0: 100, 8: 120}
SECTIONS = {"intro": 0, "verse": 8, "chorus": 24, "outro": 40}
END_BEAT = 44
LANE_KEYS = (60, 62, 64, 67)
"""The chart's pitch for each lane. The keys play these pitches too."""
BARS = "0...1... 2...3... 0.1.2.1. 3.2.1... 0.1.2.3. 2.1.0... 3.32.23. 0.01.10. 3.32.210 1.2.0... 0......."
"""The lane of each eighth."""

Audio = NDArray[np.float64]


def chart() -> list[tuple[float, int]]:
    """Each note's beat and pitch."""
    return [
        (step / 2, LANE_KEYS[int(lane)]) for step, lane in enumerate(BARS.replace(" ", "")) if lane != "."
    ]


def frame_at(beat: float) -> int:
    ends = [*list(TEMPOS)[1:], beat]
    spans = zip(TEMPOS.items(), ends, strict=True)
    seconds = sum(max(0, min(beat, end) - start) * 60 / bpm for (start, bpm), end in spans)
    return round((LEAD_IN_SECONDS + seconds) * RATE)


def stem(sounds: list[tuple[float, Audio]]) -> Audio:
    audio = np.zeros(frame_at(END_BEAT))
    for beat, sound in sounds:
        place = audio[frame_at(beat) :][: len(sound)]
        place += sound[: len(place)]
    return audio


def write_stems(folder: Path) -> None:
    time = np.arange(RATE) / RATE
    noise = np.random.default_rng(1).uniform(-1, 1, RATE)
    kick = 0.4 * np.sin(2 * np.pi * (50 * time + 2.5 * (1 - np.exp(-40 * time)))) * np.exp(-14 * time)
    snare = 0.2 * noise * np.exp(-25 * time)
    soundfile.write(
        folder / "drums.flac", stem([(n, (kick, snare)[n % 2]) for n in range(END_BEAT - 3)]), RATE
    )

    def pluck(key: int) -> Audio:
        phase = 2 * np.pi * 440 * 2 ** ((key - 69) / 12) * time
        sound: Audio = 0.25 * np.sin(phase + 2 * np.exp(-8 * time) * np.sin(2 * phase)) * np.exp(-7 * time)
        return sound

    soundfile.write(folder / "keys.flac", stem([(beat, pluck(key)) for beat, key in chart()]), RATE)


def midi_track(events: list[tuple[float, bytes]]) -> bytes:
    data, last = b"", 0
    for beat, message in sorted([*events, (END_BEAT, b"\xff\x2f\0")], key=lambda event: event[0]):
        pulses = round(beat * PULSES_PER_BEAT) - last
        data += bytes([0x80 | pulses >> 7, pulses & 0x7F]) + message
        last += pulses
    return b"MTrk" + struct.pack(">I", len(data)) + data


def write_chart(folder: Path) -> None:
    def meta(kind: int, data: bytes) -> bytes:
        return bytes([0xFF, kind, len(data)]) + data

    marks: list[tuple[float, bytes]] = [(beat, meta(0x06, name.encode())) for name, beat in SECTIONS.items()]
    marks += [(beat, meta(0x51, (60_000_000 // bpm).to_bytes(3))) for beat, bpm in TEMPOS.items()]
    notes = [(0.0, meta(0x03, b"Lanes"))]
    for beat, key in chart():
        notes += [(beat, bytes([0x90, key, 100])), (beat + 0.25, bytes([0x80, key, 0]))]
    header = b"MThd" + struct.pack(">IHHH", 6, 1, 2, PULSES_PER_BEAT)
    (folder / "chart.mid").write_bytes(header + midi_track(marks) + midi_track(notes))


if __name__ == "__main__":
    music = Path(__file__).parent / "music"
    music.mkdir(exist_ok=True)
    write_stems(music)
    write_chart(music)
    print(f"wrote drums.flac, keys.flac and chart.mid in {music}")
