version: 1

reverbs:
  hall:
    seconds: 1.8
    shape: exponential
    decay: 6.9 # 60 dB down at the end
    damping_hz: 6500
    gain: 0.6
  cave:
    seconds: 2.8
    shape: power
    decay: 2.6
    damping_hz: 5000
    reflection_seconds: 0.071
    reflections: 10
    balance: 0.9
    gain: 0.38
