"""JSON Lines: the text of each record is taken out, and new fields are put in.

The standard library parses the records. They are then copied, not written anew, so that no number
is rounded and no key dropped.
"""

import json

cimport cython
from cpython.unicode cimport PyUnicode_FromKindAndData
from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memchr, memcpy

from fastcws._kernels._buffer cimport Buffer, release, reserve
from fastcws._kernels._lines cimport encode, is_space, line_end
from fastcws._kernels._simd cimport out8
from fastcws._kernels._text cimport Text, character, slice_of, text_of


# A record up to its closing brace; empty for a blank line.
cdef struct Head:
    Text text
    bint has_text


ctypedef fused unit_t:
    uint8_t
    uint16_t
    uint32_t


cdef enum:
    CHUNK = 32  # GCC would unroll fewer, and then see no vectors


cdef inline bint copy_if_ascii(const unit_t* chunk, out8 out) noexcept nogil:
    """Most of a record is. This copies in any case, and says whether that was right."""
    cdef unit_t bits = 0
    cdef Py_ssize_t i
    for i in range(CHUNK):
        out[i] = <uint8_t>chunk[i]
        bits |= <unit_t>(0x80 if chunk[i] == 13 else chunk[i])
    return bits < 0x80


cdef inline uint8_t* copy_as_utf8(
    const unit_t* units, Py_ssize_t count, uint8_t* out
) noexcept nogil:
    cdef Py_ssize_t i
    while count > 0:
        if count >= CHUNK and copy_if_ascii(units, out):
            out += CHUNK
        else:
            for i in range(min(count, <Py_ssize_t>CHUNK)):
                # Some readers would end the line at a CR.
                out = encode(32 if units[i] == 13 else units[i], out)
        units, count = units + min(count, <Py_ssize_t>CHUNK), count - CHUNK
    return out


cdef inline uint8_t* copy_head(Text head, uint8_t* out) noexcept nogil:
    if head.width == 1:
        return copy_as_utf8(<const uint8_t*>head.data, head.length, out)
    if head.width == 2:
        return copy_as_utf8(<const uint16_t*>head.data, head.length, out)
    return copy_as_utf8(<const uint32_t*>head.data, head.length, out)


# What is no digit makes an escape too large, in any place.
cdef uint32_t[256] HEX_VALUES = [
    int(chr(byte), 16) if chr(byte) in "0123456789abcdefABCDEF" else 0x10000 for byte in range(256)
]


cdef str with_fewer_escapes(Text line, Buffer* memory):
    """The same JSON, given in Latin-1, with Chinese as itself: the parser is slow on \\uXXXX."""
    reserve(memory, 2 * line.length)
    cdef const uint8_t* data = <uint8_t*>line.data
    cdef uint16_t* units = <uint16_t*>memory.data
    cdef Py_ssize_t i = 0, length = 0
    cdef uint32_t c
    while i < line.length:
        if data[i] == c'\\' and i + 6 <= line.length:
            c = HEX_VALUES[data[i + 2]] << 12 | HEX_VALUES[data[i + 3]] << 8
            c |= HEX_VALUES[data[i + 4]] << 4 | HEX_VALUES[data[i + 5]]
            if data[i + 1] == c'u' and 0x80 <= c <= 0xFFFF and c >> 11 != 0x1B:  # no surrogate
                units[length], length, i = c, length + 1, i + 6
                continue
            units[length], length, i = data[i], length + 1, i + 1  # and what it escapes, below
        units[length], length, i = data[i], length + 1, i + 1
    return PyUnicode_FromKindAndData(2, units, length)


def decoder():
    """It leaves numbers unread, which is quicker and puts no limit on their digits."""
    return json.JSONDecoder(parse_int=len, parse_float=len)


@cython.final
cdef class Records:
    """The first `count` lines of `block`: those before `bad_line`, or all if that is None.

    A good line is blank, or an object with a string or null in `field` and none of `added`.
    `texts` are the strings. `nulls` is what a record with a null gains.
    """

    def __cinit__(self, str block not None, str field not None, tuple added, bytes nulls not None):
        self.block, self.nulls, self.nulls_size = text_of(block, -1), nulls, len(nulls)
        self.owners, self.strings = (block, nulls), []
        scan = decoder().scan_once
        cdef Py_ssize_t line = 0, start, end, stop
        while line < self.block.length:
            start, text = line, None
            end = stop = line_end(self.block, line)
            while start < end and is_space(character(self.block, start)):
                start += 1
            while start < end and is_space(character(self.block, end - 1)):
                end -= 1
            if start < end:
                if self.block.width == 1:
                    spelt = with_fewer_escapes(slice_of(self.block, start, end), &self.scratch)
                    record = parse(scan, spelt, 0, len(spelt))
                else:
                    record = parse(scan, block, start, end)
                if not is_fit(record, field, added):
                    self.bad_line = block[start:end]
                    return
                text, end = (<dict>record)[field], end - 1
            if text is not None:
                self.strings.append(text)
                reserve(&self.views, (self.text_count + 1) * sizeof(Text))
                (<Text*>self.views.data)[self.text_count] = text_of(text, -1)
                self.text_count += 1
            reserve(&self.heads, (self.count + 1) * sizeof(Head))
            (<Head*>self.heads.data)[self.count] = Head(
                slice_of(self.block, start, end), text is not None
            )
            self.count, line = self.count + 1, stop + 1

    def __dealloc__(self):
        release(&self.heads)
        release(&self.views)
        release(&self.scratch)

    @property
    def texts(self):
        return self.strings.copy()

    cdef int splice(
        self, const uint8_t* additions, Py_ssize_t size, Bytes* output
    ) except -1 nogil:
        """`additions` has a line for each text: the new fields, each after a comma."""
        cdef const uint8_t* limit = additions + size
        cdef const uint8_t* fields
        cdef uint8_t* out
        cdef Head head
        cdef Py_ssize_t i
        room_for(output, 3 * self.block.length + size)
        for i in range(self.count):
            head = (<Head*>self.heads.data)[i]
            if head.has_text:
                fields = additions
                additions = <uint8_t*>memchr(fields, 10, limit - fields)
                if additions == NULL:
                    raise ValueError("there are fewer additions than texts")
                size, additions = additions - fields, additions + 1
            else:
                fields, size = self.nulls, self.nulls_size
            out = copy_head(head.text, room_for(output, 4 * head.text.length + size))
            if head.text.length:
                out = <uint8_t*>memcpy(out, fields, size) + size
                out[0], out = c'}', out + 1
            out[0] = c'\n'
            end_at(output, out + 1)
        return 0

    def extended(self, bytes additions not None):
        """The lines, given a line for each text: its new fields, each after a comma."""
        cdef Bytes output = Bytes(Buffer(NULL, 0), 0)
        try:
            self.splice(additions, len(additions), &output)
            return (<char*>output.memory.data)[:output.size]
        finally:
            release(&output.memory)


cdef inline object parse(scan, str text, Py_ssize_t start, Py_ssize_t end):
    """None unless there is one JSON value from `start` to `end`."""
    try:
        value, scanned = scan(text, start)
    except (StopIteration, ValueError, RecursionError):
        return None
    return value if <Py_ssize_t>scanned == end else None


cdef inline bint is_fit(record, str field, tuple added) except -1:
    if not isinstance(record, dict):
        return False
    for name in added:
        if name in <dict>record:
            return False
    text = (<dict>record).get(field, record)
    return text is None or isinstance(text, str)
