version: 2

sounds:
  ping:
    id: 0
    send: 1
    voices: 8
    layers:
      - {tone: sine, hz: 1250, to_hz: 500, seconds: 0.4, attack: 0.002, decay: 0.14, level: 0.24}

  echo: # /ping sets its pitch and level from the wall's distance
    id: 1
    send: 1.8
    voices: 32
    layers:
      - {tone: triangle, hz: 900, seconds: 0.1, attack: 0.001, decay: 0.04, level: 0.14}

  footstep:
    id: 2
    send: 0.08
    voices: 4
    layers:
      - {noise: 20, filter: {hz: 900, to_hz: 250}, seconds: 0.09, attack: 0.003, level: 0.4}
      - {tone: sine, hz: 95, to_hz: 60, seconds: 0.07, level: 0.09}
      - {noise: 21, filter: {type: bandpass, hz: 2800}, delay: 0.025, seconds: 0.05, level: 0.03}

  flashlight-on:
    id: 4
    send: 0.2
    voices: 2
    layers:
      - {noise: 23, filter: {type: bandpass, hz: 3800, q: 5}, seconds: 0.03, attack: 0.0003, level: 0.5}
      - {tone: square, hz: 2350, seconds: 0.018, attack: 0.0003, level: 0.04}
      - {tone: sine, hz: 70, seconds: 0.1, attack: 0.003, decay: 0.035, level: 0.22}

  flashlight-off:
    id: 5
    send: 0.3
    voices: 2
    layers:
      - {noise: 24, filter: {type: bandpass, hz: 1700, q: 3}, seconds: 0.035, attack: 0.0003, level: 0.4}
      - {tone: sine, hz: 110, to_hz: 60, sweep_seconds: 0.1, seconds: 0.34, attack: 0.004, decay: 0.11, level: 0.22}

  death:
    id: 6
    send: 1
    voices: 2
    layers:
      - {noise: 25, filter: {hz: 5000, to_hz: 250}, seconds: 0.7, level: 0.34}
      - {tone: saw, hz: 150, to_hz: 38, sweep_seconds: 0.9, filter: {hz: 420}, seconds: 1.8, attack: 0.01, decay: 0.6, level: 0.26}

  heartbeat:
    id: 7
    bus: ambience
    send: 0.1
    layers:
      # A triangle, so that its overtones carry where 52 Hz does not.
      - &thump {tone: triangle, hz: 52, filter: {hz: 240}, seconds: 0.15, attack: 0.006, decay: 0.05, level: 0.4}

  heartbeat-second:
    id: 8
    bus: ambience
    send: 0.1
    layers:
      - {<<: *thump, hz: 48, level: 0.3}

  gasp:
    id: 9
    bus: ambience
    send: 0.3
    voices: 2
    layers:
      - {noise: 26, filter: {type: bandpass, hz: 1000, to_hz: 1800, q: 1.8}, seconds: 0.32, attack: 0.13, level: 0.2}
