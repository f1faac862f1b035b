version: 2

music:
  parts:
    harmony: {transpose: 7} # from the lead, in a fever
    arp: {transpose: 12} # from the pad, in a fever
  bass_floor: 33 # A1, 55 Hz
  pad_centre: 61 # under the lead
  pad_spread: 0.25
  arp: [0, 1, 2, 3, 2, 1, 2, 3]

  melody:
    on_beat: 0.85
    on_eighth: 0.55
    on_sixteenth: 0.3
    leap: 2
    chord_pull: 0.65
    range: [4, 13]
    first: 7
    breath_steps: 4

  transition:
    riser: riser
    riser_beats: 4
    toms: [55, 52, 48, 45]
    impact: impact
    glide_seconds: 0.25

  daily:
    bpm: [118, 138]
    root: [55, 64]
    progs:
      major: [[0, 4, 5, 3], [0, 5, 3, 4], [5, 3, 0, 4], [0, 3, 5, 4], [3, 4, 2, 5]]
      minor: [[0, 5, 2, 6], [0, 3, 5, 4], [0, 6, 5, 6], [5, 6, 0, 0], [0, 2, 6, 3]]
    styles: {pop: 1.1, synth: 1.06, drive: 1.04} # gains that make them about as loud
    leads: [lead, lead-saw, lead-pluck, lead-bell]
    plans:
      - [field, burrow, sea, mountain]
      - [field, sea, mountain, burrow]
      - [field, mountain, burrow, sea]
    bars: 32
    difficulty: [0.35, 0.75]
