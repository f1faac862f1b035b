"""The `beatwell` fixture. Every pytest run loads this file, so NumPy waits until a test needs it."""

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

import pytest

from .errors import NoServerError

if TYPE_CHECKING:
    from .testing import Stage
    from .testing.studio import Settings, Studio

MOST_SERVERS = 3
STAGE = pytest.StashKey["Stage"]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("beatwell_project", "Beatwell project folder, relative to the root directory", default="")
    parser.addini("beatwell_seed", "Seed of the Beatwell server's random choices", default="0")
    parser.addini("beatwell_sample_rate", "Sample rate of the Beatwell server", default="48000")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "beatwell(project=..., seed=..., sample_rate=...): settings for the beatwell fixture"
    )


@pytest.fixture(scope="session")
def _beatwell_studios() -> Iterator[dict["Settings", "Studio"]]:
    """The running servers, the most recently used last."""
    studios: dict[Settings, Studio] = {}
    yield studios
    for studio in studios.values():
        studio.close()


@pytest.fixture
def beatwell(
    request: pytest.FixtureRequest, _beatwell_studios: dict["Settings", "Studio"]
) -> Iterator["Stage"]:
    """A stepped Beatwell server in a fresh state: send commands, `advance()`, and assert on what sounded."""
    from .testing import Stage

    stage = request.node.stash[STAGE] = Stage(_studio_for(_settings(request), _beatwell_studios))
    yield stage
    del request.node.stash[STAGE]
    stage.leave()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    __tracebackhide__ = True
    stage = item.stash.get(STAGE, None)
    try:
        yield
        if stage:
            stage.sync()  # here and not at teardown, so that a refusal fails the test itself
    except Exception:
        if stage:
            item.add_report_section("call", "beatwell", str(stage.heard))
        raise


def _settings(request: pytest.FixtureRequest) -> "Settings":
    from .testing.studio import Settings

    chosen = {name: request.config.getini(f"beatwell_{name}") for name in Settings._fields}
    for marker in reversed(list(request.node.iter_markers("beatwell"))):
        if marker.args or marker.kwargs.keys() - chosen.keys():
            pytest.fail(f"the beatwell marker takes only these keywords: {', '.join(chosen)}", pytrace=False)
        chosen |= marker.kwargs
    project = request.config.rootpath / chosen["project"] if chosen["project"] else None
    try:
        return Settings(project, int(chosen["seed"]), int(chosen["sample_rate"]))
    except (TypeError, ValueError):
        problem = f"beatwell's seed and sample_rate must be whole numbers, not those in {chosen}"
    pytest.fail(problem, pytrace=False)


def _studio_for(settings: "Settings", studios: dict["Settings", "Studio"]) -> "Studio":
    from .testing.studio import Studio

    studio = studios.pop(settings, None)
    if studio and not studio.usable:
        studio.close()
        studio = None
    if len(studios) >= MOST_SERVERS:
        studios.pop(next(iter(studios))).close()
    try:
        studios[settings] = studio or Studio(settings)
    except NoServerError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    return studios[settings]
