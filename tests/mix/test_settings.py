"""Buses, settings, snapshots and the player's faders, measured on steady tones."""

import json
from functools import cache

import numpy as np
import pytest

from beatwell.server.web.oscquery import address_space
from support.listening import cut, peak, rms
from support.mixing import amplitude, roughness, tone
from support.rendering import project_of, render
from support.stepping import Caller, sent, stepped_dispatcher

WORLD_HZ, STEPS_HZ, UI_HZ, TUNE_HZ, BASS_HZ = 1000, 1500, 2000, 440, 220


@cache
def game():
    return project_of(f"""
        buses:
          world:
            id: 100
            gain: 0.5
            effects: {{wall: {{type: lowpass, hz: 20000}}}}
          steps: {{to: world, sends: {{hall: 0}}}}
          ui: {{to: output}}
          radio: {{to: world}}
        params:
          alert: {{range: [0, 100], follow: 500}}
        snapshots:
          menu: {{id: 7, priority: 10, fade_seconds: 0.2, set: {{world.gain: 0.1, world.wall.hz: 200}}}}
          cellar: {{set: {{World.Gain: 0.9}}}}
          attic: {{set: {{world.gain: 0.3}}}}
          combat: {{follows: {{param: alert, range: [30, 60]}}, set: {{steps.gain: 2, parts.low.gain: 1}}}}
          calm: {{follows: {{param: alert, range: [20, 0]}}, set: {{ui.gain: 0.5}}}}
        sounds:
          world: {tone("world", WORLD_HZ)}
          steps: {tone("steps", STEPS_HZ)}
          ui: {tone("ui", UI_HZ)}
          wet: {tone("steps", 3000, "send: 1")}
          organ: {tone("effects", 440, "length: held")}
        beds:
          hum:
            bus: world
            fade_seconds: 0.01
            layers: [{{sources: [{{tone: sine, hz: 700, level: 0.1}}]}}]
        tracks:
          duet:
            id: 100
            bpm: 60
            parts:
              tune: {{sound: organ, step: 8, notes: a4, gain: 0.5}}
              low: {{sound: organ, step: 8, notes: a3, gain: 0, bus: radio}}
          other: {{id: 101, bpm: 60, parts: {{tune: {{sound: organ, step: 8, notes: a4, gain: 0.25}}}}}}
          broadcast: {{id: 102, bpm: 60, bus: radio, parts: {{radio: {{sound: organ, step: 8, notes: a4}}}}}}
        """)


def played(cues, seconds=0.4, **options):
    heard = render(cues.replace("; ", "\n"), seconds, project=game(), **options)
    assert heard.refusals == []
    return heard


def level(heard, hz, seconds=0.3):
    return amplitude(heard.master, hz, seconds - 0.01, seconds + 0.01)


def close_to(value):
    return pytest.approx(value, abs=0.003)


def test_gains_multiply_down_the_tree_and_a_bus_beside_master_passes_the_muffle():
    heard = played(
        "0 /set steps.gain 0.4; 0 /volume master 0.5; 0 /play steps; 0 /play ui; 0.35 /muffle 50 0", 0.6
    )
    assert level(heard, STEPS_HZ) == close_to(0.4 * 0.5 * 0.5)
    assert (level(heard, STEPS_HZ, 0.55), level(heard, UI_HZ, 0.55)) == (close_to(0), close_to(0.5))


def test_a_bus_beside_master_still_passes_the_limiter():
    assert (
        0.7
        < np.abs(played("0 /param alert 50; 0 /set ui.gain 4; 0 /volume ui 4; 0 /play ui 4").master).max()
        <= 1
    )


def test_pan_is_a_balance():
    centre, left = (played(f"0 /set world.pan {pan}; 0 /play world").master for pan in (0, -1))
    assert peak(left[:, 1]) < 1e-7 and rms(left[:, 0]) == pytest.approx(rms(centre[:, 0]))


def test_a_send_comes_after_the_gain_and_follows_the_faders_above():
    own = played("0 /play wet").stem("reverb")
    by_bus = played("0 /set steps.sends.hall 0.5; 0 /set steps.gain 0.4; 0 /set steps.send 0; 0 /play wet")
    plain = played("0 /set steps.sends.hall 1; 0 /set steps.send 0; 0 /set world.gain 1; 0 /play wet")
    assert peak(own) > 1e-3 < peak(plain.stem("reverb"))
    assert np.allclose(by_bus.stem("reverb"), plain.stem("reverb") * 0.5 * 0.4 * 0.5, atol=1e-7)
    assert peak(played("0 /mute world 1; 0 /set steps.sends.hall 1; 0 /play wet").master) == 0


def test_a_routed_reverb_passes_the_faders_of_its_bus_once():
    project = project_of(
        "buses: {world: {}, effects: {to: world}, ambience: {to: world}}\nreverbs: {cave: {to: world}}"
    )
    full, half = (render(f"0 /volume world {gain}\n0 /play drip", 1, project=project) for gain in (1, 0.5))
    assert peak(full.stem("reverb")) == 0 < 1e-3 < peak(full.stem("world") - full.stem("ambience"), 0.5)
    assert np.allclose(half.master, full.master / 2, atol=1e-7)


def test_set_moves_a_gain_linearly_over_its_seconds():
    heard = played("0 /play world; 0.1 /set world.gain 1.5 0.4", 0.7)
    assert [level(heard, WORLD_HZ, at) for at in (0.08, 0.2, 0.4, 0.6)] == close_to([0.5, 0.75, 1.25, 1.5])


@pytest.mark.parametrize(
    "cues",
    [
        "0 /set world.wall.hz 4000; 0.1 /set world.wall.hz 250 0.4",
        "0 /set world.wall.hz 5000; 0 /snapshot menu 0.5 0; 0 /set world.gain 0.9",
    ],
)
def test_hz_moves_evenly_in_octaves(cues):
    """Halfway from 4,000 to 250 is 1,000 Hz, as it is from 5,000 to 200. There a low-pass gives its Q."""
    assert level(played(f"{cues}; 0 /play world"), WORLD_HZ) == close_to(0.5 * 0.707)


def test_a_value_past_its_range_is_clamped():
    assert level(played("0 /set world.gain 99; 0 /play world"), WORLD_HZ) == close_to(4)


@pytest.mark.parametrize(
    ("cues", "gain"),
    [
        ("0 /snapshot cellar", 0.9),
        ("0 /snapshot cellar 0.25", 0.6),
        ("0 /snapshot cellar; 0 /snapshot attic", 0.3),
        ("0 /snapshot attic; 0 /snapshot cellar", 0.3),
        ("0 /snapshot attic 0.5; 0 /snapshot cellar", 0.6),
        ("0 /snapshot 7 0.05; 0 /snapshot cellar", 0.86),
        ("0 /snapshot cellar 0.5; 0.1 /set world.gain 0.1", 0.5),
        ("0 /snapshot cellar; 0.05 /set world.gain 0.2; 0.06 /snapshot cellar 0", 0.2),
        ("0 /snapshot cellar; 0 /volume world 0.5", 0.45),
        ("0 /volume world 0; 0 /snapshot cellar; 0 /set world.gain 4", 0),
        ("0 /mute world 1; 0 /snapshot cellar", 0),
        ("0 /volume world 0.5; 0 /mute world 1; 0.1 /mute world 0", 0.25),
    ],
)
def test_snapshots_stack_by_priority_over_a_setting_and_the_player_comes_last(cues, gain):
    heard = played(f"0 /play world; {cues}; 0.3 /play world 0.001")
    assert level(heard, WORLD_HZ, 0.28) == close_to(gain)
    assert [event["gain"] for event in heard.events("world") if event["frame"] > 12_000] == [
        pytest.approx(gain / 1000)
    ] * (gain > 0)


def test_a_snapshot_fades_in_its_own_time_unless_told_and_may_be_sent_again():
    again = "; ".join(f"{0.1 + frame / 60} /snapshot cellar" for frame in range(12))
    heard = played(f"0 /play world; {again}; 0.4 /snapshot cellar 0 0.4", 0.9)
    levels = [level(heard, WORLD_HZ, at) for at in (0.15, 0.25, 0.32, 0.5, 0.85)]
    assert levels == close_to([0.6, 0.8, 0.9, 0.8, 0.5])


@pytest.mark.parametrize(
    ("cues", "steps", "ui"),
    [
        ("0 /param alert 0", 1, 0.5),
        ("0 /param alert 15", 1, 0.875),
        ("0 /param alert 30", 1, 1),
        ("0 /param alert 40", 4 / 3, 1),
        ("0 /param alert 100", 2, 1),
        ("0 /param alert 100; 0 /snapshot combat 0.5", 1.5, 1),
    ],
)
def test_a_snapshot_follows_its_range_of_a_parameter(cues, steps, ui):
    heard = played(f"0 /play steps; 0 /play ui; {cues}")
    assert (level(heard, STEPS_HZ), level(heard, UI_HZ)) == close_to((0.5 * steps, ui))


@pytest.mark.parametrize(
    ("cues", "tune", "low"),
    [
        ("0 /beat/start duet", 0.5, 0),
        ("0 /beat/start duet; 0.1 /param alert 45", 0.5, 0.25),
        ("0 /beat/start duet; 0.1 /set parts.tune.gain 2; 0.1 /volume tune 0.5", 1, 0),
        ("0 /beat/start duet; 0.1 /beat/start other", 0.25, 0),
        ("0 /set parts.tune.gain 0.7; 0.1 /beat/start other", 0.7, 0),
        ("0 /beat/start broadcast; 0 /volume radio 0.5", 0.25, 0),
    ],
)
def test_the_gain_of_a_part_starts_at_that_of_its_track(cues, tune, low):
    heard = played(cues)
    assert [amplitude(heard.master, hz, 0.2, 0.4) for hz in (TUNE_HZ, BASS_HZ)] == close_to([tune, low])


def test_a_part_plays_on_its_own_bus():
    heard = played("0 /param alert 100; 0 /beat/start duet")
    assert [amplitude(heard.stem(bus), BASS_HZ, 0.2, 0.4) for bus in ("radio", "music")] == close_to([1, 0])
    assert {event["name"]: event["bus"] for event in heard.events(kind="note")} == {
        "tune": "music",
        "low": "radio",
    }


def test_a_volume_takes_its_seconds():
    heard = played("0 /beat/start duet; 0 /play ui; 0.1 /volume ui 0 0.4; 0.1 /volume tune 2 0.4")
    assert (level(heard, UI_HZ), level(heard, TUNE_HZ)) == close_to((0.25, 0.75))


EVERYTHING = "0 /param alert 100; 0 /beat/start duet; 0 /play world; 0 /play steps; 0 /play ui; 0 /bed hum 1"
SOURCES = {"world": WORLD_HZ, "steps": STEPS_HZ, "ui": UI_HZ, "tune": TUNE_HZ, "low": BASS_HZ, "hum": 700}


@pytest.mark.parametrize(
    ("cues", "left"),
    [
        ("/mute world 1", "ui tune"),
        ("/mute tune 1; 0.1 /mute steps 1", "world ui low hum"),
        ("/solo steps 1", "steps"),
        ("/solo world 1", "world steps low hum"),
        ("/solo master 1", "world steps tune low hum"),
        ("/solo tune 1; 0.1 /solo ui 1", "ui tune"),
        ("/solo low 1", "low"),
        ("/solo world 1; 0.1 /mute steps 1", "world low hum"),
        ("/solo steps 1; 0.15 /solo steps 0", "world steps ui tune low hum"),
        ("/solo reverb 1", ""),
    ],
)
def test_mutes_and_solos_leave_these_as_they_were_with_no_click(cues, left):
    plain, heard = played(EVERYTHING), played(f"{EVERYTHING}; 0.1 {cues}")
    for name, hz in SOURCES.items():
        was = amplitude(plain.master, hz, 0.2, 0.4)
        assert was > 0.2 and amplitude(heard.master, hz, 0.2, 0.4) == close_to(
            was * (name in left.split())
        ), name
    assert roughness(cut(heard.stem("ui"), 0.05), UI_HZ) < 0.01


def test_a_solo_keeps_its_own_reverb_and_a_soloed_return_is_heard_alone():
    alone = played("0 /play wet")
    assert np.allclose(played("0 /solo steps 1; 0 /play wet; 0 /play drip").master, alone.master, atol=1e-7)
    assert np.allclose(played("0 /solo reverb 1; 0 /play wet").master, alone.stem("reverb"), atol=1e-7)


def test_what_a_solo_or_a_mute_silences_is_not_in_the_log_and_pumps_nothing():
    for cues in ("0 /solo pad 1", "0 /mute kick 1"):
        heard = played(f"{cues}; 0 /beat/start 5", 1)
        assert heard.events("pad") and not heard.events("kick")
        assert np.array_equal(
            heard.stem("ducked"), played(f"0 /volume kick 0; {cues}; 0 /beat/start 5", 1).stem("ducked")
        )


@pytest.mark.parametrize(
    "command", ["/set world.gain 2 0", "/snapshot menu 1 0", "/volume world 0 0", "/set world.pan 1 0"]
)
def test_zero_seconds_make_no_click(command):
    assert roughness(cut(played(f"0 /play world; 0.20025 {command}").master, 0.1), WORLD_HZ) < 0.05


def test_a_reset_puts_all_of_it_back():
    mess = "/set world.gain 2; 0 /snapshot attic; 0 /mute ui 1; 0 /solo steps 1; "
    mess += "0 /bus/pause world 1; 0 /set parts.tune.gain 3"
    after = played(f"0 {mess}; 0.2 /reset; {EVERYTHING.replace('0 /', '0.2 /')}", 0.5).master
    assert np.array_equal(cut(after, 0.2), played(EVERYTHING, 0.3).master)


def test_status_and_lists_know_every_name():
    call = Caller(stepped_dispatcher(game()))
    for command in (
        ("/set/world.gain", 0.7),
        ("/snapshot/cellar", 0.5),
        ("/mute", 100, 1),
        ("/solo/tune/on",),
    ):
        call(*command)
    call("/bus/pause", "ui", 1)
    call.step(0.3)
    status = call.status()
    assert (status["settings"]["world.gain"], status["heard_settings"]) == (
        0.7,
        {"world.gain": 0.8, "ui.gain": 0.5},
    )
    assert status["snapshots"] == {"menu": 0, "cellar": 0.5, "attic": 0, "combat": 0, "calm": 1}
    on = [
        [name for name, is_on in status[key].items() if is_on] for key in ("mutes", "solos", "paused_buses")
    ]
    assert on == [["world"], ["tune"], ["ui"]] and status["buses"]["steps"] == "world"
    listed = {kind: sent(call("/list", kind), "/listed/item") for kind in ("buses", "snapshots", "settings")}
    assert [100, "world"] in listed["buses"] and listed["snapshots"][:2] == [[7, "menu"], [-1, "cellar"]]
    settings = {name for _, name in listed["settings"]}
    assert settings == status["settings"].keys()
    assert settings > {
        "world.pan",
        "world.wall.q",
        "steps.sends.hall",
        "parts.low.gain",
        "ducked.kick.attack_seconds",
    }
    assert "(did you mean world.wall.hz?)" in call.error("/set", "world.wal.hz", 100)


def test_the_largest_mix_plays_and_its_status_fits_a_datagram():
    kinds = ["type: lowpass, hz: 9000", "type: duck, key: effects", *["type: eq, hz: 500"] * 6]
    effects = ", ".join(f"an-effect-of-some-kind-{index}: {{{kind}}}" for index, kind in enumerate(kinds))
    buses = {f"bus-{index}": f"bus-{index - 1}" if index else "master" for index in range(64)}
    project = project_of(
        f"sounds: {{low: {tone('bus-63', 100)}}}\nbuses:\n"
        + "".join(f"  {name}: {{to: {to}, effects: {{{effects}}}}}\n" for name, to in buses.items())
        + "snapshots:\n"
        + "".join(f"  s{index}: {{set: {{bus-9.gain: {index / 510}}}}}\n" for index in range(256))
    )
    call = Caller(dispatcher := stepped_dispatcher(project))
    for index in range(256):
        call("/snapshot", f"s{index}", 1, 0)
    call("/play", "low")
    call.step(0.25)
    assert amplitude(np.concatenate(dispatcher.audio), 100, 0.1, 0.2) == pytest.approx(0.5, abs=0.02)
    ((_, (text,)),) = call("/status")
    assert len(text) <= 60_000 and json.loads(text)["too_long"] == ["settings"]
    assert len(dispatcher.status()["settings"]) > 64 * 8 * 2


def test_oscquery_has_a_fader_for_each_setting_with_its_range_and_value():
    call = Caller(dispatcher := stepped_dispatcher(game()))
    call("/set", "world.wall.hz", 800)
    nodes = address_space(dispatcher)["CONTENTS"]
    assert nodes["set"]["CONTENTS"].keys() == game().settings.keys()
    wall = nodes["set"]["CONTENTS"]["world.wall.hz"]
    assert (wall["TYPE"], wall["VALUE"], wall["RANGE"]) == ("f", [800], [{"MIN": 20, "MAX": 20_000}])
    assert "menu" in nodes["snapshot"]["CONTENTS"] and nodes["mute"]["CONTENTS"]["radio"]["VALUE"] == [0]


def test_unset_gives_back_what_the_terrain_has_set():
    plain = ["0 /beat/start 1", "0 /terrain burrow"]
    undone = [*plain, "0 /set music.terrain.hz 20000", "0 /unset music.terrain.hz"]
    assert np.allclose(*(render(sheet, 1).master for sheet in (undone, plain)), atol=1e-6)
