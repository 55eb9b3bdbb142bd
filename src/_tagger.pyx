"""A compiled perceptron as a decoder: features, then scores, then tags."""

from libc.stdint cimport int8_t, int16_t, uint8_t, uint32_t

from fastcws._decoder cimport Decoder, Piece
from fastcws._features cimport (
    ALL_COLUMNS,
    LANES,
    USUAL_COLUMNS,
    Table,
    extract,
    extract_scratch_bytes,
    first_ngram_row,
)
from fastcws._ngrams cimport Ngrams
from fastcws._simd cimport choose_sum_rows, has_avx2, sum_rows_t
from fastcws._viterbi cimport Bias, make_bias, tag_each, viterbi

cdef sum_rows_t sum_rows = choose_sum_rows()
CPU_VARIANT = "avx2" if has_avx2() else "portable"

# How much of the training margin a user word's edge is worth, in percent.
cdef int LEAN_PERCENT = 150


cdef class Tagger(Decoder):
    cdef Ngrams ngrams
    cdef const uint8_t[::1] kinds
    cdef const int8_t[::1] weights
    cdef Table table
    cdef Bias bias
    cdef const int8_t* crossed_weights
    cdef bint structured

    def __init__(
        self,
        Ngrams ngrams not None,
        const uint8_t[::1] kinds,
        const int8_t[::1] weights,
        bint structured,
        int columns,
        int planes,
        int margin,
    ):
        cdef Py_ssize_t size = weights.shape[0]
        self.symbol_count = ngrams.symbol_count
        if columns not in (USUAL_COLUMNS, ALL_COLUMNS) or not 1 <= planes <= 1 + structured:
            raise ValueError("the perceptron's settings are unknown")
        if kinds.shape[0] != self.symbol_count or max(bytes(kinds)) > 7:
            raise ValueError("the kinds of characters do not fit the alphabet")
        if size % (LANES * planes) or size // (LANES * planes) < max(
            first_ngram_row(self.symbol_count), ngrams.last_row + 1
        ):
            raise ValueError("rows of weights are missing")
        self.ngrams, self.kinds, self.weights = ngrams, kinds, weights
        self.table = Table(ngrams.roots, ngrams.nodes, &kinds[0], columns, <size_t>&weights[0])
        self.crossed_weights = &weights[size // 2] if planes == 2 else NULL
        self.bias = make_bias(<long long>margin * LEAN_PERCENT // 100)
        self.structured = structured

    cdef size_t scratch_bytes(self, Py_ssize_t length) noexcept nogil:
        return (16 + 4 * self.table.columns) * (length + 5) + extract_scratch_bytes(length + 2)

    cdef double decode(self, Piece* piece) noexcept nogil:
        # Anchors run from the begin mark to the end mark, so character 0 has the third sum.
        cdef Py_ssize_t length = piece.length, anchors = length + 2
        cdef int columns = self.table.columns
        cdef int16_t* sums = <int16_t*>piece.scratch
        cdef int16_t* crossed = sums + 4 * (anchors + 3)
        cdef uint32_t* rows = <uint32_t*>(crossed + 4 * (anchors + 3))
        if not piece.scored:
            extract(&self.table, piece.symbols - 1, anchors, rows, rows + columns * (anchors + 1))
            sum_rows(&self.weights[0], rows, columns, anchors, sums)
            if self.crossed_weights != NULL:
                sum_rows(self.crossed_weights, rows, columns, anchors, crossed)
        if not self.structured:
            return tag_each(sums + 8, piece.gaps, &self.bias, length, piece.cuts)
        crossed = crossed + 8 if self.crossed_weights != NULL else NULL
        return viterbi[int16_t](sums + 8, crossed, piece.gaps, &self.bias, length, piece.cuts)
