version: 2

# Pitches are written for A: 55 Hz for basses (note 33), 440 Hz for the rest.
sounds:
  bass:
    id: 50
    note: 33
    length: held
    layers:
      - &sub {tone: sine, hz: 55, seconds: 0.4, attack: 0.005, decay: 0.3, sustain: 0.8, level: 0.15, ducked: true}
      # Small speakers play only these overtones; the ear supplies the root.
      - tone: saw
        hz: 55
        filter: {hz: 1700, to_hz: 650, sweep_seconds: 0.14, q: 1.2, keytrack: 0}
        seconds: 0.4
        attack: 0.004
        decay: 0.15
        sustain: 0.65
        level: 0.085
      - {tone: triangle, hz: 220, seconds: 0.4, attack: 0.004, decay: 0.12, sustain: 0.5, level: 0.065}

  bass-acid:
    id: 51
    note: 33
    length: held
    layers:
      - *sub
      - tone: saw
        hz: 110
        filter: {hz: 2800, to_hz: 480, sweep_seconds: 0.12, q: 3.5, keytrack: 0}
        seconds: 0.4
        attack: 0.003
        decay: 0.12
        sustain: 0.6
        level: 0.09

  pad:
    id: 52
    length: held
    release: 0.22
    send: 0.45
    layers:
      - &string {tone: saw, hz: 438.2, filter: {hz: 1900, keytrack: 0}, seconds: 1.2, attack: 0.09, decay: 0.8, sustain: 0.8, level: 0.054, pan: -0.55, ducked: true}
      - {<<: *string, hz: 441.8, pan: 0.55}

  pad-hollow:
    id: 53
    length: held
    release: 0.22
    send: 0.5
    layers:
      - &reed {tone: square, hz: 438.8, filter: {hz: 600, to_hz: 1900, sweep_seconds: 1.1, keytrack: 0}, seconds: 1.2, attack: 0.14, sustain: 1, level: 0.026, pan: -0.55, ducked: true}
      - {<<: *reed, hz: 441.3, pan: 0.55}

  lead:
    id: 54
    length: held
    release: 0.07
    send: 0.4
    layers:
      - {tone: square, filter: {hz: 4200, to_hz: 1700, sweep_seconds: 0.16, keytrack: 0.6}, seconds: 0.3, attack: 0.004, decay: 0.12, sustain: 0.55, level: 0.085, ducked: true}
      - {tone: triangle, seconds: 0.3, attack: 0.004, decay: 0.2, sustain: 0.6, level: 0.085, ducked: true}

  lead-saw:
    id: 55
    length: held
    release: 0.07
    send: 0.45
    layers:
      - &edge {tone: saw, hz: 438.7, filter: {hz: 5200, to_hz: 2400, sweep_seconds: 0.2, keytrack: 0.5}, seconds: 0.3, attack: 0.005, decay: 0.18, sustain: 0.65, level: 0.135, pan: -0.4, ducked: true}
      - {<<: *edge, hz: 441.3, pan: 0.4}

  lead-pluck:
    id: 56
    length: held
    release: 0.12
    send: 0.4
    layers:
      - {tone: saw, filter: {hz: 6000, to_hz: 750, sweep_seconds: 0.13, q: 1.8, keytrack: 0.8}, seconds: 0.3, decay: 0.14, sustain: 0.3, level: 0.14, ducked: true}
      - {tone: sine, seconds: 0.3, decay: 0.2, sustain: 0.4, level: 0.07, ducked: true}

  lead-bell:
    id: 57
    length: held
    release: 0.2
    send: 0.45
    layers:
      - {tone: sine, seconds: 0.4, decay: 0.25, sustain: 0.4, level: 0.15, ducked: true}
      - {tone: sine, hz: 880, seconds: 0.35, level: 0.05, ducked: true}
      - {tone: sine, hz: 1764, seconds: 0.14, level: 0.04, ducked: true}

  lead-legato:
    id: 58
    length: held
    release: 0.14
    send: 0.4
    layers:
      - {tone: triangle, seconds: 0.6, attack: 0.07, sustain: 1, level: 0.085, ducked: true}
      - {tone: saw, hz: 441, filter: {hz: 1300, keytrack: 0.5}, seconds: 0.6, attack: 0.1, sustain: 1, level: 0.035, ducked: true}

  harmony:
    id: 59
    length: held
    release: 0.07
    send: 0.5
    layers:
      - {tone: triangle, seconds: 0.3, attack: 0.006, decay: 0.15, sustain: 0.6, level: 0.07, pan: 0.45, ducked: true}

  arp:
    id: 60
    send: 0.45
    layers:
      - &blip {tone: square, filter: {hz: 4500, to_hz: 1300, keytrack: 0.5}, seconds: 0.16, level: 0.06, pan: -0.6, ducked: true}
      - {<<: *blip, delay: 0.014, level: 0.025, pan: 0.7}
