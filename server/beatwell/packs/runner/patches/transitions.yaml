version: 2

sounds:
  riser:
    id: 46
    length: stretched
    release: 0.012
    send: 0.35
    layers:
      - &wind {noise: 10, filter: {type: bandpass, hz: 450, to_hz: 7000, q: 1.6}, seconds: 2, attack: 2, sustain: 1, level: 0.13, pan: -0.5}
      - {<<: *wind, noise: 11, pan: 0.5}
      # The saw is there from the first moment, so that the warning comes a full four beats early.
      - {tone: saw, hz: 180, to_hz: 1080, filter: {hz: 700, to_hz: 5000}, seconds: 2, attack: 0.01, sustain: 1, level: 0.022, pan: -0.5}
      - {tone: saw, hz: 181, to_hz: 1086, filter: {hz: 700, to_hz: 5000}, seconds: 2, attack: 0.01, sustain: 1, level: 0.022, pan: 0.5}

  impact:
    id: 47
    send: 0.45
    layers:
      # Its slow attack lets a kick on the same frame peak first.
      - {tone: sine, hz: 105, to_hz: 34, seconds: 0.9, attack: 0.06, level: 0.16, send: 0}
      - &crash {noise: 12, filter: {type: highpass, hz: 3200}, seconds: 1.5, level: 0.085, pan: -0.6}
      - {<<: *crash, noise: 13, pan: 0.6}
