version: 2

beds:
  rain:
    id: 100
    bus: outside
    layers:
      - {sources: [{noise: 1, level: 1}], filter: {type: bandpass, hz: 3200, q: 0.5}, level: 0.05, pan: -0.5}
      - {sources: [{noise: 2, level: 1}], filter: {type: bandpass, hz: 2600, q: 0.5}, level: 0.05, pan: 0.5}
      - sources: [{noise: 3, level: 1}]
        filter: {hz: 260}
        level: 0.12
        lfos: [{target: level, hz: 0.2, depth: 0.3}]

sounds:
  handler: # stands in for a recorded line: `file: samples/handler.ogg` would do as well
    id: 100
    bus: voice
    layers:
      - &syllable
        {tone: saw, hz: 140, to_hz: 120, filter: {type: bandpass, hz: 700, to_hz: 1200, q: 3},
         seconds: 0.3, attack: 0.03, sustain: 1, level: 0.3}
      - {<<: *syllable, delay: 0.28, hz: 165, to_hz: 150, filter: {type: bandpass, hz: 1900, to_hz: 900, q: 3}}
      - {<<: *syllable, delay: 0.62, hz: 150, filter: {type: bandpass, hz: 500, to_hz: 1500, q: 3}}
      - {<<: *syllable, delay: 0.9, hz: 130, to_hz: 95, seconds: 0.45}

  step:
    id: 101
    vary: {semitones: 1.5, db: 2}
    layers:
      - {noise: 4, filter: {hz: 1800, to_hz: 400}, seconds: 0.09, level: 0.25}
      - {tone: sine, hz: 110, to_hz: 60, seconds: 0.08, level: 0.12}

  door:
    id: 102
    layers:
      - {tone: saw, hz: 310, to_hz: 420, filter: {type: bandpass, hz: 1300, q: 5}, seconds: 0.3, attack: 0.1, level: 0.2}
      - {noise: 5, filter: {hz: 700}, delay: 0.3, seconds: 0.2, level: 0.4}

  alarm:
    id: 103
    layers:
      - {tone: square, hz: 620, to_hz: 930, filter: {hz: 2400}, seconds: 2, attack: 0.02, sustain: 0.7, level: 0.07}

  menu-open:
    id: 104
    bus: ui
    layers: [{tone: sine, hz: 1320, to_hz: 1760, seconds: 0.15, level: 0.15}]

  menu-close:
    id: 105
    bus: ui
    layers: [{tone: sine, hz: 1760, to_hz: 1320, seconds: 0.15, level: 0.15}]
