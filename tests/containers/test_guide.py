"""docs/sound-logic.md, followed as it is written."""

import re
import shutil
import subprocess
import sys

from click.testing import CliRunner

from beatwell import DEFAULTS
from beatwell.cli import main
from beatwell.packs import load_project
from support.rendering import render


def test_each_step_of_the_guide_is_heard(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    guide, shooter = (DEFAULTS / "docs/sound-logic.md").read_text("utf-8"), tmp_path / "shooter"
    assert CliRunner().invoke(main, ["init", "mygame"]).exit_code == 0
    shutil.copytree(DEFAULTS / "examples/shooter", shooter)
    subprocess.run([sys.executable, shooter / "make_samples.py"], check=True)
    for folder in ("samples", "localized"):
        shutil.copytree(shooter / folder, tmp_path / "mygame" / folder, dirs_exist_ok=True)
    for content, path in re.findall(r"```yaml\n(# (mygame/\S+)\n.*?)```", guide, re.DOTALL):
        (tmp_path / path).write_text(content)
    sends = re.findall(r"^beatwell send (.*)", guide, re.MULTILINE)
    sheet = [f"{n * 0.4:.1f} {send}" for n, send in enumerate(sends)]
    heard = render(sheet, project=load_project(tmp_path / "mygame"), keep_audio=False, stems=False)

    def children(name):
        return [event["name"] for event in heard.events(kind="sound") if event.get("parent") == name]

    assert not heard.refusals
    assert children("step") == ["steps/grass", "steps/metal"]
    assert children("tail") == ["rifle/tail-yard", "rifle/tail-hangar", "rifle/tail-hangar"]
    assert (children("fire"), children("jeep")) == (["rounds", "tail"], ["jeep/idle", "jeep/roar"])
    assert children("birds")
    lines = [(event["name"], bool(event["seconds"])) for event in heard.events(kind="line")]
    assert lines == [
        ("vo/move-out", True),
        ("vo/move-out", False),
        ("vo/take-cover", True),
        ("vo/copy", True),
    ]
