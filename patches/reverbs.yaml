version: 2

reverbs:
  hall:
    seconds: 1.8
    shape: exponential
    decay: 6.9 # 60 dB down at the end
    damping_hz: 6500
    gain: 0.6
  neutral: {seconds: 1.2}
