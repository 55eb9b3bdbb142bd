"""Symbols to rows of weights: the one definition of the features, for training and segmenting."""

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memset

from fastcws._buffer cimport Buffer, release, reserve
from fastcws._decoder cimport EDGE, PADDING
from fastcws._ngrams cimport LONGEST_NGRAM, Ngrams, Node, bigram_slot, find_bigram, step
from fastcws._simd cimport prefetch

# Row 0 is all zero. The rows of n-grams follow those of the symbols.
cdef enum:
    KINDS_ROWS = 4
    BEGINNING_ROWS = KINDS_ROWS + 8 * 8 * 8 * 4
    ENDING_ROWS = BEGINNING_ROWS + 4 * 256
    SHAPE_ROWS = ENDING_ROWS + 4 * 256
    SYMBOL_ROWS = SHAPE_ROWS + 128
    ROWS_PER_SYMBOL = 5  # the unigram, then its four contexts

FIRST_SYMBOL_ROW, SYMBOL_ROW_COUNT, EDGE_PADDING = SYMBOL_ROWS, ROWS_PER_SYMBOL, PADDING


cdef struct Probe:
    uint32_t start
    uint32_t slot


# A word's code is (min(length, 5) - 2) << 8 | class, and 0 stands for no word.
cdef struct Words:
    uint16_t* beginning  # at i
    uint16_t* ending  # at i + 1
    uint8_t* covering  # the size of the longest word with i inside


cdef inline uint32_t size_of(uint32_t code) noexcept nogil:
    """0 for no word, then 1 to 4 for words of 2, 3, 4 and more characters."""
    return (code + 255) >> 8


cpdef uint32_t first_ngram_row(uint32_t symbol_count) noexcept nogil:
    return SYMBOL_ROWS + ROWS_PER_SYMBOL * symbol_count


cdef inline Py_ssize_t find_bigrams(
    Table table, const uint16_t* c, Py_ssize_t count, uint32_t* rows, Words words, Probe* probes
) noexcept nogil:
    """Look up every bigram, and leave probes for those that may go on. No branch to mispredict."""
    cdef Py_ssize_t i, alive = 0
    cdef Node node
    cdef uint32_t found, value
    for i in range(count):
        probes[i].slot = bigram_slot(table.roots, c[i], c[i + 1])
        prefetch(&table.nodes[probes[i].slot])
    for i in range(count):
        node = table.nodes[probes[i].slot]
        found = node.label == c[i + 1]
        value = node.value & -found
        rows[i * table.columns + BIGRAM] = value >> 8
        prefetch(<const void*>(table.weights + (value >> 8) * table.row_bytes))
        words.beginning[i] = words.ending[i] = value & 255
        probes[alive] = Probe(i, node.base + c[i + 2])
        alive += found & (node.children >> (c[i + 2] & 15))
    return alive


cdef inline Py_ssize_t find_words(
    const Node* nodes, const uint16_t* c, int length, Words words, Probe* probes, Py_ssize_t count
) noexcept nogil:
    """Follow each probe to `length` symbols. Longer words overwrite shorter ones."""
    cdef Py_ssize_t p, i, j, alive = 0
    cdef Node node
    cdef uint32_t found, code, keep, size = min(length, 5) - 1
    for p in range(count):
        prefetch(&nodes[probes[p].slot])
    for p in range(count):
        i = probes[p].start
        node = nodes[probes[p].slot]
        found = node.label == c[i + length - 1]
        keep = (found & (node.value & 255 != 0)) - 1
        code = ((size - 1) << 8 | node.value & 255) & ~keep
        words.beginning[i] = words.beginning[i] & keep | code
        words.ending[i + length - 2] = words.ending[i + length - 2] & keep | code
        for j in range(i + 1, i + length - 1):
            words.covering[j] = words.covering[j] & keep | size & ~keep
        probes[alive] = Probe(i, node.base + c[i + length])
        alive += found & (node.children >> (c[i + length] & 15))
    return alive


cdef inline uint32_t row_of(
    const Table* table, uint16_t first, uint16_t second, uint16_t third
) noexcept nogil:
    cdef const Node* node = find_bigram(table.roots, table.nodes, first, second)
    node = step(table.nodes, node, third)
    return node.value >> 8 if node != NULL else 0


cdef void extract(
    const Table* table, const uint16_t* c, Py_ssize_t count, uint32_t* rows, void* scratch
) noexcept nogil:
    """Write `table.columns` rows for each of `count` anchors, the first of which is an EDGE."""
    cdef Probe* probes = <Probe*>scratch
    cdef Words words
    words.beginning = <uint16_t*>(probes + count)
    words.ending = words.beginning + count
    words.covering = <uint8_t*>(words.ending + count + LONGEST_NGRAM)
    memset(words.covering, 0, count + LONGEST_NGRAM)

    cdef Py_ssize_t i, alive = find_bigrams(table[0], c, count, rows, words, probes)
    cdef int length = 4, columns = table.columns
    alive = find_words(table.nodes, c, 3, words, probes, alive)
    while alive and length <= LONGEST_NGRAM:
        alive = find_words(table.nodes, c, length, words, probes, alive)
        length += 1

    cdef const uint8_t* kind_of = table.kinds
    cdef uint32_t* row = rows
    cdef uint32_t symbol, beginning, ending, begins, ends = 0, kinds = 0
    for i in range(count):
        symbol, beginning, ending = c[i], words.beginning[i], words.ending[i]
        begins = size_of(beginning)
        kinds = (kinds << 3 | kind_of[c[i + 1]]) & 511
        row[KINDS] = KINDS_ROWS + 4 * kinds + 2 * (symbol == c[i + 1]) + (symbol == c[i + 2])
        row[BEGINNING] = BEGINNING_ROWS + beginning
        row[ENDING] = ENDING_ROWS + ending
        row[SHAPE] = SHAPE_ROWS + (begins * 5 + ends) * 5 + words.covering[i]
        row[UNIGRAM] = SYMBOL_ROWS + ROWS_PER_SYMBOL * symbol
        row[CONTEXT] = SYMBOL_ROWS + ROWS_PER_SYMBOL * symbol + 1 + 2 * (begins > 0) + (ends > 0)
        ends = size_of(ending)
        row += columns

    if columns == ALL_COLUMNS:
        for i in range(count):
            rows[i * columns + TRIGRAM] = row_of(table, c[i], c[i + 1], c[i + 2])
            rows[i * columns + SKIP] = row_of(table, c[i], EDGE, c[i + 2])


def extract_rows(
    Ngrams ngrams,
    const uint8_t[::1] kinds,
    const uint16_t[::1] symbols,
    const int64_t[::1] starts,
    const int64_t[::1] ends,
    uint32_t[:, ::1] rows,
):
    """Fill `rows` from one before each start to each end. EDGE_PADDING follows the last end."""
    cdef Table table = Table(ngrams.roots, ngrams.nodes, &kinds[0], rows.shape[1], 0, 0)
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
