import re
import shlex
import subprocess
import sys

import pytest
from click.testing import CliRunner

from beatwell import DEFAULTS
from beatwell.cli import main
from beatwell.packs import load_project
from manual.references import brought_up_to_date
from support.commands import COMMANDS
from support.rendering import render

PAGES = [DEFAULTS / "README.md", *sorted((DEFAULTS / "docs").glob("*.md"))]


def text_of(name):
    return (DEFAULTS / "docs" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(DEFAULTS).as_posix())
def test_generated_parts_are_in_step_with_the_code_and_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    assert text == brought_up_to_date(text), "run `make references`"
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in {
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            }


def test_the_references_leave_nothing_out(game):
    protocol = text_of("protocol.md")
    assert all(f"| `{address}` |" in protocol for address in COMMANDS)
    assert [key for key in game.status() if f"`{key}`" not in protocol] == []
    index = text_of("README.md")
    assert [page.name for page in PAGES if page.name != "README.md" and f"({page.name})" not in index] == []


@pytest.mark.realtime
def test_the_game_on_the_first_screen_counts_four_beats():
    game = re.search(r"```python\n(.*?)```", PAGES[0].read_text(encoding="utf-8"), re.DOTALL)[1]
    ran = subprocess.run([sys.executable, "-c", game], capture_output=True, text=True, check=True, timeout=60)
    beats = [float(line.removeprefix("beat ")) for line in ran.stdout.splitlines()]
    assert {int(beat) for beat in beats} >= {0, 1, 2, 3} and max(beats) <= 4
    assert "refused" not in ran.stderr and "unknown" not in ran.stderr


def test_the_walk_from_init_to_a_new_sound_and_track(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    walk = text_of("projects.md")
    assert "beatwell init mygame" in walk and CliRunner().invoke(main, ["init", "mygame"]).exit_code == 0
    for content, path in re.findall(r"```yaml\n(# (mygame/\S+)\n.*?)```", walk, re.DOTALL):
        (tmp_path / path).write_text(content)
    sends = [
        shlex.join(shlex.split(line)[2:]) for line in re.findall(r"^beatwell send .*", walk, re.MULTILINE)
    ]
    heard = render(
        [f"{n} {send}" for n, send in enumerate(sends)],
        len(sends) + 2,
        project=load_project(tmp_path / "mygame"),
    )
    assert heard.events("laser") and heard.events("kick") and heard.events("vacuum")
    assert not heard.refusals
