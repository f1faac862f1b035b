"""A composer's own track: notes from YAML or a MIDI file, and any recordings."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from beatwell.music.score import ANY_PITCH, Around, Note, Score, Stem, closest, count_in
from beatwell.project.model import Project
from beatwell.project.notation import SOFT_HIT
from beatwell.project.note_table import FULL_VELOCITY, Rows
from beatwell.project.tracks import Part, Track
from beatwell.sources import stretching

_AS_WRITTEN = Part()
_MIDDLE_C = 60


class WrittenScore(Score):
    track: Track

    def __init__(self, project: Project, track: Track) -> None:
        self.track, self.form = track, track.song.form
        self._project = project
        self._table = track.song.notes
        self._lanes: dict[tuple[str, int], NDArray[np.float64]] = {}
        self.stems = tuple(Stem(part, file, track.gain) for part, file in track.recordings.items())
        if self.stems and track.keep_pitch:
            self.speeds = (stretching.SLOWEST, stretching.FASTEST)

    def notes(self, start: float, end: float) -> list[Note]:
        table = self._table
        rows = table.rows[table.index_from(start) : table.index_from(end)]
        return [*count_in(self._project.music.count_in, start, end), *self._voiced(rows)]

    def sustained(self, tick: float) -> list[Note]:
        begun = self._table.rows[: self._table.index_from(tick)]
        return list(self._voiced(begun[begun["tick"] + begun["ticks"] > tick]))

    def has_part(self, part: str) -> bool:
        return part in self._table.parts

    def around(self, position: float, part: str | None, midi: int) -> Around:
        if part is not None and part not in self._table.parts:
            return None, None
        if part is not None and (part, midi) not in self._lanes:
            self._lanes[part, midi] = self._ticks_of(part, midi)
        ticks = self._table.ticks if part is None else self._lanes[part, midi]
        index = int(ticks.searchsorted(position))
        return closest(ticks[max(0, index - 1) : index + 1].tolist(), position)

    def _ticks_of(self, part: str, midi: int) -> NDArray[np.float64]:
        table = self._table
        wanted = table.rows["part"] == table.parts.index(part)
        if midi != ANY_PITCH:
            keys = table.rows["midi"]
            untuned = np.where(keys < 0, self._hit_key(part), keys)
            transpose = self.track.parts.get(part, _AS_WRITTEN).transpose
            wanted &= np.where(table.rows["is_drum"] | (keys < 0), untuned, keys + transpose) == midi
        ticks: NDArray[np.float64] = table.ticks[wanted]
        return ticks

    def _instrument(self, part: str) -> str:
        """For a part that names none: that of the music's part of its name, or a sound of its name."""
        music, is_written = self._project.music, self.track.parts.get(part, _AS_WRITTEN).notes is not None
        if is_written and part in music.parts:
            return music.parts[part].sound or music.instrument
        return part if is_written and part in self._project.sounds else music.instrument

    def _drum(self, key: int) -> tuple[str, bool]:
        """The sound for a General MIDI key, and whether the key tunes it."""
        music = self._project.music
        name = next((name for name, drum in music.drums.items() if key in drum.keys), [*music.drums][-1])
        return music.parts[name].sound or music.instrument, music.drums[name].tuned

    def _hit_key(self, part: str) -> int:
        """What the chart gives as the pitch of an x."""
        drum = self._project.music.drums.get(part)
        return drum.keys[0] if drum else _MIDDLE_C

    def _voiced(self, rows: Rows) -> Iterator[Note]:
        project, track = self._project, self.track
        for tick, ticks, index, midi, velocity, is_drum in rows.tolist():
            name = self._table.parts[index]
            part = track.parts.get(name, _AS_WRITTEN)
            gain = track.gain * velocity / FULL_VELOCITY
            is_tuned = midi >= 0 and not is_drum
            if not (sound := part.sound or "") and not track.recordings:
                sound, is_tuned = self._drum(midi) if is_drum else (self._instrument(name), is_tuned)
            semitones = part.transpose + (midi - project.sounds[sound].note if is_tuned and sound else 0.0)
            if midi < 0:
                gain *= project.music.soft_gain if midi == SOFT_HIT else 1.0
                midi = self._hit_key(name)
            elif not is_drum:
                midi += part.transpose
            yield Note(tick, ticks, name, sound, midi, semitones, gain)


def own_score(project: Project, track_name: str | None) -> Score:
    return Score() if track_name is None else WrittenScore(project, project.track(track_name))
