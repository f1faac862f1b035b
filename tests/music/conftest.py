import pytest

from support.songs import song_project
from support.stepping import Caller, stepped_dispatcher


@pytest.fixture
def song(tmp_path):
    """Loads a project whose track `song` has these keys."""
    return lambda track, files=None, more="": song_project(tmp_path, track, files, more)


@pytest.fixture
def game_of():
    """The one client of a stepped server with that project."""
    started = []

    def start(project, **options):
        started.append(stepped_dispatcher(project, **options))
        return Caller(started[-1])

    yield start
    for dispatcher in started:
        dispatcher.finish()
