"""A guard walks past you and back, and a radio plays behind a wall. Run make_samples.py first.

You stand at the origin, facing +y. Distances are in metres.
"""

import time
from collections.abc import Callable
from pathlib import Path

from beatwell_client import Client, launch

FRAMES_A_SECOND = 30
FRAMES_A_STEP = 15
SECONDS = 16
DOOR_OPENS_SECONDS = 10


class Guard:
    """Walks from 8 m to the left to 8 m to the right, and back, along a line 2 m ahead."""

    def __init__(self) -> None:
        self.walk(0)

    def walk(self, seconds: float) -> None:
        self.position = (8 - 2 * abs(seconds % 16 - 8), 2.0)


def play(client: Client, wait: Callable[[float], None]) -> None:
    client.move_listener(0, 0)

    radio = client.emitter()
    radio.move(5, -3)
    radio.set("occlusion", 1)
    radio.play("radio")

    guard = Guard()
    on_guard = client.emitter(guard)
    on_guard.play("whistle")
    client.sync()  # the first time, this waits while the files are decoded

    for frame in range(SECONDS * FRAMES_A_SECOND):
        guard.walk(frame / FRAMES_A_SECOND)
        client.update_emitters()
        if frame % FRAMES_A_STEP == 0:
            on_guard.play("boots")
        if frame == DOOR_OPENS_SECONDS * FRAMES_A_SECOND:
            client.play("door")
            radio.set("occlusion", 0, 0.5)
        wait(1 / FRAMES_A_SECOND)

    radio.stop(0.5)
    del guard  # his emitter ends with him
    wait(1)


if __name__ == "__main__":
    folder = Path(__file__).parent
    if not (folder / "samples").is_dir():
        raise SystemExit(f"first run: python {folder / 'make_samples.py'}")
    with launch(flags=["--project", folder], timeout_seconds=30) as launched:
        play(launched, time.sleep)
