Version: 1.0
beds:
  wind:
    id: 100
    reverb: small room
    send: 0.1
    fade_seconds: 0.2
    layers:
      - sources: [{tone: saw, hz: 110, level: 0.5}, {noise: 3, level: 0.1}]
        filter: {hz: 400, q: 1}
        level: 0.1
        pan: 0.3
        moves:
          - {param: wind_speed, target: cutoff, to: 1100, curve: 2}
          - {param: wind_speed, target: hz, to: 150}
        lfos: [{target: level, hz: 0.5, depth: 0.3}]
reverbs:
  small room: {seconds: 0.6, shape: power, decay: 3, damping_hz: 4000, reflection_seconds: 0.02, reflections: 4, balance: 0.8, gain: 0.2}
  hall: {gain: 0.5}
