"""How a server keeps time with a session. The session is arithmetic here; test_link.py meets a real one."""

import pytest

from support.overlapping import overlapping, slope
from support.rendering import RATE

SONGS = """
    tracks:
      song: {id: 100, bpm: 100, bars: 64, parts: {kick: {step: 1, notes: x}}}
      hats: {id: 102, bpm: 100, bars: 64, parts: {hat: {step: 1/4, notes: x}}}
      other: {id: 103, bpm: 150, bars: 64, parts: {kick: {step: 1, notes: x}}}
      waltz: {id: 101, tempo: {0: 150, 6: 90}, meter: 3/4, bars: 64, parts: {kick: {step: 1, notes: x}}}
    loops:
      kick: {notes: x, bpm: 90}
"""


class Band:
    """A session at 120 bpm that was at beat 1 when the server started."""

    enabled, quantum, num_peers = False, 4, 1

    def __init__(self, game):
        self.game, self._tempo, self._origin, self.tempos_set = game, 120.0, (0.0, 1.0), []

    def join(self):
        self.game.dispatcher.link.join(lambda _bpm: self)
        return self

    @property
    def seconds(self):
        return self.game.dispatcher.output.device_frame() / RATE

    @property
    def beat(self):
        return self._origin[1] + (self.seconds - self._origin[0]) * self._tempo / 60

    @property
    def tempo(self):
        return self._tempo

    @tempo.setter
    def tempo(self, bpm):
        self.change_tempo(bpm)
        self.tempos_set.append(bpm)

    def change_tempo(self, bpm):
        self._origin, self._tempo = (self.seconds, self.beat), bpm

    def shift(self, beats):
        self._origin = (self.seconds, self.beat + beats)

    def request_beat(self, beat):
        if not self.num_peers:
            self.shift(beat - self.beat)

    def play(self, seconds):
        for _ in range(round(seconds * 100)):
            self.game.step(0.01)

    def error_ms(self, bar=4):
        return abs((self.game.poll()[0] - self.beat + bar / 2) % bar - bar / 2) * 60_000 / self._tempo

    def kicks(self):
        return [event["frame"] / RATE for event in self.game.dispatcher.log if event["name"] == "kick"]


@pytest.fixture
def band(player):
    return Band(player(SONGS))


@pytest.mark.parametrize(
    ("start", "first_kick"),
    [
        (("/beat/start", "song"), 1.5),
        (("/beat/start", "song", 2), 0.5),
        (("/music", "song"), 1.5),
        (("/loop/start", "kick"), 1.5),
        (("/next/bar/beat/start/waltz",), 1.0),
    ],
)
def test_a_start_takes_the_tempo_and_waits_for_its_place_in_the_bar(band, start, first_kick):
    band.join().game(*start)
    band.play(first_kick + 1.1)
    assert band.kicks() == pytest.approx([first_kick + n / 2 for n in range(3)], abs=2 / RATE)
    assert band.tempos_set == []


def test_what_is_playing_goes_on_until_the_bar_of_a_launch(band):
    band.join().game("/beat/start", "song", 1)
    band.play(0.7)
    band.game("/beat/start", "song", 16)
    band.play(1.4)
    assert band.kicks() == pytest.approx([0, 0.5, 1, 1.5, 2], abs=2 / RATE)
    assert band.game.poll()[0] == pytest.approx(17.2, abs=1e-3)


def test_a_transition_waits_for_the_shared_bar_however_often_it_is_sent(band):
    band.join().game("/beat/start", "hats", 1)
    for _ in range(210):
        assert band.game("/music", "other") == []
        band.play(0.01)
    assert band.kicks() == pytest.approx([1.5, 2], abs=2 / RATE)
    assert band.error_ms() < 0.3 and band.tempos_set == []


def test_loops_with_no_track_follow_the_session_and_share_a_ramp(band):
    band.join().game("/loop/start", "kick")
    band.play(2)
    band.change_tempo(150)
    band.play(2)
    assert band.kicks()[-1] - band.kicks()[-2] == pytest.approx(0.4, abs=1e-3) and band.error_ms() < 0.3
    band.game("/beat/bpm", 100, 4)
    band.play(3)
    assert band.tempo == pytest.approx(100) and band.error_ms() < 0.3


def test_a_recording_with_no_tempo_plays_as_it_is(tmp_path, player):
    band = Band(player())
    band.game.dispatcher.reload(overlapping(tmp_path, "tracks: {wind: {file: a.wav}}", {"a.wav": slope(2)}))
    band.join().game("/beat/start", "wind")
    band.play(1)
    assert band.game.poll()[:3] == (1, 60, 1) and band.tempos_set == []


@pytest.mark.parametrize("seconds", [0.5, 1.48])
@pytest.mark.parametrize("command", ["/beat/pause", "/beat/stop", "/reset", "/panic"])
def test_a_start_that_waits_can_be_called_off(band, command, seconds):
    band.join().game("/beat/start", "song")
    band.play(seconds)
    band.game(command)
    band.play(2.5)
    assert band.kicks() == [] and band.game.poll()[2] != 1


def test_tempo_goes_both_ways_and_the_phase_is_kept_at_the_ear(band):
    band.join().game("/latency", 80)
    band.game("/beat/start", "song")
    band.play(2)
    assert band.kicks()[0] == pytest.approx(1.5 - 0.08, abs=2 / RATE)
    band.change_tempo(140)
    band.play(0.5)
    assert band.game.poll()[1] == pytest.approx(140) and band.error_ms() < 0.3
    band.game("/beat/bpm", 90)
    band.play(1)
    assert band.tempos_set == [90] and band.error_ms() < 0.3


def test_a_track_s_own_tempo_map_moves_nobody(band):
    band.join().game("/beat/start", "waltz", 4)
    band.play(2)
    assert band.game.poll()[0] > 7 and band.error_ms(3) < 0.3 and band.tempos_set == []


def test_a_loop_that_is_no_whole_bar_keeps_time_without_a_wait(band):
    band.join().game("/beat/start", "song", 1)
    band.game("/beat/loop", 1, 4)
    band.play(4.1)
    assert band.kicks() == pytest.approx([n / 2 for n in range(9)], abs=2 / RATE)


@pytest.mark.parametrize(("beats", "jumps"), [(0.1, 0), (-0.1, 0), (1.7, 1)])
def test_a_small_error_is_nudged_away_and_a_large_one_is_jumped(band, beats, jumps):
    band.join().game("/beat/start", "song", 1)
    band.play(0.3)
    run = band.game.poll()[3]
    band.shift(beats)
    band.play(1)
    assert band.error_ms() < 0.3 and band.game.poll()[3] == run + jumps
    before = len(band.game.commands)
    band.play(1)
    assert band.game.commands[before:] == []


def test_alone_a_start_is_at_once_and_sets_the_session_s_time(band):
    band.num_peers = 0
    band.join().game("/beat/start", "song")
    band.play(0.7)
    assert band.kicks() == [0, 0.6] and band.tempo == 100 and band.error_ms() < 0.01


def test_a_tempo_that_the_track_cannot_reach_is_said_once_and_not_chased(band, caplog):
    band.join().game("/beat/start", "song", 1)
    band.change_tempo(900)
    band.play(1)
    assert band.game.poll()[1::2] == (400, 1) and len(caplog.messages) == 1 and band.tempos_set == []


def test_leaving_lets_a_start_that_waits_begin(band):
    band.join().game("/beat/start", "song")
    band.play(0.2)
    band.game("/link", 0)
    band.play(0.6)
    assert band.kicks() == pytest.approx([0.2, 0.7]) and not band.enabled


def sixteenths_heard(band):
    notes = [event for event in band.game.dispatcher.log if event["name"] == "hat"]
    return [round(4 * event["beat"]) for event in notes]


@pytest.mark.parametrize("latency_ms", [250, 1000, -200])
@pytest.mark.parametrize("who", ["peer", "client"])
def test_changes_of_tempo_under_a_long_latency_repeat_and_skip_no_note(band, latency_ms, who):
    band.join().game("/latency", latency_ms)
    band.game("/beat/start", "hats")
    band.play(3)
    run = band.game.poll()[3]
    for bpm, seconds in [(60, 4), (160, 2), (60, 0.3), (160, 3)]:
        band.change_tempo(bpm) if who == "peer" else band.game("/beat/bpm", bpm)
        band.play(seconds + 1.5 * (latency_ms == 1000 and seconds > 1))
        assert seconds < 1 or (band.error_ms() < 0.3 and band.game.poll()[1] == pytest.approx(bpm))
    heard = sixteenths_heard(band)
    assert heard == list(range(len(heard))) and len(heard) > 60 and band.game.poll()[3] == run
    assert band.tempos_set == ([] if who == "peer" else [60, 160, 60, 160])


def test_a_change_of_latency_is_caught_up_with_and_not_jumped(band):
    band.join().game("/beat/start", "hats", 1)
    band.play(1)
    run = band.game.poll()[3]
    band.game("/latency", 400)
    band.play(2)
    assert band.error_ms() < 0.3 and band.game.poll()[1::2] == (pytest.approx(120), run)


def test_leaving_while_catching_up_leaves_the_session_s_tempo(band):
    band.join().game("/latency", 250)
    band.game("/beat/start", "hats")
    band.play(2)
    band.change_tempo(60)
    band.play(0.1)
    band.game("/link", 0)
    band.play(0.5)
    assert band.game.poll()[1] == pytest.approx(60)
