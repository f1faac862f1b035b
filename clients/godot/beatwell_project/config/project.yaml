version: 2
packs: [runner]  # for its tracks
reverbs:
  hall: {seconds: 2.5}
snapshots:
  indoors: {set: {music.gain: 0.5}}
