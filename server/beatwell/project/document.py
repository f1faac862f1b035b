"""One YAML file as plain lists, mappings and text, with the line of every value.

Scalars stay text until the schema says what they are, so YAML's own guesses (`off` as false, `010` as 8,
`1:30` as 90) never happen.
"""

import stat
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from beatwell.errors import Refusal, escaped_path, quoted
from beatwell.project.keys import canonical

MAX_FILE_BYTES = 2 << 20
MAX_DEPTH = 16
MAX_VALUES = 250_000

_PASTED = {
    b"\t": "use spaces, not tabs",
    b"\xc2\xa0": "retype the no-break space on or just above it",
    b"```": "leave out the lines of backticks that were copied with it",
}
_NOTHING = ("", "~", "null", "Null", "NULL")


@dataclass(slots=True)
class Node:
    value: "str | list[Node] | dict[str, Node] | None"
    file: Path
    line: int
    written_key: str = ""
    size: int = 1
    """How many values the node holds once its aliases are expanded."""
    replaces: bool = False
    """It takes the place of a built-in mapping, and is not merged with it."""

    @property
    def entries(self) -> "dict[str, Node]":
        """Empty unless it is a mapping."""
        return self.value if isinstance(self.value, dict) else {}

    def find(self, first: str, *rest: str) -> "Node | None":
        found = self.entries.get(first)
        return found.find(*rest) if found and rest else found

    @property
    def where(self) -> str:
        return f"{escaped_path(self.file)}:{self.line}"

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {name: node.plain() for name, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.plain() for node in self.value]
        return self.value


def laid_over(base: Node, top: Node) -> Node:
    """Mappings merge key by key; anything else replaces."""
    if top.replaces or not (isinstance(base.value, dict) and isinstance(top.value, dict)):
        return top
    own = {name: laid_over(base.value[name], node) for name, node in top.value.items() if name in base.value}
    return replace(top, value=base.value | top.value | own)


def key_of(written: str) -> str:
    return canonical(written).replace("-", "_")


def read_document(file: Path) -> Node:
    shown = escaped_path(file)
    try:
        if not stat.S_ISREG(file.stat().st_mode):  # opening a pipe would wait for ever
            raise Refusal(f"{shown}: not a file")
        with file.open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise Refusal(f"{shown}: larger than the limit of {MAX_FILE_BYTES >> 20} MiB; split it")
        return _Reader(file, yaml.parse(content, yaml.CSafeLoader)).document()
    except OSError as error:
        raise Refusal(f"{shown}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        context = f" {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
        written = [text for text in content.splitlines()[:line] if text.lstrip(b" ")[:1] not in (b"", b"#")]
        nearby = b"".join(written[-3:])
        hint = "".join(f"; {advice}" for pasted, advice in _PASTED.items() if pasted in nearby)
        raise Refusal(f"{shown}:{line}: not valid YAML: {error.problem}{context}{hint}") from None
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        if "control" in error.reason and b"\0" not in content:
            raise Refusal(
                f"{shown}:{line}: remove the control character {quoted(chr(error.character))}"
            ) from None
        raise Refusal(f"{shown}:{line}: not UTF-8 text ({error.reason}); save it as UTF-8") from None


class _Reader:
    def __init__(self, file: Path, events: Iterator[Any]) -> None:
        self._file = file
        self._events = events
        self._anchors: dict[str, tuple[Node, int]] = {}
        self._values = 0

    def document(self) -> Node:
        found = Node(None, self._file, 1)
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                node = self._node(event, depth=0)
                if found.value is None:
                    found = node
                elif node.value is not None:
                    raise Refusal(f"{node.where}: a second YAML document; give it a file of its own")
        return found

    def _node(self, event: Any, depth: int) -> Node:
        node = Node(None, self._file, event.start_mark.line + 1)
        before = self._values
        self._values += 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise Refusal(f"{node.where}: *{event.anchor} has no finished &{event.anchor} before it")
            original, height = self._anchors[event.anchor]
            node.value = original.value
            self._values += original.size
            depth += height
        if depth > MAX_DEPTH:
            raise Refusal(f"{node.where}: nested deeper than the limit of {MAX_DEPTH}")
        if self._values > MAX_VALUES:
            raise Refusal(f"{node.where}: more than the limit of {MAX_VALUES:,} values, counting aliases")
        if isinstance(event, yaml.ScalarEvent):
            node.value = None if not event.style and event.value in _NOTHING else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            node.value = list(self._children(depth))
        elif isinstance(event, yaml.MappingStartEvent):
            node.value = self._mapping(depth)
        node.size = self._values - before
        if event.anchor and not isinstance(event, yaml.AliasEvent):
            self._anchors[event.anchor] = (node, _height(node))
        return node

    def _children(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield self._node(event, depth + 1)

    def _mapping(self, depth: int) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        children = self._children(depth)
        for name, node in zip(children, children, strict=True):
            if not isinstance(name.value, str):
                raise Refusal(f"{name.where}: expected a name as the key")
            if (first := entries.get(key_of(name.value))) is not None:
                raise Refusal(f"{name.where}: duplicate key {quoted(name.value)}, first on line {first.line}")
            node.line, node.written_key = name.line, name.value
            entries[key_of(name.value)] = node
        if (merged := entries.pop("<<", None)) is not None:
            inherited: dict[str, Node] = {}
            for base in reversed(merged.value) if isinstance(merged.value, list) else [merged]:
                if not isinstance(base.value, dict):
                    raise Refusal(f"{base.where}: << expects a mapping, such as *name")
                inherited |= base.value
            entries = inherited | entries
        return entries


def _height(node: Node) -> int:
    if not isinstance(node.value, list | dict):
        return 0
    return 1 + max(
        map(_height, node.value.values() if isinstance(node.value, dict) else node.value), default=0
    )
