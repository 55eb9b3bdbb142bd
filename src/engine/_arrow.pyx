"""Rows of UTF-8 in Arrow's layout to the byte offsets of their words."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from fastcws._kernels._buffer cimport Buffer, release, reserve
from fastcws._kernels._engine cimport Engine, Workspace, borrow, give_back
from fastcws._kernels._tagger cimport Tagger
from fastcws._kernels._text cimport Text

ctypedef fused offset:
    int32_t
    int64_t

cdef enum:
    NOT_THREE_BYTES = 1 | 1 << (0xD800 >> 11)  # by c >> 11: overlong forms and surrogates
    SHORT = 16
    GROUP_ROWS = 256
    GROUP_BYTES = 1 << 14  # few enough to stay in the cache once decoded


# Rows that are segmented together.
cdef struct Group:
    Py_ssize_t count
    Text[GROUP_ROWS] texts
    (uint32_t*)[GROUP_ROWS] starts  # of each character in its row, in bytes
    int64_t[GROUP_ROWS] totals


cdef inline uint32_t payload(uint32_t byte) noexcept nogil:
    """The six bits of a continuation byte; above 63 for any other byte."""
    return byte ^ 0x80


cdef inline bint decode_pair(const uint8_t* data, uint32_t* text) noexcept nogil:
    """Decode two characters if each has three bytes, as Chinese ones do. Reads eight bytes."""
    cdef uint64_t pair, both = 0x100000001ULL  # a character in each half
    memcpy(&pair, data, 8)
    if pair & 0xC0C0F0C0C0F0ULL != 0x8080E08080E0ULL:
        return False
    pair = pair & 0xFFFFFF | pair >> 24 << 32
    pair = (pair & 15 * both) << 12 | pair >> 2 & 0xFC0 * both | pair >> 16 & 63 * both
    memcpy(text, &pair, 8)
    return not (NOT_THREE_BYTES >> (pair >> 11 & 31) | NOT_THREE_BYTES >> (pair >> 43)) & 1


cdef inline Py_ssize_t decode(
    const uint8_t* data, Py_ssize_t size, uint32_t* text, uint32_t* starts
) noexcept nogil:
    """Write each character and its first byte's place; return their count, or -1 if not UTF-8."""
    cdef Py_ssize_t at = 0, length = 0
    cdef uint32_t c, second, third, fourth
    while at < size:
        while at + 8 <= size and decode_pair(data + at, text + length):
            starts[length], starts[length + 1] = at, at + 3
            at, length = at + 6, length + 2
        c, starts[length] = data[at], at
        if c >> 4 == 0xE and at + 3 <= size:
            second, third = payload(data[at + 1]), payload(data[at + 2])
            c = (c & 15) << 12 | second << 6 | third
            if (second | third) >> 6 | NOT_THREE_BYTES >> (c >> 11) & 1:
                return -1
            at += 3
        elif c < 0x80:
            at += 1
        elif 0xC2 <= c < 0xE0 and at + 2 <= size and payload(data[at + 1]) <= 63:
            c = (c & 31) << 6 | payload(data[at + 1])
            at += 2
        elif c >> 3 == 0x1E and at + 4 <= size:
            second, third = payload(data[at + 1]), payload(data[at + 2])
            fourth = payload(data[at + 3])
            c = (c & 7) << 18 | second << 12 | third << 6 | fourth
            if (second | third | fourth) > 63 or not 0x10000 <= c <= 0x10FFFF:
                return -1
            at += 4
        else:
            return -1
        text[length] = c
        length += 1
    starts[length] = size
    return length


cdef inline int decode_rows(
    Group* group,
    Buffer* memory,
    const uint8_t[::1] data,
    const offset* rows,
    Py_ssize_t most,
    Py_ssize_t first_row,
) except -1 nogil:
    """Fill the group from the first of `most` rows."""
    cdef Py_ssize_t i, size, length, count = 0
    while count < min(most, <Py_ssize_t>GROUP_ROWS) and rows[count] - rows[0] < GROUP_BYTES:
        if not 0 <= rows[count] <= rows[count + 1] <= data.shape[0]:
            raise ValueError(f"the offsets of row {first_row + count} are corrupt")
        if rows[count + 1] - rows[count] >= 0x7FFFFFFF:
            raise ValueError(f"row {first_row + count} must be shorter than 2**31 - 1 bytes")
        count += 1
    group.count, size = count, rows[count] - rows[0] + count
    reserve(memory, 2 * size * sizeof(uint32_t))
    cdef uint32_t* text = <uint32_t*>memory.data
    for i in range(count):
        group.starts[i] = text + size
        length = decode(&data[rows[i]], rows[i + 1] - rows[i], text, group.starts[i])
        if length < 0:
            raise ValueError(f"row {first_row + i} is not valid UTF-8")
        group.texts[i] = Text(text, sizeof(uint32_t), length)
        text += length + 1
    return 0


def find_words(
    Engine engine not None,
    Tagger tagger,
    const uint8_t[::1] data,
    const offset[::1] rows,
    Py_ssize_t first_row,
):
    """(each row's count of places, the places in `data`, each word's tag), as bytes of arrays.

    The places are word ends or, in search mode, starts and ends. They and the counts have the type
    of `rows`. Tags are int32, if there is a tagger.
    Row i is `data[rows[i]:rows[i + 1]]`, and messages call it row `first_row + i`.
    """
    cdef Py_ssize_t i, k, done, row = 0, total = 0, row_count = max(rows.shape[0] - 1, 0)
    cdef bytearray counts = bytearray(row_count * sizeof(offset))
    cdef offset* count = <offset*><char*>counts
    cdef Buffer characters = Buffer(NULL, 0), places = Buffer(NULL, 0), tags = Buffer(NULL, 0)
    cdef Group group
    cdef offset* place
    cdef offset start
    cdef const int32_t* ends
    cdef const uint32_t* starts
    cdef int32_t* row_tags
    cdef size_t tag_size = 0 if tagger is None else sizeof(int32_t)
    cdef Workspace work = borrow()
    try:
        with nogil:
            while row < row_count:
                decode_rows(&group, &characters, data, &rows[row], row_count - row, first_row + row)
                work.end_count = done = 0
                engine.find_all_ends(work, group.texts, group.count, group.totals)
                reserve(&places, (total + work.end_count + 1) * sizeof(offset))
                reserve(&tags, (total + work.end_count + 1) * tag_size)
                for i in range(group.count):
                    ends, place = work.ends + done, <offset*>places.data + total
                    start, starts, count[row] = rows[row], group.starts[i], group.totals[i] - done
                    for k in range(count[row]):
                        place[k] = start + <offset>starts[ends[k]]
                    if tag_size:
                        row_tags = <int32_t*>tags.data + total
                        tagger.tag_words(work, group.texts[i], ends, count[row], row_tags, NULL)
                    row, done, total = row + 1, group.totals[i], total + count[row]
        give_back(work)
        return (
            counts,
            PyBytes_FromStringAndSize(<char*>places.data, total * sizeof(offset)),
            PyBytes_FromStringAndSize(<char*>tags.data, total * tag_size),
        )
    finally:
        release(&characters)
        release(&places)
        release(&tags)


def gather(const uint8_t[::1] data, const offset[::1] spans):
    """Arrow's offsets and bytes for the strings `data[spans[2 i]:spans[2 i + 1]]`."""
    cdef Py_ssize_t i, start, size, total = 0, count = spans.shape[0] // 2
    for i in range(count):
        if not 0 <= spans[2 * i] <= spans[2 * i + 1] <= data.shape[0]:
            raise ValueError("a span is outside the data")
        total += spans[2 * i + 1] - spans[2 * i]
    if <offset>total != total:
        raise ValueError("the result has 2 GB or more; cast the column to large_string first")
    cdef bytes offsets = PyBytes_FromStringAndSize(NULL, (count + 1) * sizeof(offset))
    cdef bytes strings = PyBytes_FromStringAndSize(NULL, total + SHORT)
    cdef offset* ends = <offset*><char*>offsets
    cdef char* copy = strings
    with nogil:
        ends[0] = total = 0
        for i in range(count):
            start, size = spans[2 * i], spans[2 * i + 1] - spans[2 * i]
            if size <= SHORT and start + SHORT <= data.shape[0]:  # one move instead of a call
                memcpy(copy + total, &data[start], SHORT)
            else:
                memcpy(copy + total, &data[start], size)
            total += size
            ends[i + 1] = <offset>total
    return offsets, memoryview(strings)[:total]
