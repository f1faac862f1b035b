version: 2

# The game says what happened, and these say how it sounds.
actions:
  begin:
    - /bed rain 1
    - /music "night shift"
  go inside:
    - /play door
    - /next/beat/snapshot/indoors 1
  go outside:
    - /play door
    - /snapshot indoors 0
  open menu:
    - /play menu-open
    - /snapshot menu 1
    - /bus/pause world 1
    - /bus/pause voice 1
  close menu:
    - /play menu-close
    - /snapshot menu 0
    - /bus/pause world 0
    - /bus/pause voice 0
  spotted:
    - /play alarm
    - /param alert 1
  got away:
    - /param alert 0
  run for it:
    - /music getaway
  lie low:
    - /music "night shift"
  finish:
    - /bus/stop master 1.5
