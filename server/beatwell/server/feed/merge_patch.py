"""The difference between two JSON objects, as a JSON Merge Patch (RFC 7386)."""

from typing import Any

State = dict[str, Any]


def merge_patch(old: State, new: State) -> State:
    """Empty if they are alike. A null removes its key, so a value of None counts as absent."""
    patch = dict.fromkeys(key for key in old.keys() - new.keys() if old[key] is not None)
    for key, value in new.items():
        if (before := old.get(key)) is value or before == value:
            continue
        if isinstance(value, dict) and isinstance(before, dict):
            if inner := merge_patch(before, value):
                patch[key] = inner
        else:
            patch[key] = value
    return patch
