version: 2

server:
  voices: 128
  sound_cache_seconds: 70
  music_cache_seconds: 180
  grades_ms: {perfect: 30, good: 70, ok: 120}
  calibration_click: click
  metronome_click: click
  reverb: neutral
