# Every key of a sound, a bed, a parameter and a reverb, in the spellings that people use.
version: 1
sounds:
  Big Laser:
    id: 100
    bus: Ambience
    reverb: Small_Room
    send: 0.4
    voices: 2
    layers:
      - &beam
        tone: Saw
        hz: 1.8e3
        to_hz: 200
        sweep_seconds: 0.2
        level: 0.2
        seconds: 0.25
        attack: 0.004
        decay: 0.1
        filter: {type: lowpass, hz: 6000, to-hz: 800, q: 2, sweep_seconds: 0.1, keytrack: 0.5}
      - {<<: *beam, hz: 900, delay: 0.05, pan: -0.5, send: 0, filter: ~}
      - {noise: 1, seconds: 0.04, level: 0.1, filter: {type: highpass, hz: 3000}}
  café:
    layers: [{tone: triangle, hz: 660, seconds: 0.2}]
  organ:
    note: 57
    length: held
    release: 0.05
    layers:
      - {tone: square, hz: 220, seconds: 0.5, sustain: 0.6, level: 0.08, ducked: yes}
  swell:
    length: stretched
    layers: [{noise: 7, seconds: 1, attack: 0.9, level: 0.1, filter: {type: bandpass, hz: 300, to_hz: 4000}}]
  ping: {send: 0.5}
  footstep: {send: 0, voices: 16}
params:
  wind speed: {id: 100, range: [0, 30], initial: 5, follow: 4}
