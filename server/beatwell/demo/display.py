"""Shows the beat, terrain and tension: a live panel in a terminal, elsewhere a line for each caption."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from math import floor

from rich.console import Console, RenderableType
from rich.live import Live
from rich.panel import Panel
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from beatwell_client import Client, Position, SoundEvent, State

from .scenes import Moment

TERRAIN_COLOURS = {"field": "green", "burrow": "dark_orange3", "sea": "deep_sky_blue1", "mountain": "plum1"}
PANEL_COLUMNS = 64
METER_COLUMNS = 28
FRAMES_PER_STATUS = 3


class Display:
    def __init__(self, client: Client, console: Console, live: Live | None) -> None:
        self._client, self._console, self._live = client, console, live
        self._sounds: deque[str] = deque(maxlen=4)
        self._caption = self._terrain = ""
        self._tension = 0.0
        self._frame = 0

    def show(self, moment: Moment) -> None:
        fresh = moment.caption != self._caption
        self._caption = moment.caption
        self._frame += 1
        if fresh or (self._live and self._frame % FRAMES_PER_STATUS == 0):
            status = self._client.status()
            self._terrain, self._tension = status["terrain"], status["tension"]
        if self._live:
            self._live.update(self._panel(moment, self._client.position()), refresh=True)
        elif fresh:
            self._console.print(self._line(moment, self._client.position()), markup=False, soft_wrap=True)

    def _line(self, moment: Moment, position: Position) -> str:
        beat, terrain = (max(0, floor(position.beat)), self._terrain) if position.state else ("-", "-")
        return f"beat {beat:>2}  terrain {terrain:<8}  tension {self._tension:.2f}  {moment.caption}"

    def _panel(self, moment: Moment, position: Position) -> RenderableType:
        for event in self._client.events():
            if isinstance(event, SoundEvent) and event.name not in self._sounds:
                self._sounds.append(event.name)
        playing = position.state == State.PLAYING
        colour = TERRAIN_COLOURS.get(self._terrain, "white") if playing else "grey50"
        beat = max(0, position.beat)
        on, off = "#." if self._console.options.ascii_only else "█░"
        lights = Text()
        for count in range(4):
            lit = playing and floor(beat) % 4 == count
            lights.append((on if lit else off) * 5 + "  ", colour if lit else "grey35")
        rows = Table.grid(padding=(0, 2))
        rows.add_column(style="dim", no_wrap=True, min_width=7)
        rows.add_column(no_wrap=True, width=METER_COLUMNS)
        rows.add_column(no_wrap=True)
        rows.add_row("beat", lights, f"{beat:5.2f} at {position.bpm:.0f} bpm" if playing else "stopped")
        rows.add_row("terrain", Text(self._terrain if playing else "-", colour))
        meter = ProgressBar(1, self._tension, METER_COLUMNS, complete_style="red", finished_style="red")
        rows.add_row("tension", meter, f"{self._tension:5.2f}")
        rows.add_row(*moment.sight)
        whole = Table.grid()
        whole.add_column(no_wrap=True)
        for part in (
            Text(moment.caption, "bold"),
            "",
            rows,
            Text.assemble(("sounds   ", "dim"), ", ".join(self._sounds)),
        ):
            whole.add_row(part)
        return Panel(
            whole,
            title=moment.title,
            subtitle="Ctrl-C stops",
            width=PANEL_COLUMNS,
            padding=(1, 2),
            border_style=colour,
        )


@contextmanager
def open_display(client: Client, console: Console, animated: bool) -> Iterator[Display]:
    if animated and console.is_terminal and not console.is_dumb_terminal:
        with Live(console=console, auto_refresh=False) as live:
            yield Display(client, console, live)
    else:
        yield Display(client, console, None)
