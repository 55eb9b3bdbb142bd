# Words that may overlap, as a bit for each length at the place where they begin.

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t

from fastcws._kernels._buffer cimport reserve
from fastcws._kernels._codes cimport LONGEST_PART, part_bit
from fastcws._kernels._decoder cimport FIRST_CHARACTER, PADDING
from fastcws._kernels._dictionary cimport BANNED
from fastcws._kernels._engine cimport Workspace
from fastcws._kernels._finding cimport Match
from fastcws._kernels._ngrams cimport LONGEST_NGRAM, Ngrams, Node, bigram_slot, is_likely_word
from fastcws._kernels._simd cimport half_vectors, list_flags, lowest_bit, out8

cdef enum:
    NEVER = 0x7FFFFFFF  # the start of the span after the last


cdef struct Span:
    int32_t start
    int32_t end


# Arrays in `work.parts`, each with an item for every character of the window.
cdef struct Arrays:
    uint64_t* parts  # the `part_bit` of each part that begins here
    int32_t* listed  # with room for one before it
    uint32_t* slots
    uint32_t* totals
    uint8_t* short_parts  # the first eight bits of `parts`, while they are worked out on vectors
    uint8_t* han
    uint8_t* stops  # no known word takes in this character along with the one before
    uint8_t* flags
    uint8_t* kept  # for an engine's own use
    Py_ssize_t lanes  # the window's length, rounded up to whole vectors


cdef inline Arrays arrays_of(Workspace work) noexcept nogil:
    cdef Py_ssize_t lanes = half_vectors(work.piece.length), room = lanes + PADDING
    cdef uint64_t* parts = <uint64_t*>work.parts.data
    cdef int32_t* numbers = <int32_t*>(parts + room)
    cdef uint8_t* flags = <uint8_t*>(numbers + 3 * room)
    return Arrays(
        parts, numbers + 1, <uint32_t*>numbers + room, <uint32_t*>numbers + 2 * room,
        flags, flags + room, flags + 2 * room, flags + 3 * room, flags + 4 * room, lanes,
    )


cdef inline int reserve_arrays(Workspace work) except -1 nogil:
    return reserve(&work.parts, (8 + 3 * 4 + 5) * (work.piece.length + 16 + PADDING))


cdef inline bint may_be_han(uint32_t c) noexcept nogil:
    """Radicals and ideographs below 0x10000, by a test that vectorises."""
    return (<uint32_t>(c - 0x2E80) < 0x2FE0 - 0x2E80) | (<uint32_t>(c - 0x3400) < 0xFB00 - 0x3400)


cdef inline void flag_han(const uint32_t* text, Py_ssize_t count, out8 han) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        han[i] = may_be_han(text[i])


cdef inline void flag_unnamed(
    const uint16_t* symbols, const uint8_t* han, Py_ssize_t count, out8 unnamed
) noexcept nogil:
    """A stand-in does not say which word this is, and punctuation is no part of one."""
    cdef Py_ssize_t i
    for i in range(count):
        unnamed[i] = (symbols[i] < FIRST_CHARACTER) | (han[i] ^ 1)
    unnamed[count] = True


cdef inline void mark_known(
    Ngrams ngrams, const uint16_t* c, Py_ssize_t length, Arrays arrays
) noexcept nogil:
    """Add to `short_parts` the model's words that begin at `flags` and meet none of `stops`.

    All grow one character at a time, without a branch on what is found.
    """
    cdef const Node* nodes = ngrams.nodes
    cdef int32_t* starts = arrays.listed
    cdef Py_ssize_t i, k, kept, size = 2, count = list_flags(arrays.flags, length - 1, 0, starts)
    cdef bint found
    cdef const Node* node
    for k in range(count):
        arrays.slots[k] = bigram_slot(ngrams.roots, c[starts[k]], c[starts[k] + 1])
    while count and size <= LONGEST_NGRAM:
        kept = 0
        for k in range(count):
            i, node = starts[k], &nodes[arrays.slots[k]]
            found = node.label == c[i + size - 1]
            arrays.short_parts[i] |= (found & is_likely_word(ngrams, node.value)) << size - 1
            starts[kept], arrays.slots[kept] = i, node.base + c[i + size]
            kept += found & node.children >> (c[i + size] & 15) & ~arrays.stops[i + size]
        count, size = kept, size + 1


cdef inline void widen_parts(
    const uint8_t* short_parts, Py_ssize_t count, uint64_t* parts
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        parts[i] = short_parts[i]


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


cdef inline void flag_parts(const uint64_t* parts, Py_ssize_t count, out8 flags) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        flags[i] = <uint32_t>parts[i] | <uint32_t>(parts[i] >> 32) != 0


cdef inline Py_ssize_t list_parts(
    Workspace work, Py_ssize_t first, Py_ssize_t length, Py_ssize_t offset
) except -1 nogil:
    """Fill `work.spans` with those that `flags` has in a stretch, in order, and count them."""
    cdef Arrays arrays = arrays_of(work)
    cdef Py_ssize_t k, start, count = 0
    cdef uint64_t bits
    cdef Span* spans
    for k in range(list_flags(arrays.flags + first, length, 0, arrays.listed)):
        reserve(&work.spans, (count + LONGEST_PART) * sizeof(Span))
        spans, start = <Span*>work.spans.data, offset + arrays.listed[k]
        bits = arrays.parts[first + arrays.listed[k]]
        while bits:
            spans[count] = Span(start, start + 1 + lowest_bit(bits))
            count, bits = count + 1, bits & bits - 1
    reserve(&work.spans, (count + 1) * sizeof(Span))
    (<Span*>work.spans.data)[count] = Span(NEVER, NEVER)
    return count


cdef inline Py_ssize_t list_edges(
    Workspace work, Py_ssize_t first, Py_ssize_t length, Py_ssize_t offset
) noexcept nogil:
    """Fill `listed` with the ends of a stretch's words, after its start, and count them."""
    cdef int32_t* ends = arrays_of(work).listed
    (ends - 1)[0] = offset
    return list_flags(work.piece.cuts + first + 1, length, offset + 1, ends)


cdef inline Span* room_for(Workspace work, Py_ssize_t spans) except NULL nogil:
    reserve(&work.end_memory, (work.end_count + 2 * spans + 8) * sizeof(int32_t))
    work.ends = <int32_t*>work.end_memory.data
    return <Span*>(work.ends + work.end_count)
