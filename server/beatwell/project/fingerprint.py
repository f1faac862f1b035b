"""The hash by which a journal names its project. Journals store it, so no release may change it.

It is therefore not taken from the project model or the built-in YAML, both of which grow. A project's own
YAML is laid over `fingerprint_base.json`: the keys, types, defaults and built-in values of release 0.1.0.
Never edit that file. A key that it does not know counts by its text, or as a number if it is one.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from pydantic_core import SchemaValidator, core_schema, to_json

from beatwell.project.keys import canonical

_READERS: dict[str, Callable[[str], Any]] = {
    "number": SchemaValidator(core_schema.float_schema(allow_inf_nan=False)).validate_python,
    "whole": SchemaValidator(core_schema.int_schema()).validate_python,
    "switch": SchemaValidator(core_schema.bool_schema()).validate_python,
    "name": canonical,
    "steps": lambda text: "".join(text.lower().split()),
    "text": str,
}


@cache
def _base() -> dict[str, Any]:
    base: dict[str, Any] = json.loads(Path(__file__).with_name("fingerprint_base.json").read_bytes())
    return base


def fingerprint_of(sections: dict[str, Any]) -> str:
    """`sections` is a project's own YAML, as plain mappings, lists and text."""
    return sha256(to_json(_laid_over(_base()["values"], sections, "Project"))).hexdigest()[:16]


def _laid_over(base: Any, own: Any, kind: str) -> Any:
    """`own` as typed values, on top of `base`. `kind` is empty for a key that 0.1.0 did not have."""
    if isinstance(own, str):
        with suppress(ValueError):
            return _READERS.get(kind, _READERS["number"])(own)
    if isinstance(own, list):
        return [_laid_over(None, item, kind.removeprefix("list of ")) for item in own]
    if not isinstance(own, dict):
        return own
    merged = dict(base) if isinstance(base, dict) else {}
    if kind.startswith("map of "):
        for name, value in zip(map(canonical, own), own.values(), strict=True):
            merged[name] = _laid_over(merged.get(name), value, kind.removeprefix("map of "))
        return merged
    keys = _base()["entries"].get(kind, {})
    for key, value in own.items():
        merged[key] = _laid_over(merged.get(key), value, keys[key][0] if key in keys else "")
    if merged.keys() - keys.keys():  # beside a later key, an old one may have another default
        return dict(sorted(merged.items()))
    return {
        key: merged[key] for key, (_, *default) in keys.items() if key in merged and [merged[key]] != default
    }
