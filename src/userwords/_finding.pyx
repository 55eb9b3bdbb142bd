"""Finds the words of a Dictionary's layers in a text.

Text is given folded, and PADDING more characters can be read after it.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from fastcws._kernels._beginnings cimport Beginnings, flag_beginnings
from fastcws._kernels._buffer cimport Buffer, reserve
from fastcws._kernels._decoder cimport JOIN, LONGEST_MARKED
from fastcws._kernels._dictionary cimport CODE_POINT, Layer
from fastcws._kernels._scan cimport stretch_of
from fastcws._kernels._simd cimport (
    avx2_copy,
    first_bits,
    flag_bits,
    half_vectors,
    has_avx2,
    list_flags,
    lowest_bit,
    prefetch,
)
from fastcws._kernels._tables cimport (
    FAMILIAR,
    NOTABLE,
    PREFIX,
    ROOT,
    bucket_of,
    extend_hash,
    find_node,
    key_of,
    look_up,
    slot_of,
)

cdef bint AVX2 = has_avx2()

# Stands for the entry of a familiar word, which has nothing more to tell and is slow to fetch.
cdef uint32_t[1 + LONGEST_MARKED] PLAIN


cdef inline void list_starts(
    const Beginnings* beginnings, const uint32_t* text, Py_ssize_t count, Probes* probes
) noexcept nogil:
    cdef uint32_t[BLOCK] cells
    cdef uint8_t[BLOCK] flags
    cdef Py_ssize_t block
    cdef uint32_t bits
    flag_beginnings(beginnings[0], text, count, cells, flags)
    for block in range(0, count, 32):
        bits = flag_bits(flags + block, 0) & first_bits(count - block)
        if bits:  # with most lists, seldom
            probes.count += list_flags(
                flags + block, min(count - block, 32), block, probes.starts + probes.count
            )


cdef avx2_copy list_starts_avx2(
    const Beginnings* beginnings, const uint32_t* text, Py_ssize_t count, Probes* probes
) noexcept nogil:
    list_starts(beginnings, text, count, probes)


cdef inline void extend_probes(
    const Layer* layer, const uint32_t* text, Py_ssize_t size, Py_ssize_t room, Probes* probes
) noexcept nogil:
    """Grow each to `size` characters, of the `room` that can be read, and ask for its bucket."""
    cdef Py_ssize_t k
    if probes.count:
        probes.count -= probes.starts[probes.count - 1] + size > room
    for k in range(probes.count):
        probes.states[k] = extend_hash(probes.states[k], text[probes.starts[k] + size - 1])
        prefetch(bucket_of(layer, probes.states[k]))


cdef void send_probes(
    const Layer* layer, const uint32_t* text, Py_ssize_t length, Probes* probes
) noexcept nogil:
    """Begin to look up the first block. Its buckets can arrive while other work is done."""
    cdef Py_ssize_t k, count = min(length, <Py_ssize_t>BLOCK)
    cdef const Beginnings* beginnings = &layer.others if probes.of_others else &layer.beginnings
    probes.count = 0
    if not beginnings.count:
        return
    if AVX2:
        list_starts_avx2(beginnings, text, count, probes)
    else:
        list_starts(beginnings, text, count, probes)
    for k in range(probes.count):
        probes.parents[k] = text[probes.starts[k]] & CODE_POINT
        probes.states[k] = extend_hash(0, text[probes.starts[k]])
    extend_probes(layer, text, 2, length, probes)
    for k in range(probes.count):
        prefetch(bucket_of(layer, extend_hash(probes.states[k], text[probes.starts[k] + 2])))


cdef bint begins_long_word(
    const Layer* layer, const uint32_t* text, Py_ssize_t length, uint64_t state
) noexcept nogil:
    """`state` is the hash of one character more than LONGEST_MARKED."""
    cdef int size
    for size in range(LONGEST_MARKED + 1, min(length, <Py_ssize_t>layer.longest) + 1):
        if slot_of(layer, text, size, state)[0]:
            return True
        state = extend_hash(state, text[size])
    return False


cdef inline void follow_probes(
    const Layer* layer, const uint32_t* text, Py_ssize_t length, Probes* probes, Lengths lengths
) noexcept nogil:
    """All grow one character at a time, so that their cache misses overlap."""
    cdef Py_ssize_t i, k, kept, size = 2
    cdef uint64_t state, node
    cdef uint32_t flags
    cdef Layer local = layer[0]  # which the marks cannot overwrite, so it stays in registers
    while probes.count and size <= LONGEST_MARKED:
        kept = 0
        for k in range(probes.count):
            i, state = probes.starts[k], probes.states[k]
            flags = find_node(&local, state, key_of(probes.parents[k], text[i + size - 1]), &node)
            lengths.familiar[i] |= (flags & FAMILIAR) << size - 1
            lengths.notable[i] |= (flags & NOTABLE) << size - 2
            probes.states[kept], probes.parents[kept], probes.starts[kept] = state, node, i
            kept += flags // PREFIX
        probes.count, size = kept, size + 1
        extend_probes(&local, text, size, length, probes)
    for k in range(probes.count):
        i = probes.starts[k]
        if begins_long_word(layer, text + i, length - i, probes.states[k]):
            lengths.notable[i] |= 1 << LONGEST_MARKED


cdef inline void mark_blocks(
    const Layer* layer, const uint32_t* text, Py_ssize_t first, Py_ssize_t length, Probes* probes,
    Lengths lengths,
) noexcept nogil:
    """Mark one layer's words of two or more characters, from `first` on."""
    while first < length:
        send_probes(layer, text + first, length - first, probes)
        follow_probes(layer, text + first, length - first, probes, lengths_from(lengths, first))
        first += BLOCK


cdef inline void mark_block(
    const Layer* layer, const uint32_t* text, Py_ssize_t length, Lengths lengths
) noexcept nogil:
    """The same for the first block, and every layer."""
    cdef Probes probes
    probes.of_others = False
    while layer != NULL:
        send_probes(layer, text, length, &probes)
        follow_probes(layer, text, length, &probes, lengths)
        layer = layer.below


cdef inline void mark_singles(
    const Layer* layer, const uint32_t* text, Py_ssize_t count, Lengths lengths
) noexcept nogil:
    cdef Py_ssize_t i
    cdef uint32_t flags
    cdef uint64_t node
    while layer != NULL:
        for i in range(count if layer.has_singles else 0):
            flags = find_node(layer, extend_hash(0, text[i]), key_of(ROOT, text[i]), &node)
            lengths.familiar[i] |= flags & FAMILIAR
            lengths.notable[i] |= (flags & NOTABLE) >> 1
        layer = layer.below


cdef inline Lengths lengths_from(Lengths lengths, Py_ssize_t first) noexcept nogil:
    return Lengths(lengths.familiar + first, lengths.notable + first)


cdef void mark_words(
    const Layer* top, const uint32_t* text, Py_ssize_t length, Probes* sent, Lengths lengths
) noexcept nogil:
    """Add the words of two or more characters to `lengths`, after `send_probes` to the bottom."""
    cdef Probes probes
    probes.of_others = False
    while top.below != NULL:
        mark_blocks(top, text, 0, length, &probes, lengths)
        top = top.below
    follow_probes(top, text, length, sent, lengths)
    mark_blocks(top, text, BLOCK, length, sent, lengths)


cdef inline Py_ssize_t add_candidates(
    const uint32_t* text,
    Py_ssize_t start,
    Py_ssize_t longest,
    unsigned int wanted,
    unsigned int notable,
    const uint8_t* gaps,
    Match* match,
) noexcept nogil:
    cdef Py_ssize_t end, count = 0
    cdef uint64_t state = 0
    cdef unsigned int shift
    for end in range(start + 1, start + longest + 1):
        state = extend_hash(state, text[end - 1])
        match[count] = Match(start, end, state, &PLAIN[0], notable & 1)
        count += wanted & (gaps[end] != JOIN)
        shift = end - start <= LONGEST_MARKED
        wanted, notable = wanted >> shift, notable >> shift
        if not wanted:
            break
    return count


cdef inline Py_ssize_t confirm(
    const Layer* top, const uint32_t* text, Match* matches, Py_ssize_t count
) noexcept nogil:
    """Find the entry of each notable match, drop any that has none, and count the rest."""
    cdef Py_ssize_t m, kept = 0
    cdef Match match
    for m in range(count):
        match = matches[m]
        if match.is_new:
            match.entry = look_up(top, text + match.start, match.end - match.start, match.hash)
        matches[kept] = match
        kept += match.entry != NULL
    return kept


cdef inline Py_ssize_t list_block(
    const Layer* top,
    const uint32_t* text,
    Py_ssize_t first,
    Py_ssize_t length,
    const uint8_t* gaps,
    Lengths lengths,
    Buffer* matches,
    Py_ssize_t count,
) except -1 nogil:
    """Add those of the block at `first`, whose `lengths` these are, to `count` matches."""
    cdef uint8_t[BLOCK] flags
    cdef uint32_t bits
    cdef Py_ssize_t i, k, longest = 0, confirmed = count
    cdef Py_ssize_t size = min(length - first, <Py_ssize_t>BLOCK)
    cdef const Layer* layer = top
    while layer != NULL:
        longest, layer = max(longest, layer.longest), layer.below
    for i in range(half_vectors(size)):
        flags[i] = (lengths.familiar[i] | lengths.notable[i] != 0) & (gaps[first + i] != JOIN)
    for k in range(0, size, 32):
        bits = flag_bits(flags + k, 0) & first_bits(size - k)
        while bits:
            i, bits = k + lowest_bit(bits), bits & bits - 1
            reserve(matches, (count + longest) * sizeof(Match))
            count += add_candidates(
                text,
                first + i,
                min(longest, length - first - i),
                lengths.familiar[i] | lengths.notable[i],
                lengths.notable[i],
                gaps,
                <Match*>matches.data + count,
            )
    if count == confirmed:
        return count
    return confirmed + confirm(top, text, <Match*>matches.data + confirmed, count - confirmed)


cdef Py_ssize_t list_marked(
    const Layer* top,
    const uint32_t* text,
    Py_ssize_t length,
    const uint8_t* gaps,
    Lengths lengths,
    Buffer* matches,
) except -1 nogil:
    """List the entries that are marked and whose edges may be cut, by start and then by length."""
    cdef Py_ssize_t first = 0, count = 0
    while first < length:
        count = list_block(
            top, text, first, length, gaps, lengths_from(lengths, first), matches, count
        )
        first += BLOCK
    return count


cdef Py_ssize_t find_matches(
    const Layer* top,
    const uint32_t* text,
    Py_ssize_t length,
    const uint8_t* gaps,
    uint32_t stretches,
    Buffer* matches,
) except -1 nogil:
    """The same for every entry that begins in one of the `stretches`."""
    cdef uint8_t[2][BLOCK] marks
    cdef Lengths lengths = Lengths(&marks[0][0], &marks[1][0])
    cdef Py_ssize_t size, first = 0, count = 0
    while first < length:
        if stretches & stretch_of(first):
            size = min(length - first, <Py_ssize_t>BLOCK)
            memset(marks, 0, sizeof(marks))
            mark_singles(top, text + first, size, lengths)
            mark_block(top, text + first, length - first, lengths)
            count = list_block(top, text, first, length, gaps, lengths, matches, count)
        first += BLOCK
    return count
