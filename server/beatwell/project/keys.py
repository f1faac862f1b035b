"""How YAML keys are declared, and how names are compared.

The renderer's process reads these values too, so pydantic is imported only when a file is validated.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import MISSING, dataclass, field
from functools import lru_cache
from typing import Annotated, Any, ClassVar, NamedTuple, dataclass_transform
from unicodedata import normalize

_SEPARATORS = re.compile(r"[\s_-]+")
_JOINERS = dict.fromkeys((0x200C, 0x200D))


def folded(text: str) -> str:
    """The same for either letter case, for both Unicode spellings of an accent, and with joiners or none."""
    if text.isascii():
        return text.lower()
    return normalize("NFC", normalize("NFD", text.translate(_JOINERS)).casefold())


@lru_cache(maxsize=1024)
def canonical(name: str) -> str:
    """Letter case makes no difference in a name, and space, `_` and `-` are alike."""
    return folded(_SEPARATORS.sub("-", name.strip()))


class AnyCase:
    """Marks a text value that is compared in its canonical form."""

    @staticmethod
    def __get_pydantic_core_schema__(source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_before_validator_function(
            lambda value: canonical(value) if isinstance(value, str) else value, handler(source)
        )


Name = Annotated[str, AnyCase]
Span = tuple[float, float]
KeyPath = tuple[str | int, ...]
Use = tuple[KeyPath, str, str]
"""Where a name is used, the section that should hold it, and the name."""


class Mistake(NamedTuple):
    path: KeyPath
    text: str | Callable[[], str]
    """Text that is slow to make is a function, which is called only if the mistake is shown."""


class MissingKey(ValueError):
    """For an entry's own check: a key that may be left out elsewhere is needed here."""

    def __init__(self, name: str, expected: str = "a value here") -> None:
        super().__init__(f"missing; expected {expected}")
        self.name = name


def each_use(path: KeyPath, kind: str, names: Iterable[str]) -> Iterator[Use]:
    """The uses in a list of names."""
    return (((*path, index), kind, name) for index, name in enumerate(names))


def key(description: str, *, default: Any = MISSING, default_factory: Any = MISSING, **limits: float) -> Any:
    """A YAML key. The limits are pydantic's: ge, gt, le, min_length and max_length."""
    return field(
        default=default, default_factory=default_factory, metadata={"description": description, **limits}
    )


def optional_id() -> Any:
    return key("A number that OSC clients may send in place of the name", default=None, ge=0, le=99_999)


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Entry:
    """A YAML mapping. Subclasses become frozen dataclasses."""

    __pydantic_config__: ClassVar[dict[str, object]] = {"extra": "forbid", "allow_inf_nan": False}

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)


def check_span(name: str, span: Span, low: float, high: float) -> None:
    if not low <= span[0] <= span[1] <= high:
        raise ValueError(f"{name} should be [least, most], in that order, within {low:g} to {high:g}")
