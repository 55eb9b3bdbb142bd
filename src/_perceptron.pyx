"""A compiled perceptron as a decoder: features, then scores, then tags."""

cimport cython
from libc.stdint cimport int8_t, int16_t, uint8_t, uint32_t

from fastcws._kernels._buffer cimport data_of
from fastcws._kernels._decoder cimport Decoder, Piece
from fastcws._kernels._features cimport (
    ALL_COLUMNS,
    LANES,
    USUAL_COLUMNS,
    column_stride,
    extract,
    extract_bytes,
    feature_table,
    first_ngram_row,
    joins_in,
)
from fastcws._kernels._joining cimport join_words
from fastcws._kernels._ngrams cimport Ngrams
from fastcws._kernels._simd cimport avx2_copy, has_avx2, sum_rows, sum_rows_avx2, whole_vectors
from fastcws._kernels._viterbi cimport best_cuts, make_bias, tag_each, viterbi

cdef bint AVX2 = has_avx2()
CPU_VARIANT = "avx2" if AVX2 else "portable"

# How much of the training margin a user word's edge is worth, in percent.
cdef int LEAN_PERCENT = 150

cdef enum:
    LEADING_SUMS = 2  # anchors run from the begin mark, whose row begins a character before it
    LARGEST_MARGIN = 1 << 20


cdef inline Py_ssize_t sums_room(Py_ssize_t length) noexcept nogil:
    return whole_vectors(length) + 8


cdef avx2_copy add_usual_avx2(
    const int8_t* weights, const uint32_t* rows, Py_ssize_t count, int16_t* sums
) noexcept nogil:
    sum_rows_avx2(weights, rows, column_stride(count), USUAL_COLUMNS, count, sums)


cdef inline void add_up(
    const int8_t* weights, const uint32_t* rows, int columns, Py_ssize_t count, int16_t* sums
) noexcept nogil:
    if AVX2 and columns == USUAL_COLUMNS:
        add_usual_avx2(weights, rows, count, sums)
    else:
        sum_rows(weights, rows, 1, column_stride(count), columns, count, sums)


cdef inline uint32_t* rows_of(const Piece* piece) noexcept nogil:
    """The scratch holds the sums of each plane, and then what `extract` writes."""
    return <uint32_t*>(<int16_t*>piece.scratch + 8 * sums_room(piece.length))


cdef inline void join_anywhere(
    PerceptronDecoder decoder, Piece* piece, int grain, Py_ssize_t start, Py_ssize_t end
) noexcept nogil:
    cdef Py_ssize_t anchors = piece.length + 2
    cdef uint32_t* joins = joins_in(&decoder.table, rows_of(piece), anchors)
    cdef uint8_t* spare = <uint8_t*>(joins + column_stride(anchors))
    cdef const int16_t* scores = <int16_t*>piece.scratch + 4 * LEADING_SUMS
    join_words(
        joins + 1 + start, grain, scores + 4 * start, piece.gaps + start,
        decoder.margin, end - start, piece.cuts + start, spare,
    )


cdef avx2_copy join_avx2(
    PerceptronDecoder decoder, Piece* piece, int grain, Py_ssize_t start, Py_ssize_t end
) noexcept nogil:
    join_anywhere(decoder, piece, grain, start, end)


@cython.final
cdef class PerceptronDecoder(Decoder):
    def __init__(
        self,
        Ngrams ngrams not None,
        Py_ssize_t last_row,
        kinds,
        weights,
        bint structured,
        int columns,
        int planes,
        int margin,
    ):
        cdef Py_ssize_t size = len(weights)
        self.symbol_count = ngrams.symbol_count
        if columns not in (USUAL_COLUMNS, ALL_COLUMNS) or not 1 <= planes <= 1 + structured:
            raise ValueError("the perceptron's settings are unknown")
        if len(kinds) != self.symbol_count or bytes(kinds).translate(None, bytes(range(8))):
            raise ValueError("the kinds of characters do not fit the alphabet")
        if size % (LANES * planes) or size // (LANES * planes) < max(
            first_ngram_row(self.symbol_count), last_row + 1
        ):
            raise ValueError("rows of weights are missing")
        self.ngrams, self.memory = ngrams, (memoryview(kinds), memoryview(weights))
        cdef const uint8_t* kind_of = <const uint8_t*>data_of(self.memory[0], 1)
        self.weights = <const int8_t*>data_of(self.memory[1], 1)
        self.table = feature_table(ngrams, kind_of, columns, self.weights)
        self.crossed_weights = self.weights + size // 2 if planes == 2 else NULL
        self.margin = min(margin, LARGEST_MARGIN)
        self.bias = make_bias(<long long>margin * LEAN_PERCENT // 100)
        self.structured, self.takes_seams, self.finds_sought = structured, planes == 1, True

    cdef size_t scratch_bytes(self, Py_ssize_t length) noexcept nogil:
        return 16 * sums_room(length) + extract_bytes(&self.table, length + 2)

    cdef TagScores score(self, Piece* piece) noexcept nogil:
        """The score of each tag of each character, worked out unless `piece.scored`."""
        cdef Py_ssize_t seam, column, anchors = piece.length + 2
        cdef int columns = self.table.columns
        cdef int16_t* sums = <int16_t*>piece.scratch
        cdef int16_t* crossed = sums + 4 * sums_room(piece.length)
        cdef uint32_t* rows = rows_of(piece)
        if not piece.scored:
            extract(&self.table, piece.symbols - 1, anchors, rows, piece.sought)
            for seam in range(piece.seam_count):  # an anchor that a text alone would not see
                for column in range(columns):
                    rows[column * column_stride(anchors) + piece.seams[seam] + 1] = 0
            add_up(self.weights, rows, columns, anchors, sums)
            if self.crossed_weights != NULL:
                add_up(self.crossed_weights, rows, columns, anchors, crossed)
        crossed = crossed + 4 * LEADING_SUMS if self.crossed_weights != NULL else NULL
        return TagScores(sums + 4 * LEADING_SUMS, crossed)

    cdef double decode(self, Piece* piece) noexcept nogil:
        cdef TagScores s = self.score(piece)
        cdef Py_ssize_t length = piece.length
        if not self.structured:
            return tag_each(s.plain, piece.gaps, &self.bias, length, piece.cuts)
        if piece.needs_score:
            return viterbi[int16_t](s.plain, s.crossed, piece.gaps, &self.bias, length, piece.cuts)
        best_cuts[int16_t](s.plain, s.crossed, piece.gaps, &self.bias, length, piece.cuts)
        return 0

    cdef void join(self, Piece* piece, int grain) noexcept nogil:
        if not piece.scored:
            self.score(piece)
            piece.scored = True
        self.join_between(piece, grain, 0, piece.length)

    cdef void join_between(
        self, Piece* piece, int grain, Py_ssize_t start, Py_ssize_t end
    ) noexcept nogil:
        """`join` between two gaps that are CUT, in a piece that is scored."""
        if AVX2:
            join_avx2(self, piece, grain, start, end)
        else:
            join_anywhere(self, piece, grain, start, end)
