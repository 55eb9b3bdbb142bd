from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from fastcws._kernels._buffer cimport Buffer
from fastcws._kernels._dictionary cimport Layer
from fastcws._kernels._scan cimport STRETCH


cdef struct Match:
    Py_ssize_t start
    Py_ssize_t end
    uint64_t hash
    const uint32_t* entry  # only to tell bans and splits by
    bint is_new  # to the model


# Which words begin at each place of a text: bit n - 1 stands for one of n characters, up to
# LONGEST_MARKED. The last bit says that a longer word begins there.
cdef struct Lengths:
    uint8_t* familiar  # words that the model knows too
    uint8_t* notable  # the rest, and bans and splits, whose entries must be read


# The look-ups under way in one block of a text.
cdef enum:
    BLOCK = STRETCH

cdef struct Probes:
    bint of_others  # the layer's `own_words` are left to the decoder
    Py_ssize_t count
    uint64_t[BLOCK] states  # the hash of each so far
    uint64_t[BLOCK] parents  # the node before its last character
    int32_t[BLOCK + 8] starts


cdef void send_probes(
    const Layer* layer, const uint32_t* text, Py_ssize_t length, Probes* probes
) noexcept nogil

cdef void mark_words(
    const Layer* top, const uint32_t* text, Py_ssize_t length, Probes* sent, Lengths lengths
) noexcept nogil

cdef Py_ssize_t list_marked(
    const Layer* top,
    const uint32_t* text,
    Py_ssize_t length,
    const uint8_t* gaps,
    Lengths lengths,
    Buffer* matches,
) except -1 nogil

cdef Py_ssize_t find_matches(
    const Layer* top,
    const uint32_t* text,
    Py_ssize_t length,
    const uint8_t* gaps,
    uint32_t stretches,
    Buffer* matches,
) except -1 nogil
