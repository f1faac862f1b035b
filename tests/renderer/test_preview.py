"""A preview gives the audio that is still to be rendered, and leaves no trace."""

import numpy as np
import pytest

from beatwell.commands.command import Context
from beatwell.engine.engine import Engine
from beatwell.project.buses import Effect
from beatwell.renderer.pyo_server import DelayLayout, pyo, select_server
from support.mixing import through
from support.rendering import RATE, cues_of, render

EFFECTS = [
    *(f"{{type: {kind}, hz: 800}}" for kind in ("lowpass", "highpass", "bandpass")),
    "{type: eq, hz: 800, db: 9}",
    "{type: compressor, threshold_db: -35}",
    "{type: duck, key: key}",
    "{type: delay, seconds: 0.0503, feedback: 0.5}",
    "{type: drive}",
    "{type: chorus}",
    "{type: pump, part: kick}",
]
SHEET = """
0 /beat/start
0 /headphones 1
0 /ambience/start
0.0101 /play noise
0.0502 /play speech 4
0.0703 /emitter/move e 3 1
0.0703 /emitter/play e tone
0.0904 /emitter/move e -3 1
0.1105 /muffle 500 0.05
0.1506 /panic
0.1707 /play noise
0.2508 /reset
0.2509 /play noise
"""


def test_every_effect_is_tried():
    assert {each.split()[1].strip(",}") for each in EFFECTS} == Effect.types.keys()


@pytest.mark.parametrize("effects", [EFFECTS[:5], EFFECTS[5:]])
def test_previews_change_no_sample_and_foretell_the_take(effects):
    project, chunks, drafts = through(*effects), [], []
    expected = render(SHEET, 0.3, project=project).channels
    engine, cues = Engine(project, RATE, 0, chunks.append, stems=True), list(cues_of(SHEET, project))
    for frame in sorted({*range(7, len(expected), 251), *(round(cue.seconds * RATE) for cue in cues)}):
        engine.advance(frame)
        engine.flush()
        drafts.append((sum(map(len, chunks)), frame, engine.preview()))
        while cues and round(cues[0].seconds * RATE) == frame:
            cues.pop(0).command.perform(Context(engine.conductor, pytest.fail))
    engine.advance(len(expected))
    engine.finish()
    assert np.array_equal(np.concatenate(chunks), expected) and engine.counts.late == 0
    assert all(len(draft) == end - first for first, end, draft in drafts)
    exact = [np.array_equal(draft[:, 2:], expected[first:end, 2:]) for first, end, draft in drafts]
    assert exact.count(False) <= SHEET.count("\n")  # a command may change the block that it falls in


def test_the_line_of_pyos_delay_is_where_the_core_is_told():
    select_server(RATE, 64)
    source = pyo.Sig(0.25)
    delay = pyo.Delay(source, 0.01, 0, maxdelay=0.5)
    layout = DelayLayout.of(delay.getBaseObjects()[0])
    assert (layout.frames, layout.written_frame, bool(layout.line)) == (RATE // 2, 0, True)
