"""The project that the engines' small games play, and what their servers recorded."""

import shlex
from dataclasses import dataclass
from pathlib import Path

import soundfile

SOUNDS = """
params: {rpm: {range: [0, 1]}}
sounds:
  hum: {loop: true, layers: [{tone: sine, hz: 400, level: 0.2, seconds: 0.5, attack: 0.002, sustain: 1}]}
  boom: {layers: [{tone: sine, hz: 1000, level: 0.2, seconds: 0.6, attack: 0.002, sustain: 1}]}
  horn:
    loop: true
    cone: {inner: 60, outer: 120, db: -20}
    layers: [{tone: sine, hz: 400, level: 0.2, seconds: 0.5, sustain: 1}]
reverbs: {hall: {seconds: 2}}
snapshots: {indoors: {fade_seconds: 0.02, set: {music.gain: 0.5}}}
"""


@dataclass
class Take:
    folder: Path
    printed: list[str]

    @property
    def said(self):
        """The game's own lines, which begin with `> `."""
        return [line[2:] for line in self.printed if line.startswith("> ")]

    @property
    def audio(self):
        return soundfile.read(self.folder / "take.wav")[0]

    def sent(self, address):
        """The arguments of each such command in the journal."""
        cues = (shlex.split(n, comments=True) for n in (self.folder / "take.cues").read_text().splitlines())
        return [words[2:] for words in cues if words[1:2] == [address]]

    @property
    def listener(self):
        return [float(word) for word in self.sent("/listener")[-1]]
