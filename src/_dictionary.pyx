"""User words: read-only layers, each hiding the entries below it, and the matcher over them."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from fastcws._buffer cimport Buffer, reserve
from fastcws._decoder cimport JOIN

cdef enum:
    CODE_POINT = SPLIT - 1
    NO_CHARACTER = 0x110000


cdef inline uint64_t extend_hash(uint64_t state, uint32_t c) noexcept nogil:
    return ((state >> 29) ^ (state + c + 1)) * 0x9E3779B97F4A7C15ULL


cdef inline uint8_t* lengths_of(const Layer* layer, uint64_t first, uint32_t second) noexcept nogil:
    cdef uint64_t mixed = (first << 21 | second) * 0x9E3779B97F4A7C15ULL
    return &layer.lengths[mixed >> 36 & layer.length_mask]


cdef inline bint spells(const uint32_t* entry, const uint32_t* word, int length) noexcept nogil:
    cdef int i
    if <int>(entry[0] & LONGEST_WORD) != length:
        return False
    for i in range(length):
        if (entry[1 + i] ^ word[i]) & CODE_POINT:
            return False
    return True


cdef inline uint32_t* slot_of(
    const Layer* layer, const uint32_t* word, int length, uint64_t state
) noexcept nogil:
    cdef uint64_t at = state >> 32 & layer.slot_mask
    while layer.slots[at] and not spells(layer.entries + layer.slots[at] - 1, word, length):
        at = (at + 1) & layer.slot_mask
    return &layer.slots[at]


cdef inline const uint32_t* look_up(
    const Layer* layer, const uint32_t* word, int length, uint64_t state
) noexcept nogil:
    cdef uint32_t offset
    while layer != NULL:
        offset = slot_of(layer, word, length, state)[0]
        if offset:
            return layer.entries + offset - 1
        layer = layer.below
    return NULL


cdef Py_ssize_t count_entries(const uint32_t[::1] entries) except -1:
    cdef Py_ssize_t at = 0, count = 0
    while at < entries.shape[0] and entries[at] & LONGEST_WORD:
        at += 1 + (entries[at] & LONGEST_WORD)
        count += 1
    if at != entries.shape[0] or at >= 1LL << 32:
        raise ValueError("a list of words is malformed")
    return count


cdef class Dictionary:
    """Indexes `entries`, a buffer of uint32. Of two entries for one word, the later counts."""

    def __cinit__(self, entries, Dictionary below=None, bint mixed_only=False):
        self.entries, self.below, self.memory = entries, below, entries
        cdef Layer* layer = &self.layer
        cdef uint64_t capacity = 2, count = count_entries(self.memory)
        while capacity < 2 * count:
            capacity *= 2
        layer.slot_mask, layer.length_mask = capacity - 1, max(4 * capacity, <uint64_t>256) - 1
        layer.slots = <uint32_t*>calloc(capacity, sizeof(uint32_t))
        layer.lengths = <uint8_t*>calloc(layer.length_mask + 1, 1)
        if layer.slots == NULL or layer.lengths == NULL:
            raise MemoryError()
        layer.entries = &self.memory[0] if count else NULL
        layer.mixed_only = mixed_only
        layer.below = &below.layer if below is not None else NULL
        cdef Py_ssize_t at = 0
        while at < self.memory.shape[0]:
            at += 1 + index_entry(layer, at)

    def __dealloc__(self):
        free(self.layer.slots)
        free(self.layer.lengths)

    def verdict(self, str word not None):
        """None if `word` is not listed, else whether it may be one token."""
        cdef uint32_t[LONGEST_WORD] code_points
        cdef uint64_t state = 0
        cdef Py_ssize_t i
        if len(word) > LONGEST_WORD:
            return None
        for i in range(len(word)):
            code_points[i] = <Py_UCS4>word[i]
            state = extend_hash(state, code_points[i])
        cdef const uint32_t* entry = look_up(&self.layer, code_points, len(word), state)
        return None if entry == NULL else not entry[0] & BANNED


cdef int index_entry(Layer* layer, Py_ssize_t at) noexcept nogil:
    cdef const uint32_t* word = layer.entries + at + 1
    cdef int i, length = layer.entries[at] & LONGEST_WORD
    cdef uint64_t state = 0
    for i in range(length):
        state = extend_hash(state, word[i] & CODE_POINT)
    slot_of(layer, word, length, state)[0] = at + 1
    cdef uint32_t second = word[1] & CODE_POINT if length > 1 else NO_CHARACTER
    lengths_of(layer, word[0] & CODE_POINT, second)[0] |= 1 << min(length, 8) - 1
    layer.longest = max(layer.longest, length)
    layer.has_singles |= length == 1
    return length


cdef inline void mark_lengths(
    Layer layer, const uint32_t* text, Py_ssize_t length, uint8_t* masks
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(length - 1):
        masks[i] |= lengths_of(&layer, text[i], text[i + 1])[0]
    if layer.has_singles:
        for i in range(length):
            masks[i] |= lengths_of(&layer, text[i], NO_CHARACTER)[0] & 1


cdef Py_ssize_t find_matches(
    const Layer* top,
    const uint32_t* text,
    Py_ssize_t length,
    const uint8_t* gaps,
    bint mixed,
    uint8_t* scratch,
    Buffer* matches,
) except -1 nogil:
    """List every entry in `text` whose edges may be cut, by start and then by length."""
    cdef const Layer* layer = top
    cdef Py_ssize_t start, size, count = 0, longest = 0
    cdef const uint32_t* entry
    cdef uint64_t state
    cdef unsigned int mask
    while layer != NULL:
        if layer.longest and (mixed or not layer.mixed_only):
            if not longest:
                memset(scratch, 0, length)
            longest = max(longest, layer.longest)
            mark_lengths(layer[0], text, length, scratch)
        layer = layer.below
    for start in range(length if longest else 0):
        mask = scratch[start]
        if not mask or gaps[start] == JOIN:
            continue
        state = 0
        for size in range(1, min(longest, length - start) + 1):
            state = extend_hash(state, text[start + size - 1])
            if mask & 1 and gaps[start + size] != JOIN:
                entry = look_up(top, text + start, size, state)
                if entry != NULL:
                    reserve(matches, (count + 1) * sizeof(Match))
                    (<Match*>matches.data)[count] = Match(start, start + size, entry)
                    count += 1
            mask >>= size < 8
            if not mask:
                break
    return count
