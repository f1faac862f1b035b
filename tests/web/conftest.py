import json

import pytest

from support.rendering import write_project
from support.servers import Served
from web.browsers import Page, chromium


@pytest.fixture(scope="session")
def driver():
    with chromium() as driver:
        yield driver


@pytest.fixture
def page(driver, serve):
    """Fails the test if a script of the page does. It is closed before the servers stop."""
    page = Page(driver)
    page.faults()
    yield page
    faults = page.faults()
    page.close()
    assert faults == []


def _list_events(server, file):
    """Gives the server `sounded(kind)`, which lists its events of that kind from now on."""
    earlier = len(file.read_text().splitlines()) if file.exists() else 0

    def sounded(kind):
        events = map(json.loads, file.read_text().splitlines()[earlier:])
        return [event for event in events if event["kind"] == kind]

    server.sounded = sounded
    return server


@pytest.fixture
def stepped(serve, tmp_path):
    """Starts a stepped server of the test's own, for one that stops it, edits its project or sets flags."""

    def start(*flags):
        events = tmp_path / "events.jsonl"
        return _list_events(serve("--output", "stepped", "--events", events, "--force", *flags), events)

    return start


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """Gives the module's one stepped server for a project's YAML, or for no project, freshly reset."""
    servers = {}

    def fresh(yaml=None):
        if yaml not in servers:
            folder = tmp_path_factory.mktemp("shared")
            project = ["--project", write_project(folder / "project", yaml)] if yaml else []
            events = folder / "events.jsonl"
            servers[yaml] = Served("--output", "stepped", "--events", events, *project), events
        server, events = servers[yaml]
        server.until(lambda status: not status["subscribers"])  # the last test's pages have had their say
        server.send("/reset")
        server.send("/latency", 0.0)
        server.step(0.1)
        return _list_events(server, events)

    yield fresh
    for server, _ in servers.values():
        server.stop()
