"""Reads a song's chart with the reader of its format, and finds its audio in the chart's own folder."""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath

from beatwell.errors import Refusal, escaped_path, quoted
from beatwell.project.charts.band import with_song_ini
from beatwell.project.charts.chart import Chart, check_note_count, merged
from beatwell.project.charts.clone_hero import read_clone_hero
from beatwell.project.charts.notes_mid import read_notes_mid
from beatwell.project.charts.osu import read_osu
from beatwell.project.charts.stepmania import read_stepmania
from beatwell.project.files import Finder, ProjectFile, is_audio
from beatwell.project.keys import folded
from beatwell.project.midi import MAX_FILE_BYTES
from beatwell.project.song_folders import BAND_SUFFIXES, SONG_INI, band_stems, suffix_of
from beatwell.project.tracks import MAX_PARTS

READERS: dict[str, Callable[[bytes], Chart]] = {
    ".sm": read_stepmania,
    ".ssc": read_stepmania,
    ".osu": read_osu,
    ".chart": read_clone_hero,
    ".mid": read_notes_mid,
}


def read_charts(files: Sequence[ProjectFile], finder: Finder) -> Chart:
    """The files are one song's, in one folder. A refusal is the first file's cause."""
    if len(files) > MAX_PARTS:
        raise Refusal(f"its folder has more than the limit of {MAX_PARTS} difficulties")
    charts, causes = [], []
    for file in files:
        try:
            charts.append(_read(file))
        except Refusal as refusal:
            causes.append((posixpath.basename(file.name), refusal))
        check_note_count(sum(len(each.notes) for chart in charts for each in chart.difficulties))
    if not charts:
        raise causes[0][1]
    chart = merged(charts)
    chart.left_out += (f"{escaped_path(name)}: {cause}" for name, cause in causes)
    if suffix_of(files[0].name) in BAND_SUFFIXES:
        beside = _files_in(posixpath.dirname(files[0].name), finder)
        if SONG_INI in beside:
            chart = with_song_ini(chart, finder.file(beside[SONG_INI]).content(MAX_FILE_BYTES))
        chart.audio = {
            stem: posixpath.basename(beside[key]) for stem, key in band_stems(beside).items()
        } or chart.audio
    return chart


def _read(file: ProjectFile) -> Chart:
    if (reader := READERS.get(suffix_of(file.name))) is None:
        raise Refusal(f"expected a chart, whose name ends in one of: {', '.join(READERS)}")
    chart = reader(file.content(MAX_FILE_BYTES))
    chart.tempo_map()
    return replace(chart, difficulties=[each for each in chart.difficulties if each.notes])


def audio_files(chart: Chart, chart_file: ProjectFile, finder: Finder) -> dict[str, ProjectFile]:
    folder = posixpath.dirname(chart_file.name)
    if not chart.audio:
        raise Refusal("it has no audio; put song.ogg beside it")
    return {stem: finder.file(_audio_path(written, folder, finder)) for stem, written in chart.audio.items()}


def _audio_path(written: str, folder: str, finder: Finder) -> str:
    """In any letter case. Songs are often converted or renamed, so a file that must be the one serves too."""
    *folders, name = [part for part in re.split(r"[/\\]", written) if part.strip() not in ("", ".")] or [""]
    if PureWindowsPath(written).anchor or ".." in (*folders, name):
        raise Refusal(f"its audio, {quoted(written)}, is outside its own folder")
    for part in folders:
        inner = (path for key, path, is_folder in finder.listing(folder) if is_folder and key == folded(part))
        folder = next(inner, folder)
    files = _files_in(folder, finder)
    if path := files.get(folded(name)):
        return path
    audio, stem = [key for key in files if is_audio(key)], posixpath.splitext(folded(name))[0]
    if len(alike := [key for key in audio if posixpath.splitext(key)[0] == stem] or audio) == 1:
        return files[alike[0]]
    raise Refusal(f"its audio, {quoted(written)}, is not in its folder" if name else "it names no audio")


def _files_in(folder: str, finder: Finder) -> dict[str, str]:
    """The path of each, by its folded name."""
    return {key: path for key, path, is_folder in finder.listing(folder) if not is_folder}
