"""A game's page ends only the sound that is still its own, and says when another client has taken it."""

import pytest

from web.consoles import Console
from web.games import CAVE, DRILL, PAUSED, PLAYING, RUNNER, jump_at, play, settle, state, step_beats


@pytest.fixture
def server(shared):
    return shared(DRILL)


def sounds_on(server, path):
    server.step(0.1)
    return state(server) == PLAYING if path == RUNNER else server.status()["hunters"] == 2


def close_tab(page, server, handle):
    """Returns once the server has all that the tab sent as it closed."""
    subscribers = server.status()["subscribers"]
    page.driver.execute_cdp_cmd("Target.closeTarget", {"targetId": handle})  # a switch would hide the other
    server.until(lambda status: status["subscribers"] < subscribers)


@pytest.mark.parametrize(
    ("first", "second", "kind"),
    [(RUNNER, CAVE, "tab"), (CAVE, RUNNER, "tab"), (RUNNER, RUNNER, "window"), (CAVE, CAVE, "window")],
)
def test_closing_the_first_game_leaves_the_second_playing(page, server, first, second, kind):
    play(page, server, first)
    older = page.driver.current_window_handle
    page.driver.switch_to.new_window(kind)
    newer = page.driver.current_window_handle
    play(page, server, second)
    if kind == "window":
        page.driver.switch_to.window(older)
        page.until_text("#news", "Another game has taken the sound.")
        page.driver.switch_to.window(newer)
    close_tab(page, server, older)
    assert sounds_on(server, second)


@pytest.mark.parametrize(
    ("path", "message", "news"),
    [
        (RUNNER, ["/beat/start", "glass tide"], "Another track was started."),
        (CAVE, ["/ambience/start"], "Another client has taken the cave."),
    ],
)
def test_what_another_client_starts_during_a_pause_outlasts_the_page(page, server, path, message, news):
    play(page, server, path)
    page.press("p")
    page.until_text("#pause", "Resume")
    server.step(0.1)
    page.run("await new Promise((resolve) => setTimeout(resolve, 120))")  # the feed shows the pause
    server.send(*message)
    page.until_text("#news", news)
    page.close()
    status = server.until(lambda status: not status["subscribers"])
    assert status["track"] == "GLASS TIDE" if path == RUNNER else status["ambience"] == "cave"


def test_spikes_that_pass_while_the_runner_is_hidden_are_forgiven(page, server):
    play(page, server, RUNNER)
    jump_at(page, server, 0)
    page.press("p")
    page.until(lambda: state(server) == PAUSED)
    settle(page)
    with page.another():
        console = Console(page, server)
        console.find("#pause[aria-pressed=true]")
        console.click("#start")
        page.until(lambda: state(server) == PLAYING)
        server.step(6.8 * 60 / 112)
    settle(page)
    assert (page.text("#pause"), page.text("#streak")) == ("Pause", "1")
    assert jump_at(page, server, 8)[1] == "2"
    step_beats(page, server, 2)
    step_beats(page, server, 1.5)
    server.step(1)
    page.until_text("#news", "Finished: 2 of 2")
