cimport cython
from libc.stdint cimport uint8_t

from fastcws._kernels._buffer cimport Buffer, reserve
from fastcws._kernels._text cimport Text


cdef struct Bytes:
    Buffer memory
    Py_ssize_t size


cdef inline uint8_t* room_for(Bytes* output, Py_ssize_t size) except NULL nogil:
    """Where to write up to `size` more bytes. Copies may run a little over."""
    reserve(&output.memory, output.size + size + 32)
    return <uint8_t*>output.memory.data + output.size


cdef inline void end_at(Bytes* output, const uint8_t* end) noexcept nogil:
    output.size = end - <uint8_t*>output.memory.data


@cython.final
cdef class Records:
    cdef Text block
    cdef const uint8_t* nulls
    cdef Py_ssize_t nulls_size
    cdef tuple owners  # of those two
    cdef Buffer heads
    cdef Buffer scratch
    cdef list strings
    cdef Buffer views  # a Text for each string
    cdef Py_ssize_t text_count
    cdef readonly Py_ssize_t count
    cdef readonly str bad_line

    cdef int splice(
        self, const uint8_t* additions, Py_ssize_t size, Bytes* output
    ) except -1 nogil
