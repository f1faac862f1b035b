# yaml-language-server: $schema=../beatwell.schema.json
# How things sound. Save this file while the server plays, and the change is heard at once.
version: 2

sounds:
  # Hear it with: beatwell send /play coin
  coin:
    send: 0.2 # how much of it goes to the reverb
    layers: # each is a `tone` (sine, triangle, saw, square) or a `noise` (any seed)
      - {tone: square, hz: 988, seconds: 0.08, sustain: 1, level: 0.08}
      - {tone: square, hz: 1319, delay: 0.07, seconds: 0.35, level: 0.08}

  # To change a built-in sound, give only the keys that differ:
  # click: {send: 0.5}

# Values that the game sets: beatwell send /param gust 0.8
params:
  gust: {range: [0, 1], follow: 2}

# Continuous sounds. Fade one in with: beatwell send /bed wind 1
beds:
  wind:
    layers:
      - sources: [{noise: 1, level: 1}]
        filter: {type: bandpass, hz: 300, q: 2}
        level: 0.15
        moves:
          - {param: gust, target: cutoff, to: 1100}
          - {param: gust, target: level, to: 0.4}
        lfos:
          - {target: cutoff, hz: 0.2, depth: 90}
