"""Search mode: each word of the coarsest grain, after the shorter words and parts inside it."""

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from fastcws._kernels._buffer cimport reserve
from fastcws._kernels._codes cimport LONGEST_PART, mark_code_parts, part_bit
from fastcws._kernels._decoder cimport FIRST_CHARACTER, JOIN, Piece
from fastcws._kernels._dictionary cimport BANNED
from fastcws._kernels._engine cimport Engine, Workspace, borrow, give_back
from fastcws._kernels._finding cimport Match
from fastcws._kernels._ngrams cimport Ngrams, Node, find_bigram, is_likely_word, step
from fastcws._kernels._simd cimport list_flags, lowest_bit, out8
from fastcws._kernels._text cimport text_of


# Arrays in `work.parts`, each with an item for every character of the window.
cdef struct Arrays:
    uint64_t* parts  # the `part_bit` of each part that begins here
    int32_t* fine_ends  # this and the next have a 0 before them
    int32_t* listed
    uint8_t* flags


cdef inline Arrays arrays_of(Workspace work) noexcept nogil:
    cdef Py_ssize_t room = work.piece.length + 16
    cdef uint64_t* parts = <uint64_t*>work.parts.data
    cdef int32_t* numbers = <int32_t*>(parts + room)
    return Arrays(parts, numbers + 1, numbers + room + 1, <uint8_t*>(numbers + 2 * room))


cdef inline int clear_arrays(Workspace work) except -1 nogil:
    reserve(&work.parts, (8 + 4 + 4 + 1) * (work.piece.length + 16))
    cdef Arrays arrays = arrays_of(work)
    memset(arrays.parts, 0, work.piece.length * sizeof(uint64_t))
    (arrays.fine_ends - 1)[0] = (arrays.listed - 1)[0] = 0
    return 0


cdef inline void mark_words(const int32_t* ends, Py_ssize_t count, uint64_t* parts) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        parts[ends[i - 1]] |= part_bit(ends[i] - ends[i - 1])


cdef inline bint may_be_han(uint32_t c) noexcept nogil:
    """Radicals and ideographs below 0x10000, by a test that vectorises."""
    return (<uint32_t>(c - 0x2E80) < 0x2FE0 - 0x2E80) | (<uint32_t>(c - 0x3400) < 0xFB00 - 0x3400)


cdef inline void mark_known(
    Ngrams ngrams,
    const uint16_t* symbols,
    const uint32_t* text,
    const uint8_t* cuts,
    Py_ssize_t start,
    uint64_t* parts,
) noexcept nogil:
    """The model's words of Han that begin at `start` and cross none of `cuts`."""
    cdef Py_ssize_t end = start + 2
    cdef const Node* node = find_bigram(
        ngrams.roots, ngrams.nodes, symbols[start], symbols[start + 1]
    )
    while node != NULL:
        parts[start] |= part_bit(end - start) * is_likely_word(ngrams, node)
        if cuts[end] or not is_named(symbols[end], text[end]):
            break
        node, end = step(ngrams.nodes, node, symbols[end]), end + 1


cdef inline bint is_named(uint16_t symbol, uint32_t c) noexcept nogil:
    """A stand-in does not say which word this is, and punctuation is no part of one."""
    return (symbol >= FIRST_CHARACTER) & may_be_han(c)


cdef inline void flag_inner_pairs(
    const uint16_t* c, const uint32_t* text, const uint8_t* cuts, Py_ssize_t count, out8 flags
) noexcept nogil:
    """Where two characters are inside a longer word."""
    cdef Py_ssize_t i
    for i in range(count):
        flags[i] = (
            (cuts[i + 1] == 0) & (cuts[i] & cuts[i + 2] == 0)
            & is_named(c[i], text[i]) & is_named(c[i + 1], text[i + 1])
        )


cdef inline void mark_leftovers(Py_ssize_t start, Py_ssize_t end, uint64_t* parts) noexcept nogil:
    """What is left of a word beside a known one at either end of it: 包 in 双肩包."""
    cdef Py_ssize_t i
    cdef uint64_t prefixes = parts[start], either
    for i in range(start + 1, end):
        either = (prefixes & part_bit(i - start) | parts[i] & part_bit(end - i)) != 0
        parts[start] |= part_bit(i - start) * either
        parts[i] |= part_bit(end - i) * either


cdef inline void mark_inside(
    const uint32_t* text, Py_ssize_t start, Py_ssize_t end, uint64_t* parts
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(start, end):
        if not may_be_han(text[i]):
            mark_code_parts(text, start, end, parts)
            return
    if end - start <= LONGEST_PART:
        mark_leftovers(start, end, parts)


cdef inline void mark_matches(Workspace work, uint64_t* parts) noexcept nogil:
    """Add the user's words, and take away the banned ones."""
    cdef const Match* matches = <Match*>work.matches.data
    cdef Py_ssize_t m
    cdef uint64_t bit
    for m in range(work.match_count):
        bit = part_bit(matches[m].end - matches[m].start)
        if matches[m].entry[0] & BANNED:
            parts[matches[m].start] &= ~bit
        else:
            parts[matches[m].start] |= bit


cdef class SearchEngine(Engine):
    def __init__(self, Engine engine not None, Ngrams ngrams not None, int grains):
        super().__init__(
            engine.scanner, engine.decoder, engine.mixed, engine.dictionary, engine.force,
            grains - 1,
        )
        self.ngrams, self.lists_matches = ngrams, True

    cdef int join(self, Workspace work) except -1 nogil:
        """Also mark the parts of the whole window."""
        cdef Piece* piece = &work.piece
        clear_arrays(work)
        cdef Arrays arrays = arrays_of(work)
        cdef uint64_t* parts = arrays.parts
        cdef const int32_t* ends = arrays.fine_ends
        cdef int32_t* listed = arrays.listed
        cdef const uint32_t* text = work.text
        cdef Py_ssize_t i, grain, length = piece.length
        cdef Py_ssize_t count = list_flags(piece.cuts + 1, length, 1, arrays.fine_ends)
        for grain in range(1, self.grain + 1):
            if grain > 1:
                mark_words(listed, list_flags(piece.cuts + 1, length, 1, listed), parts)
            self.coarsen(work, grain)
        flag_inner_pairs(piece.symbols, text, piece.cuts, length - 1, arrays.flags)
        for i in range(list_flags(arrays.flags, length - 1, 0, listed)):
            mark_known(self.ngrams, piece.symbols, text, piece.cuts, listed[i], parts)
        mark_matches(work, parts)
        for i in range(count):  # a word of two Han has nothing inside
            arrays.flags[i] = ends[i] - ends[i - 1] > 1 + (
                may_be_han(text[ends[i - 1]]) & may_be_han(text[ends[i] - 1])
            )
        for i in range(list_flags(arrays.flags, count, 0, listed)):
            mark_inside(text, ends[listed[i] - 1], ends[listed[i]], parts)
        mark_words(ends, count if self.grain else 0, parts)
        mark_matches(work, parts)
        return 0

    cdef int collect(
        self, Workspace work, Py_ssize_t first, Py_ssize_t length, Py_ssize_t offset
    ) except -1 nogil:
        cdef Arrays arrays = arrays_of(work)
        cdef uint64_t* parts = arrays.parts + first
        cdef int32_t* ends = arrays.listed
        cdef Py_ssize_t i, start, end = 0, count
        count = list_flags(work.piece.cuts + first + 1, length, 1, ends)
        cdef int32_t* out = room_for(work, count)
        for i in range(count):
            start, end = end, ends[i]
            parts[start] &= part_bit(end - start) - 1  # not the word itself, nor a longer match
            if (end - start > 2) | (parts[start] != 0) | (parts[end - 1] & (end - start > 1)):
                work.end_count = out - work.ends
                append_parts(work, parts, start, end, offset)
                out = room_for(work, count)
            out[0], out[1] = offset + start, offset + end
            out += 2
        work.end_count = out - work.ends
        return 0


cdef inline int32_t* room_for(Workspace work, Py_ssize_t spans) except NULL nogil:
    reserve(&work.end_memory, (work.end_count + 2 * spans + 8) * sizeof(int32_t))
    work.ends = <int32_t*>work.end_memory.data
    return work.ends + work.end_count


cdef inline int append_parts(
    Workspace work, const uint64_t* parts, Py_ssize_t start, Py_ssize_t end, Py_ssize_t offset
) except -1 nogil:
    cdef Py_ssize_t i
    cdef uint64_t bits
    cdef int32_t* out
    for i in range(start, end):
        bits, out = parts[i] & part_bit(end - i + 1) - 1, room_for(work, LONGEST_PART)
        while bits:
            out[0], out[1] = offset + i, offset + i + 1 + lowest_bit(bits)
            out, bits = out + 2, bits & bits - 1
        work.end_count = out - work.ends
    return 0


def known_spans(Engine engine not None, Ngrams ngrams not None, text):
    """(start, end) of each known word of two or more characters, wherever it is in `text`."""
    cdef Workspace work = borrow()
    engine.read(work, text_of(text, -1))
    engine.list_matches(work)
    cdef Piece* piece = &work.piece
    clear_arrays(work)
    cdef uint64_t* parts = arrays_of(work).parts
    cdef Py_ssize_t start, end
    memset(piece.cuts, 0, piece.length + 1)
    for start in range(piece.length - 1):
        if is_named(piece.symbols[start], work.text[start]):
            if is_named(piece.symbols[start + 1], work.text[start + 1]):
                mark_known(ngrams, piece.symbols, work.text, piece.cuts, start, parts)
    mark_matches(work, parts)
    found = []
    for start in range(piece.length):
        while parts[start]:
            end = start + 1 + lowest_bit(parts[start])
            parts[start] &= parts[start] - 1
            if end - start > 1 and piece.gaps[start] != JOIN and piece.gaps[end] != JOIN:
                found.append((start, end))
    give_back(work)
    return found
