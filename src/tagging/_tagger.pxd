cimport cython
from libc.stdint cimport int32_t, uint8_t, uint64_t

from fastcws._kernels._engine cimport Engine, Workspace
from fastcws._kernels._labeller cimport Labeller
from fastcws._kernels._text cimport Text
from fastcws._kernels._traits cimport Block, KnownWords


cdef enum:
    PER = 0
    LOC = 1
    ORG = 2


# The words from `first` up to `stop` are a name.
cdef struct Entity:
    int32_t first
    int32_t stop
    int32_t kind
    int32_t part  # 0; or, if the name is only part of one word, that word's label


cdef struct UserTag:
    uint64_t key
    int32_t number  # in `names`; -1 if this tag set cannot say it
    short label  # the model's own for it, or -1
    short kind  # of name


@cython.final
cdef class Tagger:
    cdef readonly Engine engine
    cdef readonly tuple names  # of the tags, by number
    cdef readonly bint finds_names

    cdef Engine finest
    cdef KnownWords lexicon
    cdef Labeller tag_labeller
    cdef Labeller name_labeller
    cdef int32_t blank
    cdef int32_t plain
    cdef const UserTag* user_tags
    cdef Py_ssize_t user_tag_count
    cdef object memory

    cdef Py_ssize_t tag_words(
        self,
        Workspace work,
        Text text,
        const int32_t* ends,
        Py_ssize_t count,
        int32_t* tags,
        Entity* entities,
    ) except -1 nogil
    cdef void apply_user_tags(
        self, Text text, const int32_t* ends, Block* block, int32_t* said, uint8_t* kinds
    ) noexcept nogil
    cdef list cut_with_tags(self, Workspace work, text)
    cdef list paired(self, list words, const int32_t* tags)
