version: 2

params:
  tension: {id: 0, follow: 1.5}
  darkness: {id: 1, follow: 25} # set by /flashlight

beds:
  drone:
    id: 0
    send: 0.25
    fade_seconds: 0.6
    layers:
      - sources:
          - {tone: sine, hz: 41, level: 0.6}
          - {tone: triangle, hz: 82.6, level: 0.3} # just off the octave, so that it beats
          - {tone: sine, hz: 27.5, level: 0.3}
        filter: {hz: 160}
        level: 0.1
        moves:
          - {param: tension, target: hz, to: 36.5}
          - {param: tension, target: cutoff, to: 580}
          - {param: tension, target: level, to: 0.22}
        lfos:
          - {target: level, hz: 0.11, depth: 0.2}

  whisper:
    id: 1
    send: 0.6
    layers:
      - sources: [{noise: 101, level: 1}]
        filter: {type: bandpass, hz: 1900, q: 4}
        level: 0
        moves:
          - {param: tension, target: level, to: 0.13, curve: 1.6}
        lfos:
          - {target: cutoff, hz: 0.37, depth: 600}

  hiss:
    id: 2
    layers:
      - sources: [{noise: 102, level: 1}]
        filter: {type: highpass, hz: 5200}
        level: 0
        moves:
          - {param: darkness, target: level, to: 0.022}
