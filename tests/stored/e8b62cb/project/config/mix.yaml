version: 1

music:
  duck: {level: 0.6}

buses:
  world:
    id: 100
    effects:
      wall: {type: lowpass, hz: 20000}
      speech: {type: duck, key: voice, gain: 0.35}
  effects: {to: world, sends: {room: 0}}
  ambience: {to: world}
  voice:
    id: 101
    effects:
      thin: {type: highpass, hz: 350}
      grit: {type: drive, amount: 0.3}
      level: {type: compressor, threshold_db: -22, ratio: 3}
  keys:
    id: 102
    to: music
    effects:
      tone: {type: eq, shape: peak, hz: 900, db: 4}
      wide: {type: chorus}
      echo: {type: delay, beats: 0.75, feedback: 0.4, mix: 0.25}
  cue: {channels: [3, 4]}

reverbs:
  room: {file: rooms/room.wav, gain: 0.3, to: world}

params:
  alert: {id: 100, follow: 3}

snapshots:
  calm: {follows: {param: alert, range: [0.6, 0.3]}, set: {parts.drums.gain: 0.2}}
  indoors: {id: 100, priority: 2, fade_seconds: 0.5, set: {world.wall.hz: 700, effects.sends.room: 0.8}}

actions:
  go inside:
    - /play "big door" 0.8
    - /next/beat/snapshot/indoors 1
  begin:
    - /bed rain 1
    - /ambience/start

controls:
  enter: {osc: /1/push1, command: /action "go inside"}
  fader: {osc: /1/fader1, command: /volume keys, curve: squared}
  filter: {cc: 74, command: /muffle, range: [200, 20000], curve: octaves}
  click: {note: 41, channel: 10, command: /metronome, toggle: true}
  keyboard: {keys: [48, 72], channel: 1, sound: cello}
