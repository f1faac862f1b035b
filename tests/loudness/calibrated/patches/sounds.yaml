version: 2

# On each side `tone` is 1 kHz at 0.1, which is -20 LUFS, and `over` is twice full scale.
buses:
  side: {send: 0}
  quiet: {send: 0}
sounds:
  tone: {bus: side, layers: [{tone: sine, hz: 1000, seconds: 8, sustain: 1, level: 0.141421}]}
  over: {bus: side, layers: [{tone: sine, hz: 1000, seconds: 8, sustain: 1, level: 2.82843}]}
