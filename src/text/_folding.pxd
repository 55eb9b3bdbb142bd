cimport cython
from libc.stdint cimport uint16_t, uint32_t


cdef uint32_t usual_han(uint32_t c) noexcept nogil


@cython.final
cdef class Folding:
    cdef uint16_t[0x10000] table
    cdef bint follows_alphabet


cdef inline uint32_t fold(const uint16_t* table, uint32_t c) noexcept nogil:
    """The folded form of any code point, by a Folding's `table`."""
    if c > 0xFFFF:
        c = usual_han(c)
    return table[c] if c <= 0xFFFF else c
