version: 2

tracks:
  night shift:
    id: 100
    bpm: 104
    bars: 4
    loop: true
    gain: 0.8
    parts:
      pad: {sound: pad-hollow, step: 4, notes: d3+f3+a3 | d3+f3+a3 | bb2+d3+f3 | a2+c#3+e3}
      lead:
        sound: lead-pluck
        bus: echoes
        gain: 0.6
        step: 1/2
        notes: d5 . . a4 . . f4 . | . . e4 . d4 . . . | d5 . . bb4 . . f4 . | . . e4 . c#4 . . .
      bass:
        gain: 0 # until the `combat` snapshot raises it
        step: 1/2
        notes: d2 d2 . d2 d2 . f2 d2 | d2 d2 . d2 d2 . c2 d2 | bb1 bb1 . bb1 bb1 . d2 bb1 | a1 a1 . a1 a1 . e2 a1
      kick: {step: 1/2, notes: x . . x x . . ., gain: 0}
      snare: {step: 1, notes: . x . x, gain: 0}
      hat: {step: 1/2, notes: . o, gain: 0.6}

  roll: # one bar, which leads into the chase
    bpm: 138
    tail: true
    parts:
      roll: {sound: snare, step: 1/4, notes: o . o . o . o . o o o o x x x x, gain: 0.7}

  getaway:
    bpm: 138
    bars: 2
    loop: true
    gain: 0.7
    parts:
      stomp: {sound: kick, notes: x}
      claps: {sound: clap, notes: . x}
      riff: {sound: bass-acid, step: 1/2, notes: d2 d2 d3 d2 f2 d2 c3 d2 | bb1 bb1 bb2 bb1 a1 a1 a2 e2}

# How /music goes from one track to another.
transitions:
  make a run: {from: night shift, to: getaway, at: bar, via: roll}
  calm down: {to: night shift, at: bar, enter: resume, fade_seconds: 3}
