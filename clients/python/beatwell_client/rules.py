"""What the command table says of each command: whether it is state, and where it goes in a frame."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .wire import Argument

Template = tuple[str | int, ...]
"""A path into the game's state. A number stands for the command's argument at that index."""

_SEPARATORS = re.compile(r"[\s_-]+")


class Rule(NamedTuple):
    slot: Template = ()
    """Where it is kept, in place of the last command with the same slot."""
    forgets: tuple[Template, ...] = ()
    traits: tuple[str, ...] = ()
    inner: int = -1
    """For a command that holds another: the index of that one's address."""


# generated: rules, by `make references`
RULES: dict[str, Rule] = {}
# generated: end

_NO_RULE = Rule()


def rule_of(address: str, args: Sequence[Argument]) -> tuple[Rule, Sequence[Argument]]:
    """The command's rule, and its arguments with those that are parts of the address."""
    if rule := RULES.get(address):
        return rule, args
    parts = address.rstrip("/").split("/")
    for length in (3, 2):
        if rule := RULES.get("/".join(parts[:length]).lower()):
            rest = parts[length:]
            return rule, [*(["/" + "/".join(rest)] if rest and rule.inner == 0 else rest), *args]
    return _NO_RULE, args


def is_slow(address: str, args: Sequence[Argument]) -> bool:
    """Whether it, or the command that it holds, is one of which a packet may have only a few."""
    rule, words = rule_of(address, args)
    if 0 <= rule.inner < len(words):
        return is_slow(str(words[rule.inner]), words[rule.inner + 1 :])
    return "slow" in rule.traits


def key_of(name: Argument) -> str:
    """The same for each way of writing a name or an id."""
    if isinstance(name, str):
        return _SEPARATORS.sub("-", name.strip()).lower()
    return f"{name:.0f}"


def path_of(template: Template, args: Sequence[Argument]) -> list[str]:
    """It ends before the first argument that was left out."""
    path = []
    for part in template:
        if isinstance(part, int) and part >= len(args):
            break
        path.append(key_of(args[part]) if isinstance(part, int) else part)
    return path
