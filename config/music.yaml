version: 2

music:
  reverb: hall
  parts:
    kick: {sound: kick}
    snare: {sound: snare}
    hat: {sound: hat}
    open-hat: {sound: open-hat}
    bass: {sound: bass}
    pad: {sound: pad}
    lead: {sound: lead}
    harmony: {sound: harmony}
    arp: {sound: arp}
    tom: {sound: tom}
  instrument: lead
  drums: # General MIDI's kit, on the five drums that there are
    kick: {keys: [36, 35]}
    snare: {keys: [38, 37, 39, 40]}
    tom: {keys: [45, 41, 43, 47, 48, 50, 60, 61, 62, 63, 64, 65, 66], tuned: true}
    open-hat: {keys: [46, 49, 51, 52, 53, 55, 57, 59]}
    hat: {keys: [42, 44]}
  soft_gain: 0.45
  count_in: click
