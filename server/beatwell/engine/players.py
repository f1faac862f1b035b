"""Makes players, each with notes and stems of its own."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from beatwell.engine.announcer import Announcer
from beatwell.engine.faders import Faders
from beatwell.engine.instance import Instances
from beatwell.engine.notes import Notes
from beatwell.engine.openings import allowed_speed
from beatwell.engine.player import Player
from beatwell.engine.stem_files import StemFiles
from beatwell.engine.stems import Stems
from beatwell.engine.warp_player import WarpPlayer
from beatwell.errors import Refusal
from beatwell.music.looped import LoopScore
from beatwell.music.score import Score
from beatwell.project.model import Project
from beatwell.sources.cache import ClipCache, ClipNeed
from beatwell.sources.clips import Clip
from beatwell.time.frames import FrameClock
from beatwell.time.playhead import Playhead
from beatwell.time.ticks import TICKS_PER_BEAT
from beatwell.time.timeline import Timeline

_OPENING_TICKS = TICKS_PER_BEAT // 4


@dataclass(frozen=True)
class PlayerMaker:
    clock: FrameClock
    announcer: Announcer
    instances: Instances
    faders: Faders
    cache: ClipCache
    files: StemFiles
    playhead: Playhead

    @property
    def project(self) -> Project:
        return self.faders.project

    def for_track(self, number: int = 0) -> Player:
        """Players that sound together need different numbers, as each number has one fader."""
        notes = Notes(self.instances, self.faders, self.cache, f"player/{number}")
        return Player(self.clock, self.announcer, notes, self._stems(notes), self.playhead.segment)

    def for_loop(self, score: LoopScore, fader: str) -> Player:
        notes = Notes(self.instances, self.faders, self.cache, fader, loop_bus=score.entry.bus)
        parts = self.clock, self.announcer, notes, self._stems(notes), self.playhead.segment
        if not score.stems:
            player = Player(*parts)
        elif audio := self.files.get(score, score.stems[0], 1.0):
            player = WarpPlayer(*parts, self.instances, score, audio)
        else:
            raise Refusal(f"{score.stems[0].file} is still being decoded")
        player.score, player.follows_clock = score, True
        return player

    def opening_clips(self, score: Score, tick: float, speed: float) -> list[ClipNeed | Clip]:
        """What sounds first after a start or a seek, which has no look-ahead to synthesize it in."""
        speed = allowed_speed(score, speed)
        timeline = Timeline(score.form.tempo, speed, self.clock.sample_rate, tick, 0, tick)
        notes = [*score.sustained(tick), *score.notes(tick, tick + _OPENING_TICKS)]
        need = Notes(self.instances, self.faders, self.cache, "").need
        first = (need(note, timeline) for note in notes if note.sound)
        return [*self.files.expect(score, speed), *first, *self._undecoded_instruments(score)]

    def _undecoded_instruments(self, score: Score) -> Iterator[Clip]:
        """A note cannot wait for its file, so the music waits for those of all its instruments."""
        parts = self.project.music.parts | score.track.parts if score.track else {}
        for name in self.project.parts_of(score.track):
            sound = (parts[name].sound if name in parts else "") or name
            if sound in self.project.sounds and self.project.sounds[sound].recorded:
                with suppress(Refusal):  # a bad file costs only its notes
                    yield from (clip for clip in self.cache.prepare_files((sound, 0, 0)) if not clip.is_ready)

    def _stems(self, notes: Notes) -> Stems:
        return Stems(self.instances, notes, self.files)
