"""Tempo maps, meters, sections and loops, on the transport."""

from fractions import Fraction
from itertools import pairwise

import pytest

from beatwell_client.stepped import SteppedClient
from support.listening import onset_frames, rms
from support.rendering import RATE, conduct, render
from support.songs import frames_near, seconds_at
from support.stepping import sent

TEMPO = {0: 90, 6: 120, 12: 73}
CLICKS = "parts: {a: {sound: tick, notes: x}}"
MAPPED = f"""tempo: {TEMPO}, meter: {{0: 3/4, 6: 7/8, 13: 4/4}}, bars: 6, {CLICKS},
    sections: {{intro: 0, verse: 6, chorus: 13}}"""
STEADY = f"bpm: 120, bars: 4, sections: {{intro: 0, verse: 4, chorus: 8}}, {CLICKS}"


def timed(game, seconds, step=0.05):
    """Each event, with the time at which it is heard in place of its delay."""
    events = []
    for count in range(1, round(seconds / step) + 1):
        for address, args in game.step(step):
            at = 0 if address in ("/event/section", "/event/sound") else -1
            events.append((address.removeprefix("/event/"), round(count * step + args.pop(at), 3), *args))
    return events


def beats(heard):
    return [event["beat"] for event in heard.events("a")]


@pytest.mark.parametrize("speed", [1, 1.37])
def test_notes_follow_the_tempo_map_times_the_speed(song, speed):
    audio = render(f"0 /beat/start song 0 {speed}", 15 / speed, project=song(MAPPED)).stem("music")
    seconds = [seconds_at(beat, TEMPO) / speed for beat in range(21)]
    assert frames_near(onset_frames(abs(audio) > 1e-5), seconds, RATE, within=0.5)


def test_the_polled_beat_has_no_jump_at_a_tempo_change(song, game_of):
    game = game_of(song(MAPPED))
    game("/beat/start", "song", 5)
    for step in range(1, 100):
        game.step(0.01)
        seconds = step / 100
        beat, bpm = (5 + 1.5 * seconds, 90) if seconds < 2 / 3 else (6 + 2 * (seconds - 2 / 3), 120)
        assert game.poll() == (pytest.approx(beat, abs=1e-5), bpm, 1, 1)


def test_events_give_bars_sections_tempos_and_the_end(song, game_of):
    game = game_of(song(MAPPED))
    game("/subscribe")
    game("/beat/start", "song", 2)
    events = timed(game, 14, step=0.01)

    def at(beat):
        return pytest.approx(float(seconds_at(beat, TEMPO) - seconds_at(2, TEMPO)), abs=0.011)

    bars = [(3, 1, 3), (6, 2, 3.5), (9.5, 3, 3.5), (13, 4, 4), (17, 5, 4)]
    assert [e[1:] for e in events if e[0] == "bar"] == [(at(beat), *rest) for beat, *rest in bars]
    assert [e[1:] for e in events if e[0] == "section"] == [(at(6), "verse"), (at(13), "chorus")]
    assert sent(game.inbox, "/event/section")[0] == [0, "intro"]
    assert [e[1:] for e in events if e[0] == "transport"] == [
        (at(6), 6, 0, 120, 1, 1),
        (at(12), 12, 0, 73, 1, 1),
        (at(21), 0, 0, 0, 0, 2),
    ]
    assert [e[1] for e in events if e[0] == "end"] == [at(21)]
    assert [e[2] for e in events if e[0] == "beat"] == list(range(3, 21))
    assert game.poll() == (0, 0, 0, 2)


@pytest.mark.parametrize(
    ("start", "wait", "beat"),
    [
        (1, "/next/bar", 3),
        (7, "/next/bar", Fraction(19, 2)),
        (-4, "/next/bar", -3),
        (1, "/next/bars 1", 3),
        (1, "/next/bars/2", 6),
        (4, "/next/bars 3", Fraction(19, 2)),
        (-4, "/next/bars 4", 0),
        (1, "/next/section", 6),
        (14, "/next/section", 21),
        (1, "/at Chorus", 13),
        (1, "/at/end", 21),
    ],
)
def test_launches_follow_the_meter_and_the_sections(song, start, wait, beat):
    heard = conduct(f"0 /beat/start song {start}\n0.1 {wait} /play drip", 15, project=song(MAPPED))
    seconds = seconds_at(beat + 6, {0: 90, 12: 120, 18: 73}) - seconds_at(start + 6, {0: 90, 12: 120, 18: 73})
    assert heard.frames("drip") == [round(seconds * RATE)]


def test_a_section_stands_for_its_beat_in_every_command(song, game_of):
    game = game_of(song(STEADY))
    game("/beat/start", "song", "verse")
    assert (game.poll()[0], game.status()["section"]) == (4, "verse")
    game("/beat/seek/chorus")
    assert game.poll()[0] == 8
    assert [args[0] for args in sent(game("/chart", "verse", "chorus"), "/chart/note")] == [4, 5, 6, 7]
    game("/zones", "chorus", "sea")
    assert game.status()["terrain"] == "sea"
    assert "did you mean chorus" in game.error("/beat/seek", "chorrus")
    assert "this track has none" in game.error("/beat/start", 1, "chorus")
    assert game.poll() == (8, 120, 1, 2)


def test_bpm_sets_the_tempo_at_the_present_beat(song, game_of):
    game = game_of(song(MAPPED))
    game("/beat/start", "song", 7)
    game("/beat/bpm", 60)
    assert (game.poll()[1], game.status()["speed"]) == (60, 0.5)


def test_a_loop_does_not_drift(song):
    project = song(f"tempo: {{0: 373, 2: 517}}, bars: 1, loop: [1, 3], {CLICKS}")
    lap = Fraction(60, 373) + Fraction(60, 517)
    heard = conduct("0 /beat/start song 1", float(300 * lap) - 0.01, project=project)
    seconds = [count * lap + at for count in range(300) for at in (0, Fraction(60, 373))]
    assert frames_near(heard.frames("a"), seconds, RATE, within=0.5)
    assert [event["run"] for event in heard.events("loop")] == list(range(2, 301))


def test_a_loop_of_a_generated_track_is_its_first_bar_over_and_over():
    heard = render("0 /beat/start 4\n0 /beat/loop 0 4", 4 * 1.875)
    laps = heard.stem("music").reshape(4, -1, 2)
    assert laps[3] == pytest.approx(laps[2], abs=1e-5)
    assert min(rms(laps[2], 0, 0.02), rms(laps[2], 1.85)) > 0.01


def test_a_held_note_is_let_go_at_the_end_of_a_loop_and_joined_at_its_start(song):
    project = song("bpm: 120, parts: {a: {sound: organ, notes: c4 - . e4 - - . .}}")
    audio = render("0 /beat/start song 1\n1.1 /beat/loop 1 4", 2.5, project=project).stem("music")
    assert rms(audio, 1.52, 1.98) == pytest.approx(rms(audio, 0.02, 0.48), rel=0.02)
    assert rms(audio, 2.02, 2.48) < 1e-5
    cleared = render("0 /beat/start song 1\n0 /beat/loop 1 4\n1.45 /beat/loop", 2.5, project=project)
    assert cleared.master == pytest.approx(
        render("0 /beat/start song 1", 2.5, project=project).master, abs=1e-6
    )


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        ("0.2 /next/section/beat/loop", [4, 5, 6, 7, 8, 9, 10, 11]),
        ("0.2 /next/section/beat/seek/chorus", [4, 5, 6, 7, 8, 9, 10, 11]),
        ("0.2 /next/section/beat/loop 8 10", [4, 5, 6, 7, 8, 9, 8, 9]),
        ("0.2 /beat/seek 3", [4, 3, 4, 5, 6, 7, 4, 5, 6]),
        ("0.2 /beat/loop 5 7\n1.2 /next/bar/beat/seek/0", [4, 5, 6, 0, 1, 2, 3, 4]),
        ("0.2 /at 8 /beat/pause\n3 /beat/resume", [4, 5, 6, 7, 4, 5]),
        ("1.9 /beat/loop", [4, 5, 6, 7, 8, 9, 10, 11]),
        ("1.2 /beat/loop 0 6", [4, 5, 6, 7, 8, 9, 10, 11]),
        ("2 /beat/speed 2", [4, 5, 6, 7] * 3),
    ],
)
def test_loops_are_left_moved_and_entered(song, sheet, expected):
    project = song(f"{STEADY}, loop: [verse, chorus]")
    assert beats(conduct(f"0 /beat/start song verse\n{sheet}", 3.99, project=project)) == expected


def test_what_waits_for_a_beat_past_the_loop_goes_on_waiting(song):
    sheet = "0 /beat/start song 4\n0 /beat/loop 4 6\n0 /at 7 /play drip\n0 /at 7 /fever 1\n3.2 /beat/loop"
    assert conduct(sheet, 6, project=song(STEADY)).times("drip") == [4.5]


def test_a_terrain_for_the_end_of_a_loop_is_played_into_once():
    heard = conduct("0 /beat/start 4\n0 /beat/loop 0 4\n0.1 /next/bar/terrain/sea", 7)
    assert (heard.times("sea"), heard.times("impact"), len(heard.events("tom"))) == ([1.875], [1.875], 4)


def test_a_bad_loop_changes_nothing(song, game_of):
    game = game_of(song(f"{STEADY}, loop: true"))
    assert "no music is playing" in game.error("/beat/loop", 0, 4)
    game("/beat/start", "song")
    assert "got beat 8 to 4" in game.error("/beat/loop", "chorus", "verse")
    assert "to: missing" in game.error("/beat/loop", 4)
    assert "before the track's end" in game.error("/beat/loop", 16, 20)
    assert game.status()["loop"] == [0, 16]


def test_a_render_plays_a_loop_through_once(song):
    heard = render("0 /beat/start song", project=song(f"{STEADY}, loop: [verse, chorus]"))
    assert beats(heard) == list(range(8))


def test_an_edit_of_the_tempo_goes_on_from_the_same_beat(song, game_of):
    game = game_of(song(STEADY))
    game("/beat/start", "song")
    game.step(1.1)
    game.dispatcher.reload(song(f"tempo: {{0: 60, 3: 240}}, bars: 1, {CLICKS}"))
    game.step(2)
    frames = [event["frame"] for event in game.dispatcher.log if event["name"] in ("a", "stop")]
    assert [(b - a) / RATE for a, b in pairwise(frames)] == pytest.approx([0.5, 0.5, 0.9, 0.25])


LANES = "bpm: 120, parts: {keys: {sound: tick, notes: c4 . d4 . . . . c4}, pads: {sound: tick, notes: . x}}"


def judged(game, *args):
    ((_, whole, fraction, error_ms, grade),) = sent(game("/hit/note", *args), "/judged")
    return whole + fraction, pytest.approx(error_ms, abs=0.05), grade


def test_a_hit_is_judged_by_part_and_pitch(song, game_of):
    game = game_of(song(LANES))
    game("/beat/start", "song")
    game.step(1.02)
    assert judged(game, "keys", 62) == (2, 20, "perfect")
    assert judged(game, "keys", 60) == (0, 1020, "miss")
    assert judged(game, "Keys", -1, 7, 0.07) == (2, -50, "miss")  # it has been hit
    assert judged(game, "Keys", -1, 7, 0.07, 0, 2) == (2, -50, "good")  # but not by this player
    assert judged(game, "pads", -1) == (3, -480, "miss")
    assert judged(game, "keys", 61) == (2, 20, "miss")
    assert "did you mean keys" in game.error("/hit/note", "kees", 60)


def test_a_hit_is_judged_across_the_turn_of_a_loop(song, game_of):
    game = game_of(song(f"{LANES}, loop: [2, 7]"))
    game("/beat/start", "song", 6)
    game.step(0.48)
    assert judged(game, "keys", -1) == (2, -20, "perfect")
    game.step(0.1)
    assert judged(game, "pads", -1) == (3, -420, "miss")
    assert judged(game, "keys", -1, 0, 0.1, 0, 2) == (2, -20, "perfect")  # as a second player


def test_a_hit_is_timed_through_a_tempo_change_and_just_past_the_end(song, game_of):
    game = game_of(song("tempo: {0: 60, 3.5: 600}, parts: {keys: {step: 1/4, notes: ...............x}}"))
    game("/beat/start", "song", 3)
    game.step(0.45)
    assert judged(game, "keys", -1) == (3.75, -75, "ok")
    game.step(0.15)
    assert game.poll()[2] == 0
    assert judged(game, "keys", -1, 0, 0, 0, 2) == (3.75, 75, "ok")  # as a second player
    game.step(0.3)
    assert "no music is playing" in game.error("/hit/note", "keys", -1)


def test_a_generated_track_is_judged_by_part_too(game):
    game("/beat/start", 5)
    game.step(2 * 60 / 136 + 0.01)
    assert judged(game, "kick", 36) == (2, 10, "perfect")


def test_a_stepped_client_counts_beats_and_ticks_through_tempo_changes_and_loops(song, tmp_path, serve):
    song(f"tempo: {{0: 60, 1.1: 200, 2.3: 90}}, bars: 1, loop: [0, 3], {CLICKS}")
    with SteppedClient(
        serve("--output", "stepped", "--no-http", "--project", tmp_path).server_port
    ) as client:
        client.start("song")
        client.sync()
        client.step_beats(61.2)
        assert (client.poll().beat, client.poll().run) == (pytest.approx(1.2, abs=1e-4), 21)
        ticks = list(client.ticks())
        client.step_beats(2.3)
        ticks += client.ticks()
        client.set_loop()
        client.step(3)
        ticks += client.ticks()
        assert ticks == [tick / 24 for tick in (*list(range(72)) * 21, *range(96))]
