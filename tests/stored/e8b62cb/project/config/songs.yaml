version: 1

tracks:
  night drive:
    id: 100
    stems: {band: music/band.wav, drums: music/drums.wav}
    bpm: 120
    offset_seconds: 0.25
    sections: {intro: 0, verse: 4}
    loop: [verse, end]
    parts:
      taps: {notes: x . x x}
  waltz:
    id: 101
    bpm: 150
    meter: 3/4
    bars: 2
    loop: true
    parts:
      tune: {sound: cello, bus: keys, step: 1/2, notes: a3 - c4 . e4 - | a3+e4 - - - . .}
      kick: {step: 1, notes: x . o}
  from a daw:
    id: 102
    midi: music/song.mid
    parts: {bass: {sound: bass}}
