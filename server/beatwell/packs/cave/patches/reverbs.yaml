version: 2

reverbs:
  cave:
    seconds: 2.8
    shape: power
    decay: 2.6
    damping_hz: 5000
    reflection_seconds: 0.071
    reflections: 10
    balance: 0.9
    gain: 0.38

server:
  reverb: cave
