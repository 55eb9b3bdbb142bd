# Most characters need no rule: common Han, ASCII letters, digits, spaces and the usual punctuation.
# The gaps beside them are settled on whole vectors, and only the rest are flagged for a visit.

from libc.stdint cimport uint8_t, uint16_t, uint32_t

from fastcws._kernels._decoder cimport CUT, JOIN
from fastcws._kernels._simd cimport out8, out16

cdef enum:
    FIRST_COMMON_HAN = 0x4E00
    LAST_COMMON_HAN = 0x9FFF

# The bits of a flag.
cdef enum:
    VISIT = 7
    BORDER = 6  # a letter and Han meet after this character

cdef enum Sort:
    COMMON_HAN = 1
    ASCII_LETTER = 2
    FIGURE = 4  # narrow or wide
    BLANK = 8
    WIDE_STOP = 16  # 、。“”：；，！？ if not repeated
    NARROW_STOP = 32  # a comma or full stop, which needs no visit before a space


cdef inline uint16_t within(uint16_t c, uint16_t first, uint16_t last) noexcept nogil:
    """All bits or none, as a vector comparison gives."""
    return -<uint16_t>(<uint16_t>(c - first) <= last - first)


cdef inline bint is_common_han(uint32_t c) noexcept nogil:
    return <uint32_t>(c - FIRST_COMMON_HAN) <= LAST_COMMON_HAN - FIRST_COMMON_HAN


cdef inline void sort_units(
    const uint16_t* units, Py_ssize_t count, uint16_t heeded, out16 sorts
) noexcept nogil:
    cdef Py_ssize_t i
    cdef uint16_t c, pair, single, stop
    for i in range(count):
        c = units[i]
        # By distances, since GCC turns a row of comparisons into a test that has no vector form.
        pair = min(<uint16_t>(c - 0x3001), <uint16_t>(c - 0x201C), <uint16_t>(c - 0xFF1A))
        single = min(<uint16_t>(c - 0xFF0C), <uint16_t>(c - 0xFF01), <uint16_t>(c - 0xFF1F))
        stop = within(pair, 0, 1) | within(single, 0, 0)
        sorts[i] = heeded & (
            within(c, FIRST_COMMON_HAN, LAST_COMMON_HAN) & COMMON_HAN
            | within(c | 32, c'a', c'z') & ASCII_LETTER
            | within(c, c' ', c' ') & BLANK
            | within(min(<uint16_t>(c - c'0'), <uint16_t>(c - 0xFF10)), 0, 9) & FIGURE
            | stop & -<uint16_t>(c != units[i + 1]) & WIDE_STOP
            | within(c | 2, c'.', c'.') & NARROW_STOP
        )


cdef inline uint8_t settle_plain(uint8_t* sorts, Py_ssize_t count, out8 gaps) noexcept nogil:
    """Write the gap after each character, and turn its sort into flags. Return those of all."""
    cdef Py_ssize_t i
    cdef uint8_t sort, following, both, visit, border, flags = 0
    for i in range(count):
        sort, following = sorts[i], sorts[i + 1]
        both = sort | following
        # Han and digits are left to the model; CUT becomes JOIN between two letters.
        gaps[i] = CUT & -<uint8_t>(both & ~(COMMON_HAN | FIGURE) != 0)
        gaps[i] |= JOIN & -<uint8_t>(sort & following & FIGURE != 0)
        gaps[i] += JOIN - CUT & -<uint8_t>(sort & following == ASCII_LETTER)
        visit = (sort == 0) | (sort == NARROW_STOP) & (following != BLANK)
        # A word or number may run on through these.
        visit |= (sort & (ASCII_LETTER | FIGURE) != 0) & (following == WIDE_STOP)
        visit |= both == ASCII_LETTER | FIGURE
        border = both == COMMON_HAN | ASCII_LETTER
        sorts[i] = -visit & 1 << VISIT | -border & 1 << BORDER
        flags |= -visit & 1 << VISIT | -border & 1 << BORDER
    return flags
