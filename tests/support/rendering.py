"""Renders cue sheets in this process, for tests that listen."""

import tempfile
import textwrap
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from beatwell.commands.command import Context
from beatwell.engine.conductor import Conductor
from beatwell.engine.engine import Engine
from beatwell.packs import load_project
from beatwell.takes.cues import read_sheet
from beatwell.takes.offline import play_cues

RATE = 48_000

defaults = cache(load_project)


def write_project(folder, text):
    (folder / "patches").mkdir(parents=True, exist_ok=True)
    (folder / "patches" / "own.yaml").write_text("version: 1\n" + textwrap.dedent(text), "utf-8")
    return folder


def project_of(text, languages=()):
    """The defaults with this YAML laid over them. Its languages have no files."""
    with tempfile.TemporaryDirectory() as folder:
        for language in languages:
            Path(folder, "localized", language).mkdir(parents=True)
        return load_project(write_project(Path(folder), text))


def cues_of(sheet, project):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "test.cues")
        path.write_text(sheet if isinstance(sheet, str) else "\n".join(sheet))
        return read_sheet(path, project).cues


def solo(*parts, at=0):
    """Cues that mute every other part of the music."""
    names = defaults().names("parts")
    return "".join(f"{at} /volume {name} 0\n" for name in names if name not in parts)


@dataclass
class Heard:
    channels: np.ndarray
    log: list
    refusals: list
    limited_blocks: int
    buses: tuple = ()

    @property
    def master(self):
        return self.channels[:, :2]

    def stem(self, name):
        first = 2 + 2 * self.buses.index(name)
        return self.channels[:, first : first + 2]

    def events(self, name=None, kind=None):
        """What was left out is given only if that kind is asked for."""
        log = [e for e in self.log if e["kind"] == kind or (kind is None and e["kind"] != "left out")]
        return [e for e in log if name in (None, e["name"])]

    def frames(self, name):
        return [event["frame"] for event in self.events(name)]

    def times(self, name):
        return [frame / RATE for frame in self.frames(name)]


def render(sheet, seconds=None, *, project=None, seed=0, rate=RATE, stems=True, keep_audio=True):
    project = project or defaults()
    chunks, log, refusals = [], [], []
    engine = Engine(project, rate, seed, chunks.append if keep_audio else lambda _: None, stems)
    engine.conductor.events.on_sounded = lambda event: log.append(event.as_json())
    play_cues(engine, cues_of(sheet, project), seconds, lambda _, text: refusals.append(text))
    assert (engine.counts.late, engine.counts.refused) == (0, 0)
    audio = np.concatenate(chunks) if chunks else np.zeros((0, 2))
    return Heard(audio, log, refusals, engine.counts.limited, engine.taps)


class _NoRenderer:
    conductor = None

    def send(self, op):
        pass

    def set_graph(self, graph):
        pass

    def map_file(self, region, path):
        pass

    def rendered(self):
        return self.conductor.clock.frame


def conduct(sheet, seconds, *, project=None, seed=0):
    """The event log alone, which is quick enough for hours of play."""
    project = project or defaults()
    sink, log, refusals = _NoRenderer(), [], []
    memory = np.zeros(project.server.cache_frames(RATE), np.float32)
    sink.conductor = conductor = Conductor(project, RATE, seed, sink, memory)
    conductor.events.on_sounded = lambda event: log.append(event.as_json())
    for cue in cues_of(sheet, project):
        conductor.advance(round(cue.seconds * RATE))
        cue.command.perform(Context(conductor, refusals.append))
    conductor.advance(round(seconds * RATE))
    conductor.close()
    return Heard(None, log, refusals, 0)
