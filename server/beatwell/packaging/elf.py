"""Shrinks a Linux library to what the loader maps, which saves a third of a package.

`strip` will not do. It breaks NumPy's OpenBLAS, and leaves 12 MB of padding in pyo's libraries.
"""

import struct

_MAGIC = b"\x7fELF\x02\x01"
_X86_64 = 62
_PAGE = 4096
_PT_LOAD = 1
_SEGMENT = struct.Struct("<IIQQQQQQ")
"""A program header: type, flags, offset, address, physical address, file size, memory size, alignment."""


def compacted(library: bytes) -> bytes:
    """The same segments at the same addresses, without sections or gaps. Other files are unchanged."""
    if not library.startswith(_MAGIC) or struct.unpack_from("<H", library, 18)[0] != _X86_64:
        return library
    (table_at,), (count,) = struct.unpack_from("<Q", library, 32), struct.unpack_from("<H", library, 56)
    segments = [list(each) for each in _SEGMENT.iter_unpack(library[table_at:][: count * _SEGMENT.size])]
    result, moves = bytearray(), []
    for kind, _, offset, address, _, size, *_ in segments:
        if kind == _PT_LOAD:
            result += bytes((address - len(result)) % _PAGE)
            moves.append((offset, size, len(result) - offset))
            result += library[offset : offset + size]

    def moved(offset: int) -> int | None:
        return next((offset + by for start, size, by in moves if start <= offset < start + size), None)

    if moved(0) != 0 or (new_table_at := moved(table_at)) is None:
        return library
    shifts = (by for _, _, by in moves)
    for index, segment in enumerate(segments):
        if segment[0] == _PT_LOAD:
            segment[2], segment[7] = segment[2] + next(shifts), _PAGE
        else:
            segment[2] = moved(segment[2]) or 0
        _SEGMENT.pack_into(result, new_table_at + index * _SEGMENT.size, *segment)
    struct.pack_into("<QQ", result, 32, new_table_at, 0)  # the tables of segments, and of sections
    struct.pack_into("<HH", result, 60, 0, 0)
    return bytes(result)
