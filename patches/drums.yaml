version: 2

sounds:
  kick:
    id: 40
    layers:
      - {tone: sine, hz: 150, to_hz: 49, sweep_seconds: 0.055, seconds: 0.26, attack: 0.0005, decay: 0.075, level: 0.36}
      # The knock and the beater are what a phone's speaker plays of it.
      - {tone: triangle, hz: 260, to_hz: 110, seconds: 0.05, attack: 0.0005, level: 0.09}
      - {noise: 1, filter: {type: bandpass, hz: 3200, q: 0.8}, seconds: 0.012, attack: 0.0003, level: 0.11}

  snare:
    id: 41
    send: 0.3
    layers:
      - {tone: triangle, hz: 235, to_hz: 172, sweep_seconds: 0.04, seconds: 0.13, attack: 0.001, level: 0.15}
      - {noise: 2, filter: {type: bandpass, hz: 1900, q: 0.6}, seconds: 0.24, attack: 0.001, level: 0.32, pan: -0.25}
      - {noise: 3, filter: {type: highpass, hz: 4200}, seconds: 0.2, attack: 0.001, level: 0.11, pan: 0.3}

  clap:
    id: 42
    send: 0.4
    layers:
      - &slap {noise: 4, filter: {type: bandpass, hz: 1300, q: 1.1}, seconds: 0.022, attack: 0.0005, level: 0.34, pan: -0.3}
      - {<<: *slap, noise: 5, delay: 0.011, pan: 0.3}
      - {noise: 6, filter: {type: bandpass, hz: 1650, q: 0.8}, delay: 0.022, seconds: 0.25, attack: 0.001, level: 0.44}
      - {tone: triangle, hz: 205, to_hz: 170, seconds: 0.08, attack: 0.001, level: 0.1}

  hat:
    id: 43
    send: 0.08
    layers:
      - {noise: 7, filter: {type: highpass, hz: 7500}, seconds: 0.065, attack: 0.0005, level: 0.15, pan: 0.3}
      - {tone: square, hz: 1047, filter: {type: highpass, hz: 8000}, seconds: 0.045, attack: 0.0005, level: 0.06, pan: 0.3}

  open-hat:
    id: 44
    send: 0.15
    layers:
      - {noise: 8, filter: {type: highpass, hz: 6500}, seconds: 0.28, level: 0.1, pan: -0.3}
      - {tone: square, hz: 811, filter: {type: highpass, hz: 7000}, seconds: 0.2, level: 0.03, pan: -0.3}

  tom:
    id: 45
    note: 45
    send: 0.25
    layers:
      - {tone: sine, hz: 165, to_hz: 110, sweep_seconds: 0.035, seconds: 0.26, attack: 0.004, level: 0.14}
      - {noise: 9, filter: {type: bandpass, hz: 900}, seconds: 0.04, attack: 0.0005, level: 0.14}
