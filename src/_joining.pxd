# From one grain's words to the next one's.
#
# A listed word may replace the two or more words that spell it. Its reluctance is the score that
# the sentence loses by that, so context has its say; its eagerness says how much it may lose.

from libc.stdint cimport int16_t, int32_t, uint8_t, uint32_t

from fastcws._kernels._decoder cimport CUT
from fastcws._kernels._features cimport JOIN_BITS
from fastcws._kernels._ngrams cimport EAGERNESS_BITS
from fastcws._kernels._simd cimport first_bits, flag_bits, half_vectors, lowest_bit, out8
from fastcws._kernels._viterbi cimport B, E, M

cdef enum:
    EAGEREST = (1 << EAGERNESS_BITS) - 1
    EACH_LENGTH = 0x1111111  # the lowest bit of each length's JOIN_BITS


cdef struct Candidate:
    Py_ssize_t start
    Py_ssize_t end
    int32_t reluctance


cdef inline int32_t allowance(int32_t margin, uint32_t eagerness) noexcept nogil:
    """The reluctance that a word overcomes: 1.5, 3 or 30 times the training margin."""
    cdef int32_t[4] halves = [0, 3, 6, 60]
    return halves[eagerness] * margin >> 1


cdef inline void flag_starts(
    const uint32_t* joins, int shift, const uint8_t* cuts, Py_ssize_t count, out8 flags
) noexcept nogil:
    """Where a word may be joined: a short one must end at a cut, and have another inside."""
    cdef Py_ssize_t i
    cdef uint32_t wanted
    cdef uint8_t fitting, inside
    for i in range(count):
        # Two bits each for the lengths two, four, three, and five or more.
        wanted = joins[i] >> shift & EAGEREST * EACH_LENGTH
        wanted = wanted & 0x333 | min(wanted >> 12, <uint32_t>1) << 12
        inside = cuts[i + 1] | cuts[i + 2]
        fitting = (
            -(cuts[i + 1] & cuts[i + 2]) & 0x03
            | -(cuts[i + 4] & (inside | cuts[i + 3])) & 0x0C
            | -(cuts[i + 3] & inside) & 0x30
            | 0xC0
        )
        flags[i] = min(<uint8_t>(<uint8_t>(wanted | wanted >> 6) & fitting), cuts[i])


cdef inline Candidate longest_from(
    Py_ssize_t start,
    uint32_t joins,
    const int16_t* scores,
    const uint8_t* gaps,
    const uint8_t* cuts,
    int32_t margin,
) noexcept nogil:
    """Empty if there is none. `joins` has one grain's eagerness, lowest in each length's bits."""
    cdef Candidate best = Candidate(start, start, 0)
    cdef Py_ssize_t last = start + 1
    cdef const int16_t* s = scores + 4 * start
    cdef int32_t reluctance, so_far = s[B + cuts[last]] - s[<int>B]
    cdef uint8_t is_cut = 0
    while joins and gaps[last] != CUT:
        s += 4
        is_cut |= cuts[last]
        so_far += s[2 * cuts[last] + cuts[last + 1]]
        reluctance, so_far = so_far - s[<int>E], so_far - s[<int>M]
        if (joins & EAGEREST != 0) & is_cut & cuts[last + 1]:
            if reluctance < allowance(margin, joins & EAGEREST):
                best.end, best.reluctance = last + 1, reluctance
        last, joins = last + 1, joins >> JOIN_BITS
    return best


cdef inline bint beats(Candidate rival, Candidate held) noexcept nogil:
    cdef Py_ssize_t longer = rival.end - rival.start - (held.end - held.start)
    return longer > 0 or longer == 0 and rival.reluctance < held.reluctance


cdef inline void uncut(Candidate word, uint8_t* cuts) noexcept nogil:
    cdef Py_ssize_t i = word.start + 1
    while i < word.end:  # a call of memset would cost more than these few
        (<volatile uint8_t*>cuts)[i] = 0
        i += 1


cdef inline void join_words(
    const uint32_t* joins,
    int grain,
    const int16_t* scores,
    const uint8_t* gaps,
    int32_t margin,
    Py_ssize_t length,
    uint8_t* cuts,
    uint8_t* flags,
) noexcept nogil:
    """Of two words that overlap the longer wins, and then the less reluctant.

    `flags` is scratch, for each character and a vector more.
    """
    cdef int shift = EAGERNESS_BITS * (grain - 1)
    cdef uint32_t wanted = EAGEREST * EACH_LENGTH
    cdef Candidate rival, held = Candidate(0, 0, 0)
    cdef Py_ssize_t start, block
    cdef uint32_t bits
    flag_starts(joins, shift, cuts, half_vectors(length), flags)
    for block in range(0, length, 32):
        bits = flag_bits(flags + block, 0) & first_bits(length - block)
        while bits:
            start, bits = block + lowest_bit(bits), bits & bits - 1
            rival = longest_from(start, joins[start] >> shift & wanted, scores, gaps, cuts, margin)
            if rival.start == rival.end:
                continue
            if rival.start >= held.end:
                uncut(held, cuts)
                held = rival
            elif beats(rival, held):
                held = rival
    uncut(held, cuts)
