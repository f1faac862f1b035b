"""Puts the schema library's findings into a sound designer's words."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields, is_dataclass
from typing import Any, get_args

from pydantic_core import ErrorDetails

from beatwell.errors import quoted, suggestion
from beatwell.project.buses import TYPE_STEP, Effect
from beatwell.project.keys import Entry, KeyPath, MissingKey, Mistake
from beatwell.project.model import add_pack

MISSING = "missing; expected"

_EXPECTED = {
    "dataclass_type": "keys and values",
    "dict_type": "keys and values",
    "tuple_type": "a list, such as [a, b]",
    "string_type": "text",
    "float_type": "a number",
    "float_parsing": "a number, such as 0.5",
    "finite_number": "a finite number",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "greater_than": "more than {gt:g}",
    "greater_than_equal": "at least {ge:g}",
    "less_than_equal": "at most {le:g}",
    "literal_error": "{expected}",
}


def of_validation(
    model: type[Entry], absent_packs: Sequence[Any], errors: list[ErrorDetails]
) -> list[Mistake]:
    # A list whose items are all wrong is also reported as too short, which would only mislead.
    errors = [error for error in errors if not (error["type"] == "too_short" and error["input"])]
    return [_mistake(model, absent_packs, error) for error in errors]


def _mistake(model: type[Entry], absent_packs: Sequence[Any], error: ErrorDetails) -> Mistake:
    steps = tuple(step for step in error["loc"] if step != "[key]")
    path = tuple(step for step in steps if not str(step).startswith(TYPE_STEP))
    kind, context, given = error["type"], error.get("ctx", {}), error["input"]
    if kind == "unexpected_keyword_argument":
        for pack in absent_packs:
            with suppress(StopIteration):  # the path leads through a section of another pack
                if path[-1] in _keys_at(pack.sections, steps[:-1]):
                    return Mistake(path, add_pack(pack.name))
        known = _keys_at(model, steps[:-1])
        expected = f"expected one of: {', '.join(known)}"
        return Mistake(path, lambda: f"unknown key{suggestion(str(path[-1]), known)}; {expected}")
    if kind == "missing":
        return Mistake(path, f"{MISSING} a value here")
    if kind == "value_error":
        text = str(context["error"])
        if isinstance(context["error"], MissingKey):
            return Mistake((*path, context["error"].name), text)
        name, should, rest = text.partition(" should ")  # an entry's own check names its key in this way
        return (
            Mistake((*path, name), f"should {rest}")
            if should and name.isidentifier()
            else Mistake(path, text)
        )
    if kind in ("too_short", "too_long"):
        bound = (
            f"at least {context['min_length']}" if kind == "too_short" else f"at most {context['max_length']}"
        )
        return Mistake(path, f"expected {bound} items")
    if kind == "effect_type" and isinstance(given, dict) and "type" in given:
        hint = suggestion(str(given["type"]).lower(), Effect.types)
        known_types = f"expected one of: {', '.join(Effect.types)}"
        return Mistake((*path, "type"), f"unknown effect {quoted(given['type'])}{hint}; {known_types}")
    if kind not in _EXPECTED:
        return Mistake(path, error["msg"])
    hint = (
        suggestion(str(given).lower(), context["expected"].split("'")[1::2])
        if kind == "literal_error"
        else ""
    )
    got = "nothing" if given is None else quoted(given)
    return Mistake(path, f"expected {_EXPECTED[kind].format(**context)}, got {got}{hint}")


def _keys_at(model: type[Entry], path: KeyPath) -> list[str]:
    """Steps that are not keys of the entry reached so far are names or positions in a collection."""
    entry: Any = model
    in_collection = False
    for step in path:
        if str(step).startswith(TYPE_STEP):
            entry = Effect.types[str(step).removeprefix(TYPE_STEP).removesuffix("]")]
            continue
        if in_collection:
            in_collection = False
            continue
        declared = next(field.type for field in fields(entry) if field.name == step)
        inner = (getattr(each, "__origin__", each) for each in (declared, *get_args(declared)))
        entry = next(type_ for type_ in inner if is_dataclass(type_))
        in_collection = entry is not declared and type(None) not in get_args(declared)
    return [field.metadata.get("alias", field.name) for field in fields(entry)]
