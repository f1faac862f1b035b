"""How long a sound file lasts, which a track must know as soon as its project is read."""

from functools import lru_cache

from beatwell.errors import Refusal
from beatwell.project.files import FileLength, ProjectFile


@lru_cache(maxsize=1024)
def length_of(file: ProjectFile) -> FileLength:
    """From its header, or by decoding it if that does not say. Refuses with the cause alone."""
    from beatwell.sources.decoding import Decoder, open_file  # most projects need no decoder

    if file.stamp is None:
        raise Refusal("there is no such file")
    with open_file(file.path) as stream:
        decoder = Decoder(stream)
        loop = decoder.loop()
        frames = sum(map(len, decoder.blocks())) if decoder.frames is None else decoder.frames
    if not frames:
        raise Refusal("it is empty")
    rate = decoder.sample_rate
    first, end = (loop[0], min(loop[1], frames)) if loop else (0, frames)
    return FileLength(frames / rate, (first / rate, end / rate) if 0 < end - first < frames else None)
