"""The interface between the engine and a model family."""

GAP_FREE, GAP_CUT, GAP_JOIN, GAP_LEAN = FREE, CUT, JOIN, LEAN
SYMBOL_EDGE, SYMBOL_DIGIT, SYMBOL_LETTER = EDGE, DIGIT, LETTER
SYMBOL_UNKNOWN_HAN, SYMBOL_UNKNOWN_OTHER = UNKNOWN_HAN, UNKNOWN_OTHER
RESERVED_SYMBOLS = FIRST_CHARACTER


cdef class Decoder:
    """A read-only model that threads share. This base cuts wherever it may."""

    cdef size_t scratch_bytes(self, Py_ssize_t length) noexcept nogil:
        return 0

    cdef double decode(self, Piece* piece) noexcept nogil:
        """Fill `piece.cuts` with the best segmentation that the gaps allow; return its score."""
        cdef Py_ssize_t i
        for i in range(piece.length + 1):
            piece.cuts[i] = piece.gaps[i] != JOIN
        return 0
