"""The language of recorded speech."""

from typing import Annotated

from beatwell.commands.arguments import Named
from beatwell.commands.command import Change
from beatwell.commands.kept import Kept
from beatwell.engine.conductor import Conductor


class SetLanguage(Change, address="/language", method="set_language"):
    """The folder of localized/ whose files stand in, from the next play on. With no name, none does."""

    name: Annotated[str | None, Named(kind="languages")] = None

    slow = True
    status_key = "language"
    kept = Kept("language")

    def run(self, conductor: Conductor) -> None:
        conductor.set_language(self.name)
