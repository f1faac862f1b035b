"""What the command table says of each command: whether it is state, and where it goes in a frame."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .wire import Argument

Template = tuple[str | int, ...]
"""A path into the game's state. A number stands for the command's argument at that index."""

_SEPARATORS = re.compile(r"[\s_-]+")


class Rule(NamedTuple):
    slot: Template = ()
    """Where it is kept, in place of the last command with the same slot."""
    forgets: tuple[Template, ...] = ()
    traits: tuple[str, ...] = ()
    inner: int = -1
    """For a command that holds another: the index of that one's address."""


# generated: rules, by `make references`
RULES = {
    "/action": Rule(slot=("action", 0), traits=("fence", "slow")),
    "/latency": Rule(slot=("latency",)),
    "/ambience/start": Rule(slot=("cave", "run"), forgets=(("cave",), ("hunter",)), traits=("slow",)),
    "/ambience/stop": Rule(slot=("cave", "run"), forgets=(("cave",), ("hunter",))),
    "/ambience/pause": Rule(slot=("cave", "pause")),
    "/ambience/resume": Rule(slot=("cave", "pause")),
    "/tension": Rule(slot=("cave", "tension")),
    "/ambience/tension": Rule(slot=("cave", "tension")),
    "/hunter": Rule(slot=("hunter", 0)),
    "/hunter/remove": Rule(forgets=(("hunter", 0),)),
    "/flashlight": Rule(slot=("cave", "flashlight")),
    "/death": Rule(slot=("cave", "death"), forgets=(("hunter",),)),
    "/track": Rule(traits=("slow",)),
    "/track/map": Rule(traits=("slow",)),
    "/chart": Rule(traits=("slow",)),
    "/emitter/play": Rule(slot=("sound", 0, 1), traits=("awaited", "emitter")),
    "/emitter/move": Rule(slot=("emitter", 0, "place"), traits=("place", "emitter")),
    "/emitter/jump": Rule(slot=("emitter", 0, "place"), traits=("place", "emitter")),
    "/emitter/face": Rule(slot=("emitter", 0, "face"), traits=("place", "emitter")),
    "/emitter/reverb": Rule(slot=("emitter", 0, "reverb"), traits=("emitter",)),
    "/emitter/set": Rule(slot=("emitter", 0, "set", 1), traits=("emitter",)),
    "/emitter/param": Rule(slot=("emitter", 0, "param", 1), traits=("emitter",)),
    "/emitter/pause": Rule(slot=("emitter", 0, "pause"), traits=("emitter",)),
    "/emitter/stop": Rule(forgets=(("sound", 0),), traits=("emitter",)),
    "/emitter/release": Rule(forgets=(("sound", 0),), traits=("emitter",)),
    "/emitter/free": Rule(forgets=(("emitter", 0), ("sound", 0)), traits=("fence", "emitter")),
    "/emitter/remove": Rule(forgets=(("emitter", 0), ("sound", 0)), traits=("fence", "emitter")),
    "/listener": Rule(slot=("listener", "pose"), traits=("place",)),
    "/listener/jump": Rule(slot=("listener", "place"), traits=("place",)),
    "/hit": Rule(traits=("slow",)),
    "/hit/note": Rule(traits=("slow",)),
    "/hit/release": Rule(traits=("slow",)),
    "/judge": Rule(slot=("judge", 0)),
    "/score": Rule(traits=("slow",)),
    "/language": Rule(slot=("language",)),
    "/beat/tap": Rule(traits=("slow",)),
    "/beat/hold": Rule(slot=("hold",)),
    "/beat/nudge": Rule(slot=("music", "nudge"), traits=("slow",)),
    "/metronome": Rule(slot=("metronome",)),
    "/link": Rule(slot=("link",), traits=("slow",)),
    "/set": Rule(slot=("setting", 0)),
    "/unset": Rule(slot=("setting", 0)),
    "/snapshot": Rule(slot=("snapshot", 0)),
    "/volume": Rule(slot=("volume", 0)),
    "/mute": Rule(slot=("mute", 0)),
    "/solo": Rule(slot=("solo", 0), traits=("slow",)),
    "/unsolo": Rule(slot=("unsolo",), forgets=(("solo",),), traits=("slow",)),
    "/bus/pause": Rule(slot=("pause", 0), traits=("slow",)),
    "/bus/stop": Rule(slot=("silence", 0), traits=("slow",)),
    "/panic": Rule(slot=("panic",), forgets=(("music",), ("loop",), ("play",), ("sound",)), traits=("jumps", "slow")),  # noqa: E501
    "/muffle": Rule(slot=("muffle",)),
    "/headphones": Rule(slot=("headphones",)),
    "/music": Rule(slot=("music", "track"), traits=("standing", "slow")),
    "/loop/start": Rule(slot=("loop", 0, "start")),
    "/loop/stop": Rule(slot=("loop", 0, "stop")),
    "/restore": Rule(inner=1),
    "/beat/rejoin": Rule(traits=("slow",)),
    "/emitter/await": Rule(traits=("emitter",)),
    "/terrain": Rule(slot=("music", "terrain"), traits=("slow",)),
    "/zones": Rule(slot=("music", "zones"), traits=("slow",)),
    "/fever": Rule(slot=("music", "fever"), traits=("slow",)),
    "/scene": Rule(traits=("slow",)),
    "/reset": Rule(forgets=(("action",), ("bed",), ("cave",), ("emitter",), ("headphones",), ("hold",), ("hunter",), ("judge",), ("language",), ("listener",), ("loop",), ("metronome",), ("muffle",), ("music",), ("mute",), ("panic",), ("param",), ("pause",), ("play",), ("setting",), ("silence",), ("snapshot",), ("solo",), ("sound",), ("stop",), ("unsolo",), ("volume",)), traits=("fence", "jumps", "slow")),  # noqa: E501
    "/list": Rule(traits=("slow",)),
    "/list/page": Rule(traits=("slow",)),
    "/status": Rule(traits=("slow",)),
    "/play": Rule(slot=("play", 0)),
    "/stop": Rule(slot=("stop", 0), forgets=(("play", 0),)),
    "/param": Rule(slot=("param", 0)),
    "/bed": Rule(slot=("bed", 0)),
    "/beat/start": Rule(slot=("music", "track"), forgets=(("music",),), traits=("jumps", "slow")),
    "/beat/stop": Rule(slot=("music", "track"), forgets=(("music",), ("loop",)), traits=("jumps", "slow")),
    "/beat/pause": Rule(slot=("music", "pause"), traits=("slow",)),
    "/beat/resume": Rule(slot=("music", "pause"), traits=("slow",)),
    "/beat/seek": Rule(slot=("music", "seek"), traits=("jumps", "slow")),
    "/beat/loop": Rule(slot=("music", "loop"), traits=("slow",)),
    "/beat/speed": Rule(slot=("music", "speed"), traits=("slow",)),
    "/beat/bpm": Rule(slot=("music", "speed"), traits=("slow",)),
    "/at": Rule(traits=("timed",), inner=1),
    "/next/beat": Rule(inner=0),
    "/next/bar": Rule(inner=0),
    "/next/bars": Rule(inner=1),
    "/next/section": Rule(inner=0),
}  # fmt: skip
# generated: end

_NO_RULE = Rule()


def rule_of(address: str, args: Sequence[Argument]) -> tuple[Rule, Sequence[Argument]]:
    """The command's rule, and its arguments with those that are parts of the address."""
    if rule := RULES.get(address):
        return rule, args
    parts = address.rstrip("/").split("/")
    for length in (3, 2):
        if rule := RULES.get("/".join(parts[:length]).lower()):
            rest = parts[length:]
            return rule, [*(["/" + "/".join(rest)] if rest and rule.inner == 0 else rest), *args]
    return _NO_RULE, args


def is_slow(address: str, args: Sequence[Argument]) -> bool:
    """Whether it, or the command that it holds, is one of which a packet may have only a few."""
    rule, words = rule_of(address, args)
    if 0 <= rule.inner < len(words):
        return is_slow(str(words[rule.inner]), words[rule.inner + 1 :])
    return "slow" in rule.traits


def key_of(name: Argument) -> str:
    """The same for each way of writing a name or an id."""
    if isinstance(name, str):
        return _SEPARATORS.sub("-", name.strip()).lower()
    return f"{name:.0f}"


def path_of(template: Template, args: Sequence[Argument]) -> list[str]:
    """It ends before the first argument that was left out."""
    path = []
    for part in template:
        if isinstance(part, int) and part >= len(args):
            break
        path.append(key_of(args[part]) if isinstance(part, int) else part)
    return path
