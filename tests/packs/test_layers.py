"""The layers below the packs know no game. `make lint` checks their imports, and this checks their words."""

import re
from pathlib import Path

import pytest

import beatwell

PACKAGE = Path(beatwell.__file__).parent
LOWER_LAYERS = ("engine", "music", "mix", "sources", "renderer", "project", "time")
SOURCES = [
    *(file for layer in LOWER_LAYERS for file in (PACKAGE / layer).rglob("*.py")),
    *(PACKAGE.parent / "core").glob("*.[ch]"),
]
SOURCES.remove(PACKAGE / "project/migrations.py")  # version 1 of the YAML had both games in it


@pytest.mark.parametrize("word", ["cave", "hunter", "tension", "terrain", "kick", "fever", "riser"])
def test_nothing_below_the_packs_names_a_game(word):
    said = re.compile(rf"(?<![A-Za-z])({word}|{word.upper()})|{word.title()}")
    assert len(SOURCES) > 30
    assert [
        f"{file.relative_to(PACKAGE.parent)}:{number}"
        for file in SOURCES
        for number, line in enumerate(file.read_text("utf-8").splitlines(), 1)
        if said.search(line)
    ] == []
