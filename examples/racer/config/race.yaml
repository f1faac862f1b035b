version: 2
packs: [runner, cave]

ambiences:
  circuit:
    beds: [engine, road]
    scares: [{sound: overtake, pan: [0.5, 0.9]}]
    scare_gap_seconds: [5, 12]

cave:
  ambience: circuit
  death: {sound: crash, muffle_hz: 500}

terrains:
  tunnel: {id: 100, cutoff_hz: 1100, reverb: 1.8}

styles:
  motor:
    kick:     x... x... x... x..o
    snare:    .... x... .... x...
    hat:      ooxo ooxo ooxo oo..
    open_hat: .... .... .... ..x.
    bass:     xx8x xx8x xx8x x85.

tracks:
  RED LINE:
    id: 100
    bpm: 156
    root: 57
    mode: minor
    prog: [0, 0, 5, 4]
    style: motor
    bars: 12
    plan: [field, tunnel, field]
    gain: 0.75 # leaves room for the engine
    parts:
      bass: {sound: bass-acid}
      lead: {sound: lead-saw}

music:
  count_in: lights
