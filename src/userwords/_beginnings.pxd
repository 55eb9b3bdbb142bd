# A filter of how words begin, which spares the look-up at most places of a text.
#
# The first two characters choose a cell. A word of two sets two bits of it by those characters,
# and a longer word by its first three, since the same two begin many words and much other text.

from libc.stdint cimport uint32_t, uint64_t

from fastcws._kernels._simd cimport half_vectors, out8, out32

cdef enum:
    FEWEST_BITS = 4  # of a cell's number
    MOST_BITS = 16  # so that the filter stays in cache


cdef struct Beginnings:
    uint32_t* cells
    int bits
    uint64_t count  # of words


cdef inline int bits_for(uint64_t count) noexcept nogil:
    cdef int bits = FEWEST_BITS
    while bits < MOST_BITS and 1ULL << bits < count:
        bits += 1
    return bits


cdef inline uint32_t hash_pair(const uint32_t* text) noexcept nogil:
    return text[0] * 0x9E3779B1U + text[1] * 0x85EBCA6BU


cdef inline uint32_t* cell_of(const Beginnings* beginnings, const uint32_t* word) noexcept nogil:
    return beginnings.cells + (hash_pair(word) >> 32 - beginnings.bits)


cdef inline uint32_t bits_of(const uint32_t* text, uint32_t third) noexcept nogil:
    """`third` is 0 for a word of two."""
    cdef uint32_t mixed = (hash_pair(text) + third) * 0xC2B2AE35U
    return 1U << (mixed >> 27) | 1U << (mixed >> 22 & 31)


cdef inline void add_beginning(
    Beginnings* beginnings, const uint32_t* word, int length
) noexcept nogil:
    cell_of(beginnings, word)[0] |= bits_of(word, word[2] if length > 2 else 0)
    beginnings.count += 1


cdef inline void shrink(Beginnings* beginnings) noexcept nogil:
    """To the size that suits the words that were added."""
    cdef Py_ssize_t i
    while beginnings.bits > bits_for(beginnings.count):
        beginnings.bits -= 1
        for i in range(1 << beginnings.bits):
            beginnings.cells[i] = beginnings.cells[2 * i] | beginnings.cells[2 * i + 1]


cdef inline void flag_beginnings(
    Beginnings beginnings, const uint32_t* text, Py_ssize_t count, out32 cells, out8 flags
) noexcept nogil:
    """Where a word may begin. All arrays have room for whole vectors, and the text for two more."""
    cdef Py_ssize_t i, k, lanes = half_vectors(count)
    for i in range(lanes):
        cells[i] = hash_pair(text + i) >> 32 - beginnings.bits
    for i in range(0, count, 8):
        for k in range(8):
            cells[i + k] = beginnings.cells[cells[i + k]]
    for i in range(lanes):
        flags[i] = not min(
            ~cells[i] & bits_of(text + i, 0), ~cells[i] & bits_of(text + i, text[i + 2])
        )
