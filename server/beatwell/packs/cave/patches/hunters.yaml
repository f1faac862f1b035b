version: 2

sounds:
  ear-patrol:
    id: 10
    send: 0.7
    layers:
      - {noise: 30, filter: {type: bandpass, hz: 420, to_hz: 760, q: 2}, seconds: 0.5, attack: 0.34, level: 0.55}
      - {tone: sine, hz: 62, seconds: 0.22, attack: 0.006, decay: 0.07, level: 0.2}

  ear-alert:
    id: 11
    send: 0.7
    layers:
      - {noise: 31, filter: {type: bandpass, hz: 800, to_hz: 480, q: 1}, seconds: 0.26, attack: 0.06, level: 0.5}
      - {tone: square, hz: 58, filter: {hz: 520}, seconds: 0.22, attack: 0.01, decay: 0.09, level: 0.11}

  ear-alarm:
    id: 12
    send: 1
    voices: 3
    layers:
      - {tone: saw, hz: 90, to_hz: 270, filter: {hz: 600, to_hz: 1700, q: 2}, seconds: 0.7, attack: 0.2, decay: 0.3, level: 0.13}
      - {tone: saw, hz: 46, filter: {hz: 260, q: 1.5}, seconds: 0.9, attack: 0.03, decay: 0.4, level: 0.17}

  eye-patrol:
    id: 13
    send: 0.8
    layers:
      - &tick {tone: sine, hz: 2600, seconds: 0.014, attack: 0.0005, level: 0.2}
      - {<<: *tick, hz: 2680, delay: 0.075}
      - {<<: *tick, hz: 2540, delay: 0.15}

  eye-alert:
    id: 14
    send: 0.8
    layers:
      - {<<: *tick, level: 0.24}
      - {<<: *tick, level: 0.24, hz: 2660, delay: 0.05}
      - {<<: *tick, level: 0.24, hz: 2560, delay: 0.1}
      - {<<: *tick, level: 0.24, hz: 2700, delay: 0.15}
      - {<<: *tick, level: 0.24, hz: 2620, delay: 0.2}

  eye-alarm:
    id: 15
    send: 1.1
    voices: 3
    layers:
      - {tone: saw, hz: 520, to_hz: 1900, filter: {hz: 5000}, seconds: 0.6, attack: 0.03, decay: 0.3, level: 0.11}
      - {tone: square, hz: 551, to_hz: 2300, filter: {hz: 4000}, seconds: 0.55, attack: 0.08, decay: 0.25, level: 0.05}
