"""Brings what earlier releases stored up to the present formats. No other module knows an old format."""

import re
from dataclasses import replace

from beatwell.errors import Refusal
from beatwell.project.document import Node, laid_over

YAML_VERSION = 2
JOURNAL_VERSION = 2

_PUMP_KEYS = {"level": "gain"}
"""The keys of version 1's `music.duck` that the `pump` effect names differently."""


def migrate_file(document: Node, version: int) -> None:
    """A version 1 file names both packs, and knows no built-in reverb `neutral`."""
    if version > 1:
        if duck := document.find("music", "duck"):
            raise Refusal(f"{duck.where}: music.duck: give its keys to buses.ducked.effects.kick instead")
        return
    if packs := document.find("packs"):
        raise Refusal(f"{packs.where}: packs: needs `version: {YAML_VERSION}` in this file")
    both = [replace(document, value=name) for name in ("runner", "cave")]
    document.entries["packs"] = replace(document, value=both)
    if own_reverb := document.find("reverbs", "neutral"):
        own_reverb.replaces = True


def migrate_project(tree: Node) -> None:
    """Version 1's `music.duck` overrides each `pump` on the `ducked` bus, whichever file gives it."""
    music, duck = tree.find("music"), tree.find("music", "duck")
    if (
        music
        and duck
        and isinstance(duck.value, dict)
        and (effects := tree.find("buses", "ducked", "effects"))
    ):
        keys = {
            _PUMP_KEYS.get(key, key): node for key, node in duck.entries.items() if node.value is not None
        }
        music.value = {key: node for key, node in music.entries.items() if node is not duck}
        for name, effect in effects.entries.items():
            if str(effect.entries.get("type", effect).value).lower() == "pump":
                effects.entries[name] = laid_over(effect, replace(effect, value=keys))


def migrate_journal_comment(text: str) -> str:
    """Version 1 hashed a project in another way, so its hash is dropped, and its project is not checked."""
    return re.sub(r"^(# beatwell journal version=)1( .* project=)\w+$", r"\g<1>2\2", text)
