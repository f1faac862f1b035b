"""Writes the parts of the docs that come from the code. Run it with `make references`."""

import re
from collections import Counter

from beatwell import DEFAULTS
from beatwell.packs import Project
from beatwell.project.schema import full_schema
from support.commands import AREAS
from support.rendering import RATE, conduct, defaults

_BLOCK = re.compile(r"(<!-- generated: ([\w ]+) -->\n).*?(<!-- end -->)", re.DOTALL)
_KINDS = {"number": "number", "integer": "whole number", "string": "text", "boolean": "true or false"}
_SCARE_RUNS = 140


def markdown(header, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def number(value):
    return f"{value:,.10g}".replace("-", "−")


def signature(command):
    names = [
        a.name
        if a.required
        else f"[{a.name}]"
        if a.default is None or a.tag == "i"
        else f"[{a.name}={a.default:g}]"
        for a in command.args
    ]
    written = f"[{' '.join(names)}]…" if command.repeats else " ".join(names) + " args…" * command.wraps
    ranges = [
        f"{a.name} {number(a.low)} to {number(a.high)}{'*' * a.clamped}".replace("*", "\\*")
        for a in command.args
        if a.high is not None and a.high < 100_000 and a.tag == "f"
    ]
    return " ".join(filter(None, [written and f"`{written}`", ranges and f"({', '.join(ranges)})"]))


def commands(*areas):
    group = [command for area in areas for command in AREAS[area]]
    rows = [(f"`{c.address}`", signature(c), c.summary + (c.replies and f" → {replies(c)}")) for c in group]
    return markdown(("Address", "Arguments", "Effect"), rows)


def replies(command):
    return re.sub(r"/[\w/]+( \w+:\w)+", r"`\g<0>`", command.replies)


def kind_of(field):
    if "anyOf" in field:
        return kind_of(field["anyOf"][0])
    if "oneOf" in field:
        return ", ".join(map(kind_of, field["oneOf"]))
    if "$ref" in field:
        name = field["$ref"].rpartition("/")[2]
        return f"[{name}](#{name.lower()})"
    if "const" in field:
        return f"`{field['const']}`"
    if "enum" in field:
        return ", ".join(f"`{choice}`" for choice in field["enum"])
    if field["type"] == "object":
        keys = kind_of(field["propertyNames"]) if "enum" in field.get("propertyNames", {}) else "name"
        return f"{'part' if 'kick' in keys else keys} → {kind_of(field['additionalProperties'])}"
    if field["type"] == "array":
        most = f"up to {number(field['maxItems'])} " if "maxItems" in field else ""
        return "[least, most]" if "prefixItems" in field else f"list of {most}{kind_of(field['items'])}"
    bounds = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤"}
    limits = [f"{sign} {number(field[key])}" for key, sign in bounds.items() if key in field]
    return " ".join([_KINDS[field["type"]], *limits])


def keys_of(entry):
    def default(name, field):
        value = field.get("default")
        if entry.get("title") == "Project":
            return "built in"
        return (
            "required"
            if name in entry.get("required", ())
            else ""
            if value in (None, [], "") or isinstance(value, dict)
            else f"`{value}`".lower()
        )

    rows = [(f"`{n}`", kind_of(f), default(n, f), f["description"]) for n, f in entry["properties"].items()]
    return markdown(("Key", "Takes", "Default", "Meaning"), rows)


def yaml_keys():
    schema = full_schema(Project)
    pages, waiting = [], [schema]
    names = {id(schema): "Sections"}
    while waiting:
        entry = waiting.pop(0)
        about = "" if entry is schema else entry["description"] + "\n\n"
        pages.append(f"## {names[id(entry)]}\n\n{about}{keys_of(entry)}")
        inner = {
            name: schema["$defs"][name] for name in re.findall(r"\$defs/(\w+)", str(entry["properties"]))
        }
        waiting[:0] = [each for each in inner.values() if id(each) not in names]
        names |= {id(each): name for name, each in inner.items()}
    return "\n".join(pages)


def tracks():
    rows = [
        (str(t.id), t.title, f"{t.bpm:g}", t.mode, t.style, str(t.bars), " ".join(t.plan))
        for t in defaults().tracks.values()
    ]
    return markdown(("id", "Name", "bpm", "Mode", "Style", "Bars", "Plan"), rows)


def scares():
    log = conduct([f"{600 * run} /ambience/start" for run in range(_SCARE_RUNS)], 600 * _SCARE_RUNS).log
    rows = []
    for minutes in (1, 3, 10):
        runs = Counter(
            event["frame"] // (600 * RATE) for event in log if event["frame"] / RATE % 600 < 60 * minutes
        )
        counts = [runs[run] for run in range(_SCARE_RUNS)]
        rows.append(
            (f"{minutes} min", f"{sum(counts) / _SCARE_RUNS:.1f}", str(min(counts)), str(max(counts)))
        )
    return markdown(("Run", "Mean", "Fewest", "Most"), rows)


def generated(marker):
    """`commands` is followed by the areas whose commands are listed."""
    name, *words = marker.split()
    return {"commands": commands, "yaml": yaml_keys, "tracks": tracks, "scares": scares}[name](*words)


def brought_up_to_date(text):
    return _BLOCK.sub(lambda block: block[1] + generated(block[2]) + block[3], text)


if __name__ == "__main__":
    for page in (DEFAULTS / "docs").glob("*.md"):
        page.write_text(brought_up_to_date(page.read_text(encoding="utf-8")), encoding="utf-8")
