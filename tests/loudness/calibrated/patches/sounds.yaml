version: 2

# On each side `tone` is 1 kHz at 0.1, which is -20 LUFS, and `over` is twice full scale.
buses:
  world: {send: 0}
  side: {to: world, send: 0}
  quiet: {send: 0}
sounds:
  tone: {bus: side, layers: [{tone: sine, hz: 1000, seconds: 8, sustain: 1, level: 0.141421}]}
  over: {bus: side, layers: [{tone: sine, hz: 1000, seconds: 8, sustain: 1, level: 2.82843}]}
  blip: {bus: quiet, cooldown_seconds: 1, layers: [{tone: sine, hz: 4000, seconds: 0.05, level: 0.05}]}
  organ: {length: held, layers: [{tone: sine, hz: 440, seconds: 1, sustain: 1, level: 0.1}]}
  siren: {all: [tone]}
  twice: {sequence: [blip, {sound: tone, gain: 0}]}
beds:
  rain: {bus: side, fade_seconds: 0.1, layers: [{sources: [{noise: 1, level: 1}], level: 0.1}]}
tracks:
  calm: {bpm: 120, bars: 1, loop: true, parts: {drone: {sound: organ, bus: side, step: 4, notes: a4}}}
  tense: {bpm: 120, bars: 1, loop: true, parts: {shrill: {sound: organ, bus: side, step: 4, notes: a5}}}
loops:
  riff: {sound: organ, notes: c3 e3, step: 2, bus: side}
snapshots:
  hushed: {set: {quiet.gain: 0.5}}
  unused: {set: {quiet.gain: 0.2}}
actions:
  alarm: [/play siren]
  forgotten: [/play blip]
