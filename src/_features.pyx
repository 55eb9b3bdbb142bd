"""Symbols to rows of weights: the one definition of the features, for training and segmenting."""

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t

from fastcws._kernels._decoder cimport ANY_LETTER, EDGE, Sought
from fastcws._kernels._ngrams cimport (
    EAGERNESS_SHIFT,
    LONGEST_NGRAM,
    Ngrams,
    Node,
    class_in,
    find_bigram,
    find_ngram,
    row_in,
    step,
)
from fastcws._kernels._probing cimport (
    Probe,
    ask_for_bigrams,
    ask_for_trigrams,
    check_bigrams,
    follow_each_bigram,
    mark_sought_bigrams,
    mark_sought_words,
    read_bigrams,
    send,
)
from fastcws._kernels._simd cimport avx2_copy, half_vectors, has_avx2, out16, out32, prefetch

cdef bint AVX2 = has_avx2()

# Row 0 is all zero. The rows of n-grams follow those of the symbols.
cdef enum:
    KINDS_ROWS = 4
    BEGINNING_ROWS = KINDS_ROWS + 8 * 8 * 8 * 4
    WORD_ROWS = 4 * 256  # (min(length, 5) - 2) * 256 + class; the first is for no word
    ENDING_ROWS = BEGINNING_ROWS + WORD_ROWS

cpdef enum:
    FIRST_SYMBOL_ROW = ENDING_ROWS + WORD_ROWS


cdef enum:
    FEW = 28  # so few anchors are quicker one by one


cpdef uint32_t first_ngram_row(uint32_t symbol_count) noexcept nogil:
    return FIRST_SYMBOL_ROW + symbol_count


cdef FeatureTable feature_table(
    Ngrams ngrams, const uint8_t* kinds, int columns, const void* weights
) noexcept:
    cdef uint16_t[3] letters = [ANY_LETTER, ANY_LETTER, ANY_LETTER]
    cdef bint has_letter = ngrams.symbol_count > ANY_LETTER
    cdef const Node* node = find_ngram(ngrams, letters, 3) if has_letter else NULL
    cdef bint begins_word = node != NULL and class_in(node.value) | node.children != 0
    return FeatureTable(
        ngrams.roots, ngrams.nodes, kinds, columns, ngrams.row_mask,
        EDGE if begins_word else ANY_LETTER, <size_t>weights,
    )


cdef inline void find_kinds(
    const uint8_t* kind_of, const uint16_t* c, Py_ssize_t count, out16 kinds
) noexcept nogil:
    """From that of c[-1] on."""
    cdef Py_ssize_t i, k
    kinds[0] = kinds[1] = 0
    for i in range(0, count, 4):
        for k in range(4):
            kinds[i + k + 2] = kind_of[c[i + k + 1]]


cdef inline void name_character_rows(
    const uint16_t* c, const uint16_t* kinds, Py_ssize_t count, out32 unigram, out32 kind_rows
) noexcept nogil:
    cdef Py_ssize_t i
    cdef uint16_t row
    for i in range(count):
        row = KINDS_ROWS + 256 * kinds[i] + 32 * kinds[i + 1] + 4 * kinds[i + 2]
        row += (2 & -<uint16_t>(c[i] == c[i + 1])) + (c[i] == c[i + 2])
        unigram[i] = LANES * (FIRST_SYMBOL_ROW + c[i])
        kind_rows[i] = <uint16_t>(LANES * row)


cdef inline void name_bigram_rows(
    Py_ssize_t count, uint32_t row_mask, out32 bigram, out32 beginning, out32 ending, out32 joins
) noexcept nogil:
    """The rows as they are if no word is longer than two. `bigram` comes with the nodes' values."""
    cdef Py_ssize_t i
    cdef uint32_t value
    for i in range(count):
        value = bigram[i]
        bigram[i] = LANES * row_in(value, row_mask)
        beginning[i] = LANES * (BEGINNING_ROWS + class_in(value))
        ending[i] = LANES * (ENDING_ROWS + class_in(value))
        joins[i] = value >> EAGERNESS_SHIFT


cdef inline Py_ssize_t find_words(
    const Node* nodes,
    const uint16_t* c,
    int length,
    uint32_t* beginning,
    uint32_t* ending,
    uint32_t* joins,
    Probe* probes,
    Py_ssize_t count,
) noexcept nogil:
    """Overwrite shorter words with those of `length`, and leave a probe wherever one may go on.

    Half of all look-ups fail, in no pattern, so nothing here branches on that.
    """
    cdef Probe* probe = probes
    cdef const Probe* given
    cdef Py_ssize_t i, no_word
    cdef const Node* node
    cdef uint32_t found, value
    cdef size_t following, row, first_row = LANES * (BEGINNING_ROWS + 256 * (min(length, 5) - 2))
    for given in probes[:count]:
        i, node = given.start, &nodes[given.slot]
        found, following = node.label == c[i + length - 1], c[i + length]
        value = node.value & -found
        probe.start, probe.slot = i, node.base + following
        probe = send(nodes, probe, found & <uint32_t>node.children >> (following & 15))
        # A mere prefix has class 0. Then the writes go to the slack before each column.
        row, no_word = first_row + LANES * class_in(value), (<Py_ssize_t>class_in(value) - 1) >> 8
        beginning[i | no_word] = row
        ending[i + length - 2 | no_word] = row + LANES * WORD_ROWS
        joins[i] |= value >> EAGERNESS_SHIFT << JOIN_BITS * (length - 2)
    return probe - probes


cdef inline uint32_t row_of(
    const FeatureTable* table, uint16_t first, uint16_t second, uint16_t third
) noexcept nogil:
    cdef const Node* node = find_bigram(table.roots, table.nodes, first, second)
    node = step(table.nodes, node, third)
    return LANES * row_in(node.value, table.row_mask) if node != NULL else 0


cdef inline void extract_anywhere(
    const FeatureTable* table, const uint16_t* c, Py_ssize_t count, uint32_t* rows, Sought sought
) noexcept nogil:
    """Memory is slow, so each kind of node is asked for, and other work done until it comes."""
    cdef Py_ssize_t i, k, alive, stride = column_stride(count), lanes = half_vectors(count)
    cdef uint32_t* bigram = rows + BIGRAM * stride
    cdef uint32_t* beginning = rows + BEGINNING * stride
    cdef uint32_t* ending = rows + ENDING * stride
    cdef uint32_t* joins = joins_in(table, rows, count)
    cdef uint32_t* slots = joins + stride
    cdef uint32_t* links = slots + stride
    cdef Probe* probes = <Probe*>(links + stride)
    cdef uint16_t* kinds = <uint16_t*>(probes + stride)
    cdef uint16_t* goes_on = kinds + stride
    cdef uint8_t* flags = <uint8_t*>(goes_on + stride)
    cdef const Node* nodes = table.nodes
    cdef size_t weights = table.weights
    ask_for_bigrams(table[0], c, count, slots)
    find_kinds(table.kinds, c, count, kinds)
    name_character_rows(c, kinds, lanes, rows, rows + KINDS * stride)

    if count <= FEW:
        alive = follow_each_bigram(table[0], c, slots, count, bigram, probes)
    else:
        read_bigrams(nodes, slots, count, bigram, links)
        check_bigrams(c, links, table.idle, lanes, bigram, goes_on)
        alive = ask_for_trigrams(nodes, c, slots, goes_on, count, flags, <int32_t*>links, probes)
    if sought.slots != NULL:
        sought.lengths -= 1  # the first anchor is before the text
        mark_sought_bigrams(sought.slots, slots, bigram, count, links, sought.lengths)
    name_bigram_rows(lanes, table.row_mask, bigram, beginning, ending, joins)
    for i in range(0, count if count > FEW else 0, 4):
        for k in range(4):
            prefetch(<const void*>(weights + bigram[i + k]))

    cdef int length
    for length in range(3, LONGEST_NGRAM + 1):
        if not alive:
            break
        if sought.slots != NULL:
            mark_sought_words(nodes, c, length, sought, probes, alive)
        alive = find_words(nodes, c, length, beginning, ending, joins, probes, alive)
    for i in range(count if table.columns == ALL_COLUMNS else 0):
        rows[TRIGRAM * stride + i] = row_of(table, c[i], c[i + 1], c[i + 2])
        rows[SKIP * stride + i] = row_of(table, c[i], EDGE, c[i + 2])


cdef avx2_copy extract_avx2(
    const FeatureTable* table, const uint16_t* c, Py_ssize_t count, uint32_t* rows, Sought sought
) noexcept nogil:
    extract_anywhere(table, c, count, rows, sought)


cdef void extract(
    const FeatureTable* table, const uint16_t* c, Py_ssize_t count, uint32_t* rows, Sought sought
) noexcept nogil:
    """For `count` anchors, from one EDGE to another, write where each feature's weights begin.

    The columns are `column_stride(count)` apart, and `rows` has `extract_bytes` of room.
    """
    if AVX2:
        extract_avx2(table, c, count, rows, sought)
    else:
        extract_anywhere(table, c, count, rows, sought)
