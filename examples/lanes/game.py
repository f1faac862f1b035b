"""A rhythm game for the terminal, which plays any song in songs/. It starts its own server.

A terminal does not say when a key is let go, so a hold is ended by pressing its key again.
"""

import queue
import threading
import time
from bisect import bisect_left
from contextlib import suppress
from math import ceil, floor
from pathlib import Path

import click

from beatwell_client import Client, MissEvent, Note, Part, ServerError, State, Track, launch

SPEEDS = (1.0, 0.75, 0.5)
ROWS, ROWS_PER_BEAT = 16, 4
COUNT_IN_BEATS = 4
LATE_SECONDS = 0.25
"""How long after its end a hold can still be let go."""


def lane_keys(lanes: int) -> str:
    """Half for each hand, and the space bar for a middle lane."""
    half = lanes // 2
    left, right = ("asdf", "jkl;") if half < 5 else ("zxcvasdfg", "hjkl;nm,.")
    return left[len(left) - half :] + " " * (lanes % 2) + right[:half]


class SongList:
    """It asks only about the song that is chosen, so a large library opens at once."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.names: list[str] = []
        self.choose(0)

    def choose(self, index: int) -> None:
        if not 0 < index < len(self.names):  # at either end, look for songs that were added
            self.names = list(self.client.names("tracks"))
        self.index, self.part_index = index % max(1, len(self.names)), 0
        self.track: Track | None = None
        self.problem = "There is no song. Put a song's folder in songs/, or run make_song.py. Then press j."
        self.client.stop()
        if self.names:
            try:
                self.track = self.client.track(self.names[self.index])
                self.client.start(self.track.name, self.track.preview_beat)
            except ServerError as error:
                self.problem = str(error)

    def press(self, key: str, age_seconds: float = 0) -> "SongList | Game | None":
        parts = self.track.parts if self.track else ()
        if key in ("j", "k"):
            self.choose(self.index + (1 if key == "j" else -1))
        elif key in ("h", "l") and parts:
            self.part_index = (self.part_index + (1 if key == "l" else -1)) % len(parts)
        elif key in ("\r", "\n") and self.track and parts:
            try:
                return Game(self, self.track, parts[self.part_index])
            except ServerError as error:
                self.track, self.problem = None, str(error)
        return None if key == "q" else self

    def picture(self) -> str:
        first = max(0, self.index - ROWS // 2)
        shown = enumerate(self.names[first : first + ROWS], first)
        lines = [f"{'>' if index == self.index else ' '} {name}" for index, name in shown]
        if track := self.track:
            minutes, seconds = divmod(round(track.seconds), 60)
            lines += ["", f"{track.title}, by {track.artist}. {minutes}:{seconds:02}, {track.bpm:.0f} bpm"]
            for part in track.parts[self.part_index :][:1]:
                lines.append(f"< {part.name} > level {part.level}, {part.lanes} lanes, {part.notes} notes")
        else:
            lines += ["", self.problem]
        return "\n".join([*lines, "", "j k: song    h l: difficulty    enter: play    q: quit"])


class Game:
    """The server remembers what was hit, held and missed, and keeps the score."""

    def __init__(self, songs: SongList, track: Track, part: Part) -> None:
        self.songs, self.client, self.track, self.part = songs, songs.client, track, part
        self.keys = lane_keys(part.lanes)
        self.map = self.client.track_map(track.name)
        chart = self.client.chart(0, self.map.end_beat, track.name)
        self.notes = [note for note in chart if note.part == part.name]
        self.speed = SPEEDS[0]
        self.restart()
        self.client.judge(part.name)

    def restart(self) -> None:
        self.loop: tuple[float, float] | None = None
        self.held: dict[int, Note] = {}
        intro_beats = ceil(self.track.offset_seconds * self.track.bpm / 60)
        self.client.start(self.track.name, -min(1024, max(COUNT_IN_BEATS, intro_beats)), self.speed)
        self.client.sync()
        self.client.events()
        self.tell("")

    def tell(self, verdict: str) -> None:
        self.verdict, self.score = verdict, self.client.score()["since_start"]

    def press(self, key: str, age_seconds: float = 0) -> "SongList | Game":
        if key == "q":
            self.client.judge(self.part.name, False)
            self.songs.choose(self.songs.index)
            return self.songs
        if action := {"1": self.next_speed, "2": self.toggle_loop, "3": self.restart}.get(key):
            action()
        elif key in self.keys:
            self.play(self.keys.index(key), age_seconds)
        return self

    def play(self, lane: int, age_seconds: float) -> None:
        with suppress(ServerError):  # the song is over, or is being prepared
            if self.held.pop(lane, None):
                verdict = self.client.hit_release(self.part.name, lane, age_seconds)
            elif (verdict := self.client.hit_note(self.part.name, lane, age_seconds)).grade != "miss":
                chord = self.notes_between(verdict.beat - 1e-4, verdict.beat + 1e-4)
                self.held |= {note.midi: note for note in chord if note.midi == lane and note.length_beats}
            self.tell("miss" if verdict.grade == "miss" else f"{verdict.grade} {verdict.error_ms:+.0f} ms")

    def next_speed(self) -> None:
        self.speed = SPEEDS[(SPEEDS.index(self.speed) + 1) % len(SPEEDS)]
        self.client.set_speed(self.speed)

    def toggle_loop(self) -> None:
        beat, lines = max(0, self.client.beat()), [0, *self.map.sections.values(), self.map.end_beat]
        if self.loop or beat >= self.map.end_beat:
            self.loop = None
            self.client.set_loop()
        else:
            self.loop = (
                max(line for line in lines if line <= beat),
                min(line for line in lines if line > beat),
            )
            self.client.set_loop(*self.loop)

    def update(self) -> None:
        """Takes in the misses, and lets go of the holds that were kept too long."""
        if any(isinstance(event, MissEvent) for event in self.client.events()):
            self.tell("miss")
        position = self.client.position()
        late_beats = LATE_SECONDS * (position.bpm or self.track.bpm) / 60
        for lane, note in list(self.held.items()):
            if not note.beat - late_beats < position.beat < note.beat + note.length_beats + late_beats:
                self.play(lane, 0)

    def notes_between(self, start: float, end: float) -> list[Note]:
        first, last = (bisect_left(self.notes, beat, key=lambda note: note.beat) for beat in (start, end))
        return self.notes[first:last]

    def coming(self) -> list[tuple[float, Note]]:
        """The notes on the screen, each with the beats until it is due. A held one is overdue."""
        position = self.client.position()
        if position.state == State.STOPPED:
            return []
        beat, top = position.beat, position.beat + ROWS / ROWS_PER_BEAT
        start, end = self.loop or (top, top)
        ahead = [*self.held.values(), *self.notes_between(beat, min(top, end))]
        next_lap = self.notes_between(start, min(end, start + top - end))
        return [(n.beat - beat, n) for n in ahead] + [(n.beat - beat + end - start, n) for n in next_lap]

    def picture(self) -> str:
        self.update()
        cells = {}
        for beats, note in self.coming():
            head, tail = (floor(each * ROWS_PER_BEAT) for each in (beats, beats + note.length_beats))
            cells |= {(row, note.midi): " | " for row in range(max(0, head), min(tail, ROWS))}
            cells |= {(tail, note.midi): " = ", (head, note.midi): "###"}
        lanes, score = range(self.part.lanes), self.score
        rows = [":".join(cells.get((row, lane), "   ") for lane in lanes) for row in reversed(range(ROWS))]
        return "\n".join(
            [
                *rows,
                "+".join(f"-{key}-" for key in self.keys),
                self.verdict,
                ", ".join(f"{count} {grade}" for grade, count in score["grades"].items()),
                f"holds kept: {sum(score['releases'].values()) - score['releases']['miss']}",
                f"streak {score['streak']}, best {score['best_streak']}, mean {score['mean_ms']:+.0f} ms",
                f"Press at ###, and again at =. Speed {self.speed:g}{', looping' * bool(self.loop)}",
                "1: speed    2: loop this section    3: restart    q: song list",
            ]
        )


def read_keys(presses: "queue.Queue[tuple[str, float]]", may_read: threading.Semaphore) -> None:
    """Each press is stamped here, so that the frame rate does not count against the player."""
    while True:
        try:
            keys = click.getchar().lower()
        except (KeyboardInterrupt, EOFError):
            keys = "q"
        for key in "" if keys.startswith("\x1b") else keys:  # the keys of a chord may come together
            presses.put((key, time.perf_counter()))
            if key == "q":  # if the game ends, the terminal must not be left raw
                may_read.acquire()


def draw(picture: str) -> None:
    """Over the last one. While a key is awaited the terminal is raw, so each line needs its own return."""
    click.echo("\x1b[H" + "".join(f"{line}\x1b[K\r\n" for line in picture.splitlines()) + "\x1b[J", nl=False)


def main() -> None:
    with launch(flags=["--project", Path(__file__).parent]) as client:
        presses: queue.Queue[tuple[str, float]] = queue.Queue()
        may_read = threading.Semaphore(0)
        threading.Thread(target=read_keys, args=(presses, may_read), daemon=True).start()
        screen: SongList | Game | None = SongList(client)
        while screen:
            if presses.empty():
                draw(screen.picture())
                time.sleep(1 / 60)
                continue
            key, pressed_at = presses.get()
            screen = screen.press(key, min(1, client.now() - pressed_at))
            if screen and key == "q":
                may_read.release()


if __name__ == "__main__":
    main()
