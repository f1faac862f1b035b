"""The guides to transitions and loops, and the examples that use them."""

import re
import shlex

import pytest

from beatwell import DEFAULTS
from beatwell.packs import load_project
from support.listening import peak
from support.overlapping import slope
from support.rendering import render


def guide(page, path, folder):
    """Writes the page's YAML file of that path into the folder, and returns the page."""
    text = (DEFAULTS / "docs" / page).read_text("utf-8")
    content = re.search(rf"```yaml\n(# {path}\n.*?)```", text, re.DOTALL)[1]
    (folder / "config").mkdir()
    (folder / "config/own.yaml").write_text(content.replace(".ogg", ".wav"))
    return text


def example(name, sheet, seconds):
    folder = DEFAULTS / "examples" / name
    heard = render((folder / sheet).read_text("utf-8"), seconds, project=load_project(folder))
    assert (heard.refusals, heard.limited_blocks) == ([], 0)
    return heard


def test_the_guide_goes_from_exploring_to_combat_and_back(tmp_path):
    text, bar = guide("transitions.md", "mygame/config/score.yaml", tmp_path), 240 / 140
    (tmp_path / "music").mkdir()
    for name, seconds in (("forest", 7.3), ("combat", 16 * bar + 1), ("fill", bar + 1)):
        (tmp_path / f"music/{name}.wav").write_bytes(slope(seconds, 8000))
    sheet = re.search(r"printf '(.*?)'", text)[1].replace(r"\n", "\n")
    heard = render(sheet, 17, project=load_project(tmp_path))
    assert heard.times("start") == pytest.approx([0, 6, 6 + bar, 6 + 6 * bar], abs=1e-4)
    assert heard.events("start")[-1]["beat"] == 6


def test_the_guide_launches_two_loops_and_slows_them(tmp_path):
    text = guide("live.md", "myset/config/loops.yaml", tmp_path)
    (tmp_path / "loops").mkdir()
    (tmp_path / "loops/amen.wav").write_bytes(slope(1.6))
    sends = [
        shlex.split(line, comments=True) for line in re.findall(r"^beatwell send (.*)", text, re.MULTILINE)
    ]
    heard = render(
        [f"{n} {shlex.join(send)}" for n, send in enumerate(sends[:4])], 7, project=load_project(tmp_path)
    )
    assert (heard.refusals, heard.times("riff")[0]) == ([], 1.6)
    assert heard.events(kind="transport")[-1]["bpm"] == pytest.approx(100)
    assert peak(heard.stem("breaks"), 3, 3.1) > 0.1 and not peak(heard.stem("breaks"), 4)


def test_the_stealth_game_rolls_into_its_chase_and_resumes_the_night_shift():
    heard, slow_bar, quick_bar = example("stealth", "getaway.cues", 15), 240 / 104, 240 / 138
    roll = 2 * slow_bar
    assert heard.times("start") == pytest.approx([0, roll, roll + quick_bar, roll + 5 * quick_bar], abs=1e-4)
    assert heard.events("start")[-1]["beat"] == 8


def test_the_live_set_changes_its_loops_on_the_phrase_and_its_echoes_ring_on():
    heard, bar = example("live-set", "set.cues", 25), 240 / 124
    firsts = [heard.times(name)[0] for name in ("four", "shaker", "broken", "acid")]
    assert firsts == pytest.approx([0, bar, 4 * bar, 4 * bar], abs=1e-4)
    assert not peak(heard.stem("echo"), 0, 12) and peak(heard.stem("echo"), 14, 15) > 0.01
    assert heard.events(kind="transport")[-1]["bpm"] == pytest.approx(140)
    assert not peak(heard.stem("drums"), 24.5)
