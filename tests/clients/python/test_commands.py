"""Every method of the client, against a stepped server."""

import inspect

import pytest

from beatwell.commands.arguments import Switch
from beatwell_client import (
    BeatEvent,
    BeatwellError,
    CalibratedEvent,
    Commands,
    EndEvent,
    ServerError,
    SoundEvent,
    State,
    TerrainEvent,
)
from osc.test_requests import example_args
from support.commands import COMMANDS

ARGUMENTS = {
    "send": ("/play", "drip"),
    "at": (4,),
    "next_bars": (2,),
    "seek": (8,),
    "set_speed": (1.5,),
    "set_bpm": (140,),
    "set_terrain": ("sea",),
    "set_zones": ({16: "burrow", 32.5: 2},),
    "set_fever": (True,),
    "set_tension": (0.5,),
    "set_ambience_tension": (0.25,),
    "set_hunter": (0, "eye", 1, 2, True),
    "move_emitter": ("guard", 1, 2),
    "move_emitters": ({"guard": (1, 2, 3)},),
    "ping_walls": ([(1, 2), (-3, 4)],),
    "set_flashlight": (False,),
    "play": ("drip", 0.5, -1, 12),
    "place": ("drip", 1, 2),
    "set_param": ("tension", 1),
    "set_bed": ("drone", 0.5),
    "set_volume": ("music", 0.5),
    "muffle": (800, 0.2),
    "set_latency": (20,),
    "set_snapshot": ("menu", 0.5),
    "run_action": ("go inside",),
}


def arguments_of(method):
    """Those listed above, or an example of each argument that its command requires."""
    if method in ARGUMENTS:
        return ARGUMENTS[method]
    (command,) = [command for command in COMMANDS.values() if command.method == method]
    if command.repeats or command.wraps:
        return ()
    examples = zip(command.args, example_args(command), strict=True)
    return [True if isinstance(each, Switch) else value for each, value in examples if each.required]


def beats_in(events):
    return [event.beat for event in events if isinstance(event, BeatEvent)]


@pytest.mark.beatwell(project="tests/clients/python/everything")
@pytest.mark.parametrize("name", [name for name in vars(Commands) if not name.startswith("_")])
def test_the_server_accepts_each_command_now_and_on_a_beat(beatwell, name):
    beatwell.start()
    before = beatwell.status()["rejected"]
    for commands in (beatwell.at(0.25), beatwell):
        result = getattr(commands, name)(*arguments_of(name))
        if inspect.signature(getattr(Commands, name)).return_annotation:
            result.play("drip")
        beatwell.advance(0.2)
        beatwell.start()
    assert beatwell.status()["rejected"] == before


def test_next_beat_and_next_bar(beatwell):
    beatwell.start()
    beatwell.advance(beats=1.5)
    beatwell.next_beat().play("drip")
    beatwell.next_bar().play("moan")
    take = beatwell.advance(beats=3)
    take.assert_sounded("drip", at_seconds=0.5 * 60 / 112)
    take.assert_sounded("moan", at_seconds=2.5 * 60 / 112)


def test_track_names_and_identity(beatwell):
    track = beatwell.track("sunrise hop")
    assert (track.id, track.bpm, track.bars, track.root_midi, track.name) == (1, 112, 20, 60, "SUNRISE HOP")
    assert list(track.zones.values()) == ["field", "burrow", "field"]
    assert beatwell.names("terrains") == {"field": 0, "burrow": 1, "sea": 2, "mountain": 3}
    assert beatwell.identify() == beatwell.identify()
    with pytest.raises(ServerError, match="did you mean sunrise-hop"):
        beatwell.track("sunrise hip")


def test_a_long_chart_is_what_then_sounds(beatwell):
    beatwell.start(speed=4)
    charted = sorted((round(note.beat, 3), note.part) for note in beatwell.chart(0, 36))
    onsets = beatwell.advance(beats=36).onsets
    assert charted == sorted((round(note.beat, 3), note.name) for note in onsets if note.kind == "note")


def test_a_hit_is_judged_at_its_age(beatwell):
    beatwell.start()
    beatwell.advance(beats=4)
    beatwell.advance(0.1)
    verdict = beatwell.hit(age_seconds=0.05)
    assert (verdict.beat, verdict.error_ms, verdict.grade) == (4, pytest.approx(50, abs=0.1), "good")


def test_events_come_when_they_are_heard(beatwell):
    beatwell.start(beat=78)
    beatwell.at(79).set_terrain("sea")
    beatwell.ping(14)
    first_seen = {}
    for frame in range(130):
        for event in beatwell.events():
            first_seen.setdefault(event.name if isinstance(event, SoundEvent) else event, (frame, event))
        beatwell.advance(0.01)
    expected = {
        "ping": 0,
        "echo": 1,
        BeatEvent(79): 60 / 112,
        TerrainEvent("sea"): 60 / 112,
        EndEvent(): 120 / 112,
    }
    for key, seconds in expected.items():
        frame, event = first_seen[key]
        assert frame / 100 == pytest.approx(seconds + 0.005, abs=0.0051), key
        assert event.heard_at == pytest.approx(seconds, abs=1e-4), key


def test_a_pause_takes_back_the_beat_that_was_announced(beatwell):
    beatwell.start(beat=-2)
    beatwell.advance(beats=0.8)
    beatwell.events()
    beatwell.pause()
    beatwell.advance(1)
    assert [event.state for event in beatwell.events()] == [State.PAUSED]
    beatwell.resume()
    beatwell.advance(beats=0.5)
    assert beats_in(beatwell.events()) == [-1]


def test_each_beat_is_told_once_under_sixty_speed_changes_a_second(beatwell):
    beatwell.start()
    events = []
    for frame in range(240):
        beatwell.set_speed(2.5 + frame % 7 / 5)
        beatwell.advance(1 / 60)
        events += beatwell.events()
    assert beats_in(events) == list(range(int(beatwell.beat()) + 1))


def test_ticks_begin_again_at_a_seek_and_after_a_reset(beatwell):
    for _ in range(2):
        beatwell.start(beat=-1)
        beatwell.advance(beats=2)
        assert list(beatwell.ticks()) == [count / 24 for count in range(-24, 25)]
        assert list(beatwell.ticks()) == []
        beatwell.seek(16)
        beatwell.advance(beats=1 / 12)
        assert list(beatwell.ticks()) == [16, 385 / 24, 386 / 24]
        beatwell.reset()


def test_no_tick_is_lost_in_a_step_over_several_turns_of_a_loop(beatwell):
    beatwell.start()
    beatwell.set_loop(1, 2)
    beatwell.advance(beats=4.52)
    turn = list(range(24, 48))
    assert [round(24 * beat) for beat in beatwell.ticks()] == [*range(24), *turn * 3, *range(24, 37)]
    beatwell.advance(beats=2)
    beatwell.seek(0)
    assert list(beatwell.ticks()) == [0]


def test_advancing_by_beats_follows_speed_changes_and_loops(beatwell):
    beatwell.start()
    beatwell.at(1).set_speed(4)
    beatwell.at(3).seek(0)
    assert beatwell.advance(beats=5).seconds == pytest.approx(2 * 60 / 112, abs=1e-4)
    assert beatwell.beat() == pytest.approx(2, abs=1e-3)
    beatwell.pause()
    with pytest.raises(BeatwellError, match="paused"):
        beatwell.advance(beats=1)


def test_taps_give_a_calibrated_event(beatwell):
    beatwell.start_calibration()
    click = beatwell.advance(1.5).assert_sounded("click")
    beatwell.advance(click.seconds + 2.8 + 0.25 - 1.5)
    for _ in range(12):
        beatwell.tap(age_seconds=0.05)
        beatwell.advance(1.4)
    (result,) = [event for event in beatwell.events() if isinstance(event, CalibratedEvent)]
    assert result.latency_ms == pytest.approx(200, abs=1)
