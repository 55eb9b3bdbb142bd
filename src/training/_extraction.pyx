"""The segmenter's kernels over NumPy arrays, for training and tests.

They are here because a module with typed memoryviews is slow to import.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy, memset

from fastcws._kernels._buffer cimport Buffer, release, reserve
from fastcws._kernels._decoder cimport EDGE, PADDING, Decoder, Piece, Sought
from fastcws._kernels._features cimport (
    FeatureTable,
    column_stride,
    extract,
    extract_bytes,
    feature_table,
)
from fastcws._kernels._ngrams cimport Ngrams, Node, find_bigram, find_ngram, step
from fastcws._kernels._scan cimport Scanner
from fastcws._kernels._text cimport Text
from fastcws._kernels._viterbi cimport Bias, best_cuts, make_bias, score_t, viterbi


def scan_lines(
    Scanner scanner not None,
    const uint32_t[::1] text,
    const int64_t[::1] starts,
    uint16_t[::1] symbols,
    uint8_t[::1] gaps,
):
    """Scan each `text[starts[i]:starts[i + 1]]`. The results have room for PADDING more."""
    cdef Buffer memory = Buffer(NULL, 0)
    cdef Py_ssize_t line, start, length
    cdef uint32_t* wide
    try:
        with nogil:
            for line in range(starts.shape[0] - 1):
                start, length = starts[line], starts[line + 1] - starts[line]
                reserve(&memory, 5 * (length + PADDING))
                wide = <uint32_t*>memory.data
                scanner.scan(
                    Text(&text[start], 4, length),
                    wide,
                    &symbols[start],
                    &gaps[start],
                    <uint8_t*>(wide + length + PADDING),
                )
    finally:
        release(&memory)


def count_ngrams(Ngrams ngrams not None, const uint16_t[::1] symbols, int32_t[::1] counts):
    """Add each occurrence of an n-gram of two or more symbols to `counts[slot]`."""
    cdef Py_ssize_t start, i, length = symbols.shape[0]
    cdef const Node* node
    with nogil:
        for start in range(length - 1):
            node = find_bigram(ngrams.roots, ngrams.nodes, symbols[start], symbols[start + 1])
            i = start + 2
            while node != NULL:
                counts[node - ngrams.nodes] += 1
                node = step(ngrams.nodes, node, symbols[i]) if i < length else NULL
                i += 1


def find_spans(
    Ngrams ngrams not None,
    const uint16_t[::1] symbols,
    const int64_t[::1] starts,
    const int64_t[::1] ends,
    int64_t[::1] slots,
):
    """Write the slot of each `symbols[start:end]`, or 0, which no node has."""
    cdef Py_ssize_t span, length
    cdef const Node* node
    with nogil:
        for span in range(starts.shape[0]):
            length = ends[span] - starts[span]
            node = find_ngram(ngrams, &symbols[starts[span]], length) if length >= 2 else NULL
            slots[span] = node - ngrams.nodes if node != NULL else 0


def count_cuts(
    Decoder decoder not None,
    const uint16_t[::1] symbols,
    const uint8_t[::1] gaps,
    const int64_t[::1] starts,
    int grains,
    uint8_t[::1] counts,
):
    """Decode each `symbols[starts[i]:starts[i + 1]]`; add how many of the first grains cut each
    gap to `counts`.
    """
    cdef Buffer memory = Buffer(NULL, 0)
    cdef Piece piece
    cdef Py_ssize_t line, i, start, room
    cdef int grain
    memset(&piece, 0, sizeof(piece))
    try:
        with nogil:
            for line in range(starts.shape[0] - 1):
                start, piece.length = starts[line], starts[line + 1] - starts[line]
                room = (piece.length + 2 * PADDING + 63) & -64
                reserve(&memory, 4 * room + 64 + decoder.scratch_bytes(piece.length))
                memset(memory.data, EDGE, 4 * room)
                piece.symbols = <uint16_t*>memory.data + PADDING
                piece.gaps = <uint8_t*>memory.data + 2 * room
                piece.cuts = piece.gaps + room
                piece.scratch = <void*>(<size_t>(piece.cuts + room + 63) & ~<size_t>63)
                memcpy(piece.symbols, &symbols[start], piece.length * sizeof(uint16_t))
                memcpy(piece.gaps, &gaps[start], piece.length + 1)
                for grain in range(grains):
                    piece.scored = grain > 0
                    if grain:
                        decoder.join(&piece, grain)
                    else:
                        decoder.decode(&piece)
                    for i in range(piece.length):
                        counts[start + i] += piece.cuts[i]
    finally:
        release(&memory)


def extract_rows(
    Ngrams ngrams not None,
    const uint8_t[::1] kinds,
    const uint16_t[::1] symbols,
    const int64_t[::1] starts,
    const int64_t[::1] ends,
    uint32_t[:, ::1] rows,
):
    """Fill `rows` from one before each start to each end. PADDING follows the last end."""
    cdef FeatureTable table = feature_table(ngrams, &kinds[0], rows.shape[1], NULL)
    cdef Buffer columns = Buffer(NULL, 0)
    cdef const uint32_t* column
    cdef Py_ssize_t s, i, k, first, count
    try:
        with nogil:
            for s in range(starts.shape[0]):
                first, count = starts[s] - 1, ends[s] - starts[s] + 2
                reserve(&columns, extract_bytes(&table, count))
                extract(&table, &symbols[first], count, <uint32_t*>columns.data, Sought(NULL, NULL))
                for k in range(table.columns):
                    column = <uint32_t*>columns.data + k * column_stride(count)
                    for i in range(count):
                        rows[first + i, k] = column[i]
    finally:
        release(&columns)


def best_path(const score_t[:, :, ::1] planes, const uint8_t[::1] gaps, int64_t lean):
    """(score, cuts) for scores of shape (1, or 2 if crossed; characters; 4)."""
    cdef Py_ssize_t length = planes.shape[1]
    cdef Bias bias = make_bias(lean)
    cdef const score_t* crossed = &planes[1, 0, 0] if planes.shape[0] == 2 else NULL
    cuts = bytearray(length + 1)
    cdef uint8_t* out = cuts
    return viterbi(&planes[0, 0, 0], crossed, &gaps[0], &bias, length, out), list(cuts)


def quick_path(const score_t[:, ::1] scores, const uint8_t[::1] gaps, int64_t lean):
    """The cuts as segmenting finds them. Both arrays end with PADDING more characters."""
    cdef Py_ssize_t length = scores.shape[0] - PADDING
    cdef Bias bias = make_bias(lean)
    cuts = bytearray(gaps.shape[0])
    cdef uint8_t* out = cuts
    best_cuts(&scores[0, 0], <const score_t*>NULL, &gaps[0], &bias, length, out)
    return list(cuts[:length + 1])
