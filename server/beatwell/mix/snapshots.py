"""Snapshots as terms of formulas, so that the core blends them with no further word from the conductor."""

from beatwell.mix.controls import NamedTerm
from beatwell.project.model import Project
from beatwell.project.snapshots import Follows

_NARROWEST_SHARE = 1e-6
"""Of a parameter's range. The core's numbers are too coarse for a shorter way from amount 0 to 1."""


def amount_control(snapshot: str) -> str:
    return f"snapshot/{snapshot}"


def snapshot_formulas(project: Project) -> dict[str, tuple[NamedTerm, ...]]:
    """One for each setting and each snapshot's amount. An empty one lets an edit fade terms in."""
    formulas: dict[str, tuple[NamedTerm, ...]] = dict.fromkeys(project.settings, ())
    for name, snapshot in sorted(project.snapshots.items(), key=lambda item: item[1].priority):
        amount = amount_control(name)
        formulas[amount] = (_following(project, snapshot.follows),) if snapshot.follows else ()
        for written, value in snapshot.set.items():
            setting = project.find("settings", written)
            in_octaves = project.settings[setting].in_octaves
            formulas[setting] += (
                NamedTerm("blend-octaves" if in_octaves else "blend", amount, target=value),
            )
    return formulas


def _following(project: Project, follows: Follows) -> NamedTerm:
    """Scales an amount by how far the parameter is along the range: it blends towards 0 by the rest."""
    low, high = project.params[follows.param].range
    start, end = ((value - low) / (high - low) for value in follows.range or (low, high))
    span = max(end - start, _NARROWEST_SHARE) if end >= start else min(end - start, -_NARROWEST_SHARE)
    return NamedTerm("blend", f"param/{follows.param}", -1 / span, 1 + start / span, 0)
