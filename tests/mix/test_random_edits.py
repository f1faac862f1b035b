"""Any mix that passes `check` can be reached by a live edit from any other."""

import json
import random

import numpy as np
import pytest

from beatwell.errors import Refusal
from support.listening import cut, peak
from support.mixing import amplitude, roughness, tone
from support.rendering import project_of
from support.stepping import Caller, stepped_dispatcher

NAMES = ["a", "b", "c", "d", "e"]
TONE = {"layers": [{"tone": "sine", "hz": 1000, "level": 0.1, "seconds": 1, "sustain": 1}]}


def random_effect(draw, buses):
    return draw.choice(
        [
            {"type": "duck", "key": draw.choice(buses)},
            {"type": "duck", "key": draw.choice(buses), "gain": 0.5},
            {"type": "compressor", "threshold_db": -30},
            {"type": "lowpass", "hz": draw.choice([800, 20_000])},
            {"type": "delay", "seconds": 0.01},
            {"type": "pump", "part": "kick"},
        ]
    )


def random_mix(draw):
    """One that passes `check`. Its buses, rooms, beds and snapshots come and go."""
    while True:
        names, rooms = draw.sample(NAMES, draw.randint(1, 5)), draw.sample(["x", "y"], draw.randint(0, 2))
        buses = {
            name: {
                "to": draw.choice(["master", "output", *names[:index]]),
                "effects": {
                    key: random_effect(draw, [*names, "music"]) for key in "pq" if draw.random() < 0.4
                },
                "sends": {each: 0.5 for each in (*rooms, *names[:index]) if draw.random() < 0.3},
            }
            for index, name in enumerate(names)
        }
        hum = {"bus": draw.choice(names), "layers": [{"sources": [{"tone": "sine", "hz": 200}]}]}
        sections = {
            "buses": buses,
            "reverbs": {room: {"seconds": 0.1, "to": draw.choice([*names, "reverb"])} for room in rooms},
            "snapshots": {
                key: {"set": {f"{draw.choice(names)}.gain": 0.5}} for key in "st" if draw.random() < 0.6
            },
            "beds": {"hum": hum} if draw.random() < 0.5 else {},
            "sounds": {
                f"on-{name}": {"bus": name, "send": 0.3, "reverb": draw.choice(["hall", *rooms]), **TONE}
                for name in names
            },
        }
        try:
            return project_of("\n".join(f"{key}: {json.dumps(value)}" for key, value in sections.items()))
        except Refusal as refusal:
            assert "circle" in str(refusal) or "depend on itself" in str(refusal)


def play_all(call, project):
    for name in project.origin.own["sounds"]:
        assert call("/play", name) == []
    call.step(0.3)


@pytest.mark.parametrize("seed", range(4))
def test_random_edits_are_all_applied_and_end_as_a_new_server_would_sound(seed):
    draw = random.Random(seed)
    mixes = [random_mix(draw) for _ in range(8)]
    call = Caller(dispatcher := stepped_dispatcher(mixes[0]))
    for mix in draw.choices(mixes, k=60):
        dispatcher.reload(mix)
        assert call("/play", draw.choice(sorted(mix.origin.own["sounds"]))) == []
        for address, name in (("/snapshot", "s"), ("/bed", "hum"), ("/mute", "a"), ("/solo", "b")):
            call(address, name, draw.choice([0, 0, 1]))
        call.step(draw.choice([0, 0.002, 0.03]))
    call("/reset")
    fresh = Caller(stepped_dispatcher(mix))
    for each in (call, fresh):
        each.step(2 - each.dispatcher.conductor.clock.frame / 48_000)
        play_all(each, mix)
        assert (each.status()["faults"], each.status()["late"]) == (0, 0)
        each.dispatcher.finish()
    edited, new = (cut(np.concatenate(each.dispatcher.audio), 2) for each in (call, fresh))
    assert peak(new) > 0.01 and peak(edited - new) < 1e-5


DUCK = "{effects: {duck: {type: duck, key: %s}%s}}"


def heard_through(*mixes):
    """A tone on the bus `world`, with an edit to the next of those buses every 0.1 s."""
    first, *rest = (project_of(f"sounds: {{tone: {tone('world')}}}\nbuses: {{{each}}}") for each in mixes)
    call = Caller(dispatcher := stepped_dispatcher(first))
    call("/play", "tone")
    for project in rest:
        call.step(0.1)
        dispatcher.reload(project)
    call.step(0.1)
    dispatcher.finish()
    return cut(np.concatenate(dispatcher.audio), 0.05)


@pytest.mark.parametrize(
    "mixes",
    [
        pytest.param(
            [
                f"voice: {{}}, world: {DUCK % ('voice', '')}",
                f"voice: {{}}, world: {DUCK % ('voice', ', more: {type: drive, amount: 0}')}",
                f"voice: {{}}, new: {{}}, world: {DUCK % ('voice', ', more: {type: drive, amount: 0}')}",
            ],
            id="an effect beside a duck, and then a bus",
        ),
        pytest.param(
            [f"voice: {{}}, world: {DUCK % ('voice', '')}", "world: {}", "world: {}, new: {}"],
            id="the key is removed",
        ),
        pytest.param(
            [f"voice: {{}}, world: {DUCK % ('voice', '')}", f"world: {{}}, voice: {DUCK % ('world', '')}"],
            id="the key and the ducked bus change places",
        ),
    ],
)
def test_edits_round_a_duck_fade_in(mixes):
    audio = heard_through(*mixes)
    assert amplitude(audio[-2400:], 1000, 0, 0.05) == pytest.approx(1, abs=0.005)
    assert roughness(audio, 1000) < 0.01


def test_numbers_never_run_out_however_often_a_large_mix_is_renamed():
    def large(version):
        rooms = ", ".join(f"room-{n}: {{seconds: 0.1}}" for n in range(4))
        sends = ", ".join(f"room-{n}: 0" for n in range(4))
        buses = "".join(f"  bus-{version}-{n}: {{gain: {n / 69}, sends: {{{sends}}}}}\n" for n in range(70))
        return project_of(
            f"sounds: {{tone: {tone(f'bus-{version}-69')}}}\nreverbs: {{{rooms}}}\nbuses:\n{buses}"
        )

    call = Caller(dispatcher := stepped_dispatcher(large(0)))
    for version in range(1, 26):
        dispatcher.reload(large(version))
        call("/mute", f"bus-{version}-69", version < 25)
        call.step(0.02)
    call("/play", "tone")
    call.step(0.2)
    dispatcher.finish()
    assert amplitude(np.concatenate(dispatcher.audio), 1000, 0.55, 0.7) == pytest.approx(1, abs=0.005)
