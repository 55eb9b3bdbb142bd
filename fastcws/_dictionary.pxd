from libc.stdint cimport uint8_t, uint32_t, uint64_t

from fastcws._buffer cimport Buffer


# An entry is its length and flags, and then its code points, each plus SPLIT if the user dictates
# a cut before it.
cdef enum:
    LONGEST_WORD = 255
    BANNED = 0x100  # never one token
    GENERAL = 0x200  # from a list so large that it often matches by chance
    SPLIT = 0x200000


cdef struct Layer:
    const uint32_t* entries
    uint32_t* slots  # a hash set of the entries' offsets, plus one
    uint8_t* lengths  # by the hash of a word's first two characters: bit min(length, 8) - 1
    uint64_t slot_mask
    uint64_t length_mask
    int longest
    bint has_singles
    bint mixed_only  # every word has letters beside Han
    const Layer* below


cdef struct Match:
    Py_ssize_t start
    Py_ssize_t end
    const uint32_t* entry


cdef class Dictionary:
    cdef Layer layer
    cdef readonly object entries
    cdef readonly Dictionary below
    cdef const uint32_t[::1] memory


cdef Py_ssize_t find_matches(
    const Layer* top,
    const uint32_t* text,
    Py_ssize_t length,
    const uint8_t* gaps,
    bint mixed,
    uint8_t* scratch,
    Buffer* matches,
) except -1 nogil
