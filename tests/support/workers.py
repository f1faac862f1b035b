"""Work for a decoding worker, which must be able to import it."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Killed:
    """Ends its worker once for each file in a folder."""

    folder: Path

    def __call__(self, frames, _rate):
        for file in self.folder.iterdir():
            file.unlink()
            os._exit(1)
        yield frames
