"""Which matches of user words are taken; docs/dictionaries.md has the rules.

The model reads the text first. Most matches are its own words, or would break one of its words that
the user lists too, and those are settled on whole vectors of places. The few that are left either
span several of its words, or are challengers, with an edge inside one: then it is asked again.
"""

from libc.stdint cimport uint8_t
from libc.string cimport memset

from fastcws._kernels._bans cimport split_banned
from fastcws._kernels._contest cimport contest
from fastcws._kernels._decoder cimport (
    JOIN,
    LONGEST_MARKED,
    Decoder,
    Piece,
    Sought,
    at_ends,
    word_bit,
)
from fastcws._kernels._dictionary cimport Dictionary, Layer
from fastcws._kernels._finding cimport (
    Lengths,
    Match,
    Probes,
    find_matches,
    list_marked,
    mark_words,
    send_probes,
)
from fastcws._kernels._matches cimport (
    AGREED,
    FAMILIAR,
    HELD,
    NOTABLE,
    SPANNED,
    SURE_LENGTH,
    WANTED,
    Matching,
    array,
    decode,
    impose,
    is_banned,
    next_choice,
)
from fastcws._kernels._simd cimport avx2_copy, has_avx2, out8

cdef bint AVX2 = has_avx2()


cdef inline Py_ssize_t gap_count(const Piece* piece) noexcept nogil:
    """Rounded up, so that loops over the gaps have no scalar remainder."""
    return (piece.length + 16) & -16


cdef inline void settle(
    Piece* piece, const Match* matches, Py_ssize_t count, const uint8_t* cuts, uint8_t* held
) noexcept nogil:
    cdef const Match* match = next_choice(matches, matches + count, 0, cuts)
    while match != NULL:
        impose(match, piece, held)
        match = next_choice(match, matches + count, match.end, cuts)


cdef inline void find_agreed(
    const uint8_t* cuts, Lengths lengths, Py_ssize_t count, out8 agreed
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        agreed[i] = word_bit(cuts + i) & lengths.familiar[i] & ~lengths.notable[i]


cdef inline void find_insides(const uint8_t* words, Py_ssize_t count, out8 insides) noexcept nogil:
    """A gap is inside a word that began k places before if that word's bit is 1 << k or more."""
    cdef Py_ssize_t i, k
    cdef uint8_t bits
    for i in range(count):
        bits = 0
        for k in range(1, LONGEST_MARKED):
            bits |= words[i - k] & <uint8_t>(0xFF << k)
        insides[i] = bits != 0


cdef avx2_copy find_insides_avx2(
    const uint8_t* words, Py_ssize_t count, uint8_t* insides
) noexcept nogil:
    find_insides(words, count, insides)


cdef inline void find_wanted(
    const uint8_t* familiar,
    const uint8_t* agreed,
    const uint8_t* held,
    const uint8_t* spanned,
    Py_ssize_t count,
    out8 wanted,
) noexcept nogil:
    """The familiar words that the model has not chosen, less those that are left to it.

    Those are overlapped by another match, and are short or would take in an agreed word.
    """
    cdef Py_ssize_t i
    cdef uint8_t overlapped, doubtful
    for i in range(count):
        overlapped = -spanned[i] | at_ends(spanned + i)
        doubtful = (1 << SURE_LENGTH - 1) - 1 | -held[i + 1] | at_ends(held + i - 1)
        wanted[i] = familiar[i] & ~(agreed[i] | overlapped & doubtful)


cdef inline void hold(
    const uint8_t* held, const uint8_t* cuts, Py_ssize_t count, out8 gaps
) noexcept nogil:
    """Fix the gaps in and around the user's words, so that no coarser grain takes them in."""
    cdef Py_ssize_t i
    cdef uint8_t fixed
    for i in range(count):
        fixed = -(held[i - 1] | held[i] | held[i + 1])
        gaps[i] = gaps[i] & ~fixed | <uint8_t>(JOIN - cuts[i]) & fixed  # CUT is JOIN - 1


cdef inline bint is_empty(Lengths lengths, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    cdef uint8_t bits = 0
    for i in range(count):
        bits |= lengths.familiar[i] | lengths.notable[i]
    return bits == 0


cdef inline uint8_t length_bit(const Match* match) noexcept nogil:
    return 1 << min(match.end - match.start - 1, <Py_ssize_t>LONGEST_MARKED)


cdef inline int find_spanned(
    const Piece* piece, Dictionary dictionary, Matching* matching
) except -1 nogil:
    cdef Lengths lengths = Lengths(array(matching, FAMILIAR), array(matching, NOTABLE))
    cdef uint8_t* words = array(matching, AGREED)  # not yet in use
    cdef const Match* match
    cdef Py_ssize_t i, count
    for i in range(gap_count(piece)):
        words[i] = lengths.familiar[i] | lengths.notable[i]
    if dictionary.has_bans:  # a banned word is nobody's rival
        lengths.familiar = lengths.notable
        count = list_marked(
            &dictionary.layer, matching.text, piece.length, piece.gaps, lengths, &matching.memory
        )
        for match in (<Match*>matching.memory.data)[:count]:
            if is_banned(match):
                words[match.start] &= ~length_bit(match)
        for match in (<Match*>matching.memory.data)[:count]:  # long ones share a bit
            if not is_banned(match):
                words[match.start] |= length_bit(match)
    if AVX2:
        find_insides_avx2(words, gap_count(piece), array(matching, SPANNED))
    else:
        find_insides(words, gap_count(piece), array(matching, SPANNED))
    return 0


cdef inline void weigh_familiar(const Piece* piece, Matching* matching) noexcept nogil:
    """Fill AGREED, HELD and WANTED."""
    cdef Lengths lengths = Lengths(array(matching, FAMILIAR), array(matching, NOTABLE))
    cdef uint8_t* agreed = array(matching, AGREED)
    cdef uint8_t* held = array(matching, HELD)
    cdef uint8_t* wanted = array(matching, WANTED)
    cdef Py_ssize_t count = gap_count(piece)
    find_agreed(piece.cuts, lengths, count, agreed)
    find_insides(agreed, count, held)
    find_wanted(lengths.familiar, agreed, held, array(matching, SPANNED), count, wanted)


cdef avx2_copy weigh_familiar_avx2(const Piece* piece, Matching* matching) noexcept nogil:
    weigh_familiar(piece, matching)


cdef inline int list_candidates(
    const Piece* piece, Dictionary dictionary, Matching* matching
) except -1 nogil:
    """Fill HELD, and list the matches that the model's cuts do not settle."""
    cdef Lengths lengths = Lengths(array(matching, WANTED), array(matching, NOTABLE))
    if AVX2:
        weigh_familiar_avx2(piece, matching)
    else:
        weigh_familiar(piece, matching)
    matching.count = list_marked(
        &dictionary.layer, matching.text, piece.length, piece.gaps, lengths, &matching.memory
    )
    cdef Match* matches = <Match*>matching.memory.data
    cdef Py_ssize_t m
    for m in range(matching.count):  # splits and long words are notable even if they are not new
        matches[m].is_new = matches[m].is_new and dictionary.is_new(matches[m].entry)
    return 0


cdef int decode_with_user_words(
    Decoder decoder, Piece* piece, Dictionary dictionary, bint force, Matching* matching
) except -1 nogil:
    """Fill `piece.cuts`, and leave what was settled in `piece.gaps`."""
    cdef uint8_t* held = array(matching, HELD)
    cdef const Layer* bottom = &dictionary.layer
    cdef Probes probes
    memset(matching.arrays, 0, (SPANNED + 1) * matching.room)
    if force:
        matching.count = find_matches(
            &dictionary.layer, matching.text, piece.length, piece.gaps, ~0U, &matching.memory
        )
        settle(piece, <Match*>matching.memory.data, matching.count, NULL, held)
        decode(decoder, piece)
    else:
        lengths = Lengths(array(matching, FAMILIAR), array(matching, NOTABLE))
        while bottom.below != NULL:  # the largest
            bottom = bottom.below
        probes.of_others = bottom.own_words != NULL and decoder.finds_sought
        send_probes(bottom, matching.text, piece.length, &probes)
        piece.sought = Sought(bottom.own_words, lengths.familiar)
        decode(decoder, piece)
        piece.sought.slots = NULL
        mark_words(&dictionary.layer, matching.text, piece.length, &probes, lengths)
        if is_empty(lengths, gap_count(piece)):
            matching.count = 0
            return 0
        find_spanned(piece, dictionary, matching)
        list_candidates(piece, dictionary, matching)
        if contest(
            decoder, piece, dictionary, <Match*>matching.memory.data, matching.count, matching
        ):
            list_candidates(piece, dictionary, matching)
        settle(piece, <Match*>matching.memory.data, matching.count, piece.cuts, held)
    if dictionary.has_bans:
        split_banned(decoder, piece, <Match*>matching.memory.data, matching.count)
    hold(held, piece.cuts, gap_count(piece), piece.gaps)
    return 0


cdef inline bint meets_user_word(
    const Match* match, const Piece* piece, Dictionary dictionary, bint force,
    const Matching* matching,
) noexcept nogil:
    cdef const uint8_t* held = array(matching, HELD)
    cdef Py_ssize_t i
    if not dictionary.has_words:
        return False
    for i in range(match.start, match.end + 1):
        if held[i] or force and i < match.end and dictionary.find(matching.text + i, 1):
            return True
    return dictionary.find(matching.text + match.start, match.end - match.start) != NULL


cdef void keep_mixed_words(
    Decoder decoder,
    Piece* piece,
    Dictionary dictionary,
    bint force,
    Match* matches,
    Py_ssize_t count,
    Matching* matching,
) noexcept nogil:
    """After decoding, take the model's words of letters and Han where the user's allow it."""
    cdef Py_ssize_t m, kept = 0
    cdef uint8_t* held = array(matching, HELD)
    for m in range(count):
        matches[kept] = matches[m]
        matches[kept].is_new = False
        kept += not meets_user_word(&matches[m], piece, dictionary, force, matching)
    memset(held, 0, piece.length + 1)
    contest(decoder, piece, dictionary, matches, kept, matching)
    settle(piece, matches, kept, piece.cuts, held)
