from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t


# What is known about a gap. Gap i lies before character i, so n characters have n + 1.
cpdef enum:
    FREE = 0
    CUT = 1
    JOIN = 2
    LEAN = 3  # cut here unless the model is sure of a word across it
    PULL = 5  # the same, with three times the force

# Symbols that every alphabet starts with; a model's own characters follow, most frequent first.
cpdef enum:
    EDGE = 0  # the begin and end mark, and whitespace
    ANY_DIGIT = 1
    ANY_LETTER = 2
    UNKNOWN_HAN = 3
    UNKNOWN_OTHER = 4
    FIRST_CHARACTER = 5

# This many EDGE symbols can be read on either side of a piece. Its gaps and cuts have as much room
# after them.
cpdef enum:
    PADDING = 40
    SEAM = 3  # EDGE symbols after each text, if a piece has several


cdef inline int leans_at(int gap) noexcept nogil:
    """What a cut at a gap of this kind gains, in units that each decoder sets."""
    return max(gap - <int>JOIN, 0)


cdef enum:
    LONGEST_MARKED = 7  # where a byte has a bit for each length of word; the last is left free


cdef inline uint8_t at_ends(const uint8_t* flags) noexcept nogil:
    """For each length n of a word that begins at `flags`, the flag at its end as bit n - 1."""
    cdef Py_ssize_t k
    cdef uint8_t bits = 0
    for k in range(LONGEST_MARKED):
        bits = bits + bits + flags[LONGEST_MARKED - k]
    return bits


cdef inline uint8_t word_bit(const uint8_t* cuts) noexcept nogil:
    """The bit for the length of the word that begins here, if there is one so short."""
    cdef uint8_t ends = at_ends(cuts)
    return ends & -ends & -cuts[0]


# A request to say where some of the model's own words are, which it looks up anyway.
cdef struct Sought:
    const uint32_t* slots  # a bit for each node of its n-grams; NULL for no request
    uint8_t* lengths  # for each place, bit n - 1 is to be set if such a word of n begins there


cdef struct Piece:
    Py_ssize_t length  # at least 1
    uint16_t* symbols
    uint8_t* gaps  # the first and the last are CUT
    uint8_t* cuts  # the decoder's answer: 1 at each gap that is cut, else 0
    void* scratch  # scratch_bytes(length) bytes, aligned to 64
    bint scored  # scratch is from a decode of the same symbols under other gaps
    bint needs_score  # if not, the score that is returned means nothing
    const int32_t* seams  # the middle of each
    Py_ssize_t seam_count
    Sought sought  # unless it is `scored`


cdef class Decoder:
    cdef readonly Py_ssize_t symbol_count
    cdef bint takes_seams  # and cuts each text between them just as it would alone
    cdef bint finds_sought
    cdef size_t scratch_bytes(self, Py_ssize_t length) noexcept nogil
    cdef double decode(self, Piece* piece) noexcept nogil
    cdef void join(self, Piece* piece, int grain) noexcept nogil
