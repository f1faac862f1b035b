"""What a track's keys and files come to: its form and its notes, checked and ready to be looked up."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from beatwell.errors import Refusal, is_plain_text, quoted, suggestion
from beatwell.project.charts.chart import Chart
from beatwell.project.files import FileLength, Finder, ProjectFile
from beatwell.project.keys import KeyPath, Mistake, canonical
from beatwell.project.midi import MAX_FILE_BYTES, MidiFile, read_midi
from beatwell.project.notation import check_repeats, read_notes
from beatwell.project.note_table import (
    ListedPart,
    Listing,
    NoteTable,
    Rows,
    Song,
    lane_rows,
    midi_rows,
    repeated_rows,
)
from beatwell.project.tracks import (
    FASTEST_BPM,
    MAX_CHANGES,
    MAX_PARTS,
    MAX_SECTIONS,
    MAX_STOP_SECONDS,
    OWN_LOOP,
    SLOWEST_BPM,
    SNAP_SECONDS,
    Track,
)
from beatwell.time.form import END, SHORTEST_LOOP_BEATS, Form, Loop, Section, SongPosition
from beatwell.time.meter import Meter, Signature
from beatwell.time.tempo import TempoMap
from beatwell.time.ticks import FINE_TICK, TICKS_PER_BEAT, fine_tick_of, tick_of

MAX_HOURS = 4
MAX_BEAT = 1_000_000

_MIDI_BPM = 120.0
"""The format's tempo until a file gives one."""
_NO_TEMPO_BPM = 60.0
"""So that the beats of a recording with no tempo are its seconds."""
_SIGNATURE = re.compile(r"\s*(\d{1,3})\s*/\s*(1|2|4|8|16|32|64|128)\s*", re.ASCII)
_NOT_IN_A_NAME = re.compile(r"[^\w\x80-\U0010ffff]|\ufffd")
_LONGEST_NAME = 58
"""Leaves room for the number that tells two of one name apart."""
_LONGEST_TITLE = 256
_PREVIEW_SHARE = 1 / 3
"""How far into a song its preview starts, unless its chart says."""
_TAG_SNAP_SECONDS = 0.002
"""Loop tags are exact, but for rounding."""

Measure = Callable[[ProjectFile], FileLength]
"""Gives a sound file's length, or refuses with the cause."""


class SongMistake(Exception):
    """One whose path is a key that names a file is a fault of that file, which costs only its track."""

    def __init__(self, path: KeyPath, text: str) -> None:
        super().__init__(text)
        self.mistake = Mistake(path, text)


_NO_SONG = Song(Form(TempoMap.of({0: _MIDI_BPM}), Meter(), 1, repeats=False), NoteTable.of({}, 1))


@contextmanager
def _at(*path: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise SongMistake(path, str(refusal)) from None


def read_songs(tracks: Mapping[str, Track], measure: Measure, finder: Finder) -> Iterator[Mistake]:
    """Gives each track its `song`. After a mistake that is an empty one, so that other checks can go on."""
    for name, track in tracks.items():
        vars(track)["song"] = _NO_SONG
        if not (mistakes := list(track.mistakes())):
            try:
                chart = _take_chart(track, [track.chart], finder) if track.chart else None
                vars(track)["song"] = read_song(track, *_recorded_length(track, measure), chart)
            except SongMistake as error:
                if file := track.files.get(error.mistake.path):
                    vars(track)["song"] = _unplayable(track, f"{file}: {error}")
                else:
                    mistakes.append(error.mistake)
        yield from (Mistake(("tracks", name, *path), text) for path, text in mistakes)


def read_library_song(track: Track, charts: Sequence[ProjectFile], measure: Measure, finder: Finder) -> Track:
    """For a track that has no YAML, so that every mistake is one of its files."""
    try:
        chart = _take_chart(track, charts, finder)
        vars(track)["song"] = read_song(track, *_recorded_length(track, measure), chart)
    except SongMistake as error:
        vars(track)["song"] = _unplayable(
            track, f"{track.files.get(error.mistake.path) or track.chart}: {error}"
        )
    return track


def _take_chart(track: Track, files: Sequence[ProjectFile], finder: Finder) -> Chart:
    """Gives the track the chart's offset, and its audio unless the track has its own."""
    from beatwell.project.charts.reading import audio_files, read_charts  # most projects need no reader

    with _at("chart"):
        chart = read_charts(files, finder)
        if not track.recordings:
            vars(track)["stems"] = audio_files(chart, files[0], finder)
    vars(track)["offset_seconds"] = track.offset_seconds + chart.offset_seconds
    return chart


def _unplayable(track: Track, problem: str) -> Song:
    """It keeps the names of the track's parts and sections, which snapshots and actions may use."""
    form = replace(_NO_SONG.form, sections=tuple(Section(0, name) for name in track.sections))
    return Song(form, _NO_SONG.notes, tuple({**track.recordings, **track.parts}), problem)


def _recorded_length(track: Track, measure: Measure) -> FileLength:
    """From beat 0 to the end of its longest recording, and the first loop that any of them has."""
    lengths = []
    for part, file in track.recordings.items():
        with _at("file") if track.file else _at("stems", part):
            lengths.append(measure(file))
    if not lengths:
        return FileLength(0.0)
    seconds, offset = max(length.seconds for length in lengths), track.offset_seconds
    if seconds <= offset:
        text = f"{offset:g} is past the end of the audio, which lasts {seconds:g} s"
        raise (
            SongMistake(("chart",), f"its offset of {text}")
            if track.chart
            else SongMistake(("offset_seconds",), text)
        )
    loop = next(filter(None, (length.loop_seconds for length in lengths)), None)
    return FileLength(seconds - offset, loop and (loop[0] - offset, loop[1] - offset))


def read_song(
    track: Track,
    recorded_seconds: float = 0.0,
    loop_seconds: tuple[float, float] | None = None,
    chart: Chart | None = None,
) -> Song:
    """Raises `SongMistake`, with the path of the key from the track."""
    source = "chart" if chart else "midi"
    with _at(source):
        midi, rows = _of_chart(chart) if chart else _of_midi(track.midi)
        _check_counts(midi, len(rows))
    tempo, meter = _tempo(track, midi, chart), _meter(track, midi)
    phrases = {}
    for name, part in track.parts.items():
        if part.notes is not None:
            with _at("parts", name, "notes"):
                if name in rows:
                    raise Refusal("should be left out, as the track's file has a part of this name")
                phrases[name] = read_notes(part.notes, part.step, meter)
        elif name not in (given := [*track.recordings, *rows]) and not track.repeats:
            known = f"; its parts are: {', '.join(given)}" if given else ""
            raise SongMistake(("parts", name), f"expected `notes` for it{suggestion(name, given)}{known}")
    ends = [midi.end_beat, *(phrase.steps * track.parts[name].step for name, phrase in phrases.items())]
    recorded_ticks = max(1, tempo.tick_at(recorded_seconds - SNAP_SECONDS)) if recorded_seconds else 0
    end_tick = _end_tick(track, meter, tempo, max(fine_tick_of(max(ends)), recorded_ticks))
    for name, phrase in phrases.items():
        with _at("parts", name, "notes"):
            check_repeats(phrase, track.parts[name].step, meter, end_tick)
            others = sum(len(part) for part in rows.values())
            rows[name] = repeated_rows(phrase, track.parts[name].step, end_tick, others)
    with _at(source if midi.parts or chart else "parts"):
        notes = NoteTable.of(rows, end_tick)
    form = Form(tempo, meter, end_tick, track.repeats and not track.next, _sections(track, midi, end_tick))
    if recorded_seconds and not track.bars:
        own_end = _own_end(track, form, recorded_seconds)
        form = _ending_at(form, max(own_end, min(end_tick, fine_tick_of(max(ends)))))
    with _at("loop"):
        loop = form.loop_between(*map(_place, track.loop)) if track.loop else None
    if track.loop == OWN_LOOP and loop_seconds:
        tagged = Loop(*(_snapped(tempo, at, _TAG_SNAP_SECONDS * track.has_tempo) for at in loop_seconds))
        if tagged.start < form.end_tick and tagged.end - tagged.start >= tick_of(SHORTEST_LOOP_BEATS):
            loop, form = tagged, _ending_at(form, tagged.end) if track.tail and not track.bars else form
    listing = _listing(track, chart, form, recorded_seconds, rows) if chart else None
    return Song(replace(form, loop=loop), notes, tuple(track.recordings), listing=listing)


def _of_midi(file: ProjectFile | None) -> tuple[MidiFile, dict[str, Rows]]:
    midi = read_midi(file.content(MAX_FILE_BYTES)) if file else MidiFile()
    names = _distinct((name, fallback) for name, fallback, _ in midi.parts)
    return midi, {name: midi_rows(part[2]) for name, part in zip(names, midi.parts, strict=True)}


def _of_chart(chart: Chart) -> tuple[MidiFile, dict[str, Rows]]:
    """Its meters, sections and end are given as a MIDI file's would be."""
    names = _distinct((each.name, f"part-{number}") for number, each in enumerate(chart.difficulties, 1))
    rows = {name: lane_rows(each.notes) for name, each in zip(names, chart.difficulties, strict=True)}
    ends = (float((each["tick"] + each["ticks"].clip(FINE_TICK)).max()) for each in rows.values())
    meters, end_beat = sorted(chart.meters.items()), max(ends, default=0) / TICKS_PER_BEAT
    return MidiFile(meters=meters, markers=sorted(chart.sections), end_beat=end_beat), rows


def _listing(
    track: Track, chart: Chart, form: Form, recorded_seconds: float, rows: dict[str, Rows]
) -> Listing:
    seconds = recorded_seconds + track.offset_seconds
    preview_seconds = chart.preview_seconds
    if preview_seconds is None or not 0 <= preview_seconds < seconds:
        preview_seconds = seconds * _PREVIEW_SHARE
    preview_tick = max(0.0, form.tempo.tick_at(preview_seconds - track.offset_seconds))
    parts = zip(chart.difficulties, rows.items(), strict=False)  # written parts follow the chart's
    return Listing(
        _plain(chart.title) or track.title,
        _plain(chart.artist),
        form.tempo.bpms[0],
        form.bars,
        seconds,
        track.offset_seconds,
        preview_seconds,
        preview_tick / TICKS_PER_BEAT,
        tuple(ListedPart(each.level, each.lanes, len(notes), name) for each, (name, notes) in parts),
        tuple(chart.left_out),
    )


def _plain(title: str) -> str:
    """On one line, with no control characters."""
    return " ".join(
        "".join(letter if is_plain_text(letter) else " " for letter in title[:_LONGEST_TITLE]).split()
    )


def _own_end(track: Track, form: Form, seconds: float) -> float:
    """Where a track with no `bars` ends, given the length of its recordings from beat 0."""
    if not track.has_tempo:
        return form.tempo.tick_at(seconds)
    if track.tail and (last_line := form.meter.bar_at(form.tempo.tick_at(seconds + SNAP_SECONDS)).tick):
        return last_line
    is_looped = END in map(canonical, track.loop[1:])
    return min(form.end_tick, _snapped(form.tempo, seconds, SNAP_SECONDS)) if is_looped else form.end_tick


def _snapped(tempo: TempoMap, seconds: float, within_seconds: float) -> float:
    """The tick of a time, or of a whole beat that is within that many seconds of it."""
    tick = tempo.tick_at(seconds)
    beat_tick = round(tick / TICKS_PER_BEAT) * TICKS_PER_BEAT
    return beat_tick if abs(tempo.seconds_at(beat_tick) - seconds) <= within_seconds else tick


def _ending_at(form: Form, end_tick: float) -> Form:
    sections = tuple(Section(min(tick, math.floor(end_tick)), name) for tick, name in form.sections)
    return replace(form, end_tick=end_tick, sections=sections) if end_tick else form


def _check_counts(midi: MidiFile, parts: int) -> None:
    for count, limit, things in (
        (parts, MAX_PARTS, "parts"),
        (len(midi.markers), MAX_SECTIONS, "markers"),
        (len(midi.tempos), MAX_CHANGES, "tempo changes"),
        (len(midi.meters), MAX_CHANGES, "meter changes"),
    ):
        if count > limit:
            raise Refusal(f"it has {count:,} {things}, and the limit is {limit:,}")


def _distinct(titles: Iterable[tuple[str, str]]) -> list[str]:
    """Names that a command can carry, made from any text. Each title comes with a name to fall back on."""
    names: dict[str, None] = {}
    counts: dict[str, int] = {}
    for title, fallback in titles:
        words = "".join(letter if letter.isprintable() else " " for letter in _NOT_IN_A_NAME.sub(" ", title))
        name = stem = canonical(words)[:_LONGEST_NAME].strip("-") or fallback
        if name.isdigit():
            name = stem = f"{fallback.partition('-')[0]}-{name}"
        while name in names:
            counts[stem] = counts.get(stem, 1) + 1
            name = f"{stem}-{counts[stem]}"
        names[name] = None
    return list(names)


def _checked_beat(key: str, beat: float, name: str | None = None) -> float:
    if not 0 <= beat <= MAX_BEAT:
        raise SongMistake((key, name or f"{beat:g}"), f"expected a beat from 0 to {MAX_BEAT:,}, got {beat:g}")
    return beat


def _tempo(track: Track, midi: MidiFile, chart: Chart | None) -> TempoMap:
    for beat, seconds in track.stops.items():
        if not 0 <= seconds <= MAX_STOP_SECONDS:
            text = f"expected 0 to {MAX_STOP_SECONDS} seconds, got {seconds:g}"
            raise SongMistake(("stops", f"{beat:g}"), text)
        _checked_beat("stops", beat)
    bpms = chart.tempos if chart and not (track.bpm or track.tempo) else _bpms(track, midi)
    return TempoMap.of_beats(bpms, track.stops or (chart.stops if chart else {}))


def _bpms(track: Track, midi: MidiFile) -> dict[float, float]:
    if track.bpm or not track.has_tempo:
        return {0: track.bpm or _NO_TEMPO_BPM}
    if track.tempo and 0 not in track.tempo:
        raise SongMistake(("tempo",), "should give the tempo at beat 0")
    changes = track.tempo or {0: _MIDI_BPM} | dict(midi.tempos)
    for beat, bpm in changes.items():
        if not SLOWEST_BPM <= round(bpm) <= FASTEST_BPM:
            path = ("tempo", f"{beat:g}") if track.tempo else ("midi",)
            limits = f"{SLOWEST_BPM} to {FASTEST_BPM:,} bpm"
            raise SongMistake(path, f"expected a tempo of {limits} at beat {beat:g}, got {bpm:g}")
        if track.tempo:
            _checked_beat("tempo", beat)
    return changes


def _meter(track: Track, midi: MidiFile) -> Meter:
    if not track.meter:
        return Meter.of({tick_of(beat): signature for beat, signature in midi.meters})
    signatures = {}
    for beat, text in sorted(track.meter.items()):
        if not (written := _SIGNATURE.fullmatch(text)) or not int(written[1]):
            path = ("meter", f"{beat:g}") if beat else ("meter",)
            raise SongMistake(path, f"expected a meter such as 3/4 or 6/8, got {quoted(text)}")
        signatures[tick_of(_checked_beat("meter", beat))] = Signature(int(written[1]), int(written[2]))
    meter = Meter.of(signatures)
    for before, change in zip(meter.changes, meter.changes[1:], strict=False):
        if left_over := (change.tick - before.tick) % before.signature.ticks:
            line, beats = (change.tick - left_over) / TICKS_PER_BEAT, before.signature.ticks / TICKS_PER_BEAT
            raise SongMistake(
                ("meter", f"{change.tick / TICKS_PER_BEAT:g}"),
                f"should change on a bar line, such as beat {line:g} or {line + beats:g}; "
                "give a shorter bar a meter of its own",
            )
    return meter


def _end_tick(track: Track, meter: Meter, tempo: TempoMap, last_tick: float) -> int:
    if not (track.bars or last_tick or track.midi):
        raise SongMistake(("bars",), "missing; a track with no notes, MIDI file or recording needs a length")
    end_tick = meter.tick_of_bar(track.bars) if track.bars else meter.bar_from(max(1, last_tick)).tick
    if (hours := tempo.seconds_at(end_tick) / 3600) > MAX_HOURS:
        path = ("bars",) if track.bars else ("midi",) if track.midi else ("chart",) if track.chart else ()
        raise SongMistake(path, f"the track lasts {hours:,.1f} hours, and the limit is {MAX_HOURS}")
    return end_tick


def _sections(track: Track, midi: MidiFile, end_tick: int) -> tuple[Section, ...]:
    """The YAML's are added to the MIDI file's markers, and replace those of the same name."""
    names = _distinct((title, f"marker-{number}") for number, (_, title) in enumerate(midi.markers, 1))
    ticks = {name: min(tick_of(beat), end_tick) for name, (beat, _) in zip(names, midi.markers, strict=True)}
    for name, beat in track.sections.items():
        ticks[name] = tick_of(_checked_beat("sections", beat, name))
        if ticks[name] > end_tick:
            last = end_tick / TICKS_PER_BEAT
            raise SongMistake(("sections", name), f"beat {beat:g} is past the track's end, at beat {last:g}")
    return tuple(sorted(Section(tick, name) for name, tick in ticks.items()))


def _place(text: str) -> SongPosition:
    if not re.fullmatch(r"\s*[-+]?(\d{1,7}\.?\d*|\.\d+)\s*", text, re.ASCII):
        return canonical(text)
    return float(text)
