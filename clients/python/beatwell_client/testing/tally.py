"""What a whole run of pytest reports at its end: coverage, and the golden takes that it wrote."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .tape import Catalogue


@dataclass
class Tally:
    """Projects go by their folder. `as_plain` and `merge` carry one from an xdist worker."""

    catalogues: dict[str, Catalogue] = field(default_factory=dict)
    played: dict[str, set[tuple[str, str]]] = field(default_factory=dict)
    goldens: dict[Path, bool] = field(default_factory=dict)
    """As `Goldens.claimed`."""

    def add(self, project: str, catalogue: Catalogue, played: set[tuple[str, str]]) -> None:
        self.catalogues[project] = catalogue
        self.played.setdefault(project, set()).update(played)

    def as_plain(self) -> dict[str, Any]:
        projects = [(name, self.catalogues[name], list(played)) for name, played in self.played.items()]
        return {
            "projects": projects,
            "written": [str(path) for path, is_new in self.goldens.items() if is_new],
        }

    def merge(self, plain: dict[str, Any]) -> None:
        for project, catalogue, played in plain["projects"]:
            self.add(project, catalogue, set(played))
        self.goldens |= dict.fromkeys(map(Path, plain["written"]), True)

    def coverage_lines(self) -> list[str]:
        from beatwell.takes.coverage import unplayed

        lines = []
        for project, catalogue in sorted(self.catalogues.items()):
            missing = {
                kind: names for kind, names in unplayed(catalogue, self.played[project]).items() if names
            }
            lines.append(f"{project}: {'no test played these' if missing else 'the tests played all of it'}")
            lines += [f"  {kind}: {', '.join(names)}" for kind, names in missing.items()]
        return lines or ["no test used the beatwell fixture with a project: set beatwell_project"]

    def update_lines(self) -> list[str]:
        written = [f"wrote {path}" for path, is_new in sorted(self.goldens.items()) if is_new]
        return written or ["no golden take had to be written"]
