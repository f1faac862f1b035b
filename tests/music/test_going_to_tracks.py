"""/music, transition rules, playlists and tails, judged on the audio."""

import numpy as np
import pytest

from beatwell.errors import Refusal
from beatwell.takes.baking import bake_track
from support.listening import cut, decibels, last_frame, rms
from support.overlapping import overlapping, seconds_in_file, slope
from support.rendering import RATE, render
from support.songs import click_frames, frames_near, wav
from support.stepping import sent

FRAME = 1.01 / RATE
TRACKS = """
tracks:
  calm: {file: a.wav, bpm: 120, loop: true, bus: one, sections: {b: 6}}
  fight: {file: a.wav, bpm: 240, loop: true, bus: two, sections: {chorus: 4}}
  fill: {file: b.wav, bpm: 240, bars: 1, bus: three}
  boss one: {file: a.wav, bus: four}
"""


@pytest.fixture
def project(tmp_path):
    files = {"a.wav": slope(4), "b.wav": slope(1.5)}
    return lambda *rules, tracks=TRACKS: overlapping(
        tmp_path,
        tracks + "transitions:\n  " + ("\n  ".join(f"r{n}: {{{r}}}" for n, r in enumerate(rules)) or "{}"),
        files,
    )


def first_frame(audio):
    return np.flatnonzero(audio[:, 0])[0]


@pytest.mark.parametrize(
    ("at", "seconds"), [("now", 0.3), ("beat", 0.5), ("bar", 2), ("section", 3), ("end", 4)]
)
def test_each_at_is_on_its_frame(project, at, seconds):
    heard = render("0 /music calm\n0.3 /music fight", 4.5, project=project(f"at: {at}"))
    frame = round(seconds * RATE)
    assert heard.frames("start") == [0, frame]
    assert frame <= first_frame(heard.stem("two")) <= frame + 1
    assert seconds_in_file(heard.stem("two"), frame + 480) == pytest.approx(0.01, abs=FRAME)
    assert seconds_in_file(heard.stem("one"), frame - 1) == pytest.approx(seconds - 1 / RATE, abs=FRAME)
    assert not heard.stem("one")[frame + 240 :].any()


@pytest.mark.parametrize(("enter", "seconds"), [("start", 0), ("chorus", 1), ("same", 0.35), ("resume", 0.4)])
def test_each_enter_is_on_its_frame(project, enter, seconds):
    sheet = "0 /beat/start fight\n0.4 /beat/start calm\n1.1 /music fight"
    heard = render(sheet, 1.2, project=project(f"to: fight, enter: {enter}"))
    position = seconds_in_file(heard.stem("two"), round(1.11 * RATE))
    assert position == pytest.approx(seconds + 0.01, abs=FRAME)


def test_the_same_beat_of_a_shorter_track_goes_round_its_loop(project):
    heard = render("0 /beat/start fight 13\n0.25 /music calm", 0.3, project=project("enter: same"))
    assert seconds_in_file(heard.stem("one"), round(0.26 * RATE)) == pytest.approx(3.01, abs=FRAME)


def test_a_via_plays_once_in_between_while_the_game_sends_its_state_on_every_frame(project):
    sheet = ["0 /music calm", *(f"{0.3 + n / 60} /music fight" for n in range(200))]
    heard = render(sheet, 4, project=project("to: fight, at: bar, via: fill, enter: chorus"))
    assert heard.frames("start") == [0, 2 * RATE, 3 * RATE]
    assert seconds_in_file(heard.stem("three"), 3 * RATE - 1) == pytest.approx(1, abs=2 * FRAME)
    assert seconds_in_file(heard.stem("two"), 3 * RATE + 480) == pytest.approx(1.01, abs=FRAME)
    assert not heard.stem("three")[3 * RATE + 240 :].any()


def test_the_first_rule_that_fits_is_used(project):
    rules = project("from: fight, at: now", "from: [fill, Calm], to: 'boss *', at: bar", "at: beat")
    for track, seconds in (("boss_one", 2), ("fight", 0.5)):
        assert render(f"0 /music calm\n0.1 /music {track}", 2.1, project=rules).times("start") == [0, seconds]


@pytest.mark.parametrize(("rule", "at", "seconds"), [("now", "bar", 2), ("section", "beat", 3)])
def test_the_longer_wait_of_the_rule_and_the_command_is_taken(project, rule, at, seconds):
    heard = render(f"0 /music calm\n0.1 /music fight 1 {at}", 3.1, project=project(f"at: {rule}"))
    assert heard.times("start") == [0, seconds]


def test_a_game_that_names_a_playlist_on_every_frame_stays_on_it_and_a_new_request_goes_back(project):
    rules = project("at: now", tracks=TRACKS.replace("bars: 1,", "bars: 1, next: calm,"))
    heard = render([*(f"{n / 30} /music fill" for n in range(60)), "3 /music fill"], 3.5, project=rules)
    assert heard.times("start") == [0, 1, 3]


def test_naming_the_track_that_plays_only_calls_off_the_transition(project):
    rules = project("at: bar")
    plain = render("0 /music calm", 2.5, project=rules)
    changed = render("0 /music calm\n0.3 /music fight\n1 /music calm\n2 /music calm", 2.5, project=rules)
    assert np.array_equal(plain.master, changed.master)


def test_a_waiting_transition_outlasts_a_seek_and_a_pause_but_not_a_start_or_a_stop(project):
    def starts(more):
        return render(f"0 /music calm\n0.1 /music fight\n{more}", 3, project=project("at: bar")).times(
            "start"
        )

    assert starts("0.5 /beat/seek 7") == [0, 1]
    assert starts("0.5 /beat/pause\n1 /beat/resume") == [0, 2.5]
    assert starts("0.5 /beat/start calm 3") == [0, 0.5]
    assert starts("0.5 /beat/stop\n0.6 /music calm") == [0, 0.6]


def level_project(folder):
    """Each track holds a level of 0.25 on a bus of its own, so its gain can be read off."""
    tracks = (f"  {bus}: {{file: a.wav, loop: true, bus: {bus}}}\n" for bus in ("one", "two", "three"))
    return overlapping(folder, "tracks:\n" + "".join(tracks), {"a.wav": wav(np.full((RATE, 2), 0.25), RATE)})


def gains(heard):
    return np.stack([heard.stem(bus)[:, 0] * 4 for bus in ("one", "two", "three")])


@pytest.mark.parametrize(("more", "last", "end"), [
    ("", 1, 1.5), ("0.9 /music three 0.3", 2, 1.2), ("0.7 /music three 2\n0.8 /music two 0.5", 1, 1.3),
])  # fmt: skip
def test_a_crossfade_holds_its_power_and_ends_at_the_newest(tmp_path, more, last, end):
    heard = gains(render(f"0 /music one\n0.5 /music two\n{more}", 2, project=level_project(tmp_path)))
    if "music two" not in more:  # there one bus holds two plays of a level, which add up in phase
        assert np.abs(decibels(np.sqrt((heard**2).sum(axis=0)))).max() < 0.01
    assert np.abs(np.diff(heard)).max() < 2e-4
    assert heard[0, round(end * RATE) - 100] > 0
    assert np.allclose(heard[:, round(end * RATE) :].T, np.eye(3)[last], atol=1e-5)


def test_a_crossfade_takes_over_from_a_fade_out_with_no_jump(tmp_path):
    sheet = "0 /music one\n0.2 /bus/stop master 1\n0.7 /music two"
    heard = gains(render(sheet, 2, project=level_project(tmp_path)))
    assert np.abs(np.diff(heard)).max() < 2e-4
    assert heard[:2, round(1.2 * RATE)] == pytest.approx([0.5 * 0.5**0.5, 0.5**0.5], abs=1e-3)
    assert np.allclose(heard[:, -1], [0, 1, 0], atol=1e-5)


@pytest.mark.parametrize("ending", ["/beat/stop", "/panic", "/reset", "/bus/stop master"])
def test_an_ending_reaches_an_old_track_that_has_outlasted_the_new_one(project, ending):
    tracks = (
        TRACKS + "  ticks: {bpm: 600, bars: 1, loop: true, bus: one, parts: {a: {sound: tick, notes: x}}}\n"
    )
    heard = render(f"0 /music ticks\n0.1 /music fill 9\n1.55 {ending}", 2.5, project=project(tracks=tracks))
    assert cut(heard.stem("one"), 1.2, 1.55).any()
    assert not cut(heard.stem("one"), 1.6).any()


def test_a_pause_holds_a_crossfade(tmp_path):
    sheet = "0 /music one\n0.5 /music two\n1 /beat/pause\n2 /beat/resume"
    heard = gains(render(sheet, 3, project=level_project(tmp_path)))
    assert not heard[:, round(1.01 * RATE) : 2 * RATE].any()
    assert heard[:2, round(2.25 * RATE)] == pytest.approx(
        [np.cos(0.375 * np.pi), np.sin(0.375 * np.pi)], abs=1e-3
    )


def test_a_transition_in_a_pause_leaves_the_music_paused(tmp_path):
    sheet = "0 /music one\n0.5 /beat/pause\n0.6 /music two 0.5\n1 /beat/resume"
    heard = gains(render(sheet, 1.6, project=level_project(tmp_path)))
    assert not heard[:, round(0.51 * RATE) : RATE].any()
    assert heard[:2, round(1.25 * RATE)] == pytest.approx([0.5**0.5] * 2, abs=1e-3)


@pytest.mark.parametrize("ending", ["/beat/stop", "/panic", "/reset", "/bus/stop master"])
def test_an_ending_in_a_crossfade_leaves_nothing_and_the_next_start_is_at_full_level(tmp_path, ending):
    sheet = f"0 /music one\n0.1 /music two 5\n0.5 {ending}\n1 /beat/start three"
    heard = gains(render(sheet, 1.5, project=level_project(tmp_path)))
    assert heard.max() <= 1 + 1e-5
    assert not heard[:, round(0.54 * RATE) : RATE].any()
    assert np.allclose(heard[:, RATE + 2 :].T, [0, 0, 1], atol=1e-5)


def test_a_game_that_changes_its_mind_on_every_frame_ends_with_one_track(tmp_path):
    sheet = [f"{n / 60} /music {('one', 'two', 'three')[n % 3]}" for n in range(60)]
    heard = gains(render(sheet, 2.2, project=level_project(tmp_path)))
    assert np.abs(np.diff(heard)).max() < 2e-3
    assert np.allclose(heard[:, 2 * RATE :].T, [0, 0, 1], atol=1e-5)


def test_generated_and_written_tracks_crossfade_and_the_old_one_keeps_its_tempo(project):
    tracks = (
        "tracks:\n  ticks: {bpm: 100, bars: 1, loop: true, bus: one, parts: {a: {sound: tick, notes: x}}}\n"
    )
    heard = render("0 /music ticks\n2 /music 1 4\n7 /music ticks 1", 9, project=project(tracks=tracks))
    ticks = heard.stem("one")[: 7 * RATE, 0]
    levels = [np.abs(ticks[round(0.6 * n * RATE) :][:200]).max() for n in range(11)]
    expected = [np.cos(np.pi / 2 * np.clip((0.6 * n - 2) / 4, 0, 1)) for n in range(11)]
    assert np.array(levels) / levels[0] == pytest.approx(expected, abs=0.005)
    assert rms(heard.stem("music"), 2, 2.4) < 0.2 * rms(heard.stem("music"), 6, 7)
    assert max(heard.times("kick")) < 8


def test_the_poll_the_chart_and_the_events_follow_the_track_that_has_the_clock(project, game_of):
    game = game_of(project("at: bar, fade_seconds: 2"))
    game("/subscribe")
    game("/music", "calm")
    game.step(0.1)
    game("/music", "fight")
    assert game.status()["waiting"] == [{"beat": 4, "command": ["/music", "fight"]}]
    messages = game.step(2.9)
    assert [args[1] for args in sent(messages, "/event/track")] == ["fight"]
    beats = [args[0] for args in sent(messages, "/event/beat")]
    assert beats[-5:] == [0, 1, 2, 3, 4]
    assert game.poll() == (4, 240, 1, 2)
    assert (game.status()["track"], game.status()["waiting"]) == ("fight", [])
    game("/music", 1, 0)
    game.step(1.1)
    assert sent(game("/chart", 0, 4), "/chart/note")


def test_a_track_with_no_tempo_counts_seconds_and_ends_with_its_file(tmp_path, game_of):
    game = game_of(overlapping(tmp_path, "tracks: {wind: {file: a.wav}}", {"a.wav": slope(1.2345, 44_100)}))
    game("/beat/hold", 1)
    game("/beat/start", 1)
    game("/music", "wind", 0)
    game.step(1)
    assert game.poll()[:3] == (1, 60, 1)
    game.step(1)
    (stop,) = (event["frame"] for event in game.dispatcher.log if event["name"] == "stop")
    assert stop == round(round(1.2345 * 44_100) / 44_100 * RATE)


def test_a_playlist_has_no_gap_and_draws_from_its_list(tmp_path):
    noise = np.random.default_rng(0).uniform(-0.2, 0.2, (3, 4801, 2)).astype(np.float32)
    text = (
        "tracks:\n  a: {file: a.wav, next: [b, c]}\n  b: {file: b.wav, next: a}\n  c: {file: c.wav, next: a}"
    )
    project = overlapping(
        tmp_path, text, {f"{name}.wav": wav(noise[n], RATE) for n, name in enumerate("abc")}
    )
    orders = []
    for seed in (0, 0, 1):
        heard = render("0 /music a", 20 * 4801 / RATE, project=project, seed=seed)
        order = ["abc".index(event["sound"][0]) for event in heard.events("song")]
        assert np.allclose(heard.master, np.concatenate(noise[order]), atol=1e-5)
        assert (set(order[::2]), set(order[1::2])) == ({0}, {1, 2})
        orders.append(order)
    assert orders[0] == orders[1] != orders[2]


def test_a_render_with_no_length_plays_a_playlist_once_and_a_bake_only_its_track(project):
    tracks = "tracks:\n  a: {file: b.wav, next: b}\n  b: {file: a.wav, next: a}\n"
    assert render("0 /music a", project=project(tracks=tracks)).times("stop") == [5.5]
    chunks = []
    bake_track(project(tracks=tracks), "a", RATE, chunks.append)
    assert last_frame(np.concatenate(chunks)) == pytest.approx(1.5 * RATE, abs=240)


def test_a_generated_track_with_a_next_ends_and_a_written_one_rings_on_over_its_next(project):
    tracks = """tracks:
  sunrise hop: {bars: 1, next: short}
  short: {bpm: 240, bars: 1, next: fill, bus: one, parts: {a: {sound: ping, notes: . . . x}}}
  fill: {file: b.wav, bus: two}
"""
    heard = render("0 /music 1", 5, project=project(tracks=tracks))
    _, second, third = heard.frames("start")
    assert second == round(240 / heard.events("start")[0]["bpm"] * RATE)
    assert third - second == RATE
    alone = render("0 /music short", 2, project=project(tracks=tracks.replace(" next: fill,", "")))
    assert alone.stem("one")[RATE + 1000 :].any()
    assert np.allclose(heard.stem("one")[second:][: 2 * RATE], alone.stem("one"), atol=1e-6)


TAILED = TRACKS.replace("bars: 1,", "bars: 1, tail: true,")


def test_a_tail_rings_on_over_what_follows(project):
    heard = render("0 /music calm\n0.1 /music fight", 4, project=project("at: bar, via: fill", tracks=TAILED))
    assert seconds_in_file(heard.stem("three"), round(3.4 * RATE)) == pytest.approx(1.4, abs=FRAME)
    assert seconds_in_file(heard.stem("two"), round(3.4 * RATE)) == pytest.approx(0.4, abs=FRAME)
    assert 3.5 * RATE - 1 <= last_frame(heard.stem("three")) <= 3.505 * RATE


@pytest.mark.parametrize("bars", ["bars: 1,", ""])
def test_a_tail_rings_on_over_the_next_lap_of_a_loop(tmp_path, bars):
    noise = np.random.default_rng(0).uniform(-0.2, 0.2, (round(1.3 * RATE), 2)).astype(np.float32)
    noise[-2000:] = 0
    text = f"tracks: {{a: {{file: a.wav, bpm: 240, {bars} loop: true, tail: true}}}}"
    audio = render("0 /music a", 3, project=overlapping(tmp_path, text, {"a.wav": wav(noise, RATE)})).master
    expected = sum(np.pad(noise, ((lap * RATE, 3 * RATE), (0, 0)))[: 3 * RATE] for lap in range(3))
    assert np.allclose(audio, expected, atol=1e-5)


def test_a_tail_rings_past_the_end_of_the_music_and_is_in_a_render(project):
    heard = render("0 /music fill", project=project(tracks=TAILED))
    assert heard.times("stop") == [1]
    assert seconds_in_file(heard.stem("three"), round(1.49 * RATE)) == pytest.approx(1.49, abs=FRAME)


@pytest.mark.parametrize("ending", ["/beat/stop", "/bus/stop three", "/panic"])
@pytest.mark.parametrize("then", ["", "next: calm,"])
def test_an_ending_cuts_a_tail(project, ending, then):
    tracks = TAILED.replace("tail: true,", f"tail: true, {then}")
    heard = render(f"0 /music fill\n1.1 {ending}", 1.5, project=project(tracks=tracks))
    assert cut(heard.stem("three"), 1.05, 1.1).all()
    assert not cut(heard.stem("three"), 1.13).any()


def test_a_pause_holds_a_tail(project):
    tracks = TAILED.replace("tail: true,", "tail: true, next: calm,")
    heard = render("0 /music fill\n1.1 /beat/pause\n2 /beat/resume", 2.5, project=project(tracks=tracks))
    assert not cut(heard.master, 1.12, 2).any()
    assert seconds_in_file(heard.stem("three"), round(2.1 * RATE)) == pytest.approx(1.2, abs=FRAME)


def test_the_speed_carries_on_through_a_transition(project):
    tracks = "tracks:\n" + "".join(
        f"  {name}: {{bpm: {bpm}, bars: 1, loop: true, parts: {{a: {{sound: tick, notes: x}}}}}}\n"
        for name, bpm in (("a", 120), ("b", 150))
    )
    heard = render("0 /beat/start a 0 2\n0.1 /music b", 1.5, project=project("at: bar", tracks=tracks))
    assert frames_near(click_frames(heard.stem("music")), [0, 0.25, 0.5, 0.75, 1, 1.2, 1.4], RATE, 3)


@pytest.mark.parametrize(("rule", "key", "text"), [
    ("from: clam", "from", "unknown track 'clam' (did you mean calm?)"),
    ("to: [calm, 'x*']", "to[1]", "no track matches"),
    ("via: nothing", "via", "unknown track"),
    ("via: calm", "via", "never ends"),
    ("via: sunrise hop", "via", "never ends"),
    ("to: fight, enter: chorsu", "enter", "did you mean chorus"),
    ("to: [fight, calm], enter: chorus", "enter", "of the track calm"),
    ("at: soon", "at", "expected"),
    ("fade_seconds: -1", "fade_seconds", "at least 0"),
])  # fmt: skip
def test_a_bad_rule_is_refused_with_its_file_and_line(project, rule, key, text):
    with pytest.raises(Refusal) as refusal:
        project(rule)
    assert f"own.yaml:11: transitions.r0.{key}: " in str(refusal.value)
    assert text in str(refusal.value).replace('"', "'")


def test_a_rule_may_name_a_song_of_the_library(project, tmp_path):
    (song := tmp_path / "songs" / "Big Hit").mkdir(parents=True)
    (song / "a.wav").write_bytes(slope(2))
    chart = "#MUSIC:a.wav;#OFFSET:0;#BPMS:0=120;#NOTES:dance-single::Hard:1::\n1000\n0000\n0000\n0000\n;"
    (song / "a.sm").write_text(chart)
    heard = render("0 /music calm\n0.1 /music big-hit", 2.1, project=project("to: big hit, at: bar"))
    assert heard.times("start") == [0, 2]


def test_an_unknown_next_is_refused(project):
    with pytest.raises(Refusal, match=r"own.yaml:5: tracks.a.next.*unknown track"):
        project(tracks="tracks:\n  a: {file: a.wav, next: b}\n")


def test_an_edit_that_removes_a_waiting_or_a_fading_track_is_survived(project, game_of):
    game = game_of(project("to: fill, at: bar"))
    for track in ("calm", "fight", "fill"):
        game("/music", track)
        game.step(0.1)
    game.dispatcher.reload(
        project(tracks="tracks:\n  fight: {file: a.wav, bpm: 240, loop: true, bus: two}\n")
    )
    game.step(2)
    assert (game.status()["track"], game.status()["waiting"]) == ("fight", [])
    assert seconds_in_file(np.concatenate(game.dispatcher.audio), 2 * RATE) == pytest.approx(1.9, abs=FRAME)
