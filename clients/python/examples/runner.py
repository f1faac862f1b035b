"""A runner's main loop. Start `beatwell serve`, then run this file, with a port if it is not 9000."""

import sys
import time

from beatwell_client import BeatEvent, Client, TerrainEvent

TILES_PER_BEAT = 3

with Client(int(sys.argv[1]) if len(sys.argv) > 1 else 9000) as client:
    client.wait_for_server()
    client.start("sunrise hop", speed=2)
    client.set_zones({4: "sea"})
    client.sync()

    tile = 0.0
    while client.beat() < 6.5:
        for beat in client.ticks():  # the simulation moves in steps of 1/24 beat
            tile = beat * TILES_PER_BEAT
        for event in client.events():  # each comes out as it is heard
            match event:
                case BeatEvent(count):
                    print(f"beat {count}, tile {tile:.1f}")
                case TerrainEvent(name):
                    print(f"now in the {name}")
        time.sleep(1 / 60)
    client.stop()
