"""Search mode: each word of the coarsest grain, after the shorter words and parts inside it."""

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from fastcws._kernels._codes cimport LONGEST_PART, mark_code_parts, part_bit
from fastcws._kernels._decoder cimport FIRST_CHARACTER, Piece, word_bit
from fastcws._kernels._dictionary cimport BANNED
from fastcws._kernels._engine cimport Engine, Workspace, borrow, coarsen, give_back
from fastcws._kernels._ngrams cimport Ngrams, Node, find_ngram, is_likely_word
from fastcws._kernels._parts cimport (
    Arrays,
    Span,
    arrays_of,
    flag_han,
    flag_parts,
    flag_unnamed,
    list_edges,
    list_parts,
    mark_known,
    mark_matches,
    may_be_han,
    reserve_arrays,
    room_for,
    widen_parts,
)
from fastcws._kernels._simd cimport (
    avx2_copy,
    first_bits,
    flag_bits,
    has_avx2,
    lowest_bit,
    out8,
    out32,
)
from fastcws._kernels._text cimport text_of

cdef bint AVX2 = has_avx2()


cdef inline void mark_words(const uint8_t* cuts, Py_ssize_t count, out8 parts) noexcept nogil:
    """A longer word than these bits have room for is in no coarser one."""
    cdef Py_ssize_t i
    for i in range(count):
        parts[i] |= word_bit(cuts + i)


cdef inline void flag_inner_pairs(
    const uint8_t* cuts, Py_ssize_t count, out8 stops, out8 flags, out8 parts
) noexcept nogil:
    """Where two named characters are inside a longer word, which is not a part of itself.

    `stops` comes with the unnamed characters, and gets the cuts too.
    """
    cdef Py_ssize_t i
    for i in range(count):
        flags[i] = (stops[i] | stops[i + 1] | cuts[i + 1] | cuts[i] & cuts[i + 2]) ^ 1
        stops[i] |= cuts[i]
        parts[i] &= ~word_bit(cuts + i)


cdef inline void flag_compounds(
    const uint8_t* cuts, const uint8_t* han, Py_ssize_t count, out8 flags
) noexcept nogil:
    """Where a word begins that may have something inside; one of two Han has not."""
    cdef Py_ssize_t i
    for i in range(count):
        flags[i] = cuts[i] & ~(cuts[i + 1] | cuts[i + 2] & han[i] & han[i + 1])


cdef inline void mark_leftovers(Py_ssize_t start, Py_ssize_t end, uint64_t* parts) noexcept nogil:
    """What is left of a word beside a known one at either end of it: 包 in 双肩包."""
    cdef Py_ssize_t i
    cdef uint64_t prefixes = parts[start], either
    for i in range(start + 1, end):
        either = (prefixes & part_bit(i - start) | parts[i] & part_bit(end - i)) != 0
        parts[start] |= part_bit(i - start) * either
        parts[i] |= part_bit(end - i) * either


cdef inline void mark_inside(const uint32_t* text, Py_ssize_t start, Arrays arrays) noexcept nogil:
    """Of the fine word at `start`."""
    cdef Py_ssize_t end = start + 1
    cdef uint8_t all_han = arrays.han[start]
    while not arrays.kept[end]:
        all_han, end = all_han & arrays.han[end], end + 1
    if not all_han:
        mark_code_parts(text, start, end, arrays.parts)
    elif end - start <= LONGEST_PART:
        mark_leftovers(start, end, arrays.parts)


cdef inline void join_and_mark(SearchEngine engine, Workspace work) noexcept nogil:
    cdef Piece* piece = &work.piece
    cdef Arrays arrays = arrays_of(work)
    cdef Py_ssize_t block, lanes = arrays.lanes
    cdef uint32_t bits
    cdef int grain
    memcpy(arrays.kept, piece.cuts, lanes + 16)  # the fine ones
    memset(arrays.short_parts, 0, lanes)
    for grain in range(1, engine.grain + 1):
        mark_words(piece.cuts, lanes, arrays.short_parts)
        coarsen(engine, work, grain)
    flag_han(work.text, lanes, arrays.han)
    flag_unnamed(piece.symbols, arrays.han, lanes, arrays.stops)
    flag_inner_pairs(piece.cuts, lanes, arrays.stops, arrays.flags, arrays.short_parts)
    mark_known(engine.ngrams, piece.symbols, piece.length, arrays)
    flag_compounds(arrays.kept, arrays.han, lanes, arrays.flags)
    widen_parts(arrays.short_parts, lanes, arrays.parts)
    mark_matches(work, arrays.parts)
    for block in range(0, piece.length, 32):
        bits = flag_bits(arrays.flags + block, 0) & first_bits(piece.length - block)
        while bits:
            mark_inside(work.text, block + lowest_bit(bits), arrays)
            bits &= bits - 1
    mark_matches(work, arrays.parts)
    flag_parts(arrays.parts, lanes, arrays.flags)


cdef avx2_copy join_and_mark_avx2(SearchEngine engine, Workspace work) noexcept nogil:
    join_and_mark(engine, work)


cdef inline void count_cuts(const uint8_t* cuts, Py_ssize_t count, out32 before) noexcept nogil:
    cdef Py_ssize_t i, k
    cdef uint32_t total = 0
    for i in range(0, count, 8):
        for k in range(8):
            before[i + k], total = total, total + cuts[i + k]


cdef class SearchEngine(Engine):
    def __init__(self, Engine engine not None, Ngrams ngrams not None, int grains):
        super().__init__(
            engine.scanner, engine.decoder, engine.mixed, engine.dictionary, engine.force,
            grains - 1,
        )
        self.ngrams, self.lists_matches = ngrams, True

    cdef int join(self, Workspace work) except -1 nogil:
        """Also mark the parts of the whole window."""
        reserve_arrays(work)
        if AVX2:
            join_and_mark_avx2(self, work)
        else:
            join_and_mark(self, work)
        return 0

    cdef int collect(
        self, Workspace work, Py_ssize_t first, Py_ssize_t length, Py_ssize_t offset
    ) except -1 nogil:
        """Each part goes after the words before it, and each word after the parts so far."""
        cdef Py_ssize_t parts = list_parts(work, first, length, offset)
        cdef Py_ssize_t words = list_edges(work, first, length, offset)
        cdef Span* out = room_for(work, parts + words)
        cdef Arrays arrays = arrays_of(work)
        cdef const int32_t* ends = arrays.listed
        cdef uint32_t* word_at = arrays.slots
        cdef uint32_t* parts_to = arrays.totals  # the end of each word that has any
        cdef Py_ssize_t i, word, kept = 0
        cdef Span part
        count_cuts(work.piece.cuts + first + 1, length if parts else 0, word_at)
        memset(parts_to, 0, words * sizeof(uint32_t))
        for part in (<Span*>work.spans.data)[:parts]:
            word = word_at[part.start - offset]
            out[word + kept] = part
            # A user's word may run on past the word's end, or be the word itself.
            kept += part.end + <Py_ssize_t>(part.start == ends[word - 1]) <= ends[word]
            parts_to[word] = kept
        kept = 0
        for i in range(words):
            kept = max(kept, <Py_ssize_t>parts_to[i])
            memcpy(out + i + kept, ends + i - 1, sizeof(Span))
        work.end_count += 2 * (words + kept)
        return 0


def is_known(Engine engine not None, Ngrams ngrams not None, text):
    """Is it a word of two or more characters that the user lists, or that search mode finds?"""
    cdef Workspace work = borrow()
    engine.read(work, text_of(text, -1))
    cdef Py_ssize_t i, length = work.piece.length
    cdef const uint32_t* entry = engine.dictionary.find(work.text, length)
    cdef const Node* node = find_ngram(ngrams, work.piece.symbols, length)
    cdef bint known = node != NULL and is_likely_word(ngrams, node.value)
    for i in range(length):
        known &= work.piece.symbols[i] >= FIRST_CHARACTER and may_be_han(work.text[i])
    give_back(work)
    return length > 1 and (known if entry == NULL else not entry[0] & BANNED)
