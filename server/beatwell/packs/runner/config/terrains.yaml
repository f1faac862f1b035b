version: 2

terrains:
  field:
    id: 0
    cutoff_hz: 16000 # leaves a little for fever to open
  burrow:
    id: 1
    cutoff_hz: 520
    reverb: 0.6
    parts:
      kick: {gain: 1.3}
  sea:
    id: 2
    cutoff_hz: 2400
    reverb: 1.7
    legato: true
    parts:
      pad: {gain: 1.3}
      lead: {sound: lead-legato}
  mountain:
    id: 3
    cutoff_hz: 16000
    parts:
      lead: {transpose: 12}

buses: # each terrain moves these low-passes
  music: &filtered
    effects:
      terrain: {type: lowpass, hz: 20000, resonant: false}
  music-reverb: *filtered
