"""Lines of text to lines of separated words in UTF-8, with no Python object for any word."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memchr

from fastcws._buffer cimport Buffer, release, reserve
from fastcws._engine cimport (
    Engine,
    Text,
    Workspace,
    borrow,
    character,
    give_back,
    slice_of,
    text_of,
)


cdef extern from "Python.h":
    bint is_space "Py_UNICODE_ISSPACE"(Py_UCS4 c) nogil


cdef inline uint8_t* encode(uint32_t c, uint8_t* out) noexcept nogil:
    if 0x800 <= c < 0x10000:
        out[0], out[1], out[2] = 0xE0 | c >> 12, 0x80 | c >> 6 & 63, 0x80 | c & 63
        return out + 3
    if c < 0x80:
        out[0] = c
        return out + 1
    if c < 0x800:
        out[0], out[1] = 0xC0 | c >> 6, 0x80 | c & 63
        return out + 2
    out[0], out[1] = 0xF0 | c >> 18, 0x80 | c >> 12 & 63
    out[2], out[3] = 0x80 | c >> 6 & 63, 0x80 | c & 63
    return out + 4


cdef inline Py_ssize_t line_end(Text text, Py_ssize_t i) noexcept nogil:
    """memchr is several times faster than a loop, but also stops inside wide characters."""
    cdef const char* data = <const char*>text.data
    cdef const char* found
    while i < text.length:
        found = <const char*>memchr(data + i * text.width, c'\n', (text.length - i) * text.width)
        if found == NULL:
            break
        i = (found - data) >> (text.width >> 1)
        if character(text, i) == c'\n':
            return i
        i += 1
    return text.length


cdef struct Separator:
    const uint8_t* data
    Py_ssize_t size


cdef inline uint8_t* write_words(
    Text line, Py_ssize_t length, const int32_t* ends, Separator separator, uint8_t* out
) noexcept nogil:
    """Write each word but whitespace, and a separator after it."""
    cdef Py_ssize_t i, k
    cdef uint32_t c
    cdef bint last, first = True
    for i in range(length):
        c = character(line, i)
        last = ends[0] == i + 1
        ends += last
        if c <= 0x3000 and first and last and is_space(c):
            continue
        out = encode(c, out)
        # Always written, and kept only after a word: word lengths defeat branch prediction.
        for k in range(separator.size):
            out[k] = separator.data[k]
        out += separator.size * last
        first = last
    return out


def render(Engine engine not None, text, bytes separator not None, bint final, bint mid_line):
    """Return (output, characters used, whether the last line has words and is still open).

    Unless `final`, the last line may go on. `mid_line` is the previous call's third result.
    """
    cdef Text line, view = text_of(text, -1)
    cdef Workspace work = borrow()
    cdef Buffer output = Buffer(NULL, 0)
    cdef Separator between = Separator(separator, len(separator))
    cdef Py_ssize_t start = 0, end, used, size = 0, k
    cdef uint8_t* out
    cdef uint8_t* words
    try:
        with nogil:
            while start < view.length:
                end = line_end(view, start)
                line, work.end_count = slice_of(view, start, end), 0
                used = engine.find_ends(work, line, final or end < view.length)
                reserve(&output, size + (used + 2) * (4 + between.size))
                out = <uint8_t*>output.data + size
                for k in range(between.size):
                    out[k] = between.data[k]
                words = out + between.size * mid_line
                if line.width == 2 and between.size == 1:  # the usual case, as constants
                    line = Text(line.data, 2, line.length)
                    out = write_words(line, used, work.ends, Separator(between.data, 1), words)
                else:
                    out = write_words(line, used, work.ends, between, words)
                mid_line |= out != words
                size = out - between.size * mid_line - <uint8_t*>output.data
                start += used
                if end == view.length:
                    break
                (<uint8_t*>output.data)[size] = c'\n'
                size, start, mid_line = size + 1, start + 1, False
        give_back(work)
        return PyBytes_FromStringAndSize(<char*>output.data, size), start, mid_line
    finally:
        release(&output)
