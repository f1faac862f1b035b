version: 2

ambiences:
  cave:
    id: 0
    beds: [drone, whisper, hiss]
    scare_gap_seconds: [28, 60] # at 12 to 25 s they fade into the background
    scares:
      - {sound: breath, pan: [0.95, 0.95]} # in one ear
      - {sound: scratch}
      - {sound: drip}
      - {sound: rockfall}
      - {sound: moan}

cave:
  ambience: cave
  distance: {pan_tiles: 7, silent_tiles: 16, curve: 1.5}
  tension: {reach_tiles: 9, calm_share: 0.55}
  ping:
    sound: ping
    echo: echo
    echoes: 4
    apart_tiles: 1.2
    tiles_per_second: 14 # the speed at which the game draws the wavefront
    silent_tiles: 56
    hz: 900
    hz_per_tile: 45
    least_hz: 220
    level: 0.22
    falloff: 0.35
    most_level: 0.14
    random_pan: 0.5
  heartbeat:
    reach_tiles: 7
    bpm: [60, 140]
    gain: [0.45, 1]
    first: heartbeat
    second: heartbeat-second
    second_share: 0.3
    gasp: gasp
    gasp_chance: 0.25
  flashlight: {"on": flashlight-on, "off": flashlight-off, param: darkness}
  death: {sound: death, muffle_hz: 260, seconds: 0.3}
