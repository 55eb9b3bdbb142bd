"""The hash tables of a layer: one of its entries, and a trie that is quicker to search."""

from libc.stdint cimport uint16_t, uint32_t, uint64_t

from fastcws._kernels._dictionary cimport CODE_POINT, LONGEST_WORD, Layer
from fastcws._kernels._folding cimport fold


# A node lies in the bucket that its string hashes to, so it can be fetched before its parent is
# known. It holds its parent, its last character, its lane and its flags, so a match is exact.
cdef enum:
    LANES = 4  # nodes in a bucket
    FAMILIAR = 1
    NOTABLE = 2
    PREFIX = 4
    LANE_SHIFT = 3
    KEY_SHIFT = 5
    # A parent of one character is its code point, and a longer one is its place after these.
    ROOT = 0x200000  # above every code point
    FIRST_NODE = ROOT + 1


cdef inline uint64_t extend_hash(uint64_t state, uint32_t c) noexcept nogil:
    return ((state >> 29) ^ (state + c + 1)) * 0x9E3779B97F4A7C15ULL


cdef inline uint64_t* bucket_of(const Layer* layer, uint64_t state) noexcept nogil:
    return layer.nodes + LANES * ((state >> 32) * layer.bucket_count >> 32)


cdef inline uint64_t key_of(uint64_t parent, uint32_t c) noexcept nogil:
    """Never 0, which is an empty lane."""
    return ((parent + 1) * ROOT | c & CODE_POINT) << KEY_SHIFT


cdef inline uint32_t find_node(
    const Layer* layer, uint64_t state, uint64_t key, uint64_t* node
) noexcept nogil:
    """Return its flags, or 0 if there is none. Only a full bucket, which is rare, branches."""
    cdef const uint64_t* bucket = bucket_of(layer, state)
    cdef uint64_t nearest, found
    while True:
        nearest = min(min(bucket[0] ^ key, bucket[1] ^ key), min(bucket[2] ^ key, bucket[3] ^ key))
        found = nearest & -<uint64_t>(nearest >> KEY_SHIFT == 0)
        if found | (bucket[LANES - 1] == 0):
            node[0] = FIRST_NODE + (bucket - layer.nodes) + (found >> LANE_SHIFT)
            return found & (1 << LANE_SHIFT) - 1
        bucket += LANES


cdef inline uint64_t add_node(
    Layer* layer, uint64_t state, uint64_t key, uint32_t flags
) noexcept nogil:
    cdef uint64_t* bucket = bucket_of(layer, state)
    cdef int lane, at
    while True:
        at = 0
        for lane in range(LANES):  # the node, or else the first empty lane, without a branch
            at += (at == lane) & (bucket[lane] != 0) & ((bucket[lane] ^ key) >> KEY_SHIFT != 0)
        if at < LANES:
            bucket[at] |= key | at << LANE_SHIFT | flags
            return FIRST_NODE + (bucket - layer.nodes) + at
        bucket += LANES


cdef inline bint spells(
    const uint16_t* folds, const uint32_t* entry, const uint32_t* word, int length
) noexcept nogil:
    cdef int i
    if <int>(entry[0] & LONGEST_WORD) != length:
        return False
    for i in range(length):
        if fold(folds, entry[1 + i] & CODE_POINT) != word[i]:
            return False
    return True


cdef inline uint32_t* slot_of(
    const Layer* layer, const uint32_t* word, int length, uint64_t state
) noexcept nogil:
    cdef uint64_t at = state >> 32 & layer.slot_mask
    cdef uint32_t slot = layer.slots[at]
    while slot and not (
        slot ^ <uint32_t>state <= layer.offset_mask
        and spells(layer.folds, layer.entries + (slot & layer.offset_mask) - 1, word, length)
    ):
        at = (at + 1) & layer.slot_mask
        slot = layer.slots[at]
    return &layer.slots[at]


cdef inline const uint32_t* look_up(
    const Layer* layer, const uint32_t* word, int length, uint64_t state
) noexcept nogil:
    cdef uint32_t offset
    while layer != NULL:
        offset = slot_of(layer, word, length, state)[0] & layer.offset_mask
        if offset:
            return layer.entries + offset - 1
        layer = layer.below
    return NULL
