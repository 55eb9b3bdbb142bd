from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH, PyUnicode_KIND
from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy

from fastcws._kernels._simd cimport prefetch


cdef extern from "Python.h":
    int PyUnicode_READY(object text) except -1  # does nothing from Python 3.12 on


# Code points of one, two or four bytes each, as a str holds them.
cdef struct Text:
    const void* data
    Py_ssize_t width
    Py_ssize_t length


cdef inline int refuse(object text, Py_ssize_t position) except -1:
    if isinstance(text, str):
        raise ValueError("a text must be shorter than 2**31 - 1 characters")
    name = "the text" if position < 0 else f"the text at position {position}"
    raise TypeError(f"{name} must be a str, not {type(text).__name__}")


cdef inline Text text_of(object text, Py_ssize_t position) except *:
    """`position` is the text's place in a batch, or -1."""
    if not isinstance(text, str) or PyUnicode_READY(text) + PyUnicode_GET_LENGTH(text) >= 2**31 - 1:
        refuse(text, position)
    return Text(PyUnicode_DATA(text), PyUnicode_KIND(text), PyUnicode_GET_LENGTH(text))


cdef inline void fetch_ahead(Text view) noexcept:
    """Waiting for a short text is a good part of a call. Those that were read together lie one
    after another, so what follows this one will be wanted soon.
    """
    cdef size_t k, end = <size_t>view.data + view.width * view.length
    for k in range(5):
        prefetch(<const void*>(end + 64 * k))


cdef inline Text slice_of(Text text, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    return Text(<const char*>text.data + start * text.width, text.width, end - start)


cdef inline uint32_t character(Text text, Py_ssize_t i) noexcept nogil:
    if text.width == 2:
        return (<const uint16_t*>text.data)[i]
    return (<const uint8_t*>text.data)[i] if text.width == 1 else (<const uint32_t*>text.data)[i]


cdef inline void copy_units(Text text, uint16_t* units) noexcept nogil:
    """In 16 bits each, with 0xFFFF for all from there on."""
    cdef Py_ssize_t i
    if text.width == 2:
        memcpy(units, text.data, 2 * text.length)
    else:
        for i in range(text.length):
            units[i] = min(character(text, i), <uint32_t>0xFFFF)
