version: 2

buses:
  world: # all that the player's character hears, with its reverb
    id: 100
    effects:
      wall: {type: lowpass, hz: 20000}
      speech: {type: duck, key: voice, gain: 0.35}
  effects: {to: world, sends: {room: 0}}
  ambience: {to: world}
  outside: # what a closed door shuts out
    id: 101
    to: ambience
    effects:
      door: {type: lowpass, hz: 20000}
  voice: # the handler, in an earpiece
    id: 102
    effects:
      thin: {type: highpass, hz: 350}
      grit: {type: drive, amount: 0.3}
      level: {type: compressor, threshold_db: -22, ratio: 3}
  ui: {id: 103, to: output} # past the muffle
  music:
    effects:
      speech: {type: duck, key: voice, gain: 0.5}
  echoes:
    to: music
    effects:
      echo: {type: delay, beats: 0.75, feedback: 0.45, mix: 0.35}

reverbs:
  room: {seconds: 0.9, reflection_seconds: 0.023, damping_hz: 4000, gain: 0.5, to: world}

params:
  alert: {id: 100, follow: 3} # how sure the guards are, from 0 to 1

snapshots:
  combat: # brings the band in
    priority: 1
    follows: {param: alert, range: [0.3, 0.6]}
    set:
      parts.kick.gain: 1
      parts.snare.gain: 1
      parts.bass.gain: 1
      parts.lead.gain: 0.9
      echoes.echo.mix: 0.1
      ambience.gain: 0.6
  indoors:
    id: 100
    priority: 2
    fade_seconds: 0.5
    set: {outside.door.hz: 450, outside.gain: 0.6, effects.sends.room: 0.8}
  menu:
    id: 101
    priority: 10
    fade_seconds: 0.2
    set: {world.wall.hz: 500, music.gain: 0.4}
