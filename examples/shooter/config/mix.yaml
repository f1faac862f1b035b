version: 2

# What the game tells the server. A parameter with labels is set by name.
params:
  surface: {labels: [stone, grass, metal]}
  room: {labels: [yard, hangar]}
  rpm: {range: [0, 6000], initial: 900, follow: 6}

buses:
  voice:
    queue: {wait_seconds: 5} # one line at a time
  effects: &under-speech
    effects:
      speech: {type: duck, key: voice, gain: 0.6}
  ambience: *under-speech

snapshots:
  indoors:
    follows: {param: room}
    set: {ambience.gain: 0.25}
