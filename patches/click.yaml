version: 2

sounds:
  click:
    id: 3
    send: 0.03
    voices: 4
    layers:
      - {tone: sine, hz: 1500, seconds: 0.04, attack: 0.0005, level: 0.24}
      - {noise: 22, filter: {type: highpass, hz: 4000}, seconds: 0.008, attack: 0.0002, level: 0.06}
