"""What the names of its files say about a song's folder. This opens no file, so it suits a large library."""

from collections.abc import Iterable

from beatwell.project.files import is_audio

SONGS = "songs"
SONG_INI = "song.ini"
BAND_SUFFIXES = (".mid", ".chart")

_PREFERRED = (".ssc", ".sm", ".mid", ".chart", ".osu")
"""A folder often has one song in two formats."""
_BAND_STEMS = frozenset(
    {"song", "guitar", "rhythm", "bass", "keys", "crowd", "vocals", "vocals_1", "vocals_2"}
    | {"drums", "drums_1", "drums_2", "drums_3", "drums_4"}
)


def suffix_of(name: str) -> str:
    return name[name.rfind(".") :].lower()


def chart_names(names: Iterable[str]) -> list[str]:
    """Of these folded names: the song's chart, or each of its .osu files."""
    charts = [
        name for name in names if name.endswith(_PREFERRED) and (name[-4:] != ".mid" or name == "notes.mid")
    ]
    if len(charts) < 2:
        return charts
    best = min(charts, key=lambda name: _PREFERRED.index(suffix_of(name)))
    return charts if best.endswith(".osu") else [best]


def band_stems(names: Iterable[str]) -> dict[str, str]:
    """Of these folded names: the file of each stem that Clone Hero knows by its name."""
    stems = ((name.rpartition(".")[0], name) for name in names)
    return {stem.replace("_", "-"): name for stem, name in stems if stem in _BAND_STEMS and is_audio(name)}
