"""Writes a song into songs/, as a StepMania editor would save it: a recording and a chart."""

from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

RATE = 44_100
LEAD_IN_SECONDS = 0.25
TEMPOS = {0: 100, 8: 120}
STOPS = {23: 0.5}
SECTIONS = {"intro": 0, "verse": 8, "chorus": 24, "outro": 40}
END_BEAT = 44
LANE_KEYS = (60, 62, 64, 67)
"""The pitch that each lane's notes play."""
BARS = "0...1... 2...3... 0.1.2.1. 3.2.1--- 0.1.2.3. 2.1.0... 3.32.23. 0.01.10. 3.32.210 1.2.0--- 0-------"
"""The lane of each eighth. A dash holds the note before it."""

Audio = NDArray[np.float64]


def frame_at(beat: float) -> int:
    ends = [*list(TEMPOS)[1:], beat]
    spans = zip(TEMPOS.items(), ends, strict=True)
    seconds = sum(max(0, min(beat, end) - start) * 60 / bpm for (start, bpm), end in spans)
    stopped = sum(length for stop, length in STOPS.items() if stop < beat)
    return round((LEAD_IN_SECONDS + seconds + stopped) * RATE)


def recording() -> Audio:
    time = np.arange(RATE) / RATE
    kick = 0.4 * np.sin(2 * np.pi * (50 * time + 2.5 * (1 - np.exp(-40 * time)))) * np.exp(-14 * time)
    snare = 0.2 * np.random.default_rng(1).uniform(-1, 1, RATE) * np.exp(-25 * time)
    sounds: list[tuple[float, Audio]] = [(beat, (kick, snare)[beat % 2]) for beat in range(END_BEAT - 3)]
    for step, lane in enumerate(BARS.replace(" ", "")):
        if lane.isdigit():
            phase = 2 * np.pi * 440 * 2 ** ((LANE_KEYS[int(lane)] - 69) / 12) * time
            tone = np.sin(phase + 2 * np.exp(-8 * time) * np.sin(2 * phase))
            sounds.append((step / 2, 0.25 * tone * np.exp(-7 * time)))
    audio = np.zeros(frame_at(END_BEAT))
    for beat, sound in sounds:
        place = audio[frame_at(beat) :][: len(sound)]
        place += sound[: len(place)]
    return audio


def measure(bar: str) -> str:
    """A row for each eighth. In a lane, 1 is a tap, 2 begins a hold and 3 ends it."""
    rows, lane = [], 0
    for symbol, following in zip(bar, bar[1:] + ".", strict=True):
        row = ["0"] * len(LANE_KEYS)
        if symbol.isdigit():
            lane = int(symbol)
            row[lane] = "2" if following == "-" else "1"
        elif symbol == "-" and following != "-":
            row[lane] = "3"
        rows.append("".join(row))
    return "\n".join(rows)


def chart() -> str:
    tags = {
        "TITLE": "Four Lanes",
        "ARTIST": "Beatwell",
        "MUSIC": "song.flac",
        "OFFSET": -LEAD_IN_SECONDS,
        "SAMPLESTART": frame_at(SECTIONS["chorus"]) / RATE,
        "BPMS": ",".join(f"{beat}={bpm}" for beat, bpm in TEMPOS.items()),
        "STOPS": ",".join(f"{beat}={seconds}" for beat, seconds in STOPS.items()),
        "LABELS": ",".join(f"{beat}={name}" for name, beat in SECTIONS.items()),
        "NOTEDATA": "",
        "STEPSTYPE": "dance-single",
        "DIFFICULTY": "Easy",
        "METER": 2,
        "NOTES": "\n" + "\n,\n".join(map(measure, BARS.split())) + "\n",
    }
    return "".join(f"#{tag}:{value};\n" for tag, value in tags.items())


if __name__ == "__main__":
    folder = Path(__file__).parent / "songs" / "Four Lanes"
    folder.mkdir(parents=True, exist_ok=True)
    soundfile.write(folder / "song.flac", recording(), RATE)
    (folder / "song.ssc").write_text(chart(), encoding="utf-8")
    print(f"wrote song.flac and song.ssc in {folder}")
