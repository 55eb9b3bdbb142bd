from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t

from fastcws._kernels._buffer cimport data_of
from fastcws._kernels._perfect cimport Table, table_of
from fastcws._kernels._text cimport Text


# What is known of a word. Model files name these by number.
cpdef enum:
    NOTHING = 0  # always 0
    WORD = 1  # a hash
    FIRST = 2  # characters, folded, with every digit as 0
    SECOND = 3
    PENULTIMATE = 4
    LAST = 5
    SHAPE = 6  # its spelling, its length, and which characters repeat
    USES = 7  # the set of its labels in training; 1 + the label, if it hardly has another
    LISTED = 8  # what word lists say
    CLUSTER = 9  # of words with like meanings
    FAMILY = 10  # of clusters
    LABEL = 11  # 1 + its label, once that is chosen
    TRAITS = 12

cpdef enum:
    REACH = 3  # this many edges, whose traits are 0, stand on each side of a sentence
    FAMILY_SIZE = 16
    FORMER = 256  # when labels are revised, USES is this + the label so far
    LEXICON_RECORD = 4  # the check, USES, LISTED and CLUSTER
    NAMELESS = 0x8000  # in LISTED: the word is never part of a name
    SPELLINGS = 512  # the low bits of SHAPE: the classes of the ends, and whether it is an address

cdef enum:
    LONGEST_SENTENCE = 512  # words; a longer one is taken as several
    FULL_BLOCK = 128
    BLOCK_ROOM = FULL_BLOCK + LONGEST_SENTENCE + REACH

ctypedef uint32_t[TRAITS] Traits


# Whole sentences. Whitespace has no place in them.
cdef struct Block:
    Py_ssize_t size
    Traits[BLOCK_ROOM] traits
    uint64_t[BLOCK_ROOM] keys
    int32_t[BLOCK_ROOM] origins  # the word's number in the text; -1 for an edge
    uint8_t[BLOCK_ROOM] spaced  # whitespace before it ends any name


cdef struct KnownWords:
    Table table
    const uint8_t* by_spelling  # USES for a word that has none


cdef inline KnownWords lexicon_of(tuple arrays) except *:
    pilots, records, spellings = arrays
    if len(spellings) != SPELLINGS:
        raise ValueError("a table of its tagger has the wrong size")
    return KnownWords(
        table_of(pilots, records, LEXICON_RECORD), <const uint8_t*>data_of(spellings, 1)
    )


cdef Py_ssize_t read_block(
    Text text, const int32_t* ends, Py_ssize_t first, Py_ssize_t count, Block* block
) noexcept nogil
cdef void look_up_words(const KnownWords* lexicon, Block* block) noexcept nogil
