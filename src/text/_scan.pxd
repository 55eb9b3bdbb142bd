cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t

from fastcws._kernels._addresses cimport Tried
from fastcws._kernels._alphanumerics cimport Run
from fastcws._kernels._decoder cimport Piece
from fastcws._kernels._text cimport Text


cdef enum:
    STRETCH = 256
    BORDER_BITS = 8 * 4093  # not a multiple of 32, so that symbols which wrap round fall elsewhere


cdef inline uint32_t stretch_of(size_t place) noexcept nogil:
    """A bit for each STRETCH of a text, used again after 32."""
    return 1U << (place // STRETCH & 31)


# What is left to do about a text once it is decoded.
cdef struct Findings:
    uint32_t stretches  # the `stretch_of` each place where one of the model's mixed words may begin
    bint has_dots  # between Han


# A scan under way.
cdef struct Visiting:
    const uint32_t* text
    Py_ssize_t length
    uint16_t* symbols
    uint8_t* gaps
    Run run  # the last that was visited
    Tried tried
    Findings found


cdef void even_out_dots(const uint32_t* text, Piece* piece) noexcept nogil


@cython.final
cdef class Scanner:
    cdef object memory
    cdef const uint16_t* alphabet
    cdef bint rules
    cdef uint8_t[BORDER_BITS >> 3] borders  # a bit for each Han and letter that a word joins
    cdef void note_borders(self, const uint32_t* words, Py_ssize_t length) noexcept
    cdef uint32_t mixed_at(self, Py_ssize_t i, uint16_t han, uint32_t other) noexcept nogil
    cdef void visit(self, Visiting* state, Py_ssize_t i) noexcept nogil
    cdef Findings scan(
        self, Text text, uint32_t* wide, uint16_t* symbols, uint8_t* gaps, uint8_t* spare
    ) noexcept nogil
