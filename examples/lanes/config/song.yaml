version: 2

# `python make_song.py` writes the files. Put your own in their place.
tracks:
  Four Lanes:
    id: 100
    stems: {drums: music/drums.flac, keys: music/keys.flac}
    offset_seconds: 0.25
    midi: music/chart.mid # its tempos, its markers and the part `lanes`
