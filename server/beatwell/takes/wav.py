"""WAV files that are whole after every write, so that a kill loses only what was not yet written."""

import errno
import math
from contextlib import suppress
from pathlib import Path

import soundfile

from beatwell.renderer.samples import Samples

SUBTYPES = {32: "FLOAT", 24: "PCM_24", 16: "PCM_16"}

_SOFTWARE = "Beatwell"
_MOST_BYTES = (1 << 32) - 4096
_UPDATE_HEADER_AUTO, _ADD_PEAK_CHUNK = 0x1061, 0x1050


def most_frames(bits: int, channels: int = 2) -> int:
    return _MOST_BYTES // (channels * bits // 8)


def why_not_replaceable(path: Path) -> str | None:
    """For a WAV whose name a command chose. It replaces only what an earlier command wrote."""
    with suppress(soundfile.SoundFileError), path.open("rb") as file, soundfile.SoundFile(file) as sound:
        if sound.software.startswith(_SOFTWARE):
            return None
    return "is not marked as written by Beatwell. Choose another folder, or replace it with --force"


class WavWriter:
    """Writes a WAV. Every failure is an OSError that names the file."""

    def __init__(
        self, path: Path, sample_rate: int, bits: int = 32, is_long: bool = False, channels: int = 2
    ) -> None:
        """`is_long` makes the file RF64: a WAV with no limit on its size, which fewer programs read."""
        self._room = math.inf if is_long else most_frames(bits, channels)
        self._file = path.open("wb", buffering=0)
        container = "RF64" if is_long else "WAV"
        try:
            self._sound = soundfile.SoundFile(
                self._file.fileno(),
                "w",
                sample_rate,
                channels,
                SUBTYPES[bits],
                format=container,
                closefd=False,
            )
        except soundfile.SoundFileError as error:
            self._file.close()
            raise OSError(errno.EIO, f"cannot be written; is the disk full? ({error})", str(path)) from None
        self._sound.software = _SOFTWARE
        # soundfile has no public way to set these. The peak chunk holds a date, which would make two
        # renders of the same samples differ.
        for command, on in ((_ADD_PEAK_CHUNK, 0), (_UPDATE_HEADER_AUTO, 1)):
            soundfile._snd.sf_command(self._sound._file, command, soundfile._ffi.NULL, on)

    def write(self, audio: Samples) -> None:
        self._room -= len(audio)
        if self._room < 0:
            raise OSError(errno.EFBIG, "it has reached the 4 GiB that a WAV can hold", self._file.name)
        try:
            self._sound.write(audio)
        except (soundfile.SoundFileError, AssertionError):  # soundfile asserts that a write was whole
            raise OSError(errno.ENOSPC, "a write failed; is the disk full?", self._file.name) from None

    def take_back(self, frames: int) -> None:
        """The next write replaces so many of the last frames. Until then they stay in the file."""
        self._room += frames
        self._sound.seek(-frames, soundfile.SEEK_CUR)

    def close(self) -> None:
        with self._file:
            self._sound.close()
