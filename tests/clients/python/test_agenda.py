import pytest

from beatwell_client import BeatEvent, CancelEvent, EndEvent, SoundEvent, State, TerrainEvent, TransportEvent
from beatwell_client.agenda import MAX_EVENTS, Agenda
from beatwell_client.events import VoidEvent

SOUNDS = [("lights", 1.1), ("click", 1.2), ("lights", 1.3)]


def agenda_of(*events, agenda=None):
    agenda = agenda or Agenda()
    for event in events:
        agenda.add(event, 0.01)
    return agenda


def void(sound):
    return VoidEvent(sound, heard_at=sound.heard_at)


def test_events_come_out_once_when_heard_and_in_order():
    agenda = agenda_of(BeatEvent(1, heard_at=2), TerrainEvent("sea", heard_at=1), EndEvent(heard_at=3))
    assert agenda.take(0.99) == []
    assert agenda.take(2) == [TerrainEvent("sea"), BeatEvent(1)]
    assert agenda.take(2) == []


def test_a_cancel_voids_only_the_music_that_is_due_after_it():
    echo = SoundEvent("echo", 0, 1, heard_at=1.3)
    pause = TransportEvent(2, 120, State.PAUSED, 1, heard_at=1.4)
    music = [BeatEvent(2, heard_at=1.1), SoundEvent("riser", 0, 1, heard_at=1.1), EndEvent(heard_at=1.2)]
    agenda = agenda_of(BeatEvent(1, heard_at=0.9), *music, echo, pause)
    agenda_of(void(music[1]), CancelEvent(heard_at=1), agenda=agenda)
    assert agenda.take(9) == [BeatEvent(1), echo, pause]


@pytest.mark.parametrize("offset_seconds", [-0.005, 0, 0.005])
@pytest.mark.parametrize("sent_again", [True, False])
@pytest.mark.parametrize("event", [BeatEvent, TerrainEvent])
def test_an_event_on_the_edge_of_a_cancel_comes_exactly_once(event, sent_again, offset_seconds):
    agenda = agenda_of(event(8, heard_at=1 + offset_seconds), CancelEvent(heard_at=1))
    if sent_again:
        agenda_of(event(8, heard_at=1.002), agenda=agenda)
    assert agenda.take(9) == [event(8)]


def test_a_pause_on_a_beat_does_not_double_that_beat():
    agenda = agenda_of(BeatEvent(8, heard_at=1), CancelEvent(heard_at=1))
    assert agenda.take(2) == [BeatEvent(8)]
    agenda_of(CancelEvent(heard_at=5), BeatEvent(8, heard_at=5), BeatEvent(9, heard_at=5.5), agenda=agenda)
    assert agenda.take(9) == [BeatEvent(9)]


def test_a_seek_on_a_beat_replaces_that_beat():
    start, seek = (TransportEvent(0, 120, State.PLAYING, run, heard_at=run) for run in (1, 2))
    agenda = agenda_of(start, BeatEvent(2, heard_at=1.999), CancelEvent(heard_at=2), seek)
    agenda_of(BeatEvent(0, heard_at=2), agenda=agenda)
    assert agenda.take(9) == [start, seek, BeatEvent(0)]


def test_a_game_that_took_an_event_early_is_told_of_its_cancel():
    agenda = agenda_of(BeatEvent(3, heard_at=1.2))
    assert agenda.take(1.25) == [BeatEvent(3)]
    agenda_of(CancelEvent(heard_at=1.1), BeatEvent(3, heard_at=1.15), agenda=agenda)
    assert agenda.take(1.25) == [CancelEvent(), BeatEvent(3)]


def test_unread_events_are_bounded_and_the_newest_kept():
    events = agenda_of(*(BeatEvent(beat, heard_at=beat) for beat in range(MAX_EVENTS + 10))).take(1e9)
    assert (len(events), events[0]) == (MAX_EVENTS, BeatEvent(10))


def test_of_two_equal_events_taken_early_only_the_later_is_voided():
    clicks = [SoundEvent("click", 0, 1, heard_at=at) for at in (1, 1.5)]
    agenda = agenda_of(*clicks)
    agenda.take(2)
    agenda_of(void(clicks[1]), CancelEvent(heard_at=1.2), clicks[1], agenda=agenda)
    assert agenda.take(1.3) == [CancelEvent()]
    agenda_of(void(clicks[1]), CancelEvent(heard_at=1.4), agenda=agenda)
    assert agenda.take(2) == []


def test_a_beat_sent_again_replaces_the_first_even_if_the_cancel_was_lost():
    (beat,) = agenda_of(BeatEvent(3, heard_at=1.2), BeatEvent(3, heard_at=1.1)).take(9)
    assert beat.heard_at == 1.1


def test_unread_beats_of_an_earlier_run_are_kept():
    start, seek = (TransportEvent(0, 60, State.PLAYING, run, heard_at=run) for run in (1, 2))
    events = [start, BeatEvent(0, heard_at=1), seek, BeatEvent(0, heard_at=2)]
    assert agenda_of(*events).take(9) == events


def test_only_the_sounds_that_the_server_names_are_void():
    lights, click, later = (SoundEvent(name, 0, 1, heard_at=at) for name, at in SOUNDS)
    agenda = agenda_of(lights, click, later, void(later), CancelEvent(heard_at=1))
    assert [(event.name, event.heard_at) for event in agenda.take(9)] == SOUNDS[:2]


def test_a_sound_that_was_heard_on_the_edge_of_two_cancels_comes_once():
    lights = SoundEvent("lights", 0, 1, heard_at=1)
    agenda = agenda_of(lights)
    assert agenda.take(1) == [lights]
    agenda_of(*[void(lights), CancelEvent(heard_at=1), lights] * 2, agenda=agenda)
    assert agenda.take(9) == []
