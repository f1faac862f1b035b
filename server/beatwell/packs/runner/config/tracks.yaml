version: 2

# Players learn a track's tune, which comes from its id, mode and prog: leave those as they are.
tracks:
  SUNRISE HOP:
    id: 1
    bpm: 112
    root: 60
    mode: major
    prog: [0, 4, 5, 3]
    style: pop
    bars: 20
    plan: [field, burrow, field]
    difficulty: [0.15, 0.4]
    gain: 1.1

  GLASS TIDE: # slow bells over a hollow pad
    id: 2
    bpm: 100
    root: 62
    mode: major
    prog: [3, 0, 4, 5]
    style: synth
    bars: 24
    plan: [field, sea, field]
    difficulty: [0.2, 0.5]
    gain: 1.1
    parts:
      lead: {sound: lead-bell}
      pad: {sound: pad-hollow, gain: 1.15}
      hat: {gain: 0.7}

  NEON WARREN: # night-time saws and claps
    id: 3
    bpm: 122
    root: 57
    mode: minor
    prog: [0, 5, 2, 6]
    style: synth
    bars: 32
    plan: [field, burrow, sea, field]
    difficulty: [0.3, 0.6]
    gain: 1.1
    parts:
      lead: {sound: lead-saw}
      snare: {sound: clap}

  CLOUD LADDER: # bright plucks
    id: 4
    bpm: 128
    root: 64
    mode: major
    prog: [0, 2, 3, 4]
    style: pop
    bars: 32
    plan: [field, mountain, sea, mountain]
    difficulty: [0.4, 0.7]
    gain: 1.1
    parts:
      lead: {sound: lead-pluck}
      snare: {sound: clap}

  IRON CURRENT: # a squelching bass out front
    id: 5
    bpm: 136
    root: 55
    mode: minor
    prog: [0, 0, 5, 6]
    style: drive
    bars: 40
    plan: [field, sea, burrow, mountain, field]
    difficulty: [0.55, 0.85]
    gain: 1.1
    parts:
      bass: {sound: bass-acid, gain: 1.1}
      pad: {sound: pad-hollow}
      lead: {sound: lead-pluck}

  LAST LIGHT: # the fast finale
    id: 6
    bpm: 148
    root: 59
    mode: minor
    prog: [5, 6, 0, 4]
    style: drive
    bars: 48
    plan: [field, mountain, burrow, sea, mountain, field]
    difficulty: [0.7, 1]
    gain: 1.1
    parts:
      lead: {sound: lead-saw, gain: 1.1}
      open-hat: {gain: 1.2}
