"""Which buses an output has the channels for."""

from beatwell.errors import escaped
from beatwell.project.model import Project


def unheard_buses(project: Project, channels: int) -> list[str]:
    """A warning for each. They are left out, since on the first pair a click would reach the audience."""
    return [
        f"the bus {escaped(name)} is not heard, as it goes to channel {max(bus.channels)}"
        f" and the output has {channels}; give --channels {max(bus.channels) + max(bus.channels) % 2}"
        for name, bus in project.buses.items()
        if bus.channels and max(bus.channels) > channels
    ]
