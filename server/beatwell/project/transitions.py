"""The YAML of the rules by which /music goes from one track to another."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import field
from fnmatch import fnmatchcase
from typing import Annotated, Literal

from beatwell.errors import escaped, quoted, suggestion
from beatwell.project.keys import AnyCase, Entry, Mistake, Name, key
from beatwell.project.tracks import Names, Track

MAX_TRANSITIONS = 4096
MAX_FADE_SECONDS = 600
START, SAME, RESUME = ENTRIES = ("start", "same", "resume")

Line = Literal["beat", "bar", "section", "end"]


class TransitionRule(Entry):
    """A rule for /music. The first that fits, in the order written, is used."""

    from_: Names = field(
        default=(),
        metadata={"alias": "from", "description": "The tracks that it leaves, as for `to`; any if left out"},
    )
    to: Names = key("A track, a pattern such as `boss *`, or a list of them; any if left out", default=())
    at: Annotated[Literal["now", Line], AnyCase] = key("When the old track is left", default="now")
    enter: Name = key(
        "Where the new track begins: `start`, a section, the `same` beat, or `resume` where it was left",
        default=START,
    )
    via: Name | None = key("A track that plays once in between", default=None, names="tracks")
    fade_seconds: float = key("Length of an equal-power crossfade", default=0.0, ge=0, le=MAX_FADE_SECONDS)

    def fits(self, old: str | None, new: str) -> bool:
        """`old` is None while only loops are playing."""
        return _matches(self.from_, old) and self.leads_to(new)

    def leads_to(self, track: str) -> bool:
        return _matches(self.to, track)


def _matches(patterns: tuple[str, ...], name: str | None) -> bool:
    return not patterns or (name is not None and any(fnmatchcase(name, pattern) for pattern in patterns))


def transition_mistakes(
    rules: Mapping[str, TransitionRule], tracks: Mapping[str, Track], songs: Collection[str]
) -> Iterator[Mistake]:
    """`songs` are the names of the tracks under songs/, which are not read until they are played."""
    names = dict.fromkeys([*tracks, *songs])
    for name, rule in rules.items():
        for path, text in _mistakes(rule, tracks, names):
            yield Mistake(("transitions", name, *path), text)


def _mistakes(rule: TransitionRule, tracks: Mapping[str, Track], names: Collection[str]) -> Iterator[Mistake]:
    for end, patterns in (("from", rule.from_), ("to", rule.to)):
        for index, pattern in enumerate(patterns):
            if pattern not in names and not any(fnmatchcase(name, pattern) for name in names):
                cause = "no track matches" if {*"*?["} & {*pattern} else "unknown track"
                text = f"{cause} {quoted(pattern)}{suggestion(pattern, names)}"
                yield Mistake((end, index) if len(patterns) > 1 else (end,), text)
    if (via := tracks.get(rule.via or "")) and (via.song.form.loop or via.song.form.repeats):
        yield Mistake(
            ("via",), f"{quoted(rule.via)} never ends, as it loops; expected a track that plays once"
        )
    for name, track in tracks.items() if rule.enter not in ENTRIES else ():
        if rule.leads_to(name) and rule.enter not in (known := track.song.form.section_ticks):
            choices = [*ENTRIES, *known]
            yield Mistake(
                ("enter",),
                f"unknown section {quoted(rule.enter)} of the track {escaped(name)}"
                f"{suggestion(rule.enter, choices)}; expected one of: {', '.join(choices[:30])}",
            )
            return
