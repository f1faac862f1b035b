import os
import signal

import pytest

from support.servers import Served

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

pytest_plugins = ["support.run_options"]

SLOW_FOLDERS = ("shipping", "web")
REALTIME_FIXTURES = {"driver", "launch", "packaging", "windows"}
"""A browser, a game engine, a built package and Wine. A test that uses one gets the `realtime` mark."""


def pytest_configure():
    """Under `nohup` or `&`, the programs that tests start would inherit an ignored signal, but no handler."""
    for name in ("SIGINT", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_IGN:
            signal.signal(getattr(signal, name), lambda *_: None)


@pytest.hookimpl(tryfirst=True)  # `-m` must see the marks
def pytest_collection_modifyitems(items):
    for item in items:
        if REALTIME_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.realtime)
    # Slow tests go first, so that no worker is left with them at the end.
    items.sort(key=lambda item: item.path.parent.name not in SLOW_FOLDERS)


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    """Keeps decoded files away from the user's own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BEATWELL_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def private_state(tmp_path_factory, monkeypatch):
    """Keeps remembered calibrations away from the user's own."""
    monkeypatch.setenv("BEATWELL_STATE_DIR", str(tmp_path_factory.mktemp("state")))


@pytest.fixture
def serve():
    """Starts real servers with the given flags, and ends them after the test."""
    started = []

    def start(*flags, **options):
        started.append(Served(*flags, **options))
        return started[-1]

    yield start
    for server in started:
        server.stop()


@pytest.fixture
def game():
    """The one client of a stepped server in this process."""
    from support.stepping import Caller, stepped_dispatcher

    dispatcher = stepped_dispatcher()
    yield Caller(dispatcher)
    dispatcher.finish()
