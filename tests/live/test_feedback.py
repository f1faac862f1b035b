"""What --midi-out sends a controller's lights and motor faders."""

import pytest

from beatwell.server.midi.feedback import Feedback
from beatwell.server.midi.schedule import CLOCK, Due, Outgoing, Schedule
from support.controls import CC, OFF, ON, controls
from support.rendering import project_of

SONGS = """
    tracks:
      song: {id: 100, bpm: 120, bars: 64, parts: {kick: {step: 1, notes: x}}}
      other: {id: 101, bpm: 120, bars: 64, parts: {kick: {step: 1, notes: x}}}
    loops: {a: {notes: c4}, b: {notes: e4}}
    actions: {drop: [/play drip, /next/bar/mute/kick/1]}
"""


class Surface:
    def __init__(self, game):
        self.game, self._sent = game, []
        self.feedback = Feedback(game.dispatcher, self._sent.extend)
        game.dispatcher.dispatcher.followers.append(self.feedback.follow)

    def use(self, *messages):
        for message in messages:
            self.game.midi(message)
            self.feedback.notice(message)

    def sent(self, seconds=0.05):
        """What has come since the last look, and comes in that time."""
        for _ in range(round(seconds * 100)):
            self.game.step(0.01)
        sent, self._sent[:] = self._sent[:], []
        return sent


@pytest.fixture
def surface(player):
    return lambda *lines: Surface(player(controls(*lines) + SONGS))


def test_a_fader_gets_its_value_at_the_start_and_at_each_change_through_its_curve(surface):
    desk = surface(
        "music: {cc: 7, channel: 2, command: /volume music, curve: squared}",
        "filter: {cc: 74, command: /muffle, range: [200, 20000], curve: octaves, from: [0, 100]}",
        "ring: {cc: 20, relative: true, command: /set music.pan, lights: [1, 11]}",
        "keys: {keys: [48, 72], sound: organ}",
        "unknown: {cc: 9, command: /emitter/set a gain}",
    )
    assert desk.sent() == [(CC + 1, 7, 127), (CC, 74, 100), (CC, 20, 6)]
    assert desk.sent(0.3) == []
    desk.game("/volume", "music", 0.25)
    desk.game("/muffle", 2000, 10)
    assert desk.sent() == [(CC + 1, 7, 64), (CC, 74, 50)]


def test_a_motor_leaves_a_fader_alone_while_it_is_being_moved(surface):
    desk = surface("music: {cc: 7, command: /volume music}")
    desk.sent()
    for value in range(100, 90, -1):
        desk.use((CC + 4, 7, value))
        assert desk.sent() == []
    desk.game("/volume", "music", 1)
    assert desk.sent(0.6) == [(CC + 4, 7, 127)]


def test_toggles_and_buttons_are_lit_while_the_state_is_theirs(surface):
    desk = surface(
        "mute: {note: 1, command: /mute kick, toggle: true, lights: [12, 60]}",
        "song: {cc: 2, command: /beat/start song}",
        "zones: {keys: [36, 39], command: /terrain, range: [0, 3]}",
    )
    desk.sent()
    for command in [("/mute", "kick", 1), ("/beat/start", "song"), ("/terrain", "sea")]:
        desk.game(*command)
    assert {each for each in desk.sent() if each[2]} == {(ON, 1, 60), (CC, 2, 127), (ON, 38, 127)}
    desk.use((ON, 1, 100), (OFF, 1, 0), (ON, 39, 100))
    desk.game("/beat/start", "other")
    desk.game("/terrain", "mountain")
    assert desk.sent() == [(ON, 1, 12), (CC, 2, 0), (ON, 38, 0), (ON, 39, 127)]


def test_a_pad_that_lights_itself_is_put_right_after_its_release(surface):
    desk = surface("click: {note: 1, command: /metronome, toggle: true}")
    desk.use((ON, 1, 100))
    assert desk.sent() == [(ON, 1, 127)]
    desk.use((OFF, 1, 0))
    assert desk.sent() == [(ON, 1, 127)]


@pytest.mark.parametrize(
    ("control", "ends_lit"),
    [
        ("command: /next/bar/terrain/sea", True),
        ("command: /next/beat/next/bar/beat/start/other", True),
        ("command: /next/bar/mute/kick, toggle: true", True),
        ("command: /next/bar/play/drip", False),
        ("command: /action drop", False),
    ],
)
def test_a_pad_blinks_until_its_command_has_run(surface, control, ends_lit):
    desk = surface(f"pad: {{note: 36, {control}}}", "idle: {note: 37, command: /next/bar/terrain/mountain}")
    desk.game("/beat/start", "song")
    desk.sent(0.5)
    desk.use((ON, 36, 100), (OFF, 36, 0))
    waiting = desk.sent(1.45)
    assert waiting == [(ON, 36, 127), (ON, 36, 0)] * 6
    assert [*waiting, *desk.sent(0.2)][-1] == (ON, 36, 127 * ends_lit)
    assert desk.sent(0.5) == []


def test_lights_go_out_when_they_are_unmapped_and_at_the_end_and_faders_stay(surface):
    kept = ("b: {note: 2, command: /metronome, toggle: true}", "music: {cc: 7, command: /volume music}")
    desk = surface("a: {note: 1, command: /metronome 1}", *kept)
    desk.game("/metronome", 1)
    assert desk.sent() == [(ON, 1, 127), (ON, 2, 127), (CC, 7, 127)]
    desk.game.dispatcher.reload(project_of(controls(*kept)))
    assert desk.sent() == [(ON, 1, 0)]
    desk.feedback.close()
    assert desk.sent(0) == [(ON, 2, 0)]


def test_a_port_is_sent_no_more_than_a_cable_takes_and_its_clock_is_not_held_up():
    outgoing = Outgoing()
    outgoing.clock = Schedule()
    outgoing.clock.replace([Due((0,), 0.0205, (CLOCK,))])
    outgoing.feedback.extend((CC, 7, value) for value in range(100))
    sent = [(ms, due.message) for ms in range(200) for due in outgoing.take(ms / 1000)]
    assert (21, (CLOCK,)) in sent
    assert [message[2] for _, message in sent if len(message) == 3] == list(range(100))
    assert 90 <= sent[-1][0] <= 100


def test_a_loop_s_pad_blinks_while_it_waits_and_is_lit_while_it_plays(surface):
    desk = surface("a: {cc: 1, command: /loop/start a}", "b: {cc: 2, command: /loop/start b}")
    desk.sent()
    desk.game("/loop/start", "a")
    assert desk.sent() == [(CC, 1, 127)]
    desk.game("/loop/start", "b")
    assert set(desk.sent(1.8)) == {(CC, 2, 0), (CC, 2, 127)}
    assert {(CC, 1, 0)} <= set(desk.sent(0.5)) and desk.sent(1) == []
