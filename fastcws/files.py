"""Reading text files and writing files safely."""

from __future__ import annotations

import codecs
import io
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import TypeAlias

    Path: TypeAlias = str | os.PathLike[str]

BLOCK_BYTES = 1 << 18
STANDARD_INPUT = "-"


def name_of(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else os.fspath(path)


def _open(path: Path) -> io.BufferedIOBase:
    if path == STANDARD_INPUT:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    if os.fspath(path).endswith(".gz"):
        import gzip

        return gzip.open(path)
    return open(path, "rb")


def read_blocks(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """A file's text as it arrives, without a BOM and with every line end as \\n."""
    import zlib

    try:
        "".encode(encoding)
    except LookupError:
        raise ValueError(f"unknown encoding: {encoding}") from None
    decoder = codecs.getincrementaldecoder(encoding)()
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    at_start, data = True, b"?"
    with _open(path) as file:
        while data:
            try:
                data = file.read1(BLOCK_BYTES)
                text = decoder.decode(data, final=not data)
            except UnicodeError as error:
                raise ValueError(
                    f"{name_of(path)} is not {encoding} text; name its encoding with --encoding "
                    "(encoding= in Python), such as gb18030, big5hkscs or utf-16"
                ) from error
            except (EOFError, OSError, zlib.error) as error:
                raise OSError(f"cannot read {name_of(path)}: {error}") from error
            if "\r" in text or newlines.getstate()[1]:  # it is slow even with nothing to do
                text = newlines.decode(text, final=not data)
            if text:
                yield text.removeprefix("\ufeff") if at_start else text
                at_start = False


def read_text(path: Path, encoding: str = "utf-8") -> str:
    return "".join(read_blocks(path, encoding))


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Lines without their ends."""
    pending: list[str] = []
    for block in read_blocks(path, encoding):
        *lines, rest = block.split("\n")
        if lines:
            lines[0] = "".join([*pending, lines[0]])
            pending.clear()
            yield from lines
        pending.append(rest)
    if last := "".join(pending):
        yield last


def write_atomically(
    path: Path, blocks: Iterable[bytes | bytearray], precious: bool = True
) -> None:
    """Readers see the old file or the whole new one, and a failure leaves the old one.

    This waits for the disk if the new file is `precious` or takes an old one's place.
    """
    if os.path.exists(path) and not os.path.isfile(path):  # a device or pipe must stay one
        with open(path, "wb") as stream:
            stream.writelines(blocks)
        return
    target = os.path.realpath(path)
    temporary = f"{target}.{os.urandom(6).hex()}.tmp"
    try:
        with open(temporary, "xb") as file:
            if os.path.exists(target):
                os.chmod(temporary, os.stat(target).st_mode)
            file.writelines(blocks)
            file.flush()
            if precious or os.path.exists(target):
                os.fsync(file.fileno())
        os.replace(temporary, target)
    except OSError as error:
        if error.filename == temporary:
            error.filename = os.fspath(path)
        raise
    finally:
        if os.path.exists(temporary):
            os.remove(temporary)
