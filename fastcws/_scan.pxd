cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t


@cython.final
cdef class Scanner:
    cdef object memory
    cdef const uint16_t* alphabet
    cdef bint rules
    cdef bint scan(
        self, const uint32_t* text, Py_ssize_t length, uint16_t* symbols, uint8_t* gaps
    ) noexcept nogil
