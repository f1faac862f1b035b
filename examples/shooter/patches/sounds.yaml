version: 2

# `python make_samples.py` writes the files. Each file or folder under samples/ is a sound of that name.
sounds:
  step:
    switch: surface
    cases: {grass: steps/grass, metal: steps/metal}
    otherwise: steps/stone
    vary: {semitones: 1, db: 2}
    distance: {full: 2, silent: 25}

  # The rifle. Each crack lasts a tenth of a second, which sets the rate of automatic fire.
  tail:
    switch: room
    cases: {yard: rifle/tail-yard, hangar: rifle/tail-hangar}
  shot:
    all: [rifle/crack, {sound: tail, delay: 0.03, gain: 0.7}]
  rounds: {random: [rifle/crack], loop: true}
  automatic fire: # releasing it lets the last round finish, and goes on to the tail
    sequence: [rounds, {sound: tail, gain: 0.7}]

  # The jeep: two loops, made at 1,000 and at 4,000 rpm.
  "jeep/*": {loop: true, release: 0.4}
  jeep:
    distance: {full: 5, silent: 90}
    doppler: 1
    all:
      - sound: jeep/idle
        moves:
          - {param: rpm, target: gain, points: {1500: 1, 3000: 0}}
          - {param: rpm, target: speed, points: {500: 0.5, 3000: 3}}
      - sound: jeep/roar
        moves:
          - {param: rpm, target: gain, points: {1500: 0, 3000: 1}}
          - {param: rpm, target: speed, points: {1000: 0.25, 6000: 1.5}}

  explosion:
    distance: {full: 10, silent: 200}
    moves:
      - {param: emitter.distance, target: cutoff, points: {10: 12000, 100: 500}}

  birds:
    scatter: [bird/crow, {sound: bird/tit, weight: 3}]
    gap_seconds: [0.8, 2.5]
    radius: [5, 20]
    bus: ambience
    distance: {full: 5, silent: 60}

  # Speech. localized/fr has the same lines in French.
  "vo/*": {bus: voice, gain: 0.8}
  vo/take cover: {priority: 1} # interrupts any other line
