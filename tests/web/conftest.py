import json

import pytest

from web.browsers import Page, chromium


@pytest.fixture(scope="session")
def driver():
    with chromium() as driver:
        yield driver


@pytest.fixture
def page(driver, serve):
    """Fails the test if a script of the page does. It is left before the servers stop."""
    page = Page(driver)
    page.faults()
    yield page
    driver.get("about:blank")
    assert page.faults() == []


@pytest.fixture
def stepped(serve, tmp_path):
    """Starts a stepped server, whose `sounded(kind)` lists its events of that kind so far."""

    def start(*flags):
        events = tmp_path / "events.jsonl"
        server = serve("--output", "stepped", "--events", events, "--force", *flags)

        def sounded(kind):
            return [
                event for event in map(json.loads, events.read_text().splitlines()) if event["kind"] == kind
            ]

        server.sounded = sounded
        return server

    return start
