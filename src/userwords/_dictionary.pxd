cimport cython
from libc.stdint cimport uint16_t, uint32_t, uint64_t

from fastcws._kernels._beginnings cimport Beginnings
from fastcws._kernels._folding cimport Folding
from fastcws._kernels._ngrams cimport Ngrams
from fastcws._kernels._scan cimport Scanner


# An entry is a head, the word's code points as the user wrote them, a count if it has one, and the
# code points of its tag. The head holds the word's length, flags, and the tag's length << 16.
cdef enum:
    LONGEST_WORD = 255
    BANNED = 0x100  # never one token
    MILD = 0x200  # never taken for new to the model; format 1 knew no such words
    COUNTED = 0x400
    LONGEST_TAG = 0xFFFF
    SPLIT = 0x200000  # on a code point: the user dictates a cut before it
    CODE_POINT = SPLIT - 1


cdef inline Py_ssize_t tag_length(const uint32_t* entry) noexcept nogil:
    return entry[0] >> 16


cdef inline const uint32_t* tag_of(const uint32_t* entry) noexcept nogil:
    return entry + 1 + (entry[0] & LONGEST_WORD) + (entry[0] & COUNTED != 0)


cdef inline Py_ssize_t entry_size(const uint32_t* entry) noexcept nogil:
    return 1 + (entry[0] & LONGEST_WORD) + (entry[0] & COUNTED != 0) + tag_length(entry)


cdef struct Layer:
    const uint32_t* entries
    const uint16_t* folds
    uint32_t* slots  # a hash set of the entries' offsets, plus one
    uint64_t slot_mask
    uint32_t offset_mask  # a slot's other bits are of the hash, to spare fetching wrong entries
    uint64_t* nodes  # buckets of a trie of words and prefixes, up to LONGEST_MARKED
    uint64_t bucket_count
    Beginnings beginnings
    # In a long list, most words are the model's own, and its look-up can find them on the way.
    uint32_t* own_words  # a bit for each slot of the model's n-grams; NULL if the list is short
    Beginnings others  # of the words that have no such bit
    int longest
    bint has_singles
    const Layer* below


@cython.final
cdef class Dictionary:
    cdef Layer layer
    cdef void* memory  # of its tables
    cdef readonly object entries
    cdef readonly Folding folding
    cdef readonly Scanner scanner
    cdef readonly Ngrams ngrams
    cdef readonly Dictionary below
    cdef readonly bint has_words  # in this layer or below, as are the next two
    cdef readonly bint has_tags
    cdef bint has_bans
    cdef int familiarity(self, const uint16_t* symbols, Py_ssize_t length) noexcept nogil
    cdef bint is_new(self, const uint32_t* entry) noexcept nogil
    cdef const uint32_t* find(self, const uint32_t* word, Py_ssize_t length) noexcept nogil


cdef tuple unpack_entry(const uint32_t* entry)
