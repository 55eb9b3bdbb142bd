from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memchr, memcpy

from fastcws._kernels._text cimport Text, character, slice_of


cdef extern from "Python.h":
    bint is_space "Py_UNICODE_ISSPACE"(Py_UCS4 c) nogil


cdef enum:
    LINES = 256  # that go to the engine in one call


cdef inline uint8_t* encode(uint32_t c, uint8_t* out) noexcept nogil:
    """This may write four bytes, whatever the length."""
    if 0x800 <= c < 0x10000:
        c = 0x8080E0 | c >> 12 | c << 2 & 0x3F00 | (c & 63) << 16
        memcpy(out, &c, 4)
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


cdef inline Py_ssize_t next_lines(Text text, Py_ssize_t* start, Text* lines) noexcept nogil:
    """List up to LINES lines that have their ends, move `start` past them, and say how many."""
    cdef Py_ssize_t end, count = 0
    while count < LINES and (end := line_end(text, start[0])) < text.length:
        lines[count], count, start[0] = slice_of(text, start[0], end), count + 1, end + 1
    return count
