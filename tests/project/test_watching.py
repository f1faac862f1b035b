"""Files that are linked, moved in, renamed over or oddly named, on a running server."""

import os
import sys

import psutil
import pytest

from beatwell.packs import load_project
from support.rendering import write_project

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs links")


def save(path, *names):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("version: 1\nparams:\n" + "".join(f"  {name}: {{}}\n" for name in names))
    return path


def own_params(params):
    return set(params) - {"tension", "darkness"}


def comes_to(server, *names):
    server.until(lambda status: own_params(status["params"]) == set(names) and not status["project_error"])


def test_links_are_followed_once_and_never_in_a_circle(tmp_path):
    patches = write_project(tmp_path / "game", "") / "patches"
    save(patches / "v2" / "a.yaml", "a")
    save(patches / ".hidden" / "b.yaml", "b")
    save(tmp_path / "shared" / "deep" / "c.yaml", "c")
    save(tmp_path / "game" / "notes.yaml", "unread")
    for name, target in {
        "current": "v2",
        "shared": "../../shared",
        "here": ".",
        "up": "..",
        "top": "/",
    }.items():
        (patches / name).symlink_to(target)
    (patches / "again.yaml").symlink_to("v2/a.yaml")
    assert own_params(load_project(tmp_path / "game").params) == {"a", "b", "c"}


def test_what_is_linked_moved_or_renamed_is_followed(serve, tmp_path):
    patches = write_project(tmp_path / "game", "") / "patches"
    (patches / "shared").symlink_to(save(tmp_path / "shared" / "a.yaml", "a").parent)
    server = serve("--output", "stepped", "--no-http", "--project", tmp_path / "game")
    comes_to(server, "a")
    assert not psutil.Process(server.process.pid).children()
    save(tmp_path / "shared" / "a.yaml", "a2")
    comes_to(server, "a2")
    assert len(psutil.Process(server.process.pid).children()) == 1  # the worker that checked it

    save(tmp_path / "pack" / "deep" / "b.yaml", "b")
    (tmp_path / "pack").rename(patches / "pack.v1")
    comes_to(server, "a2", "b")
    save(patches / "pack.v1" / "deep" / ".draft", "b2").rename(patches / "pack.v1" / "deep" / "b.yaml")
    comes_to(server, "a2", "b2")
    (patches / "pack.v1").rename(tmp_path / "pack")
    (patches / "shared").unlink()
    comes_to(server)

    (patches / "c.yaml").symlink_to(save(tmp_path / "elsewhere" / "c.txt", "[broken"))
    server.until(lambda status: status["project_error"])
    save(tmp_path / "elsewhere" / "c.txt", "c")
    comes_to(server, "c")
    save(tmp_path / "elsewhere" / "c.new", "c2").rename(tmp_path / "elsewhere" / "c.txt")
    comes_to(server, "c2")

    (worker,) = psutil.Process(server.process.pid).children()
    worker.kill()
    save(tmp_path / "elsewhere" / "c.txt", "c3")
    comes_to(server, "c3")
    (worker,) = psutil.Process(server.process.pid).children()
    assert server.stop() == 0 and not worker.is_running()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("project", ["game", "caf\udce9"], ids=["plain", "odd"])
def test_a_name_that_is_not_utf_8_does_not_end_the_watching(serve, tmp_path, project):
    patches = write_project(tmp_path / project, "") / "patches"
    server = serve("--output", "stepped", "--no-http", "--project", tmp_path / project)
    server.sync()
    save(patches / "caf\udce9\n.yaml", "[broken")
    assert r"caf\udce9\n.yaml:" in server.until(lambda status: status["project_error"])["project_error"]
    save(patches / "caf\udce9\n.yaml", "a")
    comes_to(server, "a")
    assert server.stop() == 0
    assert "Traceback" not in server.stderr()
