"""The one form of characters that read alike: Simplified, lower case and narrow."""

cimport cython
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libc.stdint cimport uint16_t, uint32_t

from fastcws._kernels._buffer cimport Buffer, data_of, release, reserve
from fastcws._kernels._decoder cimport FIRST_CHARACTER


cdef extern from "text/unicode_folds.inc" nogil:
    const uint32_t* HAN_VARIANTS
    const uint16_t* FOLDS
    enum:
        HAN_VARIANT_COUNT
        FOLD_COUNT


cdef uint32_t usual_han(uint32_t c) noexcept nogil:
    """The Han character that a radical or a compatibility ideograph stands for; else `c`."""
    cdef int middle, low = 0, high = HAN_VARIANT_COUNT - 1
    while low < high:
        middle = (low + high) // 2
        if HAN_VARIANTS[2 * middle] < c:
            low = middle + 1
        else:
            high = middle
    return HAN_VARIANTS[2 * low + 1] if HAN_VARIANTS[2 * low] == c else c


def han_variants():
    """Each radical and compatibility ideograph, with the code point that a model reads for it."""
    return {HAN_VARIANTS[2 * i]: HAN_VARIANTS[2 * i + 1] for i in range(HAN_VARIANT_COUNT)}


cdef inline uint16_t root_of(const uint16_t* table, uint16_t c) noexcept:
    while table[c] != c:
        c = table[c]
    return c


cdef void unite(uint16_t* table, const uint16_t* alphabet, uint16_t* of_symbol) noexcept:
    """Also fold together what shares a symbol: a model may be trained with folds of its own."""
    cdef uint32_t c, symbol
    cdef uint16_t one, other
    cdef bint changed = False
    for c in range(0x10000):
        of_symbol[alphabet[c]] = table[c]
    for c in range(0x10000):
        symbol = alphabet[c]
        if (of_symbol[symbol] != table[c]) & (symbol >= FIRST_CHARACTER):
            one, other = root_of(table, c), root_of(table, of_symbol[symbol])
            table[max(one, other)], changed = min(one, other), True
    for c in range(0x10000 if changed else 0):
        table[c] = of_symbol[alphabet[c]] = root_of(table, c)


@cython.final
cdef class Folding:
    """One code point to one, so that places in a folded text are places in the text."""

    def __cinit__(self, alphabet=None):
        cdef int i
        for i in range(0x10000):
            self.table[i] = i
        for i in range(FOLD_COUNT):
            self.table[FOLDS[2 * i]] = FOLDS[2 * i + 1]
        if alphabet is not None:
            view = memoryview(alphabet)
            if len(view) != 0x10000:
                raise ValueError("the alphabet does not fit the model")
            of_symbol = bytearray(2 * 0x10000)
            unite(self.table, <const uint16_t*>data_of(view, 2), <uint16_t*><char*>of_symbol)
            self.follows_alphabet = True

    def fold(self, str text not None):
        cdef Buffer memory = Buffer(NULL, 0)
        cdef Py_ssize_t i = 0
        cdef Py_UCS4 c
        reserve(&memory, (len(text) + 1) * sizeof(uint32_t))
        try:
            for c in text:
                (<uint32_t*>memory.data)[i] = fold(self.table, c)
                i += 1
            return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, memory.data, i)
        finally:
            release(&memory)
