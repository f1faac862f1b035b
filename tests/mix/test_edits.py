"""A saved edit of the mix is heard with no click, and what it did not touch rings on."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from support.listening import cut, peak
from support.mixing import amplitude, roughness, tone
from support.rendering import project_of
from support.stepping import Caller, stepped_dispatcher

MIX = f"""
    buses:
      echoes:
        sends: {{hall: 1}}
        effects: {{echo: {{type: delay, seconds: 0.11, feedback: 0.8}}}}
      quiet: {{gain: 0.25}}
      world: WORLD
    snapshots:
      room: {{set: {{ROOM}}}}
    sounds:
      tone: {tone("world")}
      blip: {{bus: echoes, layers: [{{tone: sine, hz: 3000, seconds: 0.05}}]}}
"""
LOW, HIGH = "a: {type: lowpass, hz: 1000}", "b: {type: highpass, hz: 1000, q: 0.5}"
DRIVE = "c: {type: drive, amount: 0}"


def mix(world="{}", room=""):
    return project_of(MIX.replace("WORLD", world).replace("ROOM", room))


def edited(before, after, *commands):
    """The output, with the edit made at 0.25 s."""
    call = Caller(dispatcher := stepped_dispatcher(before))
    for command in commands:
        assert call(*command) == []
    call.step(0.25025)
    dispatcher.reload(after)
    call.step(0.5)
    dispatcher.finish()
    return np.concatenate(dispatcher.audio)


@pytest.mark.parametrize(
    ("before", "after", "gain"),
    [
        ("{}", "{gain: 0.3}", 0.3),
        ("{}", "{to: quiet}", 0.25),
        ("{}", f"{{effects: {{{DRIVE}}}}}", 1),
        ("{}", f"{{effects: {{{LOW}}}}}", 0.707),
        (f"{{effects: {{{LOW}}}}}", "{}", 1),
        (f"{{effects: {{{LOW}}}}}", f"{{effects: {{{LOW}, {HIGH}}}}}", 0.707 * 0.5),
        (f"{{effects: {{{LOW}}}}}", "{effects: {a: {type: lowpass, hz: 1000, q: 2}}}", 2),
        (f"{{effects: {{{LOW}}}}}", "{effects: {a: {type: lowpass, hz: 20000}}}", 1),
        (f"{{effects: {{{LOW}}}}}", "{effects: {a: {type: eq, hz: 1000, db: -20}}}", 0.1),
    ],
)
def test_an_edit_of_a_bus_is_heard_with_no_click(before, after, gain):
    audio = edited(mix(before), mix(after), ("/play", "tone"))
    assert amplitude(audio, 1000, 0.4, 0.7) == pytest.approx(gain, abs=0.005)
    assert roughness(cut(audio, 0.1), 1000) < 0.01


@pytest.mark.parametrize(
    ("before", "after", "gain"),
    [("", "world.gain: 0.2", 0.2), ("world.gain: 0.2", "world.gain: 2", 2), ("world.gain: 0.2", "", 1)],
)
def test_an_edit_of_a_snapshot_that_is_on_is_heard_with_no_click(before, after, gain):
    audio = edited(mix(room=before), mix(room=after), ("/snapshot", "room", 1, 0), ("/play", "tone"))
    assert amplitude(audio, 1000, 0.4, 0.7) == pytest.approx(gain, abs=0.005)
    assert roughness(cut(audio, 0.1), 1000) < 0.01


def test_the_echoes_and_reverb_of_another_bus_ring_on_to_the_sample():
    plain = edited(mix(), mix(), ("/play", "blip"))
    assert peak(plain, 0.6) > 0.005
    assert np.array_equal(edited(mix(), mix(f"{{to: quiet, effects: {{{LOW}}}}}"), ("/play", "blip")), plain)


def test_the_echoes_of_a_bus_whose_effects_are_changed_ring_out():
    after = project_of(MIX.replace("WORLD", "{}").replace("ROOM", "").replace("{echo:", f"{{{DRIVE}, echo:"))
    assert np.allclose(
        edited(mix(), after, ("/play", "blip")), edited(mix(), mix(), ("/play", "blip")), atol=1e-7
    )


def test_a_new_order_of_effects_is_an_edit():
    hard = "c: {type: drive, amount: 0.9}"
    before, after = mix(f"{{effects: {{{hard}, {HIGH}}}}}"), mix(f"{{effects: {{{HIGH}, {hard}}}}}")
    changed, fresh = (edited(first, after, ("/play", "tone")) for first in (before, after))
    assert peak(changed - fresh, 0.1, 0.2) > 0.05 and peak(changed - fresh, 0.4) < 1e-4


def test_what_commands_moved_stays_unless_the_edit_changed_that_very_value():
    commands = [("/set", "world.gain", 0.5), ("/volume", "world", 0.5), ("/play", "tone")]
    for after, gain in (("{pan: 0, to: quiet}", 0.5 * 0.25), ("{gain: 2}", 2)):
        assert amplitude(edited(mix(), mix(after), *commands), 1000, 0.4, 0.7) == pytest.approx(
            gain / 2, abs=0.005
        )


@pytest.mark.parametrize("command", ["/solo", "/bus/pause"])
def test_a_solo_or_a_pause_of_a_bus_that_is_removed_ends_with_it(command):
    before = project_of(MIX.replace("WORLD", "{to: gone}\n      gone: {}").replace("ROOM", ""))
    before = (
        before
        if command == "/bus/pause"
        else project_of(MIX.replace("WORLD", "{}\n      gone: {}").replace("ROOM", ""))
    )
    audio = edited(before, mix(), (command, "gone", 1), ("/play", "tone"))
    assert peak(audio, 0, 0.25) == 0 and amplitude(audio, 1000, 0.4, 0.7) == pytest.approx(1, abs=0.005)


def test_a_new_bed_and_a_new_snapshot_are_off_from_their_very_first_sample():
    more = (
        "      new: {set: {world.gain: 0}}\n    beds: {hum: {layers: [{sources: [{noise: 1}]}]}}\n    sounds:"
    )
    after = project_of(MIX.replace("WORLD", "{}").replace("ROOM", "").replace("    sounds:", more))
    assert np.array_equal(edited(mix(), after, ("/play", "tone")), edited(mix(), mix(), ("/play", "tone")))


def test_a_sound_on_a_bus_that_is_removed_fades_out():
    audio = edited(mix(), project_of(""), ("/play", "tone"))
    assert roughness(cut(audio, 0.1), 1000) < 0.01 and peak(audio, 0.3) == 0


def test_every_bus_of_a_large_mix_can_be_edited_again_and_again():
    """Each edit leaves the old effects to ring out."""

    def large(version):
        buses = "".join(
            f"  bus-{n}: {{effects: {{e{version}: {{type: drive, amount: 0}}}}}}\n" for n in range(70)
        )
        return project_of(f"sounds: {{tone: {tone('bus-0')}}}\nbuses:\n{buses}")

    call = Caller(dispatcher := stepped_dispatcher(large(0)))
    call("/play", "tone")
    for version in range(1, 6):
        call.step(0.05)
        dispatcher.reload(large(version))
    dispatcher.finish()
    audio = cut(np.concatenate(dispatcher.audio), 0.01)
    assert amplitude(audio, 1000, 0, 0.24) == pytest.approx(1, abs=0.005) and roughness(audio, 1000) < 0.01


def test_every_bus_of_a_large_mix_can_be_renamed_again_and_again():
    def large(version):
        buses = "".join(f"  bus-{version}-{n}: {{}}\n" for n in range(70))
        return project_of(f"sounds: {{tone: {tone(f'bus-{version}-69')}}}\nbuses:\n{buses}")

    call = Caller(dispatcher := stepped_dispatcher(large(0)))
    for version in range(1, 8):
        dispatcher.reload(large(version))
        call.step(0.05)
    call("/play", "tone")
    call.step(0.3)
    dispatcher.finish()
    assert amplitude(np.concatenate(dispatcher.audio), 1000, 0.4, 0.6) == pytest.approx(1, abs=0.005)


def test_a_routing_that_another_thread_built_is_not_built_again(monkeypatch):
    dispatcher, after = stepped_dispatcher(mix()), mix("{to: quiet}")
    with ThreadPoolExecutor(1) as pool:
        routing = pool.submit(dispatcher.conductor.faders.routing_for, after).result()
    monkeypatch.setattr("beatwell.engine.faders.Routing", None)
    dispatcher.reload(after)
    assert dispatcher.conductor.faders.routing is routing
    dispatcher.finish()
