"""Keeps banned words from being tokens, in the finest grain and in coarser ones."""

from libc.stdint cimport uint8_t, uint16_t
from libc.string cimport memcpy, memset

from fastcws._kernels._decoder cimport CUT, EDGE, JOIN, PADDING, Decoder, Piece, Sought
from fastcws._kernels._dictionary cimport LONGEST_WORD
from fastcws._kernels._finding cimport Match
from fastcws._kernels._matches cimport OLD_CUTS, Matching, array, fits, is_banned, is_intact


cdef enum:
    CONTEXT = 8  # characters shown to the model on either side of a banned word


cdef inline bint is_banned_token(const Match* match, const uint8_t* cuts) noexcept nogil:
    return is_banned(match) and fits(match, cuts) and is_intact(match, cuts)


cdef inline Py_ssize_t best_cut_inside(
    Decoder decoder, Piece* piece, const Match* word
) noexcept nogil:
    """The gap in `word` that the model minds least to cut; 0 if the rules leave none."""
    cdef uint16_t[LONGEST_WORD + 2 * CONTEXT + 2 * PADDING] symbols
    cdef uint8_t[LONGEST_WORD + 2 * CONTEXT + 1 + PADDING] gaps, cuts
    cdef Py_ssize_t i, best = 0, first = word.start, last = word.end
    while first > word.start - CONTEXT and piece.symbols[first - 1] != EDGE:
        first -= 1
    while last < word.end + CONTEXT and piece.symbols[last] != EDGE:
        last += 1
    cdef Py_ssize_t length = last - first
    cdef Piece trial = Piece(
        length, NULL, &gaps[0], &cuts[0], piece.scratch, False, True, NULL, 0, Sought(NULL, NULL)
    )
    cdef double score, top = 0
    piece.scored = False  # the trial borrows its scratch
    trial.symbols = &symbols[<int>PADDING]
    memset(symbols, EDGE, sizeof(symbols))
    memcpy(trial.symbols, piece.symbols + first, length * sizeof(uint16_t))
    for i in range(length + 1):
        gaps[i] = CUT if piece.cuts[first + i] or i == 0 or i == length else JOIN
    for i in range(word.start + 1, word.end):
        if piece.gaps[i] != JOIN:
            gaps[i - first] = CUT
            score = decoder.decode(&trial)
            gaps[i - first], trial.scored = JOIN, True
            if not best or score > top:
                best, top = i, score
    return best


cdef inline void split_banned(
    Decoder decoder, Piece* piece, const Match* matches, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t m = 0, gap
    cdef const Match* match
    while m < count:
        match = &matches[m]
        m += 1
        if is_banned_token(match, piece.cuts):
            gap = best_cut_inside(decoder, piece, match)
            if gap:
                piece.cuts[gap], piece.gaps[gap] = 1, CUT
                while m and matches[m - 1].start == match.start:  # the first half may be banned too
                    m -= 1


cdef inline void join_unless_banned(
    Decoder decoder, Piece* piece, int grain, const Matching* matching
) noexcept nogil:
    """`decoder.join`, undone wherever it makes a banned word."""
    cdef uint8_t* old = array(matching, OLD_CUTS)
    cdef const Match* match
    cdef Py_ssize_t m
    memcpy(old, piece.cuts, piece.length + 1)
    decoder.join(piece, grain)
    for m in range(matching.count):
        match = <Match*>matching.memory.data + m
        if is_banned_token(match, piece.cuts):
            memcpy(piece.cuts + match.start, old + match.start, match.end - match.start)
