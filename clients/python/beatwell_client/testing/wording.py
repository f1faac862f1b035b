"""The parts of a failed assertion's message that say what happened in a take."""

from collections.abc import Mapping, Set
from math import inf

MOST_NAMES_SHOWN = 24
MOST_TIMES_SHOWN = 8
MOST_BUSES_SHOWN = 4


def summary(
    seconds: float,
    begun: Mapping[tuple[str, str], list[float]],
    others: Set[tuple[str, str]],
    paused: Set[str],
) -> str:
    """`begun` has the times of each name and kind. `others` were sounding, with no onset in the take."""
    lines = [f"in {seconds:g} s " + ("these sounded:" if begun else "nothing began to sound")]
    lines += _listed([f"{name} ({kind}) at {_times(times)}" for (name, kind), times in begun.items()])
    if others:
        lines.append(f"{'and' if begun else 'but'} these were sounding:")
        lines += _listed([f"{name} ({kind.removesuffix('s')})" for name, kind in sorted(others)])
    return "\n".join([*lines, *(f"the bus {bus} was paused" for bus in sorted(paused))])


def reasons(
    states: Set[tuple[str, str | None, bool]], left_out: Set[str], children: Set[tuple[str, str]]
) -> str:
    """Why a thing was not heard, each ending in a semicolon.

    A state is a reason for which it played unheard, with its cause and whether that is a bus. The others are
    the reasons for which a play of it was left out, and those of its children with their names.
    """
    texts = {_state(*each) for each in states if each[0] not in left_out or each[1]}
    if any(cause for _, cause, _ in states):
        left_out -= {"muted"}  # the state has the cause too
    texts |= {"it was muted" if each == "muted" else f"it was left out ({each})" for each in left_out}
    texts |= {f"its child {name} was left out ({reason})" for name, reason in children}
    return "".join(f"{text}; " for text in sorted(texts))


def loudest_buses(peaks_db: Mapping[str, float]) -> str:
    loudest = sorted(peaks_db.items(), key=lambda each: -each[1])[:MOST_BUSES_SHOWN]
    return "Before it, the highest peaks were " + ", ".join(
        f"{db:+.1f} dB on {bus}" for bus, db in loudest if db > -inf
    )


def _state(reason: str, cause: str | None, is_bus: bool) -> str:
    if cause is None:
        return f"it was not heard ({reason})"
    source = f"the {'bus' if is_bus else 'part'} {cause}"
    return f"{source} was soloed" if reason == "not soloed" else f"it was {reason} by {source}"


def _times(seconds: list[float]) -> str:
    more = f" and {len(seconds) - MOST_TIMES_SHOWN} more" if len(seconds) > MOST_TIMES_SHOWN else ""
    return f"{', '.join(f'{at:.3f}' for at in seconds[:MOST_TIMES_SHOWN])} s{more}"


def _listed(items: list[str]) -> list[str]:
    more = [f"and {len(items) - MOST_NAMES_SHOWN} other names"] * (len(items) > MOST_NAMES_SHOWN)
    return [f"  {item}" for item in (*items[:MOST_NAMES_SHOWN], *more)]
