"""Loops: their seams, and what becomes of them out of earshot, past a voice limit, and through an edit."""

import numpy as np
import pytest

from support.listening import cut, peak, pitch_hz, rms
from support.rendering import RATE, project_of, render
from support.stepping import Caller, stepped_dispatcher
from support.tones import HZ, LEVEL, assert_no_click, hear, sine, tones


def test_a_loop_is_its_file_over_and_over():
    audio = hear(["0 /emitter/set a pan -1", "0 /emitter/play a hum"], 1).audio
    assert np.allclose(audio[:, 0], sine(HZ, 1), atol=1e-6)


@pytest.mark.parametrize("semitones", [-7.3, 0.4, 11])
def test_a_seam_adds_no_click_at_any_pitch(semitones):
    assert_no_click(hear([f"0 /play hum 1 0 {semitones}"], 0.6).audio)


def test_a_loop_between_two_times_plays_what_comes_before_them_once():
    audio = hear(["0 /play part 1 -1"], 2, more="  part: {file: samples/ramp.wav, loop: [0.25, 0.5]}").audio
    frames = np.concatenate([np.arange(12_000), np.tile(np.arange(12_000, 24_000), 7)])
    is_mended = (frames >= 12_000) & (frames < 12_240)  # a seam that would click is bridged in 5 ms
    assert np.allclose(audio[~is_mended, 0], frames[~is_mended] / RATE * LEVEL, atol=1e-6)


@pytest.mark.parametrize("loop", ["true", "[0.05, 0.2]"])
def test_a_synthesized_loop_has_no_seam(loop):
    layers = "[{tone: sine, hz: 333.3, level: 0.25, seconds: 0.3, sustain: 1}]"
    audio = render(
        "0 /play motor", 1.5, project=project_of(f"sounds: {{motor: {{loop: {loop}, layers: {layers}}}}}")
    )
    audio = audio.stem("effects")
    assert_no_click(audio)
    assert min(rms(audio, at, at + 0.012) for at in np.arange(0.02, 1.48, 0.004)) > 0.9 * LEVEL / np.sqrt(2)


def test_a_second_play_of_a_loop_with_no_emitter_goes_on_too():
    assert np.array_equal(hear(["0 /play hum", "0.1 /play hum"], 0.3).audio, hear(["0 /play hum"], 0.3).audio)


@pytest.mark.parametrize("change", ["0 /emitter/set a pan 0", "0.7 /emitter/set a semitones 5 0.6"])
def test_a_far_loop_comes_back_in_step(change):
    cues = ["0 /emitter/move a 0 1", "0 /emitter/play a ramp", change]
    away = hear([*cues, "0.3 /emitter/move a 0 50", "2.3 /emitter/move a 0 1"], 2.6).audio
    assert not cut(away, 0.33, 2.3).any()
    assert np.allclose(cut(away, 2.33), cut(hear(cues, 2.6).audio, 2.33), atol=1e-5)


def test_a_long_sound_that_began_out_of_earshot_joins_where_it_has_got_to():
    heard = hear(["0 /emitter/move a 0 50", "0 /emitter/play a beep", "0.3003 /emitter/move a 0 1"], 0.6)
    assert np.allclose(cut(heard.audio, 0.33), cut(hear(["0 /play beep"], 0.6).audio, 0.33), atol=1e-6)
    assert heard.times("beep") == [pytest.approx(0.3003, abs=1e-4)]


def test_far_loops_cost_no_voice():
    game = Caller(stepped_dispatcher(tones(more="server: {voices: 2}")))
    for id in range(1024):
        game("/emitter/move", id, 20 * id + 10, 0)
        game("/emitter/play", id, "hum")
    game("/play", "beep", 0.001)
    game.step(0.1)
    status = game.status()
    assert (status["sounds"], status["dropped"]) == ({"playing": 1025, "voices": 2}, 0)


def test_a_loop_that_gave_way_comes_back_in_step():
    cues = ["0 /emitter/play a ramp 0.5", "0.2 /play beep"]
    audio = hear(cues, 1, more="server: {voices: 1}").audio
    assert np.allclose(cut(audio, 0.22, 0.7), cut(hear(cues[1:], 1).audio, 0.22, 0.7), atol=1e-6)
    assert np.allclose(cut(audio, 0.85), cut(hear(cues[:1], 1).audio, 0.85), atol=1e-6)


def test_the_nearest_loops_have_the_voices():
    cues = [f"0 /emitter/move {id} {20 * id} 0" for id in range(2)]
    cues += [f"0 /emitter/play {id} hum 1 {12 * id}" for id in range(2)]
    audio = hear([*cues, "0.3 /listener 19 0"], 0.8, "voices: 1").audio
    assert [pitch_hz(audio, 0, 0.3), pitch_hz(audio, 0.5)] == pytest.approx([HZ, 2 * HZ], rel=0.001)


def test_equal_loops_do_not_take_turns_with_a_voice():
    heard = hear([f"{id / 100} /emitter/play {id} hum" for id in range(3)], 1, "voices: 1")
    assert rms(heard.audio, 0.1) == pytest.approx(LEVEL / np.sqrt(2), rel=0.001)
    assert len(heard.events("hum")) == 3


def test_a_saved_edit_is_heard_in_a_loop_and_one_that_is_gone_ends():
    def with_motor(hz):
        return project_of(
            f"sounds: {{motor: {{loop: true, layers: [{{tone: sine, hz: {hz}, seconds: 1, sustain: 1}}]}}}}"
        )

    game = Caller(stepped_dispatcher(with_motor(300)))
    game("/subscribe")
    game("/emitter/play", "a", "motor")
    game.step(0.3)
    game.dispatcher.reload(with_motor(400))
    game.step(0.3)
    game.dispatcher.reload(project_of(""))
    assert [address for address, _ in game.step(0.3)] == ["/event/emitter"]
    audio = np.concatenate(game.dispatcher.audio)
    assert [pitch_hz(audio, 0, 0.3), pitch_hz(audio, 0.35, 0.6)] == pytest.approx([300, 400], rel=0.002)
    assert not cut(audio, 0.65).any()
    assert_no_click(audio)


def test_a_render_with_no_length_gives_a_loop_one_turn():
    assert len(hear(["0 /play ramp"], None).master) == pytest.approx((1 + 2.8) * RATE, abs=0.02 * RATE)


@pytest.mark.parametrize("midi", [31, 60.0, 93])
def test_a_note_that_is_held_down_outlasts_its_clip_in_tune_and_with_no_seam(midi):
    organ = "{length: held, layers: [{tone: sine, level: 0.5, seconds: 0.4, attack: 0.01, sustain: 0.5}]}"
    cues = [f"0 /note organ {midi} 127", f"11 /note organ {midi} 0"]
    audio = hear(cues, 11.1, more=f"  organ: {organ}").audio
    assert pitch_hz(audio, 1, 11) == pytest.approx(440 * 2 ** ((midi - 69) / 12), rel=0.0005)
    levels = [peak(audio, at, at + 0.03) for at in np.arange(1, 10.9, 0.02)]
    assert levels == pytest.approx([levels[0]] * len(levels), rel=0.04) and levels[0] > 0.1
    assert_no_click(audio)
    assert not cut(audio, 11.04).any()


def test_ten_notes_of_the_pad_can_be_held_down_at_once():
    assert len(render([f"0 /note pad {48 + 3 * n} 60" for n in range(10)], 0.1).events("pad")) == 10


@pytest.mark.parametrize("play", ["/emitter/play a ramp 1 {}", "/play ramp 1 0 {}", "/play held"])
def test_a_looped_file_plays_at_the_very_rate_of_its_pitch(play):
    """A rate that was rounded to a cent would be 0.8 ms out by then."""
    more = "  held: {all: [{sound: ramp, semitones: -0.8447}]}\n"
    audio = hear([f"0 {play.format(-0.8447)}"], 3.01, more=more).audio
    assert np.hypot(*audio[3 * RATE]) / LEVEL == pytest.approx(3 * 2 ** (-0.8447 / 12) % 1, abs=2e-5)
