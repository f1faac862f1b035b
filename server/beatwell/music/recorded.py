"""A recorded song: stems on a tempo map. Any notes that it has are its chart."""

from beatwell.music.score import Score, Stem
from beatwell.music.written import WrittenScore
from beatwell.project.model import Project
from beatwell.project.tracks import Track
from beatwell.sources import stretching


class RecordedScore(WrittenScore):
    def __init__(self, project: Project, track: Track) -> None:
        super().__init__(project, track)
        self.stems = tuple(Stem(part, file, track.gain) for part, file in track.recordings.items())
        if track.keep_pitch:
            self.speeds = (stretching.SLOWEST, stretching.FASTEST)


def own_score(project: Project, track_name: str | None) -> Score:
    """Of a track whose music is the project's own: recorded if it names any recording, and else written."""
    if track_name is None:
        return Score()
    track = project.tracks[project.find("tracks", track_name)]
    return RecordedScore(project, track) if track.recordings else WrittenScore(project, track)
