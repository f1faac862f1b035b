"""Playing live: notes by hand, the tempo, the metronome and Link."""

from collections.abc import Sequence
from typing import Annotated

from beatwell.commands.arguments import Age, Argument, On, Sound
from beatwell.commands.command import Budget, Change
from beatwell.commands.kept import Kept
from beatwell.commands.peer import Peer
from beatwell.commands.queries import Query, Reply, Server
from beatwell.engine.conductor import Conductor
from beatwell.engine.transport import MOST_NUDGE
from beatwell.sources.cache import ClipNeed


class PlayNote(Change, address="/note", method="play_note"):
    """Plays an instrument until the same note comes with velocity 0."""

    name: Sound
    midi: Annotated[float, Argument(0, 127)]
    velocity: Annotated[float, Argument(0, 127, clamped=True)]

    budget = "sounds"

    def charged_to(self) -> Budget | None:
        """A release is never over a limit, or its note would be stuck."""
        return self.budget if self.velocity else None

    def clips(self, conductor: Conductor) -> Sequence[ClipNeed]:
        return conductor.keyboard.clips(self.name, self.midi) if self.velocity else ()

    def run(self, conductor: Conductor) -> None:
        if self.velocity:
            conductor.keyboard.press(self.name, self.midi, self.velocity)
        else:
            conductor.keyboard.release(self.name, self.midi)


class TapTempo(Change, address="/beat/tap", method="tap_tempo"):
    """Four or more taps set the tempo. While the music is stopped, they set that of the next start."""

    age: Age = 0.0

    budget = "music"

    def run(self, conductor: Conductor) -> None:
        conductor.tempo.tap(self.age)


class HoldTempo(Change, address="/beat/hold", method="hold_tempo"):
    """A track that is launched keeps the tempo that is playing."""

    on: On

    status_key = "hold"
    kept = Kept("hold")

    def run(self, conductor: Conductor) -> None:
        conductor.tempo.hold(self.on)


class Nudge(Change, address="/beat/nudge", method="nudge"):
    """Hurries or drags the music by that share of its tempo, until it is sent 0 or the music jumps. It bends
    the pitch of a recording, like a hand on a turntable."""

    share: Annotated[float, Argument(-MOST_NUDGE, MOST_NUDGE, clamped=True)]

    slow = True
    ordering = "fader"
    status_key = "nudge"
    kept = Kept("music nudge")

    def run(self, conductor: Conductor) -> None:
        conductor.transport.set_nudge(self.share)


class SetMetronome(Change, address="/metronome", method="set_metronome"):
    """Clicks on the `cue` bus while music plays, with the bar line accented."""

    on: On

    budget = "sounds"
    status_key = "metronome"
    kept = Kept("metronome")

    def clips(self, conductor: Conductor) -> Sequence[ClipNeed]:
        return conductor.metronome.clips() if self.on else ()

    def run(self, conductor: Conductor) -> None:
        conductor.metronome.switch(self.on)


class SetLink(Query, address="/link", method="set_link"):
    """Joins or leaves Ableton Link."""

    on: On

    budget = "music"
    status_key = "link"
    kept = Kept("link", outlasts_reset=True)

    def answer(self, server: Server, sender: Peer) -> list[Reply]:
        server.link.switch(self.on)
        return []
