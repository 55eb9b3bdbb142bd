"""For training: whole texts as traits, and the keys of their features."""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

import numpy as np

from fastcws._kernels._labeller cimport Labeller
from fastcws._kernels._labelling cimport Features, feature_key, read_templates
from fastcws._kernels._text cimport Text, text_of
from fastcws._kernels._traits cimport (
    Block,
    KnownWords,
    Traits,
    lexicon_of,
    look_up_words,
    read_block,
)


def read_blocks(text, const int32_t[::1] ends, lexicon=None, Labeller labeller=None):
    """The bytes of all blocks' traits, keys and origins; tagged, if there is a labeller."""
    cdef Text view = text_of(text, -1)
    cdef Py_ssize_t first = 0
    cdef KnownWords words
    cdef Block block
    memset(&block, 0, sizeof(Block))
    traits, keys, origins = bytearray(), bytearray(), bytearray()
    while first < len(ends):
        first = read_block(view, &ends[0], first, len(ends), &block)
        if labeller is not None:
            words = lexicon_of(lexicon)
            look_up_words(&words, &block)
            labeller.choose_tags(&block)
        traits += (<char*>block.traits)[:block.size * sizeof(Traits)]
        keys += (<char*>block.keys)[:block.size * sizeof(uint64_t)]
        origins += (<char*>block.origins)[:block.size * sizeof(int32_t)]
    return traits, keys, origins


def feature_keys(templates, int template, const uint32_t[:, ::1] traits, const int64_t[::1] words):
    """One template's key for each of `words`."""
    cdef Features features
    read_templates(&features, templates)
    cdef uint64_t[::1] keys = np.empty(len(words), np.uint64)
    cdef Py_ssize_t i
    for i in range(len(words)):
        keys[i] = feature_key(&features, template, &traits[words[i], 0])
    return np.asarray(keys)
