"""Writes the clients' thin command methods, and their other generated parts. Run it with `make references`.

A command that repeats its arguments takes a list in the manner of each language, so it is written by hand.
"""

import re
import textwrap
from dataclasses import replace

from gdtoolkit.formatter import format_code

from beatwell import DEFAULTS
from beatwell.commands.arguments import Choice, Switch
from manual import client_rules
from support.commands import COMMANDS

_ADD_ON = DEFAULTS / "clients/godot/addons/beatwell"
_WIDTH = 110

# What the first release's clients offered, where that differs from what the table would give.
_RELEASED_DEFAULTS = {("set_hunter", "alert"): False, ("muffle", "seconds"): None}
_RELEASED_CSHARP_TYPES = {("set_hunter", "id"): "int", ("remove_hunter", "id"): "int"}
_RELEASED_WITH_NUMBERS = ("start", "seek", "at")
_RELEASED_GODOT_NAMES = {
    ("start", "beat"): "from_beat",
    ("seek", "beat"): "to_beat",
    ("set_volume", "name"): "bus_or_part",
}
# These would hide a member of the Godot client's node.
_GODOT_NAMES = {"track": "song", "beat": "on_beat", "name": "called"}


def parameters(command):
    """Its arguments as a client takes them. A wrapper's inner command is given by a second call."""
    return [
        replace(each, default=_RELEASED_DEFAULTS.get((command.method, each.name), each.default))
        for each in command.args[: -1 if command.wraps else None]
    ]


def kind_of(argument):
    if isinstance(argument, Switch):
        return "switch"
    if isinstance(argument, Choice):
        return "word"
    if argument.tag == "s":
        return "name"
    return "mark" if argument.takes_words else {"i": "whole", "f": "number"}[argument.tag]


def may_be_left_out(args):
    return any(each.default is None for each in args)


def literal(value, none, false, true, whole_floats=True):
    if value is None or isinstance(value, bool):
        return {None: none, False: false, True: true}[value]
    if isinstance(value, str):
        return f'"{value}"'
    return f"{value:g}" if whole_floats else repr(value)


def about(command):
    return f"The same commands, held back. {command.summary}." if command.wraps else f"{command.summary}."


def comment(text, indent, first, middle, last="", width=_WIDTH):
    lines = textwrap.wrap(
        text,
        width - len(last),
        initial_indent=indent + first,
        subsequent_indent=indent + middle,
        break_on_hyphens=False,
    )
    return "\n".join(lines) + last


def camel(name):
    return re.sub("_(.)", lambda match: match[1].upper(), name)


def python_call(indent, opening, items, closing):
    """On one line if that fits, as ruff would lay it out. Otherwise one item a line."""
    if len(line := f"{indent}{opening}{', '.join(items)}{closing}") <= _WIDTH:
        return line
    return "\n".join([indent + opening, *(f"{indent}    {item}," for item in items), indent + closing])


def python(command):
    types = {"switch": "bool", "word": "str", "name": "Name", "mark": "float | str", "whole": "int"}
    args, declared, values = parameters(command), ["self"], []
    for each in args:
        name = each.name + "_" * (each.name == "from")
        hint = types.get(kind_of(each), "float") + " | None" * (each.default is None)
        default = "" if each.required else f" = {literal(each.default, 'None', 'False', 'True')}"
        declared.append(f"{name}: {hint}{default}")
        values.append(f"bool({name})" if kind_of(each) == "switch" and each.default is not None else name)
    if may_be_left_out(args):
        values = [f"*_given({', '.join(values)})"]
    doc = comment(about(command), " " * 8, '"""', "", '"""')
    call = "return self._held(" if command.wraps else "self.send("
    lines = [
        python_call(
            " " * 4, f"def {command.method}(", declared, ') -> "Commands":' if command.wraps else ") -> None:"
        ),
        doc,
        python_call(" " * 8, call, [f'"{command.address}"', *values], ")"),
    ]
    return "\n".join(lines) + "\n\n"


def godot_name(command, argument):
    if released := _RELEASED_GODOT_NAMES.get((command.method, argument.name)):
        return released
    if argument.name == "name" and argument.kind:
        return re.sub("(?<=us)es$|s$", "", argument.kind).replace("track", "song")
    return _GODOT_NAMES.get(argument.name, argument.name)


def godot(command):
    types = {"switch": "bool", "word": "String", "whole": "int", "number": "float"}
    args, declared = parameters(command), []
    for each in args:
        hint = types.get(kind_of(each)) if each.default is not None else None
        default = "" if each.required else f" = {literal(each.default, 'null', 'false', 'true', False)}"
        declared.append(godot_name(command, each) + f": {hint or 'Variant'}" + default)
    values = f"[{', '.join(godot_name(command, each) for each in args)}]"
    values = f"_given({values})" if may_be_left_out(args) else values
    if command.wraps:
        ending, call = " -> Commands:", f'return _held("{command.address}", {values})'
    else:
        ending, call = " -> void:", f'send("{command.address}", {values})'.replace(", [])", ")")
    doc = comment(about(command), "", "## ", "## ", width=100)
    return f"{doc}\nfunc {command.method}({', '.join(declared)}){ending}\n\t{call}\n\n\n"


def csharp_method(command, mark, required=0):
    """`mark` is the type of a beat that may be a section's name. The first few may be made `required`."""
    types = {"switch": "bool", "word": "string", "name": "Name", "mark": mark, "whole": "int"}
    args, declared, values = parameters(command), [], []
    for index, each in enumerate(args):
        name = camel(each.name)
        default = "" if each.required else literal(each.default, "null", "false", "true")
        hint = _RELEASED_CSHARP_TYPES.get((command.method, each.name), types.get(kind_of(each), "double"))
        values.append(name)
        if each.required or index < required:
            declared.append(f"{hint} {name}")
        elif hint in ("Name", "Mark"):
            declared.append(f"{hint} {name} = default({hint})")
        else:
            declared.append(f"{hint}{'?' * (each.default is None and hint != 'string')} {name} = {default}")
        if hint in ("Name", "Mark") and not each.required:
            values[-1] = f"{name}.Value" + (f" ?? {default}" if each.default is not None else "")
    if may_be_left_out(args):
        values = [f"Given({', '.join(values)})"]
    result, call = ("Commands", "Held") if command.wraps else ("void", "Send")
    head = f"        public {result} {camel('_' + command.method)}({', '.join(declared)}) =>"
    body = f"{call}({', '.join([literal(command.address, '', '', ''), *values])});"
    doc = comment(about(command), " " * 8, "/// <summary>", "/// ", "</summary>", 120)
    return f"{doc}\n{head}{' ' if len(head + body) < 120 else chr(10) + ' ' * 12}{body}\n\n"


def csharp(command):
    marks = [index for index, each in enumerate(parameters(command)) if kind_of(each) == "mark"]
    if marks and command.method in _RELEASED_WITH_NUMBERS:  # a delegate still binds to the plain one
        return csharp_method(command, "double") + csharp_method(command, "Mark", marks[-1] + 1)
    return csharp_method(command, "Mark")


def web(command):
    types = {"switch": "boolean", "word": "string", "name": "Name", "mark": "number | string"}
    args, declared, values = parameters(command), [], []
    doc = [comment(about(command), "   ", "* ", "* ")]
    for each in args:
        name, plain = camel(each.name), each.required or each.default is None
        declared.append(name if plain else f"{name} = {literal(each.default, '', 'false', 'true')}")
        values.append(f"Boolean({name})" if kind_of(each) == "switch" and each.default is not None else name)
        hint = types.get(kind_of(each), "number") + " | null" * (each.default is None)
        doc.append(f"   * @param {{{hint}}} {name if each.required else f'[{name}]'}")
    if may_be_left_out(args):
        values = [f"...given({', '.join(values)})"]
    call = "return this.#held" if command.wraps else "this.send"
    lines = [
        *(["  /**", *doc, "   */"] if args else [comment(about(command), "  ", "/** ", " * ", " */")]),
        f"  {camel(command.method)}({', '.join(declared)}) {{",
        f"    {call}({', '.join([literal(command.address, '', '', ''), *values])});",
        "  }",
    ]
    return "\n".join(lines) + "\n\n"


WRITERS = {
    DEFAULTS / "clients/python/beatwell_client/commands.py": python,
    _ADD_ON / "commands.gd": godot,
    DEFAULTS / "clients/unity/Runtime/Core/Commands.cs": csharp,
    DEFAULTS / "clients/web/commands.js": web,
}


SHARED_PARTS = {"player_2d": "player", "player_3d": "player", "area_2d": "area_3d"}
"""GDScript has no mixins, so a node takes the members that it shares from the script of another."""


def filled(path, body):
    """The file's text, with its generated region replaced."""
    region = re.compile(r"(generated: \w+, by[^\n]*\n).*?(^[^\n]*generated: end)", re.DOTALL | re.MULTILINE)
    text, count = region.subn(lambda found: found[1] + body + found[2], path.read_text("utf-8"))
    assert count == 1, f"{path} has no generated region"
    return format_code(text, 100) if path.suffix == ".gd" else text


def fresh_files():
    commands = [command for command in COMMANDS.values() if command.method and not command.repeats]
    bodies = {path: "\n" + "".join(map(write, commands)) for path, write in WRITERS.items()}
    bodies |= client_rules.tables()
    for name, source in SHARED_PARTS.items():
        text = (_ADD_ON / f"nodes/{source}.gd").read_text("utf-8")
        bodies[_ADD_ON / f"nodes/{name}.gd"] = re.search(
            r"shared: begin.*?\n(.*)# shared: end", text, re.DOTALL
        )[1]
    return {path: filled(path, body) for path, body in bodies.items()}


if __name__ == "__main__":
    for path, text in fresh_files().items():
        path.write_text(text, "utf-8")
