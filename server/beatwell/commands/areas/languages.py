"""The language of recorded speech."""

from collections.abc import Sequence
from typing import Annotated, Any

from beatwell.commands.arguments import Named
from beatwell.commands.command import Change
from beatwell.commands.kept import Kept
from beatwell.engine.conductor import Conductor
from beatwell.project.model import Project
from beatwell.sources.cache import ClipNeed


class LanguageName(Named):
    """An empty name stands for none, since a controller's menu cannot leave an argument out."""

    def read(self, value: Any, project: Project) -> str:
        return "" if value == "" else super().read(value, project)


class SetLanguage(Change, address="/language", method="set_language"):
    """The folder of localized/ whose files stand in, from the next play on. With no name, none does."""

    name: Annotated[str | None, LanguageName(kind="languages")] = None

    budget = "sounds"
    ordering = "after sounds"
    status_key = "language"
    kept = Kept("language")

    def clips(self, conductor: Conductor) -> Sequence[ClipNeed]:
        """Containers that repeat will go on in that language."""
        conductor.sound_clips.expect_language(self.name or "")
        definitions = (play.definition for play in conductor.sounds.plays())
        names = {each.name for each in definitions if each.kind and each.may_loop}
        return [
            need for name in names & conductor.project.sounds.keys() for need in conductor.sounds.clips(name)
        ]

    def run(self, conductor: Conductor) -> None:
        conductor.set_language(self.name)
