"""The console's grid of loops, the transition that waits, and loudness."""

import pytest
from selenium.webdriver import Keys

from web.consoles import Console

PROJECT = """
buses:
  drums: {to: music}
  low: {to: drums}
sounds:
  tone: {loop: true, send: 0, layers: [{tone: sine, hz: 1000, seconds: 1, sustain: 1, level: 0.5}]}
loops:
  four: {sound: kick, notes: c2 c2 c2 c2, bus: drums}
  offbeat: {sound: hat, notes: . c4, bus: drums}
  riff: {sound: bass, notes: c2 . c2 eb2, bus: low}
tracks:
  forest: {bpm: 120, bars: 8, parts: {tune: {sound: lead, notes: c4}}}
  fill: {bpm: 120, bars: 1, parts: {tune: {sound: lead, notes: e4}}}
  combat: {bpm: 120, bars: 8, next: [forest], parts: {tune: {sound: lead, notes: g4}}}
transitions:
  into battle: {from: forest, to: combat, at: bar, via: fill}
  calm down: {at: now, fade_seconds: 4}
"""
BAR_SECONDS = 2


@pytest.fixture
def server(shared):
    return shared(PROJECT)


def test_a_grid_of_loops_by_bus_swaps_and_stops_them_on_the_bar(page, server):
    console = Console(page, server)
    console.until_values(
        "#loop-grid h3, #loop-grid .pad", ["drums", "four", "offbeat", "low", "riff"], "textContent"
    )
    console.click("#loop-grid [value=four]")
    console.settle(0.5)
    console.until_values("#loop-grid [aria-pressed=true]", ["four"])
    console.until_text("#track", "Loops")
    for name in ("offbeat", "riff"):
        console.click(f"#loop-grid [value={name}]")
    console.until_values("#loop-grid .queued", ["offbeat", "riff"])
    assert console.values("#loop-grid [aria-pressed=true]") == ["four"]
    console.settle(BAR_SECONDS)
    console.until_values("#loop-grid [aria-pressed=true]", ["offbeat", "riff"])

    console.go("map")
    server.send("/mute", "low", 1)
    server.step(0.1)
    console.until_values("#sounding li", ["offbeatloop, drums"], "textContent")
    console.until_text("#left-out", "riffloop, low is muted")

    console.go("song")
    server.send("/beat/bpm", 130.0, 2.0)
    console.until_text("#tempo-why", "The tempo is moving to 130 bpm.")
    console.click("[data-bus=drums] > .key")
    console.until_values("#loop-grid .queued", ["Stop drums"], "ariaLabel")
    console.settle(BAR_SECONDS)
    console.until_values("#loop-grid [aria-pressed=true]", ["riff"])  # although its bus is below drums
    console.find("[name=speed]:enabled").send_keys(Keys.END)
    console.click("#loop-grid [value=riff]")
    assert console.settle(BAR_SECONDS)["speed"] > 2
    console.until_values("#loop-grid [aria-pressed=true], #loop-grid .queued", [])


def test_a_track_comes_in_by_its_rule_and_the_transition_that_waits_is_shown(page, server):
    console = Console(page, server, "song")
    console.click("#tracks [value=forest]")
    console.settle(0.5)
    console.click("#tracks [value=combat]")
    console.until_text("#transition", "Going to combat at 2.1.")
    assert (console.values("#tracks .queued"), console.text("#place")) == (["combat"], "→ combat")
    console.click("#tracks [value=forest]")
    console.until_values("#tracks .queued, #transition", [])

    console.click("#tracks [value=combat]")
    console.settle(BAR_SECONDS)
    console.until_values("#tracks [aria-pressed=true], #tracks .queued", ["fill", "combat"])
    assert console.settle(BAR_SECONDS)["track"] == "combat"
    console.until_text("#transition", "Next: forest.")
    console.click("#tracks [value=forest]")
    console.settle(1)
    console.until_text("#transition", "Fading out: combat.")


def test_loudness_and_limiting_are_measured(page, server):
    def figures():
        return dict(
            zip(*(console.values(f"#figures {tag}", "textContent") for tag in ("dt", "dd")), strict=True)
        )

    def play(gain):
        server.send("/emitter/set", "speaker", "gain", gain)
        for _ in range(4):
            console.settle(0.15)
            console.run("await new Promise((resolve) => setTimeout(resolve, 120))")  # one reading

    console = Console(page, server, "mixer")
    console.until(lambda: figures().get("Integrated") == "–")
    server.send("/emitter/set", "speaker", "pan", -1.0)
    server.send("/emitter/play", "speaker", "tone")
    play(1.0)
    console.until(
        lambda: figures()["Momentary"] == "-9.0 LUFS"
    )  # BS.1770 has -3.01 for full scale on one side
    assert (figures()["True peak"], figures()["Limiter"]) == ("-6.0 dBTP", "0.0 dB")
    play(4.0)
    console.until(lambda: figures()["Momentary"] != "-9.0 LUFS")
    assert float(figures()["Limiter"].split()[0]) == pytest.approx(-6, abs=0.3)
    console.until_text("#gauges .alarm", "Limit-6.")
