"""A model's n-grams and words, packed so that each step of a look-up is one addition and load."""

from libc.stdint cimport uint32_t

from fastcws._kernels._buffer cimport data_of


cdef class Ngrams:
    def __init__(self, memory, Py_ssize_t symbol_count, bint grained=False):
        """`memory` holds the roots, and then the nodes."""
        self.memory, self.symbol_count = memoryview(memory), symbol_count
        self.grained = grained
        self.row_mask = (1 << (EAGERNESS_SHIFT if grained else 32) - ROW_SHIFT) - 1
        self.roots = <const uint32_t*>data_of(self.memory, 4)
        self.size, rest = divmod(len(self.memory) - ROOTS_PER_SYMBOL * symbol_count, 3)
        if rest or not 0 < symbol_count <= min(self.size, NO_LABEL):
            raise ValueError("the n-gram table has the wrong size")
        self.nodes = <const Node*>(self.roots + ROOTS_PER_SYMBOL * symbol_count)
        cdef int rank
        cdef bint is_minor, is_reliable
        for rank in range((1 << ROW_SHIFT) - 1):
            # The bundled model's minor list comes from the web, and is full of scraps such as 学吗.
            is_minor = grained and rank // (LEVELS * RELIABILITIES) == MINOR_SOURCE
            is_reliable = rank % RELIABILITIES >= (MOSTLY_A_WORD if is_minor else 1)
            self.likely[0][1 + rank], self.likely[1][1 + rank] = is_reliable, is_reliable or grained

    def verify(self):
        """Check that no look-up can leave the table, and return the last row that it names."""
        cdef uint32_t last_base = 0, last_row = 0
        cdef Py_ssize_t slot
        for slot in range(ROOTS_PER_SYMBOL * self.symbol_count):
            last_base = max(last_base, self.roots[slot])
        for slot in range(self.size):
            last_base = max(last_base, self.nodes[slot].base)
            last_row = max(last_row, row_in(self.nodes[slot].value, self.row_mask))
        if last_base > self.size - self.symbol_count:
            raise ValueError("the n-gram table points outside itself")
        return last_row
