"""Words to the traits that tags and names are told by."""

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from fastcws._kernels._characters cimport CONTROL, HAN, SPACE, character_classes, is_digit
from fastcws._kernels._folding cimport Folding, fold
from fastcws._kernels._perfect cimport Table, bucket_of, checked, mix, slot_of
from fastcws._kernels._plain cimport FIRST_COMMON_HAN, is_common_han
from fastcws._kernels._simd cimport prefetch
from fastcws._kernels._text cimport Text, character

cdef const uint8_t* classes = character_classes()
# Not the model's own folding, so that a tagger goes with any segmenter.
cdef Folding folding = Folding()
cdef const uint16_t* folds = folding.table


cdef inline uint8_t class_of(uint32_t c) noexcept nogil:
    """All common Han read one place of the table, which so stays in cache."""
    return classes[c ^ (c ^ FIRST_COMMON_HAN) & -<uint32_t>is_common_han(c)]


cdef inline uint32_t unit_at(Text text, Py_ssize_t i) noexcept nogil:
    cdef uint32_t c = fold(folds, character(text, i))
    return c'0' if is_digit(c) else c


cdef inline uint64_t read_word(
    Text text, Py_ssize_t start, Py_ssize_t end, uint32_t* traits
) noexcept nogil:
    """Fill in what the spelling tells, and return the word's key."""
    cdef Py_ssize_t i, length = end - start, inward = length > 1
    cdef uint64_t first = unit_at(text, start), second = unit_at(text, start + inward)
    cdef uint64_t last = unit_at(text, end - 1), penultimate = unit_at(text, end - 1 - inward)
    cdef uint64_t key = mix(mix(first | second << 21 | last << 42) + (penultimate << 32 | length))
    cdef uint32_t unit, is_address = False
    for i in range(start + 2, end - 2):
        unit = unit_at(text, i)
        key, is_address = mix(key + unit), is_address | (unit == c'@') | (unit == c':')
    traits[NOTHING], traits[WORD], traits[LABEL] = 0, key >> 32, 0
    traits[FIRST], traits[SECOND] = first, second
    traits[PENULTIMATE], traits[LAST] = penultimate, last
    traits[SHAPE] = (
        class_of(first)
        | class_of(last) << 4
        | is_address << 8
        | min(length, 6) << 9
        | (first == second) << 12
        | (penultimate == last) << 13
        | (first == penultimate) << 14
    )
    return key


cdef inline bint is_blank(uint32_t c) noexcept nogil:
    return class_of(c) in (SPACE, CONTROL)


cdef inline bint is_all_blank(Text text, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    while start < end and is_blank(character(text, start)):
        start += 1
    return start == end


cdef inline bint ends_line(Text text, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    while start < end and classes[character(text, start)] == SPACE:
        start += 1
    return start < end


cdef inline Py_ssize_t add_edges(Block* block, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(REACH):  # all at once, GCC would take a string instruction that is slow to start
        memset(&block.traits[size + i], 0, sizeof(Traits))
    memset(&block.keys[size], 0, REACH * sizeof(uint64_t))
    memset(&block.origins[size], 0xFF, REACH * sizeof(int32_t))
    return size + REACH


cdef Py_ssize_t read_block(
    Text text, const int32_t* ends, Py_ssize_t first, Py_ssize_t count, Block* block
) noexcept nogil:
    """Read some sentences from word `first` on, and return the first word that is left."""
    cdef Py_ssize_t start, i = first, end = ends[first - 1] if first else 0
    cdef Py_ssize_t size = add_edges(block, 0), sentence = size
    cdef uint32_t* traits
    cdef bint closes, spaced = False
    while i < count:
        start, end, i = end, ends[i], i + 1
        if is_all_blank(text, start, end):
            closes, spaced = size > sentence and ends_line(text, start, end), True
        else:
            traits = block.traits[size]
            block.keys[size], block.origins[size] = read_word(text, start, end, traits), i - 1
            block.spaced[size] = spaced and (
                classes[traits[FIRST]] == HAN or classes[block.traits[size - 1][LAST]] == HAN
            )
            size, spaced = size + 1, False
            closes = traits[LAST] in (0x3002, c'!', c'?') or size - sentence == LONGEST_SENTENCE
        if closes:
            size = sentence = add_edges(block, size)
            if size > FULL_BLOCK:
                break
    block.size = add_edges(block, size) if size > sentence else size
    return i


cdef void look_up_words(const KnownWords* lexicon, Block* block) noexcept nogil:
    cdef Py_ssize_t i
    cdef const uint16_t* record
    cdef uint32_t* traits
    cdef uint32_t present, usual
    cdef uint32_t[BLOCK_ROOM] slots
    cdef Table table = lexicon.table
    # Loops this short let many words wait for memory at once.
    for i in range(REACH, block.size - REACH):
        prefetch(table.pilots + bucket_of(block.keys[i], table.buckets))
    for i in range(REACH, block.size - REACH):
        slots[i] = slot_of(&table, block.keys[i])
        prefetch(table.records + <size_t>LEXICON_RECORD * slots[i])
    for i in range(REACH, block.size - REACH):
        slots[i] = checked(&table, block.keys[i], slots[i], LEXICON_RECORD)
        record = table.records + <size_t>LEXICON_RECORD * slots[i]
        traits, present = &block.traits[i][0], -<uint32_t>(block.origins[i] >= 0)
        usual = lexicon.by_spelling[traits[SHAPE] % SPELLINGS] & -<uint32_t>(record[1] == 0)
        traits[USES] = (record[1] | usual) & present
        traits[LISTED], traits[CLUSTER] = record[2] & present, record[3] & present
        traits[FAMILY] = traits[CLUSTER] // FAMILY_SIZE
