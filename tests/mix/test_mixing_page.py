"""The examples in docs/mixing.md work as they stand."""

import re

from beatwell import DEFAULTS
from beatwell.packs import load_project
from support.listening import band
from support.rendering import render

PAGE = (DEFAULTS / "docs" / "mixing.md").read_text("utf-8")


def test_its_yaml_loads_and_its_commands_put_the_world_under_water(tmp_path):
    (tmp_path / "config").mkdir()
    for content, path in re.findall(r"```yaml\n(# mygame/(\S+)\n.*?)```", PAGE, re.DOTALL):
        (tmp_path / path).write_text(content, "utf-8")
    sends = re.findall(r"^beatwell send (.*)", PAGE, re.MULTILINE)
    sheet = [*(f"{at} {send}" for at, send in enumerate(sends)), "0.2 /ping", "2.2 /ping"]
    heard = render(sheet, 3, project=load_project(tmp_path))
    assert not heard.refusals and heard.times("drip") == [1]
    assert band(heard.master, 1000, start=2.1) < band(heard.master, 1000, end=1) / 10
