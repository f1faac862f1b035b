"""Names with folders, as parts of an address."""

import pytest

from beatwell.commands.reading import read_command
from beatwell.errors import Refusal
from support.containers import project

SOUNDS = "\n".join(f"{name}: {{all: [a]}}" for name in ("vo/Hello There", "vo/7/hi", "step", "step/1"))


@pytest.mark.parametrize(
    ("message", "words"),
    [
        (["/play/vo/hello_there"], ["/play", "vo/hello-there", 1, 0, 0]),
        (["/play/vo/hello-there/0.5", -1], ["/play", "vo/hello-there", 0.5, -1, 0]),
        (["/play/vo/7/hi/2"], ["/play", "vo/7/hi", 2, 0, 0]),
        (["/play/step/1"], ["/play", "step", 1, 0, 0]),
        (["/emitter/play/guard/vo/7/hi"], ["/emitter/play", "guard", "vo/7/hi", 1, 0, 0]),
        (["/button/stop/vo/7/hi", 1], ["/stop", "vo/7/hi", 0]),
    ],
)
def test_a_name_runs_on_until_a_number_follows_a_sound(message, words):
    assert list(read_command(message[0], message[1:], project(SOUNDS)).words()) == words


def test_an_unknown_one_is_refused():
    with pytest.raises(Refusal, match="/play/vo/helo"):
        read_command("/play/vo/helo", [], project(SOUNDS))
