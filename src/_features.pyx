"""Symbols to rows of weights: the one definition of the features, for training and segmenting."""

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t

from fastcws._buffer cimport Buffer, release, reserve
from fastcws._decoder cimport EDGE, PADDING
from fastcws._ngrams cimport LONGEST_NGRAM, Ngrams, Node, bigram_slot, find_bigram, step
from fastcws._simd cimport prefetch

# Row 0 is all zero. The rows of n-grams follow those of the symbols.
cdef enum:
    KINDS_ROWS = 4
    BEGINNING_ROWS = KINDS_ROWS + 8 * 8 * 8 * 4
    WORD_ROWS = 4 * 256  # (min(length, 5) - 2) * 256 + class; the first is for no word
    ENDING_ROWS = BEGINNING_ROWS + WORD_ROWS
    SYMBOL_ROWS = ENDING_ROWS + WORD_ROWS

FIRST_SYMBOL_ROW, EDGE_PADDING = SYMBOL_ROWS, PADDING
USUAL_COLUMN_COUNT, ALL_COLUMN_COUNT = USUAL_COLUMNS, ALL_COLUMNS


# A look-up under way. All are taken one step at a time, so that their cache misses overlap.
cdef struct Probe:
    uint32_t start
    uint32_t slot


cpdef uint32_t first_ngram_row(uint32_t symbol_count) noexcept nogil:
    return SYMBOL_ROWS + symbol_count


cdef inline void describe_characters(
    Table table, const uint16_t* c, Py_ssize_t count, uint32_t* row
) noexcept nogil:
    """The features that need no trie. Each bigram's slot waits in its column."""
    cdef Py_ssize_t i
    cdef size_t first = c[0], second = c[1], third, kinds = 0, slot
    for i in range(count):
        third = c[i + 2]
        slot = bigram_slot(table.roots, first, second)
        prefetch(&table.nodes[slot])
        kinds = (kinds * 8 + table.kinds[second]) & 511
        row[<int>UNIGRAM] = SYMBOL_ROWS + first
        row[<int>BIGRAM] = slot
        row[<int>KINDS] = KINDS_ROWS + 4 * kinds + 2 * (first == second) + (first == third)
        first, second = second, third
        row += table.columns


cdef inline Py_ssize_t find_bigrams(
    Table table, const uint16_t* c, Py_ssize_t count, uint32_t* row, Probe* probes
) noexcept nogil:
    """Look up every bigram, and leave probes for those that may go on. No branch to mispredict."""
    cdef Probe* probe = probes
    cdef Py_ssize_t i
    cdef const Node* node
    cdef size_t found, value, third
    for i in range(count):
        node, third = &table.nodes[row[<int>BIGRAM]], c[i + 2]
        found = node.label == c[i + 1]
        value = node.value & -found
        prefetch(<const void*>(table.weights + (value >> 8) * LANES))
        row[<int>BIGRAM] = value >> 8
        row[<int>BEGINNING] = BEGINNING_ROWS + (value & 255)
        row[<int>ENDING] = ENDING_ROWS + (value & 255)
        probe[0] = Probe(i, node.base + third)
        probe += found & (<size_t>node.children >> (third & 15))
        row += table.columns
    return probe - probes


cdef inline Py_ssize_t find_words(
    Table table, const uint16_t* c, int length, uint32_t* rows, Probe* probes, Py_ssize_t count
) noexcept nogil:
    """Follow each probe to `length` symbols. Longer words overwrite shorter ones."""
    cdef Probe* probe = probes
    cdef Py_ssize_t p, i
    cdef const Node* node
    cdef uint32_t found, word, following, size = 256 * (min(length, 5) - 2)
    cdef uint32_t* beginning
    cdef uint32_t* ending
    for p in range(count):
        prefetch(&table.nodes[probes[p].slot])
    for p in range(count):
        i, node = probes[p].start, &table.nodes[probes[p].slot]
        found, following = node.label == c[i + length - 1], c[i + length]
        word = node.value & 255 & -found
        beginning = &rows[i * table.columns + BEGINNING]
        ending = &rows[(i + length - 2) * table.columns + ENDING]
        beginning[0] ^= (beginning[0] ^ (BEGINNING_ROWS + size + word)) & -<uint32_t>(word != 0)
        ending[0] ^= (ending[0] ^ (ENDING_ROWS + size + word)) & -<uint32_t>(word != 0)
        probe[0] = Probe(i, node.base + following)
        probe += found & (node.children >> (following & 15)) & (following != EDGE)
    return probe - probes


cdef inline uint32_t row_of(
    const Table* table, uint16_t first, uint16_t second, uint16_t third
) noexcept nogil:
    cdef const Node* node = find_bigram(table.roots, table.nodes, first, second)
    node = step(table.nodes, node, third)
    return node.value >> 8 if node != NULL else 0


cdef inline void extract_usual(
    Table table, const uint16_t* c, Py_ssize_t count, uint32_t* rows, Probe* probes
) noexcept nogil:
    describe_characters(table, c, count, rows)
    cdef Py_ssize_t alive = find_bigrams(table, c, count, rows, probes)
    cdef int length = 3
    while alive and length <= LONGEST_NGRAM:
        alive = find_words(table, c, length, rows, probes, alive)
        length += 1


cdef void extract(
    const Table* table, const uint16_t* c, Py_ssize_t count, uint32_t* rows, void* scratch
) noexcept nogil:
    """Write `table.columns` rows for each of `count` anchors, from one EDGE to another.

    `rows` needs room for one more anchor, which may be overwritten.
    """
    cdef Py_ssize_t i
    cdef Table usual = Table(table.roots, table.nodes, table.kinds, USUAL_COLUMNS, table.weights)
    if table.columns == USUAL_COLUMNS:  # as a constant, which frees a register in each loop
        extract_usual(usual, c, count, rows, <Probe*>scratch)
    else:
        extract_usual(table[0], c, count, rows, <Probe*>scratch)
        for i in range(count):
            rows[i * ALL_COLUMNS + TRIGRAM] = row_of(table, c[i], c[i + 1], c[i + 2])
            rows[i * ALL_COLUMNS + SKIP] = row_of(table, c[i], EDGE, c[i + 2])


def extract_rows(
    Ngrams ngrams,
    const uint8_t[::1] kinds,
    const uint16_t[::1] symbols,
    const int64_t[::1] starts,
    const int64_t[::1] ends,
    uint32_t[:, ::1] rows,
):
    """Fill `rows` from one before each start to each end. EDGE_PADDING follows the last end."""
    cdef Table table = Table(ngrams.roots, ngrams.nodes, &kinds[0], rows.shape[1], 0)
    cdef Buffer scratch = Buffer(NULL, 0)
    cdef Py_ssize_t s, first, count
    try:
        with nogil:
            for s in range(starts.shape[0]):
                first, count = starts[s] - 1, ends[s] - starts[s] + 2
                reserve(&scratch, extract_scratch_bytes(count))
                extract(&table, &symbols[first], count, &rows[first, 0], scratch.data)
    finally:
        release(&scratch)
