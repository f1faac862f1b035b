"""`beatwell render`."""

import json
import math
from contextlib import ExitStack, closing
from pathlib import Path

import click

from beatwell.cli import options
from beatwell.cli.terminal import say, show_progress, warn
from beatwell.engine.engine import Engine
from beatwell.engine.events import Event
from beatwell.errors import Refusal, escaped_path
from beatwell.extras import require_extra
from beatwell.mix.channels import unheard_buses
from beatwell.mix.routing import STEMS
from beatwell.packs import load_project
from beatwell.renderer.samples import Samples
from beatwell.server.options import DEFAULT_SAMPLE_RATE
from beatwell.takes.cues import MAX_JOURNAL_SECONDS, JournalHeader, read_sheet
from beatwell.takes.drafts import check_outputs, drafting, open_output, wav_path
from beatwell.takes.offline import play_cues
from beatwell.takes.omissions import noting_omissions
from beatwell.takes.played_files import changed_files, warning_of_new_files
from beatwell.takes.recorder import event_line
from beatwell.takes.report import Report
from beatwell.takes.wav import WavWriter, most_frames, why_not_replaceable

_PROGRESS_AFTER_SECONDS = 20


@click.command()
@click.argument("sheet_path", metavar="SHEET", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("-o", "--out", type=options.FILE, required=True, help="The WAV to write.")
@click.option("--seconds", type=float, help="Length.  [default: to the last cue or last bar, and the tail]")
@click.option("--events", type=options.FILE, help="Write what sounded to this JSON Lines file.")
@click.option(
    "--report",
    "report_path",
    type=options.FILE,
    help="Write loudness, peaks and limiting, and what was left out or never played, to this JSON file.",
)
@click.option(
    "--stems",
    type=options.FOLDER,
    help="Write the four main stems to this folder, and each bus to buses/ in it.",
)
@click.option(
    "--plot",
    type=options.FILE,
    help="Draw waveform, spectrogram and events in this PNG. Needs the extra `plot`.",
)
@click.option(
    "--seed", type=options.SEEDS, metavar="N", help="For random choices.  [default: a journal's own, else 0]"
)
@click.option(
    "--sample-rate",
    type=options.SAMPLE_RATES,
    help=f"In Hz.  [default: a journal's own, else {DEFAULT_SAMPLE_RATE}]",
)
@click.option(
    "--channels",
    type=options.channel_count,
    metavar="N",
    help="Of the WAV.  [default: a journal's own, else 2]",
)
@options.force_option
@options.project_option
@options.bits_option
def render(
    sheet_path: Path,
    out: Path,
    seconds: float | None,
    events: Path | None,
    report_path: Path | None,
    stems: Path | None,
    plot: Path | None,
    seed: int | None,
    sample_rate: int | None,
    channels: int | None,
    force: bool,
    folder: Path | None,
    bits: int,
) -> None:
    """Play a cue sheet or a journal into a WAV, offline."""
    if seconds is not None and not 0 < seconds <= MAX_JOURNAL_SECONDS:
        raise click.BadParameter(
            f"expected more than 0 and at most {MAX_JOURNAL_SECONDS:,}", param_hint="--seconds"
        )
    project = load_project(folder)
    stem_paths = {wav_path(stems, bus): bus for bus in STEMS if stems}
    stem_paths |= {wav_path(stems / "buses", bus): bus for bus in project.buses if stems}
    paths = [path for path in (out, events, report_path, plot, *stem_paths) if path]

    def why_kept(path: Path) -> str | None:
        return why_not_replaceable(path) if path in stem_paths and not force else None

    check_outputs(paths, project, folder, sheet_path, why_kept)
    sheet = read_sheet(sheet_path, project)
    header = sheet.header or JournalHeader(seed=0, sample_rate=DEFAULT_SAMPLE_RATE, project="")
    seed = header.seed if seed is None else seed
    rate = sample_rate or options.SAMPLE_RATES(header.sample_rate)
    channels = channels or options.channel_count(header.channels)
    seconds = sheet.end_seconds if seconds is None else seconds
    at_least_seconds = (sheet.cues[-1].seconds if sheet.cues else 0) if seconds is None else seconds
    if (is_long := at_least_seconds * rate > most_frames(bits, channels)) and not sheet.header:
        raise Refusal(
            f"a WAV holds {most_frames(bits, channels) // rate:,} s at this rate; use --seconds, or --bits 16"
        )

    def warn_of_sheet(text: str) -> None:
        warn(f"{escaped_path(sheet_path)}: {text}")

    for warning in (*sheet.warnings, *changed_files(sheet.files, project)):
        warn_of_sheet(warning)
    for warning in unheard_buses(project, channels):
        warn(warning)

    if plot:
        require_extra("plot")
        from beatwell.takes.plot import Plot

        picture = Plot(plot, rate)
    with drafting(paths, {path.parent for path in stem_paths}) as drafts, ExitStack() as stack:
        log = stack.enter_context(open_output(drafts[events])) if events else None
        spans = {out: (0, channels)}
        for path, stem in stem_paths.items():
            spans[path] = (channels + 2 * list(project.buses).index(stem), 2)
        writers = [
            stack.enter_context(closing(WavWriter(drafts[path], rate, bits, is_long, count)))
            for path, (_, count) in spans.items()
        ]

        def write(audio: Samples) -> None:
            for (first, count), writer in zip(spans.values(), writers, strict=True):
                writer.write(audio[:, first : first + count])
            report.add_audio(audio)
            total = math.ceil(max(at_least_seconds, engine.bound_for / rate))
            if total > _PROGRESS_AFTER_SECONDS:
                show_progress("Rendering", min(engine.conductor.clock.frame // rate, total - 1), total, "s")

        def tell(event: Event) -> None:
            if log:
                log.write(event_line(event).encode())
            if plot:
                picture.add_event(event)

        engine = Engine(project, rate, seed, write, stems=bool(stems or report_path), channels=channels)
        report = Report(engine, is_whole=bool(report_path))
        engine.conductor.events.on_sounded = tell if events or plot else None
        engine.conductor.events.on_bar = picture.add_bar if plot else None
        recordings = stack.enter_context(closing(engine.conductor.recordings))
        if sheet.header:
            recordings.on_first_use = warning_of_new_files(sheet.files, warn_of_sheet)
        with noting_omissions() as omissions:
            play_cues(engine, sheet.cues, seconds, lambda line, text: omissions.add(f"line {line}: {text}"))
        # A journal replays what its server refused too, so only a bad file fails it.
        if omissions.texts and (not sheet.header or recordings.problems()):
            raise omissions.refusal(sheet_path)
        for text in omissions.texts:
            warn_of_sheet(text)
        stack.close()
        report.finish()
        if report_path:
            with open_output(drafts[report_path]) as file:
                file.write(f"{json.dumps(report.as_json(), indent=2)}\n".encode())
        if plot:
            picture.draw(drafts[out], drafts[plot])
    if (total := math.ceil(engine.conductor.clock.frame / rate)) > _PROGRESS_AFTER_SECONDS:
        show_progress("Rendering", total, total, "s")
    say(f"wrote {escaped_path(out)} ({engine.conductor.clock.frame / rate:.2f} s)")
    say(report.summary())
