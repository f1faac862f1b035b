version: 2
sounds:
  hum:
    layers: [{tone: saw, hz: 110, filter: {hz: 700}, seconds: 1, sustain: 1, level: 0.2}]
    loop: true
    distance: {full: 2, silent: 20}
  blip:
    layers: [{tone: sine, hz: 880, seconds: 0.12, level: 0.4}]
