# yaml-language-server: $schema=../beatwell.schema.json
# What is played.
version: 2
packs: [runner] # brings generated tracks and terrains. `cave` is the other built-in game

tracks:
  # Hear it with: beatwell send /beat/start "first steps"
  FIRST STEPS:
    id: 100 # also seeds the tune: try others until you like one
    bpm: 104
    root: 62 # a MIDI note, here D
    mode: major
    prog: [0, 5, 3, 4] # the scale degree under each bar's chord: I vi IV V
    style: stroll
    bars: 16
    plan: [field, sea] # terrains, spread evenly over the bars
    parts:
      lead: {sound: lead-bell}

styles:
  stroll: # 16 steps. x is a hit, o a soft one. In the bass, 5 is the fifth and - holds.
    kick:     x... .... x..x ....
    snare:    .... x... .... x...
    hat:      x.o. x.o. x.o. x.o.
    open_hat: .... .... .... ....
    bass:     x--- --.. x--. 5---
