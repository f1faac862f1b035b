import numpy as np
import pytest

from beatwell.commands.command import Context
from beatwell.engine.engine import Engine
from beatwell.renderer import pyo_server as studio
from beatwell.renderer.limiter import CEILING, Limiter
from beatwell.renderer.link import Queue
from beatwell.renderer.ops import Drop, GraphSpec, Reset, Voice
from beatwell.renderer.renderer import Renderer
from beatwell.renderer.samples import BLOCK
from support.rendering import RATE, cues_of, defaults, render


@pytest.fixture
def rig():
    """A renderer whose one clip is a slow ramp, a way to play it hard left, and the effects stem's left."""
    memory = np.zeros(6000, np.float32)
    memory[BLOCK : BLOCK + 4000] = np.arange(1, 4001) / 8000
    renderer = Renderer(GraphSpec.of(defaults()), memory, RATE, stems=True)

    def play(id, start, faders=()):
        renderer.send(
            Voice(id, ("effects", "cave"), BLOCK, start, start, start + 4000, (1, 0, 0, 0), (), faders)
        )

    def blocks(count):
        out = np.empty((count, BLOCK, renderer.channels), np.float32)
        for block in out:
            renderer.render(block)
        return out.reshape(-1, renderer.channels)

    yield renderer, memory, play, blocks
    renderer.close()


def test_a_late_voice_keeps_its_frame_joins_mid_clip_and_is_counted(rig):
    renderer, _, play, blocks = rig
    blocks(2)
    play(0, start=412)
    assert blocks(1)[0, 4] == pytest.approx(101 / 8000, rel=1e-4)
    assert renderer.late == 1


@pytest.mark.parametrize("skipped", [2, 12])
def test_a_voice_that_starts_in_skipped_blocks_joins_mid_clip(rig, skipped):
    renderer, _, play, blocks = rig
    play(0, start=0)
    blocks(2)
    play(1, start=3 * BLOCK)
    renderer.frame += skipped * BLOCK
    first, second = renderer.frame + 1, renderer.frame + 1 - 3 * BLOCK
    assert blocks(1)[0, 4] == pytest.approx((first + second) / 8000, rel=1e-4)


def test_a_note_cancelled_too_late_fades_out(rig):
    renderer, _, play, blocks = rig
    play(0, start=0, faders=("volume/pad",))
    blocks(2)
    renderer.send(Drop(0))
    left = blocks(2)[:, 4]
    assert left[0] > left[120] > 0 == left[240:].max()


def test_a_nan_costs_one_block_and_the_sound_comes_back(rig):
    _, memory, play, blocks = rig
    memory[BLOCK + 300] = np.nan
    play(0, start=0)
    master = blocks(4)[:, 0]
    assert np.isfinite(master).all()
    assert not master[BLOCK : 2 * BLOCK].any()
    assert master[-1] == pytest.approx(4 * BLOCK / 8000, rel=0.01)


@pytest.mark.parametrize("rate", [22_050, 48_000, 96_000])
def test_how_many_blocks_are_rendered_at_once_changes_no_sample(rate):
    sheet = """
        0.1 /play click
        0.2 /volume effects 0.5
        4 /beat/start 5
        4 /zones 2 sea
        4.3 /hunter 1 eye 3 1 1
        4.5 /volume pad 0.3
        4.7 /ping 3 7.5 12
        4.9 /flashlight 0
        5 /tension 1
        5.2 /volume master 2
        5.5 /beat/speed 1.3
        5.8 /death
        6.1 /reset
        6.2 /ambience/start
    """
    chunks = []
    engine = Engine(defaults(), rate, 0, chunks.append)
    cues = cues_of(sheet, defaults())
    for end in range(BLOCK, 7 * rate, BLOCK):
        while cues and round(cues[0].seconds * rate) < end:
            engine.advance(round(cues[0].seconds * rate))
            cues.pop(0).command.perform(Context(engine.conductor, pytest.fail))
        engine.advance(end)
        engine.flush()
    engine.finish()
    assert {len(chunk) for chunk in chunks} == {BLOCK}
    assert np.array_equal(np.concatenate(chunks), render(sheet, 7, rate=rate).master[:end])


def test_resets_use_pyos_servers_again(rig):
    renderer, _, _, blocks = rig
    servers = set()
    for _ in range(6):
        renderer.send(Reset(renderer.frame, GraphSpec.of(defaults())))
        blocks(1)
        servers |= {id(server) for server in studio._idle_servers[RATE, BLOCK, renderer.channels]}
    assert 1 <= len(servers) <= len(studio._idle_servers[RATE, BLOCK, renderer.channels]) + 1


def test_the_limiter_holds_an_impulse_with_no_delay_and_lets_go():
    limiter = Limiter(RATE)
    audio = np.full((80, BLOCK, 2), 0.1, np.float32)
    audio[0, 100, 0] = 4
    for block in audio:
        limiter.apply(block)
    left, right = audio.reshape(-1, 2).T
    assert left[100] == pytest.approx(CEILING)
    assert left[99] == right[-1] == np.float32(0.1)
    assert right[100] == pytest.approx(0.1 * CEILING / 4)
    assert (np.diff(right[100:]) >= 0).all()


def test_the_queue_wraps_refuses_when_full_and_waits_for_a_torn_entry():
    memory = memoryview(bytearray(16 + 200))
    queue = Queue(memory)
    for number in range(100):
        assert queue.put(("op", number)) and queue.put(number)
        assert list(queue.take()) == [("op", number), number]
    assert not queue.put(bytes(200))
    before = bytes(memory[16:])
    queue.put("whole")
    after, memory[16:] = bytes(memory[16:]), before
    assert list(queue.take()) == []
    memory[16:] = after
    assert list(queue.take()) == ["whole"]
