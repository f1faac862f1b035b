"""A small song in each chart format, and projects that hold them."""

import numpy as np

from beatwell.packs import load_project
from support import songs

SM = """#TITLE:Up Hill;
#ARTIST:The Slopes;
#MUSIC:song.wav;
#OFFSET:-0.25;
#SAMPLESTART:1.25;
#BPMS:0.000=120.000,
4.000=240.000;
#STOPS:2.000=0.300;
//--- dance-single ---
#NOTES:
     dance-single:
     :
     Hard:
     9:
     0,0,0,0,0:
1000
0M00
0200
0001
,  // measure 2
0300
0000
1010
0000
0000
0000
0000
0000
;
"""
SM_NOTES = [(0.25, 0, 0), (1.25, 1.3, 1), (2.05, 0, 3), (2.8, 0, 0), (2.8, 0, 2)]
"""The seconds into the audio, the length in seconds and the lane of each."""

OSU = """osu file format v14

[General]
AudioFilename: song.wav
PreviewTime: 1250
Mode: 3

[Metadata]
Title:Up Hill
Artist:The Slopes
Version:Hard

[Difficulty]
CircleSize:4
SliderMultiplier:1

[TimingPoints]
250,500,4,1,0,100,1,0
1000,-50,4,1,0,100,0,0
2100,250,3,1,0,100,1,0

[HitObjects]
64,192,250,1,0,0:0:0:0:
192,192,1250,128,0,2550:0:0:0:0:
448,192,2050,1,0,0:0:0:0:
64,192,2800,1,0,0:0:0:0:
320,192,2800,1,0,0:0:0:0:
"""

CLONE_HERO = """[Song]
{
  Name = "Up Hill"
  Artist = "The Slopes"
  Offset = 0.25
  PreviewStart = 1.25
  Resolution = 200
  MusicStream = "song.wav"
}
[SyncTrack]
{
  0 = TS 4
  0 = B 120000
  800 = TS 6 3
  800 = B 240000
}
[Events]
{
  800 = E "section Big Chorus"
}
[HardSingle]
{
  0 = N 0 0
  0 = N 5 0
  400 = N 1 640
  400 = S 2 100
  720 = N 3 0
  1240 = N 0 0
  1240 = N 2 0
}
"""

SONG_INI = (
    "[song]\nname = Up Hill\nartist = The Slopes\ndelay = 250\npreview_start_time = 1250\ndiff_guitar = 4\n"
)


def notes_mid(name="PART GUITAR", *more_tracks):
    timing = [(0, songs.tempo(120)), (4, songs.tempo(240)), (4, songs.meta(1, b"[section Big Chorus]"))]
    played = [(0, 0.25, 84), (0, 1, 89), (2, 3.2, 85), (3.6, 0.25, 87), (6.2, 0.25, 84), (6.2, 0.25, 86)]
    guitar = [(0, songs.name(name)), *(event for each in played for event in songs.note(*each))]
    return songs.midi_file(songs.track(*timing), songs.track(*guitar), *more_tracks)


EACH_FORMAT = {
    "sm": ({"up.sm": SM}, "dance-single-hard"),
    "osu": ({"up [Hard].osu": OSU}, "hard"),
    "chart": ({"notes.chart": CLONE_HERO}, "hard"),
    "mid": ({"notes.mid": notes_mid(), "song.ini": SONG_INI}, "hard"),
}
"""The files of one song, whose notes are `SM_NOTES`, and the name of its part."""

SILENCE = songs.wav(np.zeros(4 * 8000), 8000)


def write_song(folder, files):
    """It has 4 s of silence as `song.wav`, unless that is given. A file whose content is None is left out."""
    for name, content in ({"song.wav": SILENCE} | files).items():
        if content is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def library(root, **files_by_folder):
    for folder, files in files_by_folder.items():
        write_song(root / "songs" / folder, files)
    return load_project(root)


def timed_notes(track, part):
    """As `SM_NOTES`."""
    table, seconds_at = track.song.notes, track.song.form.tempo.seconds_at
    rows = table.rows[table.rows["part"] == table.parts.index(part)]
    return [
        (track.offset_seconds + seconds_at(tick), seconds_at(tick + ticks) - seconds_at(tick), lane)
        for tick, ticks, lane in rows[["tick", "ticks", "midi"]].tolist()
    ]
