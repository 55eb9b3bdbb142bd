"""The model file: a header, a table of named arrays, and the arrays. See docs/format.md."""

from __future__ import annotations

import mmap
import os
import struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from fastcws.files import Path

MAGIC = b"\x89fastcws"
VERSION = 1
ALIGNMENT = 64
FORMATS = "BbHhIiqf"
HEADER = struct.Struct("<8sIIQQ")  # magic, version, CRC-32 of all that follows, size, sections
CHECKED_FROM = 16
SECTION = struct.Struct("<23scQQ")  # name, format, offset, size


class ModelFileError(ValueError):
    """A file is not a model that this release can use."""


def _checksum(data: memoryview) -> int:
    import zlib

    return zlib.crc32(data[CHECKED_FROM:])


def to_bytes(sections: Mapping[str, memoryview]) -> bytearray:
    data = bytearray(HEADER.size + SECTION.size * len(sections))
    for index, (name, array) in enumerate(sections.items()):
        data += bytes(-len(data) % ALIGNMENT)
        entry = name.encode(), array.format.encode(), len(data), array.nbytes
        SECTION.pack_into(data, HEADER.size + SECTION.size * index, *entry)
        data += array
    HEADER.pack_into(data, 0, MAGIC, VERSION, 0, len(data), len(sections))
    struct.pack_into("<I", data, CHECKED_FROM - 4, _checksum(memoryview(data)))
    return data


def write(path: Path, sections: Mapping[str, memoryview]) -> None:
    from fastcws.files import write_atomically

    write_atomically(path, [to_bytes(sections)])


def read(path: Path, installed: bool = False) -> dict[str, memoryview]:
    """A file that was `installed` with our code is as sound as that, and is not read through."""
    with open(path, "rb") as file:
        # Windows cannot replace a mapped file, so there a model could not be saved over.
        if os.name == "nt" or not os.fstat(file.fileno()).st_size:
            return from_bytes(file.read())
        return _parse(memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)), installed)


def from_bytes(data: bytes | bytearray) -> dict[str, memoryview]:
    aligned = mmap.mmap(-1, len(data) or 1)
    aligned.write(data)
    return _parse(memoryview(aligned).toreadonly(), False)


def _parse(data: memoryview, installed: bool) -> dict[str, memoryview]:
    if data[: len(MAGIC)] != MAGIC:
        raise ValueError("it is not a fastcws model")
    if len(data) < HEADER.size:
        raise ValueError("it is truncated")
    _, version, checksum, size, count = HEADER.unpack_from(data)
    if version > VERSION:
        raise ValueError(f"it has the newer format {version}; upgrade fastcws")
    if size > len(data):
        raise ValueError(f"it is truncated: {len(data)} of {size} bytes")
    if version < 1 or size < len(data) or not (installed or _checksum(data) == checksum):
        raise ValueError("it is corrupt: the checksum does not match")
    table_end = HEADER.size + SECTION.size * count
    if table_end > size:
        raise ValueError("its table of sections is corrupt")
    sections = {}
    for name, code, offset, length in SECTION.iter_unpack(data[HEADER.size : table_end]):
        kind = code.decode("latin-1")
        if kind not in FORMATS or offset % ALIGNMENT or offset + length > size:
            raise ValueError("its table of sections is corrupt")
        if length % struct.calcsize(kind):
            raise ValueError("a section ends inside a number")
        sections[name.rstrip(b"\0").decode("ascii")] = data[offset : offset + length].cast(kind)
    return sections
