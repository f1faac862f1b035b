# Something of each kind that a command can name.
version: 2
packs: [runner, cave]
snapshots:
  menu: {set: {music.gain: 0.5}}
actions:
  go inside: [/snapshot menu]
loops:
  riff: {sound: bass, notes: c2 . eb2}
