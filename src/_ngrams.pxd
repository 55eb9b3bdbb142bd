from libc.stdint cimport uint8_t, uint16_t, uint32_t


cpdef enum:
    LONGEST_NGRAM = 8
    NO_LABEL = 0xFFFF
    # A symbol has thousands of followers, which would pack badly under one base.
    ROOTS_PER_SYMBOL = 8

# A node's value, from its lowest bit: the word's class, the n-gram's row of weights and, only in a
# model with grains, how eager each coarser grain is to join the word. In each, 0 stands for none.
cpdef enum:
    ROW_SHIFT = 8
    EAGERNESS_SHIFT = 28
    EAGERNESS_BITS = 2  # for the medium grain, and as many above them for the coarse one

# A class is 1 + (source * LEVELS + level) * RELIABILITIES + reliability; see training/lexicon.py.
cpdef enum:
    RELIABILITIES = 5
    LEVELS = 8
    MINOR_SOURCE = 3  # neither of the main lists has the word
    MOSTLY_A_WORD = 3  # the least reliability that only the corpus can give


# A double-array trie: the child of a node under label l is at slot base + l. No two nodes share
# a base, so the label alone confirms a step. Bigrams find their base among the roots.
cdef struct Node:
    uint32_t base
    uint32_t value
    uint16_t label
    uint16_t children  # bit l % 16 is set for each child label l: most misses touch no memory


cdef inline uint32_t class_in(uint32_t value) noexcept nogil:
    return value & (1 << ROW_SHIFT) - 1


cdef inline uint32_t row_in(uint32_t value, uint32_t row_mask) noexcept nogil:
    return value >> ROW_SHIFT & row_mask


cdef inline size_t bigram_slot(const uint32_t* roots, size_t first, size_t second) noexcept nogil:
    return roots[ROOTS_PER_SYMBOL * first + (second & ROOTS_PER_SYMBOL - 1)] + second


cdef inline const Node* find_bigram(
    const uint32_t* roots, const Node* nodes, uint16_t first, uint16_t second
) noexcept nogil:
    cdef const Node* node = &nodes[bigram_slot(roots, first, second)]
    return node if node.label == second else NULL


cdef inline const Node* step(const Node* nodes, const Node* node, uint16_t label) noexcept nogil:
    """The child of `node`; NULL if there is none, or if `node` is NULL."""
    if node == NULL or not node.children >> (label & 15) & 1:
        return NULL
    node = &nodes[node.base + label]
    return node if node.label == label else NULL


cdef class Ngrams:
    cdef object memory
    cdef const uint32_t* roots
    cdef const Node* nodes
    cdef readonly Py_ssize_t size
    cdef readonly Py_ssize_t symbol_count
    cdef readonly bint grained
    cdef readonly uint32_t row_mask
    cdef uint8_t[2][1 << ROW_SHIFT] likely  # by whether a grain joins the word, and by its class


cdef inline const Node* find_ngram(
    Ngrams ngrams, const uint16_t* symbols, Py_ssize_t length
) noexcept nogil:
    """The node of two or more symbols, or NULL."""
    cdef const Node* node = find_bigram(ngrams.roots, ngrams.nodes, symbols[0], symbols[1])
    cdef Py_ssize_t i
    for i in range(2, length):
        node = step(ngrams.nodes, node, symbols[i])
    return node


cdef inline bint is_listed(const Node* node) noexcept nogil:
    """Has the model heard of this word at all? `node` may be NULL."""
    return node != NULL and class_in(node.value) != 0


cdef inline int level_of(const Node* node) noexcept nogil:
    """How frequent a listed word is: 1 to 7, in powers of four."""
    return (class_in(node.value) - 1) // RELIABILITIES % LEVELS


cdef inline bint is_likely_word(Ngrams ngrams, uint32_t value) noexcept nogil:
    """Is it listed, and a word in some grain rather than a string that is nearly always cut?"""
    return ngrams.likely[value >> EAGERNESS_SHIFT != 0][class_in(value)]
