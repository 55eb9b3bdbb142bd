cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from fastcws._kernels._buffer cimport Buffer
from fastcws._kernels._engine cimport Workspace
from fastcws._kernels._folding cimport fold
from fastcws._kernels._tagger cimport Tagger
from fastcws._kernels._text cimport Text, character
from fastcws._kernels._wordtable cimport WordTable, extended, folds


cdef enum:
    LONGEST_PHRASE = 12  # in Han characters


# How well a word fits each place in a phrase, and the place just outside one. scoring.py gives
# these for each tag.
cdef struct Role:
    float first
    float inside  # 0 for a word that is in no phrase
    float last
    float outside
    uint8_t noun
    uint8_t named  # the tag is a name's, whether or not it is allowed


cdef struct Word:
    uint64_t key
    int32_t start
    int32_t end
    Role role
    float idf
    uint8_t size  # what it adds to a phrase's length
    uint8_t usable  # may be in a phrase
    uint8_t glued  # to the next word, in a name
    uint8_t listed  # by the user, and new to the language
    int32_t tally  # for the ranking's use


cdef inline uint64_t key_after(
    uint64_t key, Text text, Py_ssize_t start, Py_ssize_t end
) noexcept nogil:
    cdef const unsigned short* table = folds()
    cdef Py_ssize_t i
    for i in range(start, end):
        key = extended(key, fold(table, character(text, i)))
    return key


cdef inline bint is_wide(uint32_t c) noexcept nogil:
    """Han and kana, which are written without spaces."""
    return c >= 0x2E80 and not 0xAC00 <= c <= 0xD7AF and not 0xFF01 <= c <= 0xFF5E


@cython.final
cdef class Marker:
    cdef Tagger tagger
    cdef WordTable idf
    cdef WordTable stop_words
    cdef WordTable own_idf
    cdef WordTable own_stop_words
    cdef float unknown_idf
    cdef const Role* roles  # by tag, and then for each kind of name, titles and user words
    cdef const Role* special_roles
    cdef bytes memory

    cdef int glue_names(
        self, Workspace work, Text text, Word* words, Py_ssize_t count
    ) except -1 nogil
    cdef Py_ssize_t mark(self, Workspace work, Text text, Buffer* words) except -1 nogil
