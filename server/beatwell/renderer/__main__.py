"""The renderer's own process. pyo holds the GIL for a whole block, so it cannot share the conductor's."""

import gc
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from beatwell.errors import Refusal
from beatwell.renderer.device import Device, LastingProblem, OtherRate, look_again
from beatwell.renderer.device_watcher import exit_with_parent, wait_for_device
from beatwell.renderer.link import Link, Playing, Setup
from beatwell.renderer.player import Player, StandIn
from beatwell.renderer.renderer import Renderer


def _play_on_device(player: Player, setup: Setup) -> None:
    """The stand-in plays for as long as there is none."""
    stand_in = None
    while True:
        try:
            device = Device(setup.device, setup.sample_rate, player.play)
            break
        except Refusal as problem:
            lasting = isinstance(problem, LastingProblem)
            if stand_in is None:
                own_rate = problem.sample_rate if isinstance(problem, OtherRate) else None
                player.begin(Playing(None, str(problem), lasting, own_rate))
                stand_in = StandIn(player)
            if lasting:
                return
        wait_for_device(setup.device, setup.sample_rate)
        look_again()
    if stand_in:
        stand_in.stop()
    player.begin(Playing(device.label))
    device.start()
    threading.Event().wait()


def main(clip_frames: int, handle: str) -> None:
    exit_with_parent()
    sys.setswitchinterval(0.0005)  # so that building a graph does not hold up a block
    link = Link(clip_frames, handle)
    setup: Setup = next(link.ops.take())
    renderer = Renderer(setup.spec, link.clips, setup.sample_rate, builder=ThreadPoolExecutor(1))
    renderer.prepare(setup.spec).result()
    player = Player(link, renderer, setup)
    for op in link.ops.take():
        renderer.send(op)
    renderer.late = 0  # the state that it is handed may have begun long ago
    link.claim()
    gc.freeze()
    if setup.wants_device:
        _play_on_device(player, setup)
    else:
        player.begin(Playing(None))
        StandIn(player)
    threading.Event().wait()


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
