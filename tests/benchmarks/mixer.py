"""What the mixer costs, in CPU time offline, and whether a live edit of it disturbs the sound."""

import gc
import tempfile
import time
from pathlib import Path

import soundfile

from beatwell.commands.command import Context
from beatwell.engine.engine import Engine
from beatwell.renderer.pyo_server import pyo
from beatwell.renderer.samples import BLOCK
from beatwell.takes.offline import play_cues
from benchmarks import released
from benchmarks.report import show
from support.mixing import roughness
from support.rendering import RATE, cues_of, project_of, write_project
from support.servers import Served

RUNS, SOUNDING_BUSES, SILENT_BUSES = 5, 32, 64
EDITS = 10
SCENE_SECONDS, FILTER_SECONDS = 60, 10
SCENE = [
    "0 /beat/start 5",
    "0 /ambience/start",
    *(f"{at} /ping 3 7" for at in range(0, SCENE_SECONDS, 2)),
    *(f"{at} /muffle {20_000 if at % 20 else 800} 2" for at in range(0, SCENE_SECONDS, 10)),
]
"""It passes every built-in bus and both reverbs, with the terrains, the pump and the muffle moving."""
FILTERS = "{effects: {low: {type: lowpass, hz: 3000}, high: {type: highpass, hz: 200}}}"


def cpu_seconds(work):
    gc.collect()  # or it would pay for the garbage of the run before it
    start = time.process_time()
    work()
    return time.process_time() - start


def buses(count):
    return "buses:\n" + "".join(f"  bus-{index}: {FILTERS}\n" for index in range(count))


def playing_seconds(project, sheet, seconds):
    """Without the building of the mix, which happens once."""
    engine, cues = Engine(project, RATE, 0, lambda _audio: None), cues_of(sheet, project)
    return cpu_seconds(lambda: play_cues(engine, cues, seconds, print))


def least_of_each(*works):
    """Taken in turns, so that a busy machine slows them alike."""
    return [min(times) for times in zip(*([work() for work in works] for _ in range(RUNS)), strict=True)]


def built_in():
    timed = f"(lambda start: (times_real_time({SCENE}), time.process_time() - start)[1])(time.process_time())"
    rounds = [released.both("offline", f"min({timed} for _ in range(3))") for _ in range(2)]
    ours, theirs = map(min, zip(*rounds, strict=True))
    return f"{ours / SCENE_SECONDS:.2%} of a core; 0.1.0 {theirs / SCENE_SECONDS:.2%}: {ours / theirs:.2f} ×"


def pyo_alone(can_move):
    """The filters on one server. A bus's own take their settings as signals, so that /set can move them."""
    server = pyo.Server(RATE, 1, BLOCK, duplex=0, audio="manual", verbosity=1)
    server.deactivateMidi()
    server.boot().start()
    source, setting = pyo.Noise(0.1), pyo.Sig if can_move else float
    low_hz, high_hz, q = setting(3000), setting(200), setting(0.707)
    filters = [pyo.Biquad(pyo.Biquad(source, low_hz, q), high_hz, q, 1) for _ in range(2 * SOUNDING_BUSES)]
    seconds = cpu_seconds(lambda: [server.process() for _ in range(FILTER_SECONDS * RATE // BLOCK)])
    del filters, source, low_hz, high_hz, q
    server.stop()
    return seconds


def sounding():
    noise = "loop: true, layers: [{noise: 1, level: 0.01, seconds: 0.2, sustain: 1}]"
    sounds = "".join(f"  noise-{index}: {{bus: bus-{index}, {noise}}}\n" for index in range(SOUNDING_BUSES))
    project = project_of(f"{buses(SOUNDING_BUSES)}sounds:\n{sounds}")
    sheet = [f"0 /play noise-{index}" for index in range(SOUNDING_BUSES)]
    ours, alone, fixed = least_of_each(
        lambda: playing_seconds(project, sheet, FILTER_SECONDS),
        lambda: pyo_alone(True),
        lambda: pyo_alone(False),
    )
    return (
        f"{ours / FILTER_SECONDS:.1%} of a core; the same pyo filters alone {alone / FILTER_SECONDS:.1%}: "
        f"{ours / alone:.2f} ×. Filters that cannot move take {fixed / FILTER_SECONDS:.1%}"
    )


def silent():
    """Two engines play the scene in turns of half a second, as a machine's speed drifts by more than 5%."""
    engines = [Engine(project_of(mix), RATE, 0, lambda _audio: None) for mix in ("", buses(SILENT_BUSES))]
    cues, totals = cues_of(SCENE, engines[0].conductor.project), [0.0, 0.0]
    gc.collect()
    for turn in range(2 * SCENE_SECONDS):
        for index in (turn % 2, 1 - turn % 2):
            engine, start = engines[index], time.process_time()
            for cue in cues:
                if cue.seconds == turn / 2:
                    cue.command.perform(Context(engine.conductor, print))
            engine.advance((turn + 1) * RATE // 2)
            totals[index] += time.process_time() - start
    for engine in engines:
        engine.finish()
    return f"{totals[1] / totals[0] - 1:+.1%}"


def live_edits():
    """Each edit gives 16 buses other effects while a tone plays through one of them."""

    def save(folder, edit):
        effect = ("{type: delay, seconds: 0.1, mix: 0}", "{type: eq, hz: 500}")[edit % 2]
        mix = "".join(f"  bus-{index}: {{effects: {{fx{edit}: {effect}}}}}\n" for index in range(16))
        hum = "{bus: bus-0, layers: [{sources: [{tone: sine, hz: 1000, level: 0.1}]}]}"
        write_project(folder, f"beds: {{hum: {hum}}}\nbuses:\n{mix}")

    with tempfile.TemporaryDirectory() as name:
        folder, recording = Path(name, "game"), Path(name, "take.wav")
        save(folder, 0)
        with Served("--output", "null", "--no-http", "--project", folder, "--record", recording) as server:
            server.send("/bed", "hum", 1.0)
            first = server.until(lambda status: status["frame"] > 2 * RATE)
            for edit in range(1, EDITS + 1):
                save(folder, edit)
                last = server.until(lambda status, edit=edit: status["reloads"] >= edit)
                time.sleep(0.5)
            counts = ", ".join(
                f"{server.status()[key] - first[key]} {key}" for key in ("xruns", "late", "restarts")
            )
        audio = soundfile.read(recording, start=first["frame"], stop=last["frame"])[0]
    return f"{counts}; the largest step in the tone is {roughness(audio, 1000):.2%} of it"


def measure():
    return [
        ("The built-in mix, with music and the cave", built_in(), "at most 1.1 ×"),
        (f"{SOUNDING_BUSES} sounding buses with two filters each", sounding(), "at most 2 ×"),
        (f"The built-in mix with {SILENT_BUSES} silent buses of two filters each", silent(), "under +5%"),
        (f"{EDITS} saved edits of 16 buses, live", live_edits(), "none late, and no click"),
    ]


if __name__ == "__main__":
    show(measure())
