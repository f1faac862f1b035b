"""What is heard while some buses or parts are soloed."""

from collections.abc import Set

from beatwell.project.buses import CUE
from beatwell.project.model import Project


class Solo:
    """The sounds, beds and parts that do not pass a soloed name are silenced where they start.

    So the others are heard as they were, with their reverb. A bus that holds nothing but returns of sends
    would be silent that way. While only such buses are soloed, the dry buses are cut off in their place.
    """

    def __init__(self, project: Project, names: Set[str]) -> None:
        self._project = project
        self._names = names
        self._above: set[str] = set()
        """If only returns are soloed: the buses that they pass."""
        if names and names <= _return_buses(project):
            self._above = {bus for name in names for bus in project.lineage(name)}

    def lets_start(self, bus: str, part: str | None) -> bool:
        if bus == CUE:  # a performer keeps the click
            return True
        if self._above:
            return bus not in self._above
        return not self._names or part in self._names or self._is_under_one(bus)

    def lets_join(self, bus: str) -> bool:
        """Whether a bus goes on to the next."""
        if not self._above or bus in self._above or self._is_under_one(bus):
            return True
        parent = self._project.buses[bus].to
        return parent in self._project.buses and parent not in self._above

    def _is_under_one(self, bus: str) -> bool:
        return not self._names.isdisjoint(self._project.lineage(bus))


def _return_buses(project: Project) -> set[str]:
    """Those that the return of a reverb or a send passes, and nothing else does."""
    played = {
        entry.bus for section in (project.sounds, project.beds, project.loops) for entry in section.values()
    }
    played.update(*(project.buses_of(track) for track in (None, *project.tracks.values())))
    targets = set(project.reverbs).union(*(bus.sends for bus in project.buses.values()))
    returns = {bus for target in targets for bus in project.lineage(project.return_bus(target))}
    return returns.difference(*map(project.lineage, played))
