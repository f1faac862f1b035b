"""A project may have more sounds than a socket's buffer holds replies."""

from beatwell_client import Client
from support.rendering import defaults, write_project


def test_every_name_comes_in_order(game, serve, tmp_path):
    names = [*defaults().sounds, *(f"line-{n}" for n in range(768 - len(defaults().sounds)))]
    entries = "".join(f"  {name}: *tone\n" for name in names if name.startswith("line-") and name != "line-0")
    write_project(tmp_path, "sounds:\n  line-0: &tone {layers: [{tone: sine, seconds: 0.01}]}\n" + entries)
    port = serve("--output", "stepped", "--no-http", "--project", tmp_path).server_port
    game.call("open", port, "127.0.0.1", 60)
    assert sorted(game.call("names", "sounds")) == sorted(names)
    with Client(port) as python:
        assert list(python.names("sounds")) == names
