"""jieba's `cut_all`: the words of a text and every known word in it, by position."""

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from fastcws._kernels._codes cimport LONGEST_PART
from fastcws._kernels._decoder cimport JOIN, Piece
from fastcws._kernels._engine cimport Engine, Workspace
from fastcws._kernels._folding cimport fold
from fastcws._kernels._ngrams cimport Ngrams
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
    reserve_arrays,
    room_for,
    widen_parts,
)
from fastcws._kernels._wordtable cimport WordTable, expect, extended, folds, holds

cdef const uint16_t* FOLDS = folds()


cdef inline uint64_t key_of(const uint32_t* text, Span span) noexcept nogil:
    cdef uint64_t key = 0
    cdef Py_ssize_t i
    for i in range(span.start, span.end):
        key = extended(key, fold(FOLDS, text[i]))
    return key


cdef inline int32_t reach_so_far(Workspace work, Py_ssize_t offset) noexcept nogil:
    """How far the words of the window before run into this one."""
    cdef int32_t reach = 0
    cdef Py_ssize_t at = work.end_count if offset else 0
    while at and work.ends[at - 2] > offset - LONGEST_PART:
        reach, at = max(reach, work.ends[at - 1]), at - 2
    return reach


cdef class OverlappingEngine(Engine):
    """Like a SearchEngine, it appends a start and an end for each word. It takes single texts.

    The model also knows mere pairs of words, so one across a boundary must be in `listed` too, or
    be the user's.
    """

    cdef Ngrams ngrams
    cdef WordTable listed

    def __init__(self, Engine engine not None, Ngrams ngrams not None, WordTable listed not None):
        super().__init__(
            engine.scanner, engine.decoder, engine.mixed, engine.dictionary, engine.force,
            engine.grain,
        )
        if listed.table.slots == NULL:
            raise ValueError("the table was not initialised")
        self.ngrams, self.listed, self.lists_matches = ngrams, listed, True

    cdef int decode(self, Workspace work) except -1 nogil:
        """Also mark the known words, and keep the gaps as the rules left them."""
        reserve_arrays(work)
        cdef Piece* piece = &work.piece
        cdef Arrays arrays = arrays_of(work)
        cdef Py_ssize_t i, lanes = arrays.lanes
        memcpy(arrays.kept, piece.gaps, piece.length + 1)
        Engine.decode(self, work)
        flag_han(work.text, lanes, arrays.han)
        flag_unnamed(piece.symbols, arrays.han, lanes, arrays.stops)
        for i in range(lanes):
            arrays.flags[i] = (arrays.stops[i] | arrays.stops[i + 1]) ^ 1
        memset(arrays.short_parts, 0, lanes)
        mark_known(self.ngrams, piece.symbols, piece.length, arrays)
        widen_parts(arrays.short_parts, lanes, arrays.parts)
        mark_matches(work, arrays.parts)
        flag_parts(arrays.parts, lanes, arrays.flags)
        return 0

    cdef bint is_listed(self, const uint32_t* text, Span span) noexcept nogil:
        if holds(&self.listed.table, key_of(text, span)):
            return True
        return self.dictionary.find(text + span.start, span.end - span.start) != NULL

    cdef int collect(
        self, Workspace work, Py_ssize_t first, Py_ssize_t length, Py_ssize_t offset
    ) except -1 nogil:
        """A word of one character is left out if a known word covers it."""
        cdef Py_ssize_t i, count = list_parts(work, first, length, offset)
        cdef Py_ssize_t words = list_edges(work, first, length, offset)
        cdef int32_t reach = reach_so_far(work, offset)
        cdef Span* out = room_for(work, count + words)
        cdef const Span* known = <Span*>work.spans.data
        cdef const int32_t* ends = arrays_of(work).listed
        cdef const uint8_t* gaps = arrays_of(work).kept
        cdef Span word, other, here
        cdef bint pending
        for i in range(count):
            here = Span(known[i].start - offset + first, known[i].end - offset + first)
            if not work.piece.cuts[here.start] & work.piece.cuts[here.end]:
                expect(&self.listed.table, key_of(work.text, here))
        for i in range(words):
            word, pending = Span(ends[i - 1], ends[i]), True
            while known.start < word.end:
                other, known = known[0], known + 1
                here = Span(other.start - offset + first, other.end - offset + first)
                if other.end - other.start == 1 or JOIN in (gaps[here.start], gaps[here.end]):
                    continue
                if pending and word.end - word.start > 1:
                    if other.start > word.start or other.end >= word.end:
                        out[0], out, pending = word, out + 1, False
                if other.start == word.start and other.end == word.end:
                    continue
                if other.end <= word.end or self.is_listed(work.text, here):
                    out[0], out, reach = other, out + 1, max(reach, other.end)
            out[0] = word
            out += pending & ((word.end - word.start > 1) | (reach < word.end))
        work.end_count = <int32_t*>out - work.ends
        return 0
