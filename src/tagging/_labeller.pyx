"""One perceptron over words: that for tags, or that for names."""

cimport cython
from libc.stdint cimport int8_t, int32_t, uint8_t, uint32_t, uint64_t

from fastcws._kernels._buffer cimport data_of
from fastcws._kernels._labelling cimport (
    EACH_A_PLACE,
    END,
    INSIDE,
    KINDS,
    LANES,
    LAST_A_PLACE,
    MOST_LABELS,
    MOST_TEMPLATES,
    NEVER,
    OUTSIDE,
    PERSON_AND_ONE,
    SINGLE,
    add_trust,
    best_label,
    best_names,
    feature_key,
    find_rows,
    read_features,
    score_labels,
    score_labels_avx2,
)
from fastcws._kernels._perfect cimport Table, bucket_of, checked, slot_under
from fastcws._kernels._simd cimport avx2_copy, has_avx2, prefetch
from fastcws._kernels._traits cimport (
    BLOCK_ROOM,
    FORMER,
    LABEL,
    LISTED,
    NAMELESS,
    REACH,
    USES,
    Block,
)

cdef bint AVX2 = has_avx2()

cdef enum:
    GROUP = 32  # words whose rows are fetched together, so that they wait for memory once

ctypedef uint32_t[MOST_TEMPLATES] Rows


@cython.final
cdef class Labeller:
    """With an `earlier` one, it revises the tags of that."""

    def __cinit__(self, tuple arrays not None, int labels, Labeller earlier=None, uint8_t trust=0):
        templates, pilots, checks, weights = arrays
        read_features(&self.features, templates, pilots, checks, labels)
        if len(weights) != len(checks) * <Py_ssize_t>self.features.width:
            raise ValueError("its tagger has the wrong number of weights")
        self.weights = <const int8_t*>data_of(weights, 1)
        if earlier is not None and earlier.features.labels > labels:
            raise ValueError("its tagger lacks a tag")
        self.memory, self.earlier = arrays, earlier
        self.features.trust = 0 if earlier is None else trust

    cdef void choose_tags(self, Block* block) noexcept nogil:
        """Give each word its LABEL, from left to right."""
        cdef Py_ssize_t i
        if self.earlier is not None:
            self.earlier.choose_tags(block)
            for i in range(REACH, block.size - REACH):
                if block.origins[i] >= 0:
                    block.traits[i][USES] = FORMER + block.traits[i][LABEL] - 1
        if AVX2:
            tag_block_avx2(&self.features, self.weights, block)
        else:
            tag_block(&self.features, self.weights, block, False)

    cdef void choose_names(
        self, Block* block, const uint8_t* kinds, uint8_t* labels
    ) noexcept nogil:
        """Change `labels` where there are names. `kinds` has what the user says of each word."""
        if AVX2:
            name_block_avx2(&self.features, self.weights, block, kinds, labels)
        else:
            name_block(&self.features, self.weights, block, kinds, labels, False)


cdef inline void fetch(
    const Features* features,
    const int8_t* weights,
    const Block* block,
    const int32_t* words,
    Py_ssize_t count,
    Rows* rows,
) noexcept nogil:
    """Find the rows that need no label, in stages, each of which fetches what the next reads."""
    cdef uint64_t[GROUP][MOST_TEMPLATES] keys
    cdef Table table = features.table
    cdef Py_ssize_t i, k, early = features.early
    cdef size_t width = features.width
    cdef const uint32_t* traits
    for i in range(count):
        traits = block.traits[words[i]]
        for k in range(early):
            keys[i][k] = feature_key(features, k, traits)
            rows[i][k] = bucket_of(keys[i][k], table.buckets)
            prefetch(table.pilots + rows[i][k])
    for i in range(count):
        for k in range(early):
            rows[i][k] = slot_under(keys[i][k], table.pilots[rows[i][k]], table.slots)
            prefetch(table.records + rows[i][k])
    for i in range(count):
        for k in range(early):
            rows[i][k] = checked(&table, keys[i][k], rows[i][k], 1)
            prefetch(weights + rows[i][k] * width)
            prefetch(weights + rows[i][k] * width + width - 1)


cdef inline void score(
    const int8_t* weights, const uint32_t* rows, int count, size_t width, int32_t* scores, bint avx2
) noexcept nogil:
    if avx2:
        score_labels_avx2(weights, rows, count, width, scores)
    else:
        score_labels(weights, rows, count, width, scores)


cdef inline void tag_block(
    const Features* features, const int8_t* weights, Block* block, bint avx2
) noexcept nogil:
    cdef int32_t[BLOCK_ROOM] open_words
    cdef Rows[GROUP] rows
    cdef int32_t[MOST_LABELS + 1] scores
    cdef Py_ssize_t i, size, first = 0, count = 0
    cdef uint32_t* traits
    for i in range(REACH, block.size - REACH):
        traits, open_words[count] = &block.traits[i][0], i
        traits[LABEL] = traits[USES] & -<uint32_t>(traits[USES] <= <uint32_t>features.labels)
        count += (traits[LABEL] == 0) & (block.origins[i] >= 0)
    while first < count:
        size = min(count - first, <Py_ssize_t>GROUP)
        fetch(features, weights, block, open_words + first, size, rows)
        for i in range(size):
            traits = block.traits[open_words[first + i]]
            find_rows(features, features.early, features.count, traits, rows[i])
            score(weights, rows[i], features.count, features.width, scores, avx2)
            add_trust(features, traits, scores)
            traits[LABEL] = 1 + best_label(features, scores)
        first += size


cdef inline void constrain(int32_t* scores, int said, bint spaced) noexcept nogil:
    """One label is always left: OUTSIDE, or a name of one word."""
    cdef int kind
    if said < KINDS:
        scores[OUTSIDE] = NEVER
    if said <= NO_NAME:
        scores[EACH_A_PLACE] = scores[LAST_A_PLACE] = scores[PERSON_AND_ONE] = NEVER
    for kind in range(KINDS):
        if said <= NO_NAME and said != kind:
            scores[4 * kind + SINGLE] = NEVER
        if spaced:
            scores[4 * kind + INSIDE] = scores[4 * kind + END] = NEVER


cdef inline void name_block(
    const Features* features,
    const int8_t* weights,
    Block* block,
    const uint8_t* kinds,
    uint8_t* labels,
    bint avx2,
) noexcept nogil:
    cdef Rows[GROUP] rows
    cdef int32_t[BLOCK_ROOM] open_words
    cdef int32_t[BLOCK_ROOM * LANES] scores
    cdef Py_ssize_t i, word, size, first = 0, count = 0
    for i in range(REACH, block.size - REACH):
        open_words[count] = i
        count += (block.origins[i] >= 0) & (block.traits[i][LISTED] < NAMELESS)
    while first < count:
        size = min(count - first, <Py_ssize_t>GROUP)
        fetch(features, weights, block, open_words + first, size, rows)
        for i in range(size):
            word = open_words[first + i]
            score(weights, rows[i], features.early, LANES, scores + LANES * word, avx2)
            if kinds[word] != UNSAID or block.spaced[word]:
                constrain(scores + LANES * word, kinds[word], block.spaced[word])
        first += size
    first = 0
    for i in range(1, count + 1):  # each run of such words has its own best path
        if i == count or open_words[i] != open_words[i - 1] + 1:
            best_names(scores + LANES * open_words[first], i - first, labels + open_words[first])
            first = i


cdef avx2_copy tag_block_avx2(
    const Features* features, const int8_t* weights, Block* block
) noexcept nogil:
    tag_block(features, weights, block, True)


cdef avx2_copy name_block_avx2(
    const Features* features,
    const int8_t* weights,
    Block* block,
    const uint8_t* kinds,
    uint8_t* labels,
) noexcept nogil:
    name_block(features, weights, block, kinds, labels, True)
