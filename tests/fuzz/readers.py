"""Coverage-guided fuzzing of what reads outside input. It is not part of the suite.

    pip install atheris
    cd tests && python -m fuzz.readers NAME -max_total_time=120

NAME is packets, cues, yaml, notes, midi, chunks or sounds, or a chart's format: sm, osu, chart or mid.
Anything but a refusal is a fault. Keep what it finds as a test.
"""

import io
import json
import logging
import shutil
import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["beatwell", "msdparser"]):
    from beatwell import DEFAULTS
    from beatwell.errors import Refusal
    from beatwell.packs import load_project
    from beatwell.project.charts import reading  # noqa: F401 - the server imports it only when needed
    from beatwell.project.files import Finder
    from beatwell.project.notation import read_notes
    from beatwell.project.song_reading import read_library_song, read_songs
    from beatwell.project.tracks import Track
    from beatwell.sources.file_headers import inspect, why_unread, with_mp3_header
    from beatwell.sources.lengths import length_of
    from beatwell.takes.cues import read_sheet
    from beatwell.time.meter import Meter, Signature
    from support import charts, songs, sound_files
    from support.commands import COMMANDS
    from support.rendering import defaults, write_project
    from support.servers import bundle, packet
    from support.stepping import Caller, stepped_dispatcher


class FaultsAreFatal(logging.Handler):
    def emit(self, record):
        if record.exc_info:
            raise record.exc_info[1]


def packets(_scratch):
    game = Caller(stepped_dispatcher())
    game.dispatcher.output.on_audio = game.dispatcher.conductor.events.on_sounded = None
    game.send = lambda _: None
    game.at_port = lambda _: game
    cases = json.loads((DEFAULTS / "tests/osc/packets.json").read_bytes())
    seeds = [bytes.fromhex(case.get("hex", "")) for case in cases]
    for command in COMMANDS.values():
        args = [
            [*defaults().names(a.kind), "x"][0] if a.kind else "/ping" if a.tag == "s" else 1.0
            for a in command.args
        ]
        seeds += [packet(command.address, *args), bundle(packet("/next/beat" + command.address, *args))]

    def one(data):
        if b"/step" not in data.lower():  # minutes of rendering, and no more coverage
            game.raw(data)
            game.step(0.002)

    return one, seeds


def reader_of(path, read, examples):
    def one(data):
        path.write_bytes(data)
        with suppress(Refusal):
            read()

    return one, [example.read_bytes() for example in examples]


def cues(scratch):
    one, seeds = reader_of(
        scratch / "a", lambda: read_sheet(scratch / "a", defaults()), DEFAULTS.glob("examples/**/*.cues")
    )
    return one, [
        *seeds,
        b"# beatwell journal version=1 seed=1 sample-rate=48000 project=a\n1 /at 4 /ping\n# end 2.000000\n",
    ]


def yaml(scratch):
    examples = [*DEFAULTS.glob("examples/**/*.yaml"), *DEFAULTS.glob("config/*.yaml")]
    return reader_of(write_project(scratch, "") / "patches/own.yaml", lambda: load_project(scratch), examples)


def notes(_scratch):
    meter = Meter.of({0: Signature(3, 4), 576: Signature(7, 8)})

    def one(data):
        with suppress(Refusal):
            read_notes(data.decode(errors="replace"), 0.5, meter)

    return one, [b"c4 - e4 . g#4 - | c4+e4+gb4 - - - . . | x.o.x-o |", b"x . o"]


def midi(scratch):
    """Through the whole loader, which turns the file into a tempo map, bars, names and notes."""
    project = songs.song_project(scratch, "midi: a.mid", {"a.mid": songs.midi_file()})
    marks = songs.track((0, songs.tempo(90)), (0, songs.meter(3, 4)), (3, songs.marker("A")))
    keys = songs.track(
        (0, songs.name("Keys")), (0, b"\xb0\x40\x7f"), *songs.note(0, 1, 60), (2, b"\xf0\x01\xf7")
    )

    def one(data):
        (scratch / "a.mid").write_bytes(data)
        list(read_songs(project.tracks, length_of, Finder(scratch)))

    return one, [songs.midi_file(marks, keys), songs.midi_file(keys, songs.chunk(b"Junk", b"1"), kind=0)]


def chart(files, scratch):
    """A song of the library, whose chart is the first of these files, through the whole loader."""
    name = f"songs/a/{next(iter(files))}"
    charts.write_song(scratch / "songs/a", files)
    seeds = [(scratch / name).read_bytes()]
    if name.endswith(".sm"):
        seeds.append(
            seeds[0] + b"#NOTEDATA:;#BPMS:0=90;#DELAYS:1=1;#FAKES:1=1;#LABELS:1=a;#NOTES:4[1]0 3L&10;"
        )

    def one(data):
        (scratch / name).write_bytes(data)
        file = (finder := Finder(scratch)).file(name)
        read_library_song(Track(chart=file), [file], length_of, finder)

    return one, seeds


def sound_examples(scratch):
    audio = sound_files.chirp(0.01)
    files = [sound_files.write(scratch / name, audio) for name in sound_files.FORMATS]
    return [*files, sound_files.write(scratch / "loop.wav", audio[:40], 8000, "pcm16.wav", loop=(5, 30))]


def chunks(scratch):
    """Beatwell's own readers of WAV and AIFF chunks, Ogg pages and MP3 headers."""

    def one(data):
        for read in (inspect, with_mp3_header, why_unread):
            with suppress(Refusal):
                read(io.BytesIO(data))

    return one, [file.read_bytes() for file in sound_examples(scratch)]


def sounds(scratch):
    """Through the whole decoder, as a loop."""

    def read():
        sound_files.imported(scratch / "a", loop=True)
        shutil.rmtree(scratch / "cache")

    return reader_of(scratch / "a", read, sound_examples(scratch))


if __name__ == "__main__":
    logging.getLogger().addHandler(FaultsAreFatal())
    readers = {"packets": packets, "cues": cues, "yaml": yaml, "notes": notes, "midi": midi}
    readers |= {"chunks": chunks, "sounds": sounds}
    readers |= {name: partial(chart, files) for name, (files, _) in charts.EACH_FORMAT.items()}
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as corpus:
        one, seeds = readers[sys.argv[1]](Path(scratch))
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([sys.argv[0], corpus, *sys.argv[2:]], one)
        atheris.Fuzz()
