version: 1

sounds:
  big door: {send: 0.3, reverb: room}
  step: {vary: {semitones: 1, db: 2}, voices: 2}
  line: {file: voice/line.wav, bus: voice}
  slam:
    layers:
      - {file: samples/Big Door.wav, level: 0.5, seconds: 0.3, filter: {hz: 2000}}
      - {tone: sine, hz: 90, to_hz: 40, seconds: 0.4, level: 0.1}
  cello: {file: cello.wav, note: 57, length: held, loop: true, bus: keys}
  radio: {file: cello.wav, loop: true, distance: {full: 2, silent: 40}}
  motor:
    layers: [{tone: saw, hz: 90, filter: {hz: 900}, seconds: 1, sustain: 1, level: 0.1}]
    loop: true
    distance: {full: 4, silent: 120}
    doppler: 1

beds:
  rain:
    id: 100
    layers:
      - sources: [{noise: 1, level: 1}]
        filter: {type: bandpass, hz: 3200, q: 0.5}
        level: 0.05
        moves: [{param: alert, target: level, to: 0.1}]
