"""A four-lane rhythm game for the terminal. It starts its own server. Run make_song.py once before it."""

import queue
import sys
import threading
import time
from collections import Counter
from pathlib import Path

import click

from beatwell_client import Client, Note, ServerError, State, launch

TRACK, PART = "four lanes", "lanes"
KEYS = "dfjk"
SPEEDS = (1.0, 0.75, 0.5)
HELP = "d f j k: play    s: speed    l: loop this section    r: restart    q: quit"
ROWS, ROWS_PER_BEAT = 16, 4
REACH_SECONDS = 0.2
"""How long a note can still be hit after it was heard."""


class Game:
    """All that it knows of the song comes from the server."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.map = client.track_map(TRACK)
        self.notes = [note for note in client.chart(0, self.map.end_beat, TRACK) if note.part == PART]
        self.pitches = sorted({note.midi for note in self.notes})
        self.speed = SPEEDS[0]
        self.restart()

    def restart(self) -> None:
        self.grades: Counter[str] = Counter()
        self.verdict = ""
        self.loop: tuple[float, float] | None = None
        self._hit_at: dict[tuple[float, int], float] = {}
        self._due: list[tuple[float, Note]] = []
        self.client.start(TRACK, -4, self.speed)
        self.client.sync()
        self._beat = -4.0

    def press(self, lane: int, age_seconds: float = 0) -> None:
        try:
            verdict = self.client.hit_note(PART, self.pitches[lane], age_seconds)
        except ServerError:  # the song is over, or is being prepared
            return
        note = (verdict.beat, self.pitches[lane])
        if verdict.grade != "miss" and not self._was_just_hit(note):
            self._hit_at[note] = self.client.now()
            self.grades[verdict.grade] += 1
            self.verdict = f"{verdict.grade} {verdict.error_ms:+.0f} ms"

    def next_speed(self) -> None:
        self.speed = SPEEDS[(SPEEDS.index(self.speed) + 1) % len(SPEEDS)]
        self.client.set_speed(self.speed)

    def toggle_loop(self) -> None:
        if self.loop:
            self.loop = None
            self.client.set_loop()
            return
        beat, lines = max(0, self._beat), [*self.map.sections.values(), self.map.end_beat]
        self.loop = max(line for line in lines if line <= beat), min(line for line in lines if line > beat)
        self.client.set_loop(*self.loop)

    def update(self) -> None:
        """Call it each frame. It counts the notes that have gone by without a hit."""
        position, now = self.client.position(), self.client.now()
        if position.state == State.PLAYING:
            spans = [(self._beat, position.beat)]
            if self.loop and position.beat < self._beat:
                spans = [(self._beat, self.loop[1]), (self.loop[0], position.beat)]
            passed = (note for start, end in spans for note in self.notes if start <= note.beat < end)
            self._due += [(now + REACH_SECONDS, note) for note in passed]
            self._beat = position.beat
        while self._due and self._due[0][0] <= now:
            _, note = self._due.pop(0)
            if not self._was_just_hit((note.beat, note.midi)):
                self.grades["miss"] += 1
                self.verdict = "miss"

    def coming(self) -> list[tuple[float, int]]:
        """The beats until each note that is still to come, and its lane."""
        start, end = self.loop or (self.map.end_beat, self.map.end_beat)
        ahead = [(note.beat, note) for note in self.notes if self._beat <= note.beat < end]
        next_lap = [(note.beat + end - start, note) for note in self.notes if start <= note.beat < end]
        return [(beat - self._beat, self.pitches.index(note.midi)) for beat, note in ahead + next_lap]

    def picture(self) -> str:
        cells = {(int(beats * ROWS_PER_BEAT), lane) for beats, lane in self.coming()}
        rows = [
            "|".join(" ### " if (row, lane) in cells else "     " for lane in range(len(KEYS)))
            for row in reversed(range(ROWS))
        ]
        score = ", ".join(f"{count} {grade}" for grade, count in self.grades.items())
        state = f"speed {self.speed:g}{', looping' if self.loop else ''}"
        return "\n".join([*rows, "+".join(f"--{key}--" for key in KEYS), self.verdict, score, state, HELP])

    def _was_just_hit(self, note: tuple[float, int]) -> bool:
        """In a loop the same note comes round again."""
        return note in self._hit_at and self.client.now() - self._hit_at[note] < 3 * REACH_SECONDS


def read_keys(presses: "queue.Queue[tuple[str, float]]") -> None:
    """Each press is stamped here, so that the frame rate does not count against the player."""
    key = ""
    while key != "q":
        try:
            key = click.getchar().lower()
        except (KeyboardInterrupt, EOFError):
            key = "q"
        presses.put((key, time.perf_counter()))


def draw(picture: str) -> None:
    """Over the last one. While a key is awaited the terminal is raw, so each line needs its own return."""
    click.echo("\x1b[H" + "".join(f"{line}\x1b[K\r\n" for line in picture.splitlines()), nl=False)


def main() -> None:
    folder = Path(__file__).parent
    if not (folder / "music").is_dir():
        sys.exit(f"There is no song yet. Run: python {folder / 'make_song.py'}")
    with launch(flags=["--project", folder]) as client:
        click.clear()
        game = Game(client)
        actions = {"s": game.next_speed, "l": game.toggle_loop, "r": game.restart}
        presses: queue.Queue[tuple[str, float]] = queue.Queue()
        threading.Thread(target=read_keys, args=(presses,), daemon=True).start()
        while True:
            while not presses.empty():
                key, pressed_at = presses.get()
                if key == "q":
                    return
                if key in actions:
                    actions[key]()
                elif key in KEYS:
                    game.press(KEYS.index(key), client.now() - pressed_at)
            game.update()
            draw(game.picture())
            time.sleep(1 / 60)


if __name__ == "__main__":
    main()
