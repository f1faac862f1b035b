version: 2

emitters:
  sound_speed: 343 # metres a second, in air
  occluded_hz: 600
  occluded_db: -9
