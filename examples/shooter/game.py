"""A patrol that plays by itself, in English or with `python game.py fr`. Run make_samples.py first.

The game says only what happened, and where. patches/sounds.yaml decides what that sounds like.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

from beatwell_client import Client, LineEvent, launch

FRAMES_A_SECOND = 30
FRAMES_A_STEP = 15
SECONDS = 22
SUBTITLES = {
    "vo/move-out": {None: "Move out to the hangar.", "fr": "Avancez vers le hangar."},
    "vo/copy": {None: "Copy that.", "fr": "Bien reçu."},
    "vo/jeep": {None: "There is a jeep coming up on our left.", "fr": "Une jeep arrive sur notre gauche."},
    "vo/take-cover": {None: "Take cover!", "fr": "À couvert !"},
}


def ground_at(y: float) -> tuple[str, str]:
    """The level: a lawn, a paved yard, and then a hangar with a steel floor. Distances are in metres."""
    return ("grass", "yard") if y < 6 else ("stone", "yard") if y < 22 else ("metal", "hangar")


def play(
    client: Client, wait: Callable[[float], None], language: str | None, show: Callable[[str], None]
) -> None:
    client.set_language(language)
    world, player, rifle, jeep = (client.emitter() for _ in range(4))
    happenings: dict[float, Callable[[], object]] = {
        0: lambda: world.play("birds"),
        0.5: lambda: client.play("vo/move out"),
        1: lambda: client.play("vo/copy"),
        4: lambda: rifle.play("shot"),
        5: lambda: jeep.play("jeep"),
        8: lambda: client.play("vo/jeep"),
        9: lambda: client.play("vo/take cover"),
        10: lambda: rifle.play("automatic fire"),
        11.27: rifle.release,
        14: lambda: client.play_oneshot("explosion", -8, 70),
        14.1: jeep.release,
        17: lambda: rifle.play("shot"),
        19: lambda: rifle.play("automatic fire"),
        19.77: rifle.release,
    }
    by_frame = {round(seconds * FRAMES_A_SECOND): happen for seconds, happen in happenings.items()}

    for frame in range(SECONDS * FRAMES_A_SECOND):
        seconds = frame / FRAMES_A_SECOND
        y, driven = 1.5 * seconds, min(9, max(0, seconds - 5))
        surface, room = ground_at(y)
        client.move_listener(0, y)
        client.set_param("room", room)
        player.move(0, y)
        player.set_param("surface", surface)
        jeep.move(-8, driven**2 - 11)
        jeep.set_param("rpm", 900 + 450 * driven)
        if frame % FRAMES_A_STEP == 0:
            player.play("step")
        if frame in by_frame:
            by_frame[frame]()
        for event in client.events():
            if isinstance(event, LineEvent):
                show(SUBTITLES[event.name][language] if event.seconds else "(cut off)")
        wait(1 / FRAMES_A_SECOND)

    world.release()
    wait(2)


if __name__ == "__main__":
    folder = Path(__file__).parent
    if not (folder / "samples").is_dir():
        raise SystemExit(f"first run: python {folder / 'make_samples.py'}")
    with launch(flags=["--project", folder], timeout_seconds=30) as launched:
        play(launched, time.sleep, sys.argv[1] if sys.argv[1:] else None, print)
