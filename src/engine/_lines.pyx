"""Lines of text to lines of separated words in UTF-8, with no Python object for any word."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset

from fastcws._kernels._buffer cimport Buffer, release, reserve
from fastcws._kernels._engine cimport Engine, Workspace, borrow, give_back
from fastcws._kernels._text cimport Text, character, slice_of, text_of


cdef struct Separator:
    const uint8_t* data
    Py_ssize_t size


cdef inline uint8_t* write_words(
    Text line, const uint8_t* cuts, Separator separator, uint8_t* out
) noexcept nogil:
    """Write each word but whitespace, and a separator after it."""
    cdef Py_ssize_t i, k
    cdef uint32_t c
    for i in range(line.length):
        c = character(line, i)
        if c <= 0x3000 and is_space(c) and cuts[i] and cuts[i + 1]:
            continue
        out = encode(c, out)
        # Always written, and kept only after a word: word lengths defeat branch prediction.
        for k in range(separator.size):
            out[k] = separator.data[k]
        out += separator.size * cuts[i + 1]
    return out


cdef struct Output:
    Buffer memory
    Py_ssize_t size
    Separator separator
    bint mid_line  # the last line has words, and is still open


cdef int write_line(
    Output* output, Text line, const int32_t* ends, Py_ssize_t count, Buffer* scratch
) except -1 nogil:
    """Add the words of `line` that `ends` cover, and leave room for a line end."""
    cdef Py_ssize_t k, length = ends[count - 1] if count else 0
    cdef Separator between = output.separator
    reserve(&output.memory, output.size + (length + 2) * (4 + between.size))
    reserve(scratch, length + 1)
    cdef uint8_t* cuts = <uint8_t*>memset(scratch.data, 0, length + 1)
    cuts[0] = 1
    for k in range(count):
        cuts[ends[k]] = 1
    cdef uint8_t* out = <uint8_t*>output.memory.data + output.size
    if output.mid_line:
        out = <uint8_t*>memcpy(out, between.data, between.size) + between.size
    cdef const uint8_t* words = out
    cdef uint8_t byte = between.data[0]
    if line.width == 2 and between.size == 1:  # the usual case, as constants
        out = write_words(Text(line.data, 2, length), cuts, Separator(&byte, 1), out)
    else:
        out = write_words(slice_of(line, 0, length), cuts, between, out)
    output.mid_line |= out != words
    output.size = out - between.size * output.mid_line - <uint8_t*>output.memory.data
    return 0


cdef Py_ssize_t write_whole_lines(
    Engine engine, Workspace work, Text text, Output* output
) except -1 nogil:
    """Add each line that is ended, and return where the rest begins."""
    cdef Text[LINES] lines
    cdef int64_t[LINES + 1] totals
    cdef Py_ssize_t i, end, start = 0, count = LINES
    while count == LINES:
        totals[0] = work.end_count = 0
        count = next_lines(text, &start, lines)
        engine.find_all_ends(work, lines, count, &totals[1])
        for i in range(count):
            end = totals[i + 1] - totals[i]
            write_line(output, lines[i], work.ends + totals[i], end, &work.arrays)
            (<uint8_t*>output.memory.data)[output.size] = c'\n'
            output.size, output.mid_line = output.size + 1, False
    return start


def render(Engine engine not None, text, bytes separator not None, bint mid_line):
    """Return (output, characters used, whether the last line has words and is still open).

    A line without an end may go on. `mid_line` is the previous call's third result.
    """
    cdef Text rest, view = text_of(text, -1)
    cdef Workspace work = borrow()
    cdef Output output = Output(Buffer(NULL, 0), 0, Separator(separator, len(separator)), mid_line)
    cdef Py_ssize_t used
    try:
        with nogil:
            reserve(&output.memory, 3 * view.length)
            used = write_whole_lines(engine, work, view, &output)
            rest, work.end_count = slice_of(view, used, view.length), 0
            used += engine.find_ends(work, rest, False)
            write_line(&output, rest, work.ends, work.end_count, &work.arrays)
        give_back(work)
        return (<char*>output.memory.data)[:output.size], used, output.mid_line
    finally:
        release(&output.memory)
