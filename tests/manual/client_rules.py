"""The clients' tables of rules, from the marks in the command table. `client_methods` writes them."""

import json

from beatwell import DEFAULTS
from beatwell.commands.kept import EVERYTHING
from support.commands import COMMANDS

_WIDTH = 110


def path_of(command, words):
    """Each argument in braces becomes its index."""
    names = [argument.name for argument in command.args]
    return [names.index(word[1:-1]) if word[0] == "{" else word for word in words.split()]


def rule_of(command):
    kept, forgets = command.kept, command.kept.forgets
    if EVERYTHING in forgets:
        marks = [each.kept for each in COMMANDS.values() if each.kept.slot and not each.kept.outlasts_reset]
        forgets = sorted({mark.slot.split()[0] for mark in marks})
    derived = {"slow": command.slow, "emitter": command.address.startswith("/emitter/")}
    rule = {
        "slot": path_of(command, kept.slot),
        "forgets": [path_of(command, words) for words in forgets],
        "traits": [*kept.traits, *(trait for trait, holds in derived.items() if holds)],
    }
    holds_one = command.wraps and command.address != "/button"  # whose command may not run at all
    return {key: value for key, value in rule.items() if value} | (
        {"inner": len(command.args) - 1} if holds_one else {}
    )


def _tuples(value):
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


def python(rules):
    rows = []
    for address, rule in rules.items():
        fields = [f"{key}={_tuples(value)!r}".replace("'", '"') for key, value in rule.items()]
        row = f'    "{address}": Rule({", ".join(fields)}),'
        rows.append(row + "  # noqa: E501" * (len(row) > _WIDTH))
    return "\n".join(["RULES = {", *rows, "}  # fmt: skip", ""])


def godot(rules):
    return "".join(f'\t"{address}": {json.dumps(rule)},\n' for address, rule in rules.items())


def web(rules):
    def fields(rule):
        return ", ".join(f"{key}: {json.dumps(value)}" for key, value in rule.items())

    return "".join(f'  ["{address}", {{ {fields(rule)} }}],\n' for address, rule in rules.items())


def csharp(rules):
    def row(address, slot=(), forgets=(), traits=(), inner=-1):
        slot, *forgets = (" ".join(map(str, path)) for path in (slot, *forgets))
        made = f'new Rule("{slot}", "{",".join(forgets)}", "{" ".join(traits)}", {inner})'
        return f'            ["{address}"] = {made},\n'

    return "".join(row(address, **rule) for address, rule in rules.items())


def tables():
    rules = {address: rule for address, command in COMMANDS.items() if (rule := rule_of(command))}
    return {
        DEFAULTS / "clients/python/beatwell_client/rules.py": python(rules),
        DEFAULTS / "clients/godot/addons/beatwell/rules.gd": godot(rules),
        DEFAULTS / "clients/unity/Runtime/Core/Rules.cs": csharp(rules),
        DEFAULTS / "clients/web/rules.js": web(rules),
    }
