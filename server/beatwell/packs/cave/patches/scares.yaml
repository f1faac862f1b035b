version: 2

sounds:
  breath:
    id: 20
    bus: ambience
    send: 0.9
    layers:
      - {noise: 40, filter: {type: bandpass, hz: 900, to_hz: 1500, q: 1.6}, seconds: 0.8, attack: 0.55, level: 0.2}
      - {noise: 41, filter: {type: bandpass, hz: 1100, to_hz: 520, q: 1.3}, delay: 0.85, seconds: 1.1, attack: 0.16, decay: 0.35, level: 0.26}

  scratch:
    id: 21
    bus: ambience
    send: 1.3
    layers:
      - &claw {noise: 42, filter: {type: bandpass, hz: 2200, to_hz: 3800, q: 3}, seconds: 0.08, attack: 0.012, level: 0.4}
      - {<<: *claw, noise: 43, delay: 0.15, level: 0.33}
      - {<<: *claw, noise: 44, delay: 0.28}
      - {<<: *claw, noise: 45, delay: 0.46, seconds: 0.12, level: 0.3}

  drip:
    id: 22
    bus: ambience
    send: 1.8
    layers:
      - {tone: sine, hz: 1500, to_hz: 2900, seconds: 0.09, attack: 0.001, level: 0.17}

  rockfall:
    id: 23
    bus: ambience
    send: 1.4
    layers:
      - {noise: 46, filter: {hz: 420, to_hz: 110}, seconds: 1.7, attack: 0.04, decay: 0.5, level: 1}
      - &stone {noise: 47, filter: {hz: 650, q: 2}, delay: 0.22, seconds: 0.1, level: 0.45}
      - {<<: *stone, noise: 48, delay: 0.51, level: 0.33}
      - {<<: *stone, noise: 49, delay: 0.68, level: 0.2}

  moan:
    id: 24
    bus: ambience
    send: 2
    layers:
      - {tone: saw, hz: 138, to_hz: 96, filter: {hz: 520, to_hz: 260, q: 3}, seconds: 2.2, attack: 0.8, decay: 0.7, level: 0.07}
