"""A pack that the engine has never heard of: a lighthouse, whose horns sound at intervals."""

import pickle
from dataclasses import replace

import pytest

from beatwell.engine.engine import Engine
from beatwell.engine.pack import Pack
from beatwell.engine.queue import Order, Timer
from beatwell.errors import Refusal
from beatwell.packs import PACKS
from beatwell.project.keys import Entry, Name, key, optional_id
from beatwell.project.loading import read_project
from beatwell.project.model import Project
from beatwell.sources.lengths import length_of
from support.rendering import RATE, defaults, project_of


class Horn(Entry):
    id: int | None = optional_id()
    sound: Name = key("Its sound", names="sounds")
    gap_seconds: float = key("Time between blasts", gt=0)


class LighthouseProject(Project):
    lists = ("horns",)

    horns: dict[Name, Horn] = key("Horns")


class Lighthouse(Pack[LighthouseProject]):
    name = "lighthouse"
    sections = LighthouseProject
    blasts = 0

    def light(self):
        clock, gap_seconds = self.host.clock, self.project.horns["fog"].gap_seconds
        Timer(self.host.queue, Order.PACK, self.blast).set(clock.frame + clock.frames(gap_seconds))

    def blast(self):
        self.host.sounds.play(self.project.horns["fog"].sound)
        self.blasts += 1
        self.light()

    def status(self):
        return {"blasts": self.blasts}


def read(folder, horn):
    (folder / "config").mkdir(exist_ok=True)
    (folder / "config/own.yaml").write_text(f"version: 2\nhorns:\n  fog: {horn}\npacks: [cave, lighthouse]")
    return read_project((*PACKS, Lighthouse), folder, length_of)


def test_its_timers_and_state_follow_edits_and_resets(tmp_path):
    project = read(tmp_path, "{sound: click, gap_seconds: 0.25}")
    engine, heard = Engine(project, RATE, 0, lambda _: None), []
    conductor = engine.conductor
    conductor.events.on_sounded = lambda event: heard.append((event.frame / RATE, event.name))
    conductor.pack(Lighthouse).light()
    engine.advance(round(0.6 * RATE))
    conductor.reload(read(tmp_path, "{sound: drip, gap_seconds: 0.25}"))
    engine.advance(round(0.8 * RATE))
    assert conductor.pack(Lighthouse).status() == {"blasts": 3}
    conductor.reset()
    engine.advance(2 * RATE)
    engine.finish()
    assert heard == [(0.25, "click"), (0.5, "click"), (0.75, "drip")]
    assert conductor.pack(Lighthouse).status() == {"blasts": 0}


def test_its_sections_are_listed_and_found_by_id(tmp_path):
    project = read(tmp_path, "{id: 7, sound: click, gap_seconds: 1}")
    assert {"horns", "hunters", "sounds"} <= set(project.list_kinds())
    assert project.find("horns", 7) == "fog"


@pytest.mark.parametrize(
    ("horn", "message"),
    [
        ("{sound: clik, gap_seconds: 1}", r"own.yaml:3: horns.fog.sound: unknown sound .*did you mean click"),
        ("{sound: click, gap_second: 1}", r"own.yaml:3: horns.fog.gap_second: .*did you mean gap_seconds"),
    ],
)
def test_its_mistakes_are_refused_with_their_line(tmp_path, horn, message):
    with pytest.raises(Refusal, match=message):
        read(tmp_path, horn)


def test_a_project_with_packs_can_go_to_another_process():
    assert pickle.loads(pickle.dumps(defaults())) == defaults()


def test_sounds_and_beds_that_name_no_reverb_have_the_servers():
    assert defaults().sounds["drip"].reverb == defaults().beds["drone"].reverb == "cave"
    project = project_of("server: {reverb: hall}\nsounds: {drip: {reverb: cave}}")
    assert (project.sounds["drip"].reverb, project.sounds["ping"].reverb) == ("cave", "hall")
    assert project.beds["drone"] == replace(defaults().beds["drone"], reverb="hall")
    with pytest.raises(Refusal, match=r"^[^\n]*server.reverb: unknown reverb 'hal'[^\n]*$"):
        project_of("server: {reverb: hal}")
