version: 2
packs: [runner]

# A small live set for a pad controller with knobs and two octaves of keys. docs/live.md walks through it.
#
#   beatwell serve --project examples/live-set --channels 4 --midi-in NAME --journal gig.cues

buses:
  cue: {channels: [3, 4]} # the click, for headphones
  keys:
    id: 100
    effects:
      echo: {type: delay, beats: 0.75, feedback: 0.4, mix: 0.25}

sounds:
  glass:
    id: 100
    bus: keys
    length: held
    release: 0.25
    layers:
      - {tone: sine, hz: 440, seconds: 0.6, attack: 0.004, sustain: 0.5, level: 0.16}
      - {tone: sine, hz: 1320, seconds: 0.3, attack: 0.002, level: 0.05}

snapshots:
  underwater:
    fade_seconds: 0.3
    set: {master.muffle.hz: 500, keys.echo.mix: 0.6}

# Scenes. `beatwell scene NAME` prints more of them from a running server.
actions:
  begin:
    - /beat/hold 1
    - /metronome 1
    - /beat/start 1 -4
  breakdown:
    - /mute kick 1
    - /mute bass 1
    - /terrain sea
  drop:
    - /mute kick 0
    - /mute bass 0
    - /terrain mountain

controls:
  begin: {note: 36, channel: 10, command: /action begin}
  breakdown: {note: 37, channel: 10, command: /next/bar/action/breakdown}
  drop: {note: 38, channel: 10, command: /next/bar/action/drop}
  next track: {note: 39, channel: 10, command: /next/bar/beat/start/2}
  tap: {note: 40, channel: 10, command: /beat/tap}
  click: {note: 41, channel: 10, command: /metronome, toggle: true}
  dive: {note: 42, channel: 10, command: /snapshot underwater, range: [0, 1], from: [0, 1]} # while held
  finish: {note: 43, channel: 10, command: /next/bar/beat/stop}
  filter: {cc: 74, command: /muffle, range: [200, 20000], curve: octaves}
  echo: {cc: 71, command: /set keys.echo.feedback, range: [0, 0.85]}
  music: {cc: 7, command: /volume music, curve: squared}
  tablet fader: {osc: /1/fader1, command: /volume keys}
  keyboard: {keys: [48, 72], channel: 1, sound: glass}
