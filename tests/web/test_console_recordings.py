"""The Song view with a recorded track, on a live server, which stretches a recording while it plays on."""

import pytest
from selenium.webdriver import Keys

from web.consoles import ROOT, Console, playable

WATCH = """
    window.seen = [];
    const [input, why] = ["[name=speed]", "#speed-why"].map((each) => document.querySelector(each));
    const note = () =>
      seen.push([input.ariaValueText, why.textContent, pause.ariaPressed, place.textContent]);
    new MutationObserver(note).observe(controls, { subtree: true, childList: true, attributes: true });
"""


def test_a_speed_stays_at_its_target_while_it_is_prepared_and_its_range_is_shown(page, serve, tmp_path):
    server = serve("--output", "null", "--project", playable(ROOT / "examples" / "lanes", tmp_path))
    console = Console(page, server, "song")
    console.until_text("#speed-why", "Speed needs a track.")
    console.run(WATCH)
    server.send("/beat/start", "four lanes", 0.0, 0.9)
    server.send("/beat/loop", 0, 8)
    console.find("#start[aria-pressed=true]")
    seen = console.run("return seen")
    assert any(why.startswith("Preparing the recording at 90%.") for _, why, *_ in seen)
    assert "preparing" in {place for *_, place in seen}
    assert "true" not in {paused for *_, paused, _ in seen}

    speed = console.find("[name=speed]")
    speed.send_keys(*[Keys.RIGHT] * 5)
    target = 0.9 * 3 ** (5 / 100)  # a step is a hundredth of the way from 50% to 150%, in octaves
    console.run("seen.length = 0")
    server.until(lambda status: status["speed"] == pytest.approx(target, abs=0.002))
    console.until(lambda: console.text("#speed-why") == "This track plays at 50% to 150%, or 50 to 150 bpm.")
    assert {text for text, *_ in console.run("return seen")} == {f"{target:.0%}"}

    server.send("/beat/bpm", 200.0)  # as four taps at that tempo do
    console.until_text("#speed-why", "This is the track's fastest. It plays at 50% to 150%")
    console.until_fader("speed", "150%")
