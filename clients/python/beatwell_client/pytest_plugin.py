"""The `beatwell` fixture. Every pytest run loads this file, so NumPy waits until a test needs it."""

import os
import re
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING, Any

import pytest

from .errors import NoServerError

if TYPE_CHECKING:
    from .testing import Stage
    from .testing.studio import Settings, Studio
    from .testing.tally import Tally

MOST_SERVERS = 3
STAGE = pytest.StashKey[tuple["Stage", pytest.TempPathFactory]]()
TALLY = pytest.StashKey["Tally"]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("beatwell_project", "Beatwell project folder, relative to the root directory", default="")
    parser.addini("beatwell_seed", "Seed of the Beatwell server's random choices", default="0")
    parser.addini("beatwell_sample_rate", "Sample rate of the Beatwell server", default="48000")
    group = parser.getgroup("beatwell")
    group.addoption(
        "--beatwell-update", action="store_true", help="Write the golden takes that assert_matches names"
    )
    group.addoption(
        "--beatwell-coverage", action="store_true", help="List what the project has that no test played"
    )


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
    request: pytest.FixtureRequest,
    tmp_path_factory: pytest.TempPathFactory,
    _beatwell_studios: dict["Settings", "Studio"],
) -> Iterator["Stage"]:
    """A stepped Beatwell server in a fresh state: send commands, `advance()`, and assert on what sounded."""
    from .testing import Stage
    from .testing.golden import Goldens

    config, settings = request.config, _settings(request)
    studio, tally = _studio_for(settings, _beatwell_studios), _tally(config)
    stage = Stage(studio, Goldens(request.path.parent, config.option.beatwell_update, tally.goldens))
    request.node.stash[STAGE] = stage, tmp_path_factory
    yield stage
    del request.node.stash[STAGE]
    try:
        played = stage.reel.played()
    finally:
        stage.leave()
    if settings.project:
        tally.add(os.path.normpath(settings.project), studio.tape.catalogue, played)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    __tracebackhide__ = True
    stage, folders = item.stash.get(STAGE, (None, None))
    try:
        yield
        if stage:
            stage.sync()  # here and not at teardown, so that a refusal fails the test itself
    except Exception as error:
        if stage and folders:
            _explain(item, error, stage, folders)
        raise


def pytest_sessionfinish(session: pytest.Session) -> None:
    if (
        TALLY in session.config.stash
        and (output := getattr(session.config, "workeroutput", None)) is not None
    ):
        output["beatwell"] = _tally(session.config).as_plain()


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    """An xdist worker has ended."""
    if plain := getattr(node, "workeroutput", {}).get("beatwell"):
        _tally(node.config).merge(plain)


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    if config.option.beatwell_update:
        terminalreporter.section("beatwell golden takes")
        terminalreporter.write_line("\n".join(_tally(config).update_lines()))
    if config.option.beatwell_coverage:
        terminalreporter.section("beatwell coverage")
        terminalreporter.write_line("\n".join(_tally(config).coverage_lines()))


def _tally(config: pytest.Config) -> "Tally":
    from .testing.tally import Tally

    return config.stash.setdefault(TALLY, Tally())


def _explain(item: pytest.Item, error: Exception, stage: "Stage", folders: pytest.TempPathFactory) -> None:
    """A failure here must not hide the test's own."""
    from .testing.evidence import leave_evidence

    try:
        item.add_report_section("call", "beatwell", str(stage.heard))
        if isinstance(error, AssertionError):
            folder = folders.mktemp(f"beatwell-{re.sub(r'[^A-Za-z0-9_]', '_', item.name)[:60]}-")
            names = leave_evidence(folder, stage.reel, stage.frame, error)
            error.add_note(f"What was heard is in {folder}: {', '.join(names)}")
    except (ImportError, NoServerError, OSError, ValueError) as problem:
        error.add_note(f"What was heard could not be kept: {problem}")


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
