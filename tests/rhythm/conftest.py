from music.conftest import game_of, song  # noqa: F401
