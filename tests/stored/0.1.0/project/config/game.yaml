# Every key of the music, the cave and the server.
version: 1
tracks:
  Night Orbit:
    id: 101
    bpm: 126
    root: 57.0
    mode: Minor
    prog: [0, 5, 3, 4]
    style: stroll
    bars: 016
    plan: [field, vacuum]
    difficulty: [0.2, 0.6]
    gain: 0.9
    parts:
      lead: {sound: organ, transpose: -12}
      Open Hat: {sound: café, gain: 0.3}
  sunrise hop: {bpm: 100, title: Sunrise Hop}
styles:
  stroll:
    kick:     X... .... x..x ....
    snare:    .... x... .... x...
    hat:      x.o. x.o. x.o. x...
    open_hat: .... .... .... ..x.
    bass:     x--- --.. 8--. 5---
terrains:
  vacuum: {id: 100, cutoff_hz: 700, reverb: 2, legato: on, parts: {hat: {gain: 0.5}}}
  sea: {legato: false, parts: {pad: {gain: 1}}}
music:
  reverb: hall
  parts: {bass: {gain: 0.8}}
  soft_gain: 0.5
  bass_floor: 31
  pad_centre: 60
  pad_spread: 0.4
  arp: [0, 2, 1, 3]
  count_in: café
  duck: {level: 0.2, attack_seconds: 0.005, seconds: 0.3}
  melody: {on_beat: 0.9, on_eighth: 0.5, on_sixteenth: 0.2, leap: 3, chord_pull: 0.5, range: [3, 12], first: 5, breath_steps: 2}
  transition: {riser: swell, riser_beats: 2, toms: [50, 45], impact: impact, glide_seconds: 0.1}
  daily:
    bpm: [100, 120]
    root: [50, 60]
    progs: {minor: [[0, 3]]}
    styles: {stroll: 1}
    leads: [organ]
    plans: [[field, vacuum]]
    bars: 8
    difficulty: [0, 1]
ambiences:
  moor:
    id: 100
    beds: [wind, drone]
    scares: [{sound: big laser, pan: [0.2, 0.4]}, {sound: drip}]
    scare_gap_seconds: [1, 2]
hunters:
  owl:
    id: 100
    patrol: {sound: café, gap_seconds: [0.8, 1.2]}
    alert: {sound: eye-alert, gap_seconds: [0.4, 0.6]}
    alarm: big laser
    alarm_rest_seconds: 1
cave:
  ambience: moor
  distance: {pan_tiles: 5, silent_tiles: 30, curve: 2}
  ping: {sound: ping, echo: echo, echoes: 2, apart_tiles: 1, tiles_per_second: 20, silent_tiles: 40, hz: 800, hz_per_tile: 30, least_hz: 200, level: 0.2, falloff: 0.3, most_level: 0.1, random_pan: 0.2}
  tension: {reach_tiles: 10, calm_share: 0.5}
  heartbeat: {reach_tiles: 8, bpm: [70, 150], gain: [0.5, 0.9], first: heartbeat, second: heartbeat-second, second_share: 0.25, gasp: gasp, gasp_chance: 0.5}
  flashlight: {on: click, off: café, param: darkness}
  death: {sound: death, muffle_hz: 300, seconds: 0.2}
server:
  voices: 64
  sound_cache_seconds: 60
  music_cache_seconds: 150
  grades_ms: {perfect: 25, Just About: 200}
  calibration_click: café
