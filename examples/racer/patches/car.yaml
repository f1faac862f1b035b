version: 2

params:
  speed: {id: 100, range: [0, 240], follow: 4} # km/h
  slip: {id: 101, follow: 12} # how far the tyres have let go

beds:
  engine:
    id: 100
    reverb: tunnel
    send: 0.3
    fade_seconds: 0.3
    layers:
      - sources:
          - {tone: saw, hz: 40, level: 0.5}
          - {tone: saw, hz: 60.3, level: 0.25}
          - {tone: square, hz: 20, level: 0.2}
        filter: {hz: 350, q: 1.4}
        level: 0.16
        moves:
          - {param: speed, target: hz, to: 200}
          - {param: speed, target: cutoff, to: 3200, curve: 1.4}
          - {param: speed, target: level, to: 0.24}
        lfos:
          - {target: level, hz: 9, depth: 0.12}

  road:
    id: 101
    layers:
      - sources: [{noise: 1, level: 1}] # wind
        filter: {hz: 200}
        level: 0
        moves:
          - {param: speed, target: level, to: 0.16, curve: 2}
          - {param: speed, target: cutoff, to: 1800}
      - sources: [{tone: saw, hz: 880, level: 0.3}, {noise: 2, level: 1}] # tyres
        filter: {type: bandpass, hz: 1750, q: 6}
        level: 0
        moves:
          - {param: slip, target: level, to: 0.4, curve: 1.5}
        lfos:
          - {target: hz, hz: 13, depth: 25}

reverbs:
  tunnel: {seconds: 1.2, reflection_seconds: 0.05, damping_hz: 3000, gain: 0.3}

sounds:
  lights:
    reverb: tunnel
    send: 0.2
    layers:
      - {tone: square, hz: 440, filter: {hz: 2500}, seconds: 0.2, sustain: 1, level: 0.1}

  overtake:
    reverb: tunnel
    send: 0.4
    layers:
      - {tone: saw, hz: 230, to_hz: 140, filter: {hz: 2200, to_hz: 500}, seconds: 1.4, attack: 0.5, level: 0.14}

  crash:
    reverb: tunnel
    send: 0.8
    layers:
      - {noise: 3, filter: {hz: 6000, to_hz: 400}, seconds: 0.9, level: 0.3}
      - {tone: sine, hz: 90, to_hz: 35, seconds: 0.5, level: 0.2}
      - {tone: square, hz: 1870, delay: 0.12, seconds: 0.3, level: 0.02, pan: 0.6}
