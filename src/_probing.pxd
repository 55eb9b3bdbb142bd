# The stages of looking up every n-gram of a text, and of saying where the sought words are.

from libc.stdint cimport int32_t, uint16_t, uint32_t
from libc.string cimport memcpy, memset

from fastcws._kernels._decoder cimport Sought
from fastcws._kernels._features cimport LANES, FeatureTable
from fastcws._kernels._ngrams cimport Node, bigram_slot, row_in
from fastcws._kernels._simd cimport half_vectors, list_flags, out8, out16, out32, prefetch, to_bytes


# A look-up under way. All are taken one step at a time, so that their cache misses overlap.
cdef struct Probe:
    uint32_t start
    uint32_t slot


cdef inline void expect(const Node* node) noexcept nogil:
    """One in eight lies in two cache lines."""
    prefetch(&node.base)
    prefetch(&node.children)


cdef inline void ask_for_bigrams(
    FeatureTable table, const uint16_t* c, Py_ssize_t count, out32 slots
) noexcept nogil:
    cdef Py_ssize_t i, k
    cdef size_t slot, second, first = c[0]
    for i in range(0, count, 4):
        for k in range(4):
            second = c[i + k + 1]
            slot, first = bigram_slot(table.roots, first, second), second
            slots[i + k] = slot
            expect(&table.nodes[slot])


cdef inline Probe* send(const Node* nodes, Probe* probe, uint32_t wanted) noexcept nogil:
    """Ask for its node and keep it, if `wanted` is 1 rather than 0."""
    expect(&nodes[probe.slot & -wanted])
    return probe + wanted


cdef inline Py_ssize_t follow_each_bigram(
    FeatureTable table, const uint16_t* c, const uint32_t* slots, Py_ssize_t count, out32 values,
    Probe* probes,
) noexcept nogil:
    """What the next three do together. A bigram that is in cache does not wait for the others."""
    cdef Probe* probe = probes
    cdef const Node* node
    cdef Py_ssize_t i
    cdef uint32_t found, following
    for i in range(count):
        node, following = &table.nodes[slots[i]], c[i + 2]
        found = node.label == c[i + 1]
        values[i] = node.value & -found
        prefetch(<const void*>(table.weights + LANES * row_in(values[i], table.row_mask)))
        probe.start, probe.slot = i, node.base + following
        probe = send(table.nodes, probe, found & <uint32_t>node.children >> (following & 15))
    return probe - probes


cdef inline void read_bigrams(
    const Node* nodes, const uint32_t* slots, Py_ssize_t count, out32 values, out32 links
) noexcept nogil:
    """A link is a node's label, with its `children` 16 bits above."""
    cdef Py_ssize_t i, k
    cdef const Node* node
    for i in range(0, count, 4):
        for k in range(4):
            node = &nodes[slots[i + k]]
            values[i + k] = node.value
            memcpy(&links[i + k], &node.label, 4)


cdef inline void check_bigrams(
    const uint16_t* c, const uint32_t* links, uint16_t idle, Py_ssize_t count, out32 values,
    out16 goes_on,
) noexcept nogil:
    """Clear the value wherever the slot holds another bigram, and flag where c[2] may follow.

    No word has an EDGE, or begins with three of `idle`. `children` would let most English through.
    """
    cdef Py_ssize_t i
    cdef uint32_t found
    cdef uint16_t other
    for i in range(count):
        found = -<uint32_t>(links[i] & 0xFFFF == c[i + 1])
        values[i] &= found
        other = c[i] ^ idle | c[i + 1] ^ idle | c[i + 2] ^ idle
        goes_on[i] = found & links[i] >> (16 | c[i + 2] & 15) & (min(other, c[i + 2]) != 0)


cdef inline Py_ssize_t ask_for_trigrams(
    const Node* nodes, const uint16_t* c, const uint32_t* slots, const uint16_t* goes_on,
    Py_ssize_t count, out8 flags, int32_t* starts, Probe* probes,
) noexcept nogil:
    cdef Py_ssize_t i, start
    to_bytes(goes_on, half_vectors(count), flags)
    count = list_flags(flags, count, 0, starts)
    for i in range(count):
        start = starts[i]
        probes[i] = Probe(start, nodes[slots[start]].base + c[start + 2])
        expect(&nodes[probes[i].slot])
    return count


cdef inline uint32_t is_sought(uint32_t cell, uint32_t slot) noexcept nogil:
    return cell >> (slot & 31) & 1


cdef inline void mark_sought_bigrams(
    const uint32_t* sought, const uint32_t* slots, const uint32_t* values, Py_ssize_t count,
    out32 cells, out8 lengths,
) noexcept nogil:
    cdef Py_ssize_t i, k, lanes = half_vectors(count)
    memset(cells + lanes - 16, 0, 16 * sizeof(uint32_t))
    for i in range(0, count, 4):
        for k in range(4):
            cells[i + k] = sought[slots[i + k] >> 5]
    memset(cells + count, 0, 4 * sizeof(uint32_t))
    for i in range(lanes):  # the slot of another bigram gave no value
        cells[i] = is_sought(cells[i], slots[i]) & min(values[i], <uint32_t>1)
    for i in range(lanes):
        lengths[i] |= 2 * cells[i]


cdef inline void mark_sought_words(
    const Node* nodes, const uint16_t* c, int length, Sought sought, const Probe* probes,
    Py_ssize_t count,
) noexcept nogil:
    cdef Probe probe
    cdef uint32_t found
    for probe in probes[:count]:
        found = nodes[probe.slot].label == c[probe.start + length - 1]
        found &= is_sought(sought.slots[probe.slot >> 5], probe.slot)
        sought.lengths[probe.start] |= found << length - 1
