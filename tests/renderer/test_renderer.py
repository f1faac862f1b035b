"""The core under pyo: what must change no sample, and what an edit or a fault may not disturb."""

import gc
import struct

import numpy as np
import pytest

from beatwell.commands.command import Context
from beatwell.engine.engine import Engine
from beatwell.renderer import core, ops, pyo_server
from beatwell.renderer.core import ffi, lib
from beatwell.renderer.samples import BLOCK
from beatwell.renderer.shared_memory import MessageRing
from support.core import headphones, move, play
from support.core import start as start_op
from support.listening import peak, rms
from support.rendering import RATE, cues_of, defaults, render

SCENE = """
    0.1 /play click
    0.2 /volume effects 0.5
    4 /beat/start 5
    4 /zones 2 sea
    4.3 /hunter 1 eye 3 1 1
    4.5 /volume pad 0.3
    4.7 /ping 3 7.5 12
    4.9 /flashlight 0
    5 /tension 1
    5.2 /volume master 3
    5.5 /beat/speed 0.7
    5.8 /death
    6.1 /reset
    6.2 /ambience/start
"""


def conduct_up_to(engine, cues, end, advance):
    rate = engine.conductor.clock.sample_rate
    while cues and round(cues[0].seconds * rate) < end:
        advance(round(cues[0].seconds * rate))
        cues.pop(0).command.perform(Context(engine.conductor, pytest.fail))
    advance(end)


@pytest.mark.parametrize(("rate", "step_frames"), [(22_050, 64), (48_000, 801), (96_000, 30_000)])
def test_the_cut_of_the_steps_changes_no_sample(rate, step_frames):
    chunks, cues = [], cues_of(SCENE, defaults())
    engine = Engine(defaults(), rate, 0, chunks.append)
    for end in (*range(step_frames, 7 * rate, step_frames), 7 * rate):
        conduct_up_to(engine, cues, end, engine.advance)
        engine.flush()
    engine.finish()
    assert np.array_equal(np.concatenate(chunks), render(SCENE, 7, rate=rate).master)


@pytest.mark.parametrize("buffer_frames", [64, 100, 256, 441, 4096])
def test_the_devices_buffer_changes_no_sample(buffer_frames):
    engine, cues = Engine(defaults(), RATE, 0, None), cues_of(SCENE, defaults())
    stream = ffi.new("BwStream *", {"core": engine.renderer.core, "device_channels": 2})
    buffers = np.empty((7 * RATE // buffer_frames, buffer_frames, 2), np.float32)
    for count, buffer in enumerate(buffers, 1):
        conduct_up_to(engine, cues, count * buffer_frames + BLOCK, engine.conductor.advance)
        stream.next_heard_at = 0  # or a slow machine would make a gap
        times = ffi.new("BwDeviceTimes *")
        lib.bw_device_callback(ffi.NULL, ffi.from_buffer(buffer), buffer_frames, times, 0, stream)
    played = buffers.reshape(-1, 2)[32:]  # the limiter's look-ahead
    assert np.array_equal(played, render(SCENE, 7).master[: len(played)])
    assert engine.counts.late == 0
    engine.renderer.close()


def moving_voices():
    """At rates from 1/4 to 4, through moving and steady low-passes, on speakers and then on headphones."""
    draw = np.random.default_rng(0).uniform

    def shape():
        cutoff_hz, width = [20_000, 3000, draw(100, 19_000)][int(draw(0, 3))], max(0, draw(-1, 1))
        return {"rate": 4 ** draw(-1, 1), "cutoff_hz": cutoff_hz, "width": width, "direction": draw(-1, 1, 3)}

    noise, sent = draw(-1, 1, (9000, 2)), headphones(0, 0) + headphones(3000, 1)
    for id in range(12):
        sent += start_op(noise if id % 2 else noise[:, 0], id, loop=(10, 9000), **shape())
        sent += b"".join(move(int(draw(0, 20_000)), 3000, id, **shape()) for _ in range(4))
    return play(noise, sent, 24_000, has_head=True)


@pytest.mark.skipif(not lib.bw_has_wide_vectors(), reason="this processor has no AVX2")
@pytest.mark.parametrize("heard", [lambda: render(SCENE, 7).channels, moving_voices], ids=["game", "voices"])
def test_wide_vectors_change_no_sample(monkeypatch, heard):
    wide = heard()
    for module in ("renderer", "plans", "chain"):
        monkeypatch.setattr(f"beatwell.renderer.{module}.lib", core.load("core"))
    assert wide.any() and np.array_equal(heard(), wide)


def test_ops_are_packed_as_the_core_reads_them():
    source, route = ops.source(1, 2, 3, 4, 5), ops.route(6, 7, [8, 9])
    packed = ops.start_voice(
        ops.START, 10, 11, 12, source, 13, 14, 15, 16, 17, 18, 22, 23, 24, 25, 26, 19, 20, 21, route, 1
    )
    op = ffi.from_buffer("BwOp *", packed)
    start = getattr(op, "as").start
    assert (start.shape.width, list(start.shape.direction)) == (23, [24, 25, 26])
    assert len(packed) == ffi.sizeof("BwOp")
    assert (op.id, op.frame, op.frames, start.clip.ready, start.release.frames) == (10, 11, 12, 5, 14)
    assert (start.shape.rate, start.shape.cutoff_hz, start.position, start.loop_to) == (15, 18, 19, 21)
    assert (start.send_bus, list(start.faders), start.shape.send, start.layer) == (
        7,
        [8, 9, -1, -1, -1, -1],
        22,
        1,
    )
    for name in (
        "START",
        "RELEASE",
        "CUT",
        "UNCUT",
        "MOVE",
        "RAMP",
        "DROP_RAMPS",
        "FORGET",
        "CLEAR",
    ):
        assert getattr(ops, name) == getattr(lib, f"BW_{name}")
    assert {name: getattr(lib, f"BW_{name.upper()}") for name in ops.CURVES} == ops.CURVES
    assert (BLOCK, ops.FADERS, struct.calcsize("=qiiddd")) == (
        lib.BW_BLOCK,
        lib.BW_FADERS,
        ffi.sizeof("BwReport"),
    )


def test_one_buffer_may_hold_more_ops_of_any_kinds_than_the_ring():
    chunks = []
    engine = Engine(defaults(), RATE, 0, chunks.append)
    engine.memory[:RATE] = 0.25
    start = start_op(engine.memory[:RATE], 7, pan=-1, bus=engine.conductor.faders.numbers.buses["effects"])
    moves = np.zeros(lib.BW_OP_RING + 100, ops.MOVE_ROW)
    for name, value in {
        "kind": ops.MOVE,
        "id": 7,
        "frame": 100,
        "rate": 1,
        "pan": -1,
        "cutoff_hz": 2e4,
    }.items():
        moves[name] = value
    moves["gain"][-1] = 0.5
    engine.send(start + moves.tobytes() + ops.plain(ops.CUT, 7, 200, 0))
    engine.advance(300)
    engine.finish()
    assert np.concatenate(chunks)[[50, 150, 250], 0].tolist() == [0.25, 0.125, 0]
    assert engine.counts.refused == 0


def test_a_nan_in_a_clip_costs_one_block_and_is_counted():
    chunks = []
    engine = Engine(defaults(), RATE, 0, chunks.append)
    engine.conductor.sounds.play("ping")
    engine.memory[np.flatnonzero(engine.memory)[1000]] = np.nan
    engine.advance(RATE)
    engine.finish()
    audio, clean = np.concatenate(chunks), render("0 /play ping", 1).master
    assert np.isfinite(audio).all() and engine.counts.refused > 0
    assert peak(audio, 0.03, 0.04) == pytest.approx(peak(clean, 0.03, 0.04), rel=0.1)
    assert rms(audio, 0.6) == pytest.approx(rms(clean, 0.6), rel=0.1)


def test_resets_and_engines_leave_no_pyo_objects_behind():
    def objects():
        gc.collect()
        return pyo_server.select_server(RATE, BLOCK).getNumberOfStreams()

    before = objects()
    render(["0 /ambience/start", *(f"{n / 100} /reset" for n in range(20))], 0.3)
    assert objects() <= before


def test_the_queue_wraps_refuses_when_full_and_waits_for_a_torn_entry():
    memory = memoryview(bytearray(16 + 200))
    queue = MessageRing(memory)
    for number in range(100):
        assert queue.put(("op", number)) and queue.put(number)
        assert list(queue.take()) == [("op", number), number]
    assert not queue.put(bytes(200))
    before = bytes(memory[16:])
    queue.put("whole")
    after, memory[16:] = bytes(memory[16:]), before
    assert list(queue.take()) == [] and not queue.is_done
    memory[16:] = after
    assert list(queue.take()) == ["whole"] and queue.is_done
