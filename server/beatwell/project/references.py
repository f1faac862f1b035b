"""Checks between entries: every name that is used exists, and no name or id is ambiguous."""

import re
from collections.abc import Container, Iterator
from functools import partial
from itertools import chain

from beatwell.errors import escaped
from beatwell.project.controls import shared_sources
from beatwell.project.keys import Mistake, Use, canonical
from beatwell.project.mix_checks import mix_mistakes, mix_uses
from beatwell.project.model import Project
from beatwell.project.tracks import instrument_uses

_NAME = re.compile(r"(?!\d+$|-)([\w-]|[^\x00-\x7f]){1,64}")
"""Beyond ASCII it takes more than letters, as many scripts spell with marks and signs."""
NAME_RULE = "expected a name of up to 64 letters, digits, spaces, _ and -, not a number"


def is_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and name.isprintable()


def broken_references(project: Project, samples: Container[str]) -> Iterator[Mistake]:
    """`samples` are the sounds that files name, as freely as files are named."""
    for kind in project.named_kinds():
        for name in project.names(kind):
            if not (is_name(name) or (kind == "sounds" and name in samples)):
                yield Mistake((kind, name), NAME_RULE)
    for name, track in project.tracks.items():
        if canonical(track.title or name) != name:
            yield Mistake(("tracks", name, "title"), "expected its name, in any letter case and spacing")
        for key in ("parts", "stems", "sections"):
            bad_names = (each for each in getattr(track, key) if not is_name(each))
            yield from (Mistake(("tracks", name, key, each), NAME_RULE) for each in bad_names)
    for name, bus in project.buses.items():
        bad_names = (each for each in bus.effects if not is_name(each))
        yield from (Mistake(("buses", name, "effects", each), NAME_RULE) for each in bad_names)
    for kind in project.list_kinds():
        owners: dict[int, str] = {}
        for name, id in project.ids(kind).items():
            if id is not None and owners.setdefault(id, name) != name:
                yield Mistake((kind, name, "id"), f"{id} is already the id of {escaped(owners[id])}")
    yield from project.mistakes()
    yield from mix_mistakes(project)
    yield from shared_sources(project.controls)
    for path, kind, name in chain(
        _patch_uses(project), mix_uses(project), _music_uses(project), project.uses()
    ):
        if name not in getattr(project, kind):
            yield Mistake(path, partial(_unknown, project, kind, name))


def _unknown(project: Project, kind: str, name: str) -> str:
    return str(project.unknown(kind, name))


def _patch_uses(project: Project) -> Iterator[Use]:
    yield ("server", "reverb"), "reverbs", project.server.reverb
    for kind in ("sounds", "beds"):
        for name, entry in getattr(project, kind).items():
            yield (kind, name, "bus"), "buses", entry.bus
            if entry.reverb != project.server.reverb:
                yield (kind, name, "reverb"), "reverbs", entry.reverb
    for name, bed in project.beds.items():
        for row, layer in enumerate(bed.layers):
            for column, move in enumerate(layer.moves):
                yield ("beds", name, "layers", row, "moves", column, "param"), "params", move.param
    yield ("server", "calibration_click"), "sounds", project.server.calibration_click
    yield ("server", "metronome_click"), "sounds", project.server.metronome_click
    for name, control in project.controls.items():
        if control.sound:
            yield ("controls", name, "sound"), "sounds", control.sound


def _music_uses(project: Project) -> Iterator[Use]:
    music = project.music
    for name, track in project.tracks.items():
        yield from instrument_uses(("tracks", name), track.parts)
        yield ("tracks", name, "bus"), "buses", track.bus
    yield from instrument_uses(("music",), music.parts)
    yield ("music", "reverb"), "reverbs", music.reverb
    yield ("music", "count_in"), "sounds", music.count_in
    yield ("music", "instrument"), "sounds", music.instrument
