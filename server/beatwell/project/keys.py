"""How YAML keys are declared, and how names are compared.

The renderer's process reads these values too, so pydantic is imported only when a file is validated.
"""

import re
from collections.abc import Callable
from dataclasses import MISSING, dataclass, field
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self, dataclass_transform
from unicodedata import normalize

_SEPARATORS = re.compile(r"[\s_-]+")
_SPACE_AT_AN_END = re.compile(r"\s(?:(?<=[/\0]\s)\s*|\s*(?=[/\0]))")
_JOINERS = dict.fromkeys((0x200C, 0x200D))


def folded(text: str) -> str:
    """Text without differences of letter case, of an accent's Unicode spelling, or of joiners."""
    if text.isascii():
        return text.lower()
    return normalize("NFC", normalize("NFD", text.translate(_JOINERS)).casefold())


@lru_cache(maxsize=1024)
def canonical(name: str) -> str:
    """Letter case makes no difference in a name, and space, `_` and `-` are alike."""
    return folded(_SEPARATORS.sub("-", name.strip()))


def canonical_paths(paths: list[str]) -> list[str]:
    """Each part of each path in its canonical form. They are joined first, as there may be many thousands."""
    text = _SPACE_AT_AN_END.sub("", "\0".join(paths).strip())
    return folded(_SEPARATORS.sub("-", text)).split("\0") if paths else []


@dataclass(frozen=True, eq=False)
class Convert:
    """An annotation that passes a value through a function, before or after its type is checked."""

    function: Callable[[Any], Any]
    when: Literal["before", "after"] = "before"
    shorthand: dict[str, Any] | None = None
    """The JSON Schema of another way to write the value, which `function` turns into the usual one."""

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        function = {"type": "no-info", "function": self.function}
        return {"type": f"function-{self.when}", "function": function, "schema": handler(source)}

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> Any:
        return {"anyOf": [handler(schema), self.shorthand]} if self.shorthand else handler(schema)


def within(low: float, high: float) -> Convert:
    """An annotation for a [least, most] pair."""

    def checked(span: tuple[float, float]) -> tuple[float, float]:
        if not low <= span[0] <= span[1] <= high:
            raise ValueError(f"should be [least, most], in that order, within {low:g} to {high:g}")
        return span

    return Convert(checked, "after")


AnyCase = Convert(lambda value: canonical(value) if isinstance(value, str) else value)
Name = Annotated[str, AnyCase]
Span = tuple[float, float]
KeyPath = tuple[str | int, ...]
Use = tuple[KeyPath, str, str]
"""Where a name is used, the section that should hold it, and the name."""


class Mistake(NamedTuple):
    path: KeyPath
    text: str | Callable[[], object]
    """Text that is slow to make is a function, which is called only if the mistake is shown."""


class MissingKey(ValueError):
    """Raised by an entry's own check when a key that is optional elsewhere is needed."""

    def __init__(self, name: str, expected: str = "a value here") -> None:
        super().__init__(f"missing; expected {expected}")
        self.name = name


def key(description: str, *, default: Any = MISSING, default_factory: Any = MISSING, **rules: Any) -> Any:
    """A YAML key. Its rules are pydantic's ge, gt, le, min_length and max_length, and `names`.

    `names` is the section that must hold its value, each item of its list, or each key of its mapping.
    `instruments` stands for the sounds that are not containers.
    """
    metadata = {"description": description, **rules}
    return field(default=default, default_factory=default_factory, metadata=metadata)


def optional_id() -> Any:
    return key("A number that OSC clients may send in place of the name", default=None, ge=0, le=99_999)


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Entry:
    """A YAML mapping. Subclasses become frozen dataclasses."""

    __pydantic_config__: ClassVar[dict[str, object]] = {"extra": "forbid", "allow_inf_nan": False}

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)

    def altered(self, **values: Any) -> Self:
        """A copy with these values, which are not checked. It keeps what loading has added to the entry."""
        copy = object.__new__(type(self))
        vars(copy).update(vars(self), **values)
        return copy
