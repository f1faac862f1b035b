version: 2
packs: [runner]

# A small live set for a pad controller with knobs and two octaves of keys. docs/live.md walks through it.
#
#   beatwell serve --project examples/live-set --channels 4 --midi-in NAME --journal gig.cues
#
# set.cues plays its loops with no controller.

buses:
  cue: {channels: [3, 4]} # the click, for headphones
  keys:
    id: 100
    effects:
      echo: {type: delay, beats: 0.75, feedback: 0.4, mix: 0.25}
  drums: {to: music, sends: {echo: 0}}
  tops: {to: music}
  low: {to: music}
  echo:
    to: music
    effects:
      dub: {type: delay, beats: 0.75, feedback: 0.6, mix: 1}

# A bus plays one loop at a time. A recording goes in the same way: `amen: {file: loops/amen.wav, beats: 4, bus: drums}`.
loops:
  four: {sound: kick, notes: x, bpm: 124, bus: drums}
  broken: {sound: kick, notes: x . . x . . x . | . . x . . . o ., step: 1/4, bus: drums}
  shaker: {sound: hat, notes: o o x o, step: 1/4, bus: tops}
  claps: {sound: clap, notes: . x . x, bus: tops}
  deep bass: {sound: bass, notes: . a1 . a1 . a1 . c2 | . f1 . f1 . g1 . g1, step: 1/2, bus: low}
  acid: {sound: bass-acid, notes: a1 a1 a2 . a1 . g2, step: 1/4, bus: low} # seven steps, so it shifts against the bar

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
  second wind:
    - /loop/start broken
    - /loop/start claps
    - /loop/start acid

controls:
  begin: {note: 36, channel: 10, command: /action begin}
  breakdown: {note: 37, channel: 10, command: /next/bar/action/breakdown}
  drop: {note: 38, channel: 10, command: /next/bar/action/drop}
  next track: {note: 39, channel: 10, command: /next/bar/beat/start/2}
  tap: {note: 40, channel: 10, command: /beat/tap}
  click: {note: 41, channel: 10, command: /metronome, toggle: true}
  dive: {note: 42, channel: 10, command: /snapshot underwater, range: [0, 1], from: [0, 1]} # while held
  finish: {note: 43, channel: 10, command: /next/bar/beat/stop}
  four: {note: 44, channel: 10, command: /loop/start four}
  broken: {note: 45, channel: 10, command: /loop/start broken}
  shaker: {note: 46, channel: 10, command: /loop/start shaker}
  claps: {note: 47, channel: 10, command: /loop/start claps}
  deep bass: {note: 48, channel: 10, command: /loop/start "deep bass"}
  acid: {note: 49, channel: 10, command: /loop/start acid}
  no drums: {note: 50, channel: 10, command: /loop/stop drums}
  speed up: {note: 51, channel: 10, command: /beat/bpm 140 16}
  second wind: {program: 0, command: /next/bars/4/action/second-wind}
  dub: {cc: 72, command: /set drums.sends.echo}
  tempo: {cc: 20, relative: true, command: /beat/bpm, range: [60, 187]}
  filter: {cc: 74, command: /muffle, range: [200, 20000], curve: octaves}
  echo: {cc: 71, command: /set keys.echo.feedback, range: [0, 0.85]}
  music: {cc: 7, command: /volume music, curve: squared}
  tablet fader: {osc: /1/fader1, command: /volume keys}
  keyboard: {keys: [48, 72], channel: 1, sound: glass}
