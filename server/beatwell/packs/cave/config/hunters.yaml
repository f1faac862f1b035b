version: 2

hunters:
  ear: # low and heavy
    id: 0
    patrol: {sound: ear-patrol, gap_seconds: [2.2, 3.6]}
    alert: {sound: ear-alert, gap_seconds: [0.7, 1.1]}
    alarm: ear-alarm
  eye: # high and sharp
    id: 1
    patrol: {sound: eye-patrol, gap_seconds: [1.6, 3]}
    alert: {sound: eye-alert, gap_seconds: [0.55, 0.9]}
    alarm: eye-alarm
