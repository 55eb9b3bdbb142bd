from libc.stdint cimport uint8_t, uint16_t, uint32_t

from fastcws._kernels._decoder cimport Sought
from fastcws._kernels._ngrams cimport EAGERNESS_SHIFT, Ngrams, Node
from fastcws._kernels._simd cimport whole_vectors


# The features anchored at character i. Each names a row of weights for the tags of i-1 .. i+2.
cdef enum:
    UNIGRAM = 0  # c[i]
    BIGRAM = 1  # c[i] c[i+1]
    KINDS = 2  # the kinds of c[i-1] .. c[i+1], and whether c[i] repeats at i+1 or i+2
    BEGINNING = 3  # length and class of the longest word that begins at i
    ENDING = 4  # length and class of the longest word that ends at i+1
    TRIGRAM = 5  # c[i] c[i+1] c[i+2]
    SKIP = 6  # c[i] c[i+2], filed as the trigram with EDGE in the middle

cpdef enum:
    USUAL_COLUMNS = 5
    ALL_COLUMNS = 7
    LANES = 16  # four positions by four tags

cdef enum:
    JOIN_BITS = 32 - EAGERNESS_SHIFT


cdef struct FeatureTable:
    const uint32_t* roots
    const Node* nodes
    const uint8_t* kinds
    int columns
    uint32_t row_mask
    uint16_t idle  # no word begins with three of this symbol
    size_t weights  # the address of rows of LANES bytes, only to prefetch from


cdef inline Py_ssize_t column_stride(Py_ssize_t count) noexcept nogil:
    return whole_vectors(count) + 8


cdef inline size_t extract_bytes(const FeatureTable* table, Py_ssize_t count) noexcept nogil:
    """The columns, and for each anchor its joins, a slot, a link, a probe, a kind and two flags."""
    return (4 * table.columns + 4 + 4 + 4 + 8 + 2 + 2 + 1) * column_stride(count)


cdef inline uint32_t* joins_in(
    const FeatureTable* table, uint32_t* rows, Py_ssize_t count
) noexcept nogil:
    """For each anchor, the eagerness to join each word that begins there: JOIN_BITS bits for each
    length, from two up. What follows them is free once `extract` is done.
    """
    return rows + table.columns * column_stride(count)


cdef FeatureTable feature_table(
    Ngrams ngrams, const uint8_t* kinds, int columns, const void* weights
) noexcept

cdef void extract(
    const FeatureTable* table, const uint16_t* c, Py_ssize_t count, uint32_t* rows, Sought sought
) noexcept nogil

cpdef uint32_t first_ngram_row(uint32_t symbol_count) noexcept nogil
