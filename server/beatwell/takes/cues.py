"""Cue sheets: one command a line, after its time in seconds. A journal is one with a header and an end."""

import json
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from beatwell.commands.command import Command
from beatwell.commands.reading import read_command
from beatwell.commands.templates import Template, template_of
from beatwell.commands.typed import straightened, value_of, words_of
from beatwell.errors import Refusal, escaped_path, quoted
from beatwell.gc_tuning import few_collections
from beatwell.project.migrations import JOURNAL_VERSION, migrate_journal_comment
from beatwell.project.model import Project
from beatwell.takes.unready import WasUnready

MAX_SHEET_BYTES = 512 << 20
MAX_LINE_CHARACTERS = 131_072
"""Enough for a journal's longest /emitters/move."""
MAX_SECONDS = 24 * 3600
MAX_JOURNAL_SECONDS = 10 * 366 * MAX_SECONDS
"""A server may run for far longer than anyone would write a sheet for."""

_HEADER = "# beatwell journal"
_CHANNELS = "# channels"
_END = "# end"
_RELOADED = "# reloaded"
_INEXACT = "# inexact"
_INEXACT_CAUSES = {
    "gap": "a gap, as when the server is suspended or its renderer restarts, which is not replayed",
    "late": "late commands, which are replayed on time",
    "left-out": "sounds that were left out, because the clip cache was full or a file was not ready",
}
_INEXACT_OTHERWISE = "late commands or a restart, which are not replayed"
_OTHER_PROJECT = ". This journal was made with other patches or config: give its --project, as it was then"
_FILE = "# file"
_FILE_LINE = re.compile(rf'{_FILE} ([0-9a-f]{{32}}) ("(?:[ !#-\[\]-~]|\\["\\bfnrt]|\\u[0-9a-f]{{4}})*")')
_FIELDS = re.compile(r"version=\d+ seed=(-?\d{1,20}) sample-rate=(\d{1,6}) project=(\w*)")
_WHOLE = re.compile(r"0|[1-9][0-9]{0,14}")
_PLAIN_CUE = re.compile(r"(\d++\.?\d*) (/[a-z/]+(?: [a-z][\w./-]*)*)((?: -?\d++\.?\d*)*)\n", re.ASCII)
"""A time, an address with its names, and numbers."""
_PLAIN = re.compile(r"[\w/.+-]+")


class Cue(NamedTuple):
    seconds: float
    line: int
    command: Command


class JournalHeader(NamedTuple):
    seed: int
    sample_rate: int
    project: str
    """Its fingerprint, or empty if that is not known."""
    channels: int = 2

    def line(self) -> str:
        fields = f"seed={self.seed} sample-rate={self.sample_rate} project={self.project}"
        channels = f"{_CHANNELS} {self.channels}\n" if self.channels != 2 else ""
        return f"{_HEADER} version={JOURNAL_VERSION} {fields}\n{channels}"


@dataclass
class Sheet:
    cues: list[Cue] = field(default_factory=list)
    """In order of time, and of line within one time."""
    header: JournalHeader | None = None
    end_seconds: float | None = None
    warnings: list[str] = field(default_factory=list)
    files: dict[str, set[str]] = field(default_factory=dict)
    """For each sound file that a journal's take played: the hashes that its content had."""


def cue_line(seconds: float, words: Iterable[str | float]) -> str:
    # Six decimals are a fifth of a frame at 192 kHz, so the frame is read back exactly.
    return f"{seconds:.6f} {' '.join(map(_written, words))}\n"


def end_line(seconds: float) -> str:
    return f"{_END} {seconds:.6f}\n"


def reloaded_line(seconds: float) -> str:
    return f"{_RELOADED} {seconds:.6f}\n"


def file_line(content_hash: str, name: str) -> str:
    return f"{_FILE} {content_hash} {json.dumps(name)}\n"


def inexact_line(cause: str, seconds: float) -> str:
    return f"{_INEXACT} {cause} {seconds:.6f}\n"


def _written(word: str | float) -> str:
    if not isinstance(word, str):
        return repr(word)
    if not (isinstance(value_of(word), str) or _WHOLE.fullmatch(word)):
        word += " "  # a name such as nan or 007 must not be read back as a number
    return word if _PLAIN.fullmatch(word) else shlex.quote(word)


@few_collections()
def read_sheet(path: Path, project: Project) -> Sheet:
    sheet = Sheet()
    number = 0
    templates: dict[tuple[str, int], Template | None] = {}
    try:
        if path.stat().st_size > MAX_SHEET_BYTES:
            raise Refusal(f"larger than the limit of {MAX_SHEET_BYTES >> 20} MiB")
        with path.open(encoding="utf-8-sig", errors="surrogateescape") as stream:
            while line := stream.readline(MAX_LINE_CHARACTERS + 1):
                number += 1
                if len(line) > MAX_LINE_CHARACTERS or not (plain := _PLAIN_CUE.fullmatch(line)):
                    _read_line(sheet, line, number, project)
                    continue
                seconds, words = float(plain[1]), plain[3].split()
                fill = templates.get(key := (plain[2], len(words)))
                if fill and seconds <= MAX_SECONDS and (command := fill(list(map(float, words)))):
                    sheet.cues.append(Cue(seconds, number, command))
                elif (command := _read_line(sheet, line, number, project)) and key not in templates:
                    address, *names = plain[2].split()
                    templates[key] = template_of(command, address, len(names), list(map(float, words)))
    except OSError as error:
        raise Refusal(f"{escaped_path(path)}: {error.strerror}") from None
    except Refusal as refusal:
        hint = _OTHER_PROJECT if _is_of_another_project(sheet, project) else ""
        where = f"{escaped_path(path)}: line {number}" if number else escaped_path(path)
        raise Refusal(f"{where}: {refusal}{hint}") from None
    if _is_of_another_project(sheet, project):
        sheet.warnings.append("this journal was made with other patches or config, so it may sound different")
    elif sheet.header and sheet.header.project not in ("", project.origin.fingerprint):
        sheet.warnings.append("the built-in YAML has changed since this journal, so it may sound different")
    if sheet.header and sheet.end_seconds is None:
        sheet.warnings.append("this journal was cut short; it is played up to its last whole entry")
    sheet.cues.sort(key=lambda cue: cue.seconds)
    return sheet


def _is_of_another_project(sheet: Sheet, project: Project) -> bool:
    own_yaml = sheet.header.project.partition("_")[0] if sheet.header else ""
    return own_yaml not in ("", project.origin.fingerprint.partition("_")[0])


def _read_line(sheet: Sheet, line: str, number: int, project: Project) -> Command | None:
    if len(line) > MAX_LINE_CHARACTERS:
        raise Refusal(f"longer than the limit of {MAX_LINE_CHARACTERS:,} characters")
    text = line.strip()
    if text.startswith("#"):
        _read_comment(sheet, migrate_journal_comment(text), whole=line.endswith("\n"))
    elif text and (line.endswith("\n") or not sheet.header or sheet.end_seconds is not None):
        words = words_of(text if sheet.header else straightened(text))
        seconds = _seconds(words[0], MAX_JOURNAL_SECONDS if sheet.header else MAX_SECONDS)
        if len(words) < 2 or not words[1].startswith("/"):
            raise Refusal("expected an address after the time, as in `4.5 /ping 3`")
        command = read_command(words[1], [value_of(word) for word in words[2:]], project)
        if command and command.ordering == "step":
            raise Refusal(f"{command.address} has no place in a cue sheet, where each line has its own time")
        if command:
            sheet.cues.append(Cue(seconds, number, command))
        return command
    return None


def _seconds(word: str, most: int) -> float:
    seconds = value_of(word)
    if isinstance(seconds, str) or not 0 <= seconds <= most:
        raise Refusal(f"expected a time in seconds from 0 to {most:,}, such as 4.5, got {quoted(word)}")
    return seconds


def _read_comment(sheet: Sheet, text: str, whole: bool) -> None:
    if text.startswith(f"{_HEADER} version=") and not sheet.header:
        fields = text.removeprefix(_HEADER).strip()
        if (version := fields.split()[0].removeprefix("version=")) != str(JOURNAL_VERSION):
            raise Refusal(
                f"the journal has format version {quoted(version)}; this Beatwell reads 1 to "
                f"{JOURNAL_VERSION}, and a newer format needs a newer Beatwell"
            )
        if not (match := _FIELDS.fullmatch(fields)):
            raise Refusal("the journal's header is damaged")
        sheet.header = JournalHeader(int(match[1]), int(match[2]), match[3])
    elif sheet.header and (match := re.fullmatch(rf"{_CHANNELS} (\d{{1,3}})", text)):
        sheet.header = sheet.header._replace(channels=int(match[1]))
    elif sheet.header and re.fullmatch(rf"{_END} \d+\.\d{{6}}", text):
        sheet.end_seconds = _seconds(text.split()[-1], MAX_JOURNAL_SECONDS)
    elif sheet.header and (match := _FILE_LINE.fullmatch(text)):
        sheet.files.setdefault(json.loads(match[2]), set()).add(match[1])
    elif sheet.header and whole and (unready := WasUnready.read(text)):
        sheet.cues.append(Cue(-1.0, 0, unready))  # before all others
    elif sheet.header and text.startswith(f"{_INEXACT} "):
        sheet.warnings.append(f"the live take had {_INEXACT_CAUSES.get(text.split()[2], _INEXACT_OTHERWISE)}")
    elif sheet.header and whole and text.startswith(f"{_RELOADED} "):
        sheet.warnings.append(
            f"the project was edited at {quoted(value_of(text.split()[-1]))} s, which is not replayed"
        )
