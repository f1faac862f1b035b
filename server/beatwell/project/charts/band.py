"""What Clone Hero's two formats share: instruments, and `song.ini`."""

from dataclasses import replace
from typing import NamedTuple

from beatwell.project.charts.chart import Chart, ChartNote, Difficulty, number, text_of

LEVELS = ("easy", "medium", "hard", "expert")


class Instrument(NamedTuple):
    prefix: str
    """Of the names of its parts."""
    chart_name: str
    midi_name: str
    ini_key: str
    frets: int = 5
    """An open note has the lane after them. Drums count their pedal and four pads here."""

    def difficulty(self, level: str, notes: list[ChartNote]) -> Difficulty:
        lanes = max(self.frets, 1 + max((note.lane for note in notes), default=0))
        return Difficulty(self.prefix + level, lanes, notes)


GUITAR = Instrument("", "single", "part guitar", "diff_guitar")
DRUMS = Instrument("drums-", "drums", "part drums", "diff_drums")
INSTRUMENTS = (
    GUITAR,
    Instrument("coop-", "doubleguitar", "part guitar coop", "diff_guitar_coop"),
    Instrument("bass-", "doublebass", "part bass", "diff_bass"),
    Instrument("rhythm-", "doublerhythm", "part rhythm", "diff_rhythm"),
    Instrument("keys-", "keyboard", "part keys", "diff_keys"),
    DRUMS,
    Instrument("ghl-", "ghlguitar", "part guitar ghl", "diff_guitarghl", frets=6),
    Instrument("ghl-bass-", "ghlbass", "part bass ghl", "diff_bassghl", frets=6),
)


def with_song_ini(chart: Chart, content: bytes) -> Chart:
    """What `song.ini` gives takes the place of the chart's own. configparser refuses many real ones."""
    pairs = (line.partition("=") for line in text_of(content).splitlines())
    values = {key.strip().lower(): value.strip() for key, _, value in pairs}
    delay_ms = number(values.get("delay") or "0", "song.ini: delay")
    preview_ms = values.get("preview_start_time", "")
    levels = {
        instrument.prefix + level: int(rating[:6])
        for instrument in INSTRUMENTS
        for level in LEVELS
        if (rating := values.get(instrument.ini_key, "")).isdecimal()
    }
    return replace(
        chart,
        title=values.get("name") or chart.title,
        artist=values.get("artist") or chart.artist,
        offset_seconds=delay_ms / 1000 or chart.offset_seconds,
        preview_seconds=int(preview_ms[:9]) / 1000 if preview_ms.isdecimal() else chart.preview_seconds,
        difficulties=[each._replace(level=levels.get(each.name, 0)) for each in chart.difficulties],
    )
