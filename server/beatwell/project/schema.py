"""The JSON Schema of a YAML file, for editors and for the reference."""

from typing import Any

from beatwell.project.loading import adapter
from beatwell.project.migrations import YAML_VERSION
from beatwell.project.model import Project


def full_schema(model: type[Project]) -> dict[str, Any]:
    """Of a whole project, once its files are laid over the defaults."""
    schema: dict[str, Any] = adapter(model).json_schema()
    return schema


def file_schema(model: type[Project]) -> dict[str, Any]:
    """Of one file. It may override a single key of an entry, so only keys within lists are required."""
    schema = full_schema(model)
    in_lists = {
        field["items"]["$ref"].rpartition("/")[2]
        for entry in schema["$defs"].values()
        for field in entry["properties"].values()
        if "$ref" in field.get("items", {})
    }
    for name, entry in schema["$defs"].items():
        if name not in in_lists:
            entry.pop("required", None)
    effect = schema["$defs"]["Bus"]["properties"]["effects"]["additionalProperties"]
    effect["anyOf"] = effect.pop("oneOf")  # an override has no `type`, and may fit several
    packs = {"type": "array", "items": {"enum": [pack.name for pack in model.packs]}}
    schema["properties"] |= {
        "version": {"enum": [*range(YAML_VERSION, 0, -1)], "description": "The format of this file"},
        "packs": packs | {"description": "The built-in games that the project uses"},
    }
    about = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "Beatwell YAML file"}
    return schema | about | {"required": ["version"]}
