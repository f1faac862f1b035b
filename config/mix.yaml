version: 2

# The built-in mix. A project may move any of these buses, change their keys, and give them more effects.
buses:
  master:
    id: 0
    to: output
    effects:
      muffle: {type: lowpass, hz: 20000, resonant: false} # /muffle moves it
  music: {id: 1}
  effects: {id: 2}
  ambience: {id: 3}
  ducked: # the layers of the music that are marked `ducked`
    id: 4
    to: music
    effects:
      kick: {type: pump, part: kick, gain: 0.4, attack_seconds: 0.003, seconds: 0.26}
  reverb: {id: 5} # the return of every reverb that has no `to`, but for the music's
  music-reverb: {id: 6, to: reverb}
  cue: {id: 7, to: output, send: 0} # the metronome; give it `channels` for headphones
