"""The rules that every kind of instance keeps. Each kind plays a steady tone on the bus `own`."""

import io
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np
import pytest
import soundfile

from beatwell.packs import load_project
from beatwell.renderer import ops
from support.listening import cut, peak
from support.rendering import RATE, write_project
from support.stepping import Caller, stepped_dispatcher
from support.tones import HZ, LEVEL, assert_no_click, sine

SECONDS = 6
TONE = f"{{tone: sine, hz: {HZ}, level: {LEVEL}, seconds: {SECONDS}, attack: 0.02, sustain: 1}}"
PROJECT = f"""
buses: {{own: {{}}}}
sounds:
  shot: {{bus: own, layers: [{TONE}]}}
  recording: {{bus: own, file: long.wav}}
  hum: {{bus: own, file: short.wav, loop: true}}
  organ: {{bus: own, length: held, layers: [{TONE}]}}
beds:
  air: {{bus: own, fade_seconds: 0.02, layers: [{{sources: [{{tone: sine, hz: {HZ}, level: {LEVEL}}}]}}]}}
tracks:
  written: {{id: 101, bpm: 60, bars: 2, parts: {{lead: {{sound: organ, notes: a4, step: 8, bus: own}}}}}}
  recorded: {{id: 102, bpm: 60, stems: {{lead: long.wav}}, parts: {{lead: {{bus: own}}}}}}
"""
SOUNDS = {
    "one-shot": ("/play", "shot"),
    "recording": ("/play", "recording"),
    "loop": ("/play", "hum"),
    "emitter's loop": ("/emitter/play", "e", "hum"),
    "key": ("/note", "organ", 69, 100),
    "bed": ("/bed", "air", 1),
}
KINDS = SOUNDS | {"note": ("/beat/start", "written"), "stem": ("/beat/start", "recorded")}

_FOLDER = TemporaryDirectory()

every_kind = pytest.mark.parametrize("kind", KINDS)


@cache
def project():
    folder = Path(mkdtemp(dir=_FOLDER.name))
    for name, seconds in (("long.wav", SECONDS), ("short.wav", 0.1)):
        soundfile.write(data := io.BytesIO(), sine(HZ, seconds), RATE, "FLOAT", format="WAV")
        (folder / name).write_bytes(data.getvalue())
    return load_project(write_project(folder, PROJECT))


def restart_renderer(game):
    conductor = game.dispatcher.conductor
    conductor.voices.send(ops.plain(ops.CLEAR, next(conductor.voices.ids), conductor.clock.frame, 0))
    conductor.rejoin()


def play(kind, seconds, *steps):
    """Plays that kind from 0, and each (time, command) or (time, function) after it. Gives the left side."""
    game, now = Caller(stepped_dispatcher(project())), 0
    for time, *command in [(0, *KINDS[kind]), *steps, (seconds, "/sync")]:
        game.step(time - now)
        replies, now = command[0](game) if callable(command[0]) else game(*command), time
        assert "/error" not in [address for address, _ in replies or ()]
    game.dispatcher.finish()
    return np.concatenate(game.dispatcher.audio)[:, 0]


@cache
def level_of(kind):
    level = peak(play(kind, 0.5), 0.4)
    assert level > LEVEL / 4
    return level


def share(kind, audio, at):
    """Of its whole level, over the two periods round that time."""
    return peak(audio, at - 1 / HZ, at + 1 / HZ) / level_of(kind)


@every_kind
def test_a_stop_ends_it_within_10_ms_for_good(kind):
    audio = play(kind, 1.5, (0.5, "/bus/stop", "own", 0))
    assert share(kind, audio, 0.49) == pytest.approx(1, abs=0.01)
    assert peak(audio, 0.512) < 1e-4
    assert peak(np.diff(cut(audio, 0.4))) < 1.1 * level_of(kind) * 2 * np.pi * HZ / RATE


@every_kind
def test_a_fade_is_half_way_at_half_its_time(kind):
    audio = play(kind, 2, (0.5, "/bus/stop", "own", 1))
    assert share(kind, audio, 1) == pytest.approx(0.5, abs=0.01)
    assert share(kind, audio, 1.4) > 0.01 and peak(audio, 1.512) < 1e-4
    assert_no_click(audio, 0.1)


@every_kind
def test_a_slower_stop_does_not_put_off_a_quicker_one(kind):
    audio = play(kind, 1.5, (0.5, "/bus/stop", "own", 0.2), (0.6, "/bus/stop", "own", 5))
    assert peak(audio, 0.712) < 1e-4


@every_kind
def test_a_pause_is_silent_and_it_goes_on_at_its_level(kind):
    audio = play(kind, 1.5, (0.5, "/bus/pause", "own", 1), (1, "/bus/pause", "own", 0))
    assert peak(audio, 0.525, 0.999) < 1e-4
    assert share(kind, audio, 1.05) == pytest.approx(1, abs=0.01)
    assert peak(np.diff(cut(audio, 0.4))) < 1.1 * level_of(kind) * 2 * np.pi * HZ / RATE


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"bed"}))
def test_a_pause_holds_its_position(kind):
    """A bed has no position. The pause is a whole number of frames, and a quarter of the tone's period."""
    steady, frames = play(kind, 1), 24_024
    audio = play(kind, 1.6, (0.5, "/bus/pause", "own", 1), (0.5 + frames / RATE, "/bus/pause", "own", 0))
    assert np.allclose(audio[frames:][30_000:45_000], steady[30_000:45_000], atol=1e-3)


@every_kind
def test_what_is_played_on_a_paused_bus_waits_for_it(kind):
    steps = (0, "/reset"), (0, "/bus/pause", "own", 1), (0, *KINDS[kind]), (0.5, "/bus/pause", "own", 0)
    audio = play(kind, 1, *steps)
    assert peak(audio, 0, 0.499) == 0 and share(kind, audio, 0.6) == pytest.approx(1, abs=0.01)


@every_kind
def test_a_stop_ends_what_a_pause_holds(kind):
    steps = (0.5, "/bus/pause", "own", 1), (0.6, "/bus/stop", "own", 1), (0.7, "/bus/pause", "own", 0)
    assert peak(play(kind, 1.5, *steps), 0.525) < 1e-4


@pytest.mark.parametrize("kind", SOUNDS)
def test_a_pause_holds_a_fade(kind):
    steps = (0.5, "/bus/stop", "own", 1), (0.75, "/bus/pause", "own", 1), (2.75, "/bus/pause", "own", 0)
    audio = play(kind, 4, *steps)
    assert peak(audio, 0.775, 2.749) < 1e-4
    assert share(kind, audio, 3) == pytest.approx(0.5, abs=0.01)
    assert share(kind, audio, 3.4) > 0.01 and peak(audio, 3.512) < 1e-4


@every_kind
def test_it_plays_on_unheard_under_a_mute(kind):
    steady = play(kind, 1.2)
    audio = play(kind, 1.2, (0.5, "/mute", "own", 1), (0.8005, "/mute", "own", 0))
    assert peak(audio, 0.525, 0.8) < 1e-4
    assert np.allclose(cut(audio, 0.85), cut(steady, 0.85), atol=1e-5)


@every_kind
def test_a_new_renderer_takes_it_up_where_it_has_got_to(kind):
    steady, audio = play(kind, 1), play(kind, 1, (0.5005, restart_renderer))
    if kind == "bed":  # its chain starts anew, so only its level is the same
        assert share(kind, audio, 0.6) == pytest.approx(1, abs=0.01)
    else:
        assert np.allclose(cut(audio, 0.52), cut(steady, 0.52), atol=1e-5)


@pytest.mark.parametrize("kind", SOUNDS)
def test_a_new_renderer_takes_up_a_fade(kind):
    audio = play(kind, 2, (0.5, "/bus/stop", "own", 1), (0.75, restart_renderer))
    assert share(kind, audio, 1) == pytest.approx(0.5, abs=0.01) and peak(audio, 1.512) < 1e-4


@pytest.mark.parametrize("command", ["/reset", "/panic"])
@every_kind
def test_a_reset_or_a_panic_leaves_nothing(kind, command):
    left = []
    audio = play(
        kind, 1.5, (0.5, command), (0.6, lambda game: left.extend(game.dispatcher.conductor.instances))
    )
    assert peak(audio, 0.51) < 1e-4 and left == []


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        (("/sync",), None),
        (("/mute", "own", 1), ("muted", "own")),
        (("/mute", "master", 1), ("muted", "master")),
        (("/solo", "ambience", 1), ("not soloed", "ambience")),
        (("/volume", "own", 0), ("turned down", "own")),
        (("/set", "master.gain", 0), ("turned down", "master")),
    ],
)
@every_kind
def test_the_server_says_why_it_is_not_heard(kind, command, reason):
    said = []

    def ask(game):
        conductor = game.dispatcher.conductor
        said.extend(map(conductor.mixer.why_unheard, conductor.instances))

    audio = play(kind, 0.7, (0.5, *command), (0.6, ask))
    assert set(said) == {reason} and (peak(audio, 0.55) < 1e-4) == bool(reason)
