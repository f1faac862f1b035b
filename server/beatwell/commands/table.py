"""The command table. Validation, error texts, the protocol reference and OSCQuery all come from it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from beatwell.commands.arguments import REQUIRED, Argument, Choice, Id, Named, Switch, TrackName
from beatwell.engine.transport import FASTEST, SLOWEST
from beatwell.music.course import Zone
from beatwell.packs.cave.space import Wall, wall_at
from beatwell.project.model import LISTS
from beatwell.time.calibration import LEAST_LATENCY_MS, MOST_LATENCY_MS
from beatwell.time.timeline import tick_of

MAX_REPEATS = 256
MAX_CHART_BEATS = 16

Budget = Literal["music", "sounds", "pings", "charts"]


@dataclass(frozen=True, eq=False)
class Command:
    address: str
    args: tuple[Argument, ...]
    summary: str
    act: Callable[..., object] | None = None
    """Takes the conductor and the arguments. None for what a live server answers itself."""
    replies: str = ""
    repeats: bool = False
    """Takes its arguments any number of times, and hands them on as one list of groups."""
    wraps: bool = False
    """Its last argument is another command."""
    budget: Budget | None = None
    merges_by: int | None = None
    """For a fader: how many leading arguments say which one. In a burst, only the newest value is applied."""


def _beat(name: str = "beat", default: float = REQUIRED) -> Argument:
    return Argument(name, -1024, 10_000_000, default)


_PORT = Argument("port", 0, 65_535, default=0, tag="i")
_TOKEN = Argument("token", -(2**24), 2**24 - 1, default=0, tag="i")
_AGE = Argument("age", 0, 2, default=0.0)
_GAIN = Argument("gain", 0, 4, clamped=True)
_SOUND = Named("name", kind="sounds")
_DX, _DY = Argument("dx"), Argument("dy")
_ON = Switch("on")
_ADDRESS = Argument("address", tag="s")

MUSIC = (
    Command(
        "/beat/start",
        (TrackName("track", default=1), _beat(default=0.0), Argument("speed", SLOWEST, FASTEST, 1.0, True)),
        "Starts a track from that beat, with its own plan of terrains. Negative beats are a count-in. "
        "Ends fever and drops pending /at",
        lambda c, *args: c.transport.start(*args),
        budget="music",
    ),
    Command(
        "/beat/stop",
        (),
        "Stops the music and drops pending /at",
        lambda c: c.transport.stop(),
        budget="music",
    ),
    Command("/beat/pause", (), "Holds the beat", lambda c: c.transport.pause(), budget="music"),
    Command(
        "/beat/resume",
        (),
        "Goes on from the very beat of the pause",
        lambda c: c.transport.resume(),
        budget="music",
    ),
    Command(
        "/beat/seek",
        (_beat(),),
        "Jumps. Keeps zones, speed, fever and a pause; drops pending /at",
        lambda c, beat: c.transport.seek(beat),
        budget="music",
    ),
    Command(
        "/beat/speed",
        (Argument("multiplier", SLOWEST, FASTEST, clamped=True),),
        "Multiplies the tempo, and leaves pitch alone",
        lambda c, speed: c.transport.set_speed(speed),
        merges_by=0,
    ),
    Command(
        "/beat/bpm",
        (Argument("bpm", 10, 1200, clamped=True),),
        "The same as an absolute tempo, within the range of speeds",
        lambda c, bpm: c.transport.set_bpm(bpm),
        merges_by=0,
    ),
    Command(
        "/beat/poll",
        (_TOKEN, _PORT),
        "The beat being heard. State is 0 stopped, 1 playing, 2 paused",
        replies="/beat token:i whole:i fraction:f bpm:f state:i run:i",
    ),
    Command(
        "/terrain",
        (Named("name", kind="terrains"),),
        "Changes terrain now, and drops the track's own plan",
        lambda c, name: c.transport.change(name),
        budget="music",
    ),
    Command(
        "/zones",
        (_beat(), Named("name", kind="terrains")),
        "Replaces the boundaries, in any order. Each is played into. None clears them",
        lambda c, zones: c.transport.set_zones([Zone(tick_of(beat), name) for beat, name in zones]),
        repeats=True,
        budget="music",
    ),
    Command(
        "/fever",
        (_ON,),
        "Opens the low-pass, and adds a harmony and an arpeggio",
        lambda c, on: c.transport.change(on),
        budget="music",
    ),
    Command("/at", (_beat(), _ADDRESS), "Runs any command on that beat, or now if it has passed", wraps=True),
    Command("/next/beat", (_ADDRESS,), "Runs a command on the next beat: /next/beat/play/drip", wraps=True),
    Command(
        "/next/bar", (_ADDRESS,), "Runs a command on the next bar line: /next/bar/terrain/sea", wraps=True
    ),
    Command(
        "/button",
        (_ADDRESS,),
        "Runs a command on a press (1) and not on a release (0): /button/ping",
        wraps=True,
    ),
)

CAVE = (
    Command(
        "/ambience/start",
        (Named("name", kind="ambiences", default=None),),
        "A new run: beds and scares on, muffle open, tension 0, no hunters, flashlight on",
        lambda c, name: c.ambience.start(name),
        budget="music",
    ),
    Command("/ambience/stop", (), "Ends the run and fades its beds", lambda c: c.ambience.stop()),
    Command(
        "/ambience/pause", (), "Fades all beds and freezes the run's timers", lambda c: c.ambience.pause()
    ),
    Command("/ambience/resume", (), "Ends the pause", lambda c: c.ambience.resume()),
    Command(
        "/tension",
        (Argument("target", 0, 1, clamped=True),),
        "Tension follows the larger of this and the hunters' value",
        lambda c, target: c.ambience.set_tension(target),
        merges_by=0,
    ),
    Command(
        "/hunter",
        (Id("id"), Named("kind", kind="hunters"), _DX, _DY, Switch("alert")),
        "Adds or moves a hunter, in tiles from the player, +dx to the right. Fine at frame rate",
        lambda c, *args: c.ambience.report_hunter(*args),
        merges_by=1,
    ),
    Command(
        "/hunter/remove",
        (Id("id", default=None),),
        "Removes one hunter, or all",
        lambda c, id: c.ambience.remove_hunter(id),
    ),
    Command(
        "/ping",
        (Argument("distance", 0),),
        "The ping, and echoes from the nearest walls",
        lambda c, walls: c.ambience.ping(Wall(distance, None) for (distance,) in walls),
        repeats=True,
        budget="pings",
    ),
    Command(
        "/ping/walls",
        (_DX, _DY),
        "The same, with each echo from its wall's side",
        lambda c, walls: c.ambience.ping(wall_at(*wall) for wall in walls),
        repeats=True,
        budget="pings",
    ),
    Command(
        "/flashlight",
        (_ON,),
        "The switch sounds when it changes. There is a hiss while it is off",
        lambda c, on: c.ambience.set_flashlight(on),
        budget="sounds",
    ),
    Command(
        "/death",
        (),
        "Closes the muffle. No hunters or scares until /ambience/start",
        lambda c: c.ambience.die(),
        budget="sounds",
    ),
)

ANY_GAME = (
    Command(
        "/play",
        (
            _SOUND,
            Argument("gain", 0, 4, 1.0, True),
            Argument("pan", -1, 1, 0.0, True),
            Argument("semitones", -48, 48, 0.0),
        ),
        "Plays a sound. Gain 0 plays nothing",
        lambda c, *args: c.sounds.play(*args),
        budget="sounds",
    ),
    Command(
        "/place",
        (_SOUND, _DX, _DY),
        "Plays a sound, panned and attenuated by position",
        lambda c, *args: c.ambience.place(*args),
        budget="sounds",
    ),
    Command(
        "/param",
        (Named("name", kind="params"), Argument("value")),
        "Sets a parameter that beds follow, clamped to its range",
        lambda c, *args: c.ambience.set_param(*args),
        merges_by=1,
    ),
    Command(
        "/bed",
        (Named("name", kind="beds"), _GAIN),
        "Fades a continuous sound in or out",
        lambda c, *args: c.faders.set_bed(*args),
        merges_by=1,
    ),
    Command(
        "/volume",
        (Named("name", kind="volumes"), _GAIN),
        "Sets the gain of a bus, or of a part of the music",
        lambda c, *args: c.faders.set_volume(*args),
        merges_by=1,
    ),
    Command(
        "/muffle",
        (Argument("hz", 20, 20_000, clamped=True), Argument("seconds", 0, 600, 0.05)),
        "Moves the low-pass over everything",
        lambda c, *args: c.faders.set_muffle(*args),
        merges_by=0,
    ),
    Command(
        "/reset",
        (),
        "Silence and a fresh state, back at the seed. Subscriptions and latency stay",
        lambda c: c.reset(),
        budget="music",
    ),
    Command(
        "/list",
        (Choice("kind", choices=LISTS), _PORT),
        "Names and ids (−1 for none)",
        replies="/listed/item id:i name:s for each, then /listed/end count:i",
        budget="charts",
    ),
    Command("/status", (_PORT,), "The server's health and state", replies="/status/json text:s"),
    Command(
        "/identify",
        (_PORT,),
        "The instance differs after a restart",
        replies="/identity instance:i version:s",
    ),
    Command(
        "/sync", (_TOKEN, _PORT), "Answers once all that came before it is applied", replies="/synced token:i"
    ),
    Command(
        "/step",
        (Argument("seconds", 0, 600), _TOKEN, _PORT),
        "With --output stepped: moves time on, and brings the files up to date",
        replies="/stepped token:i",
    ),
)

TIMING = (
    Command("/subscribe", (_PORT,), "Sends events and errors to the sender, or that port of its host"),
    Command("/unsubscribe", (_PORT,), "Ends that"),
    Command(
        "/track",
        (TrackName("name"), _PORT),
        "A track and its plan",
        replies="/track/info id:i bpm:f bars:i root:i easiest:f hardest:f name:s, "
        "/track/zone whole:i fraction:f terrain:s for each, then /track/end count:i",
        budget="charts",
    ),
    Command(
        "/chart",
        (_beat("from"), _beat("to"), TrackName("track", default=None), _PORT),
        f"The notes from `from` up to `to`, at most {MAX_CHART_BEATS} beats. With no track, or 0, "
        "those about to be played",
        replies="/chart/note whole:i fraction:f midi:i beats:f part:s for each, then /chart/end count:i",
        budget="charts",
    ),
    Command(
        "/hit",
        (_TOKEN, _AGE, Argument("grid", 0, 1024, 1.0), _PORT),
        "Judges a press made `age` seconds ago against the nearest multiple of `grid` beats (0: the "
        "nearest lead note), which the reply gives. Late is positive",
        replies="/judged token:i whole:i fraction:f error_ms:f grade:s",
    ),
    Command(
        "/latency",
        (Argument("ms", round(LEAST_LATENCY_MS), round(MOST_LATENCY_MS)),),
        "Extra delay between device and ear. Moves polls, events and judgement, never the audio",
    ),
    Command("/calibrate/start", (), "Plays clicks to tap along to", lambda c: c.metronome.start()),
    Command("/calibrate/stop", (), "Stops them", lambda c: c.metronome.stop()),
    Command(
        "/calibrate/tap",
        (_AGE, _PORT),
        "A tap. The twelfth sets the latency and stops the clicks",
        replies="/calibrated ms:f spread_ms:f",
    ),
)

COMMANDS = {command.address: command for command in (*MUSIC, *CAVE, *ANY_GAME, *TIMING)}
