"""The way of a text: scan, match user words, decode, and list the word ends."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.pythread cimport PyThread_get_thread_ident
from cpython.time cimport monotonic
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uintptr_t
from libc.string cimport memset

from fastcws._kernels._buffer cimport release, reserve
from fastcws._kernels._decoder cimport CUT, EDGE, PADDING, SEAM, Decoder, Piece
from fastcws._kernels._dictionary cimport Dictionary
from fastcws._kernels._finding cimport Match, find_matches
from fastcws._kernels._folding cimport Folding, fold
from fastcws._kernels._matches cimport MATCHING_ARRAYS
from fastcws._kernels._recent cimport clear_words, release_words
from fastcws._kernels._scan cimport Findings, Scanner, even_out_dots
from fastcws._kernels._settling cimport decode_with_user_words, keep_mixed_words
from fastcws._kernels._simd cimport list_flags, out32
from fastcws._kernels._text cimport Text, slice_of, text_of


cdef enum:
    WINDOW = 4096
    # Words this near the end of a window are cut again in the next. No user word is as long.
    OVERLAP = 288
    KEPT_BYTES = 1 << 24
    KEPT_WORKSPACES = 64
    CACHE_LINE = 64
    NO_CHARACTER = 0xFF  # four of these bytes are in no word, so that no match crosses a seam


@cython.final
cdef class Workspace:
    """The memory of one call, kept for later ones."""

    def __cinit__(self):
        clear_words(&self.recent)

    def __dealloc__(self):
        release_buffers(self)
        release_words(&self.recent)


cdef void release_buffers(Workspace work) noexcept:
    release(&work.arrays)
    release(&work.matches)
    release(&work.mixed_matches)
    release(&work.matching.memory)
    release(&work.parts)
    release(&work.spans)
    release(&work.end_memory)


# The head of a stack of idle workspaces. A critical section is the GIL where there is one, so
# there is no lock to inherit across a fork.
cdef Workspace idle = Workspace()


cdef Workspace borrow():
    cdef Workspace work
    with cython.critical_section(idle):
        work = idle.next
        if work is not None:
            idle.next, work.next = work.next, None
    if work is None:
        return Workspace()
    work.end_count = 0
    return work


cdef int give_back(Workspace work) except -1:
    cdef size_t held = work.arrays.capacity + work.matches.capacity + work.parts.capacity
    held += work.spans.capacity + work.mixed_matches.capacity + work.matching.memory.capacity
    if held + work.end_memory.capacity > KEPT_BYTES:
        release_buffers(work)
    with cython.critical_section(idle):
        work.depth = 1 if idle.next is None else idle.next.depth + 1
        if work.depth <= KEPT_WORKSPACES:
            idle.next, work.next = work, idle.next
    return 0


def drop_workspaces():
    """Start again with no cached words, as a new process does."""
    with cython.critical_section(idle):
        idle.next = None


abandoned_threads = set()  # the identities of threads whose work nobody waits for any more


cdef int heed_interrupts(Workspace work) except -1 nogil:
    """By the clock, as models differ a thousandfold in speed. Only the main thread gets signals."""
    cdef double now = monotonic()
    work.unheeded = 0
    if now - work.heeded > 0.05:
        work.heeded = now
        with gil:
            PyErr_CheckSignals()
            if <unsigned long>PyThread_get_thread_ident() in abandoned_threads:
                raise InterruptedError("the call was abandoned")
    return 0


cdef inline void fold_text(
    Folding folding, const uint32_t* text, Py_ssize_t length, bint astral, out32 folded
) noexcept nogil:
    cdef Py_ssize_t i, k
    for i in range(0, length, 8):
        for k in range(8):
            folded[i + k] = folding.table[<uint16_t>text[i + k]]
    for i in range(length if astral else 0):
        if text[i] > 0xFFFF:
            folded[i] = fold(folding.table, text[i])
    folded[length] = 0


cdef Py_ssize_t last_safe_cut(const Piece* piece) noexcept nogil:
    """Where the next window starts: best at a certain cut, where no context is lost; 0 if none."""
    cdef Py_ssize_t i, limit = piece.length - OVERLAP
    for i in range(limit, limit - WINDOW // 4, -1):
        if piece.cuts[i] and piece.gaps[i] == CUT and piece.gaps[i - 1] == CUT:
            return i
    while not piece.cuts[limit]:
        limit -= 1
    return limit


cdef inline int make_room(Engine engine, Workspace work, Py_ssize_t length) except -1 nogil:
    """Carve the arrays out of one block, the widest items first so that each is aligned.

    Each has `room` items: PADDING on either side of the text, rounded up to whole vectors.
    """
    cdef size_t room = (length + 2 * PADDING + 15) & ~15
    cdef size_t item_bytes = 2 * sizeof(uint32_t) + sizeof(uint16_t) + 2 + MATCHING_ARRAYS
    reserve(&work.arrays, item_bytes * room + CACHE_LINE + engine.decoder.scratch_bytes(length))
    cdef Piece* piece = &work.piece
    work.text = <uint32_t*>work.arrays.data
    work.matching.text = work.text + room
    cdef uint16_t* padded_symbols = <uint16_t*>(work.matching.text + room)
    piece.symbols = padded_symbols + PADDING
    piece.gaps = <uint8_t*>(padded_symbols + room)
    piece.cuts = piece.gaps + room
    work.matching.arrays, work.matching.room = piece.cuts + room, room
    cdef uintptr_t end = <uintptr_t>(work.matching.arrays + MATCHING_ARRAYS * room)
    piece.scratch = <void*>(end + CACHE_LINE - 1 & -<uintptr_t>CACHE_LINE)
    piece.scored, piece.seam_count, work.has_dots = False, 0, False
    memset(padded_symbols, EDGE, PADDING * sizeof(uint16_t))
    return 0


cdef inline int read_at(
    Engine engine, Workspace work, Text text, Py_ssize_t start
) except -1 nogil:
    """End the window with `text`: its symbols, the rules' gaps and its mixed words."""
    cdef uint16_t* symbols = work.piece.symbols + start
    cdef uint8_t* gaps = work.piece.gaps + start
    cdef uint32_t* wide = work.text + start
    cdef uint32_t* folded = work.matching.text + start
    work.unheeded += text.length
    if work.unheeded >= TOGETHER:
        heed_interrupts(work)
    work.piece.length, work.mixed_count = start + text.length, 0
    cdef Findings found = engine.scanner.scan(text, wide, symbols, gaps, work.piece.cuts + start)
    cdef uint32_t stretches = found.stretches
    work.has_dots |= found.has_dots
    if stretches or engine.dictionary.has_words:
        fold_text(engine.mixed.folding, wide, text.length, text.width == 4, folded)
    if stretches:
        work.mixed_count = find_matches(
            &engine.mixed.layer, folded, text.length, gaps, stretches, &work.mixed_matches
        )
    return 0


cdef inline int read_alone(Engine engine, Workspace work, Text text) except -1 nogil:
    make_room(engine, work, text.length)
    return read_at(engine, work, text, 0)


cdef inline int cut(Engine engine, Workspace work, Text text) except -1 nogil:
    read_alone(engine, work, text)
    engine.decode(work)
    return engine.join(work)


cdef inline Py_ssize_t cut_together(
    Engine engine, Workspace work, const Text* texts, Py_ssize_t count
) except -1 nogil:
    """Decode the first texts as one piece, SEAM apart, and return how many; perhaps none.

    Short texts spend most of their time waiting for memory, and together they wait once.
    """
    if not engine.decoder.takes_seams:
        return 0
    cdef Py_ssize_t taken = 0, start = 0
    make_room(engine, work, TOGETHER + SEAM)
    while taken < count and start + texts[taken].length <= TOGETHER:
        read_at(engine, work, texts[taken], start)
        if work.mixed_count:
            break
        start += texts[taken].length + SEAM
        memset(work.piece.gaps + start - SEAM, CUT, SEAM + 1)
        memset(work.text + start - SEAM, 0, SEAM * sizeof(uint32_t))
        memset(work.matching.text + start - SEAM, NO_CHARACTER, SEAM * sizeof(uint32_t))
        work.seams[taken], taken = start - 2, taken + 1
    if taken:
        memset(work.piece.symbols + start, EDGE, PADDING * sizeof(uint16_t))
        work.piece.length, work.piece.seams, work.piece.seam_count = start, work.seams, taken
        work.mixed_count = 0
        engine.decode(work)
        engine.join(work)
    return taken


cdef class Engine:
    """Those that give overlapping words override `decode`, `join` and `collect`."""

    def __init__(
        self,
        Scanner scanner not None,
        Decoder decoder not None,
        Dictionary mixed not None,
        Dictionary dictionary not None,
        bint force,
        int grain,
    ):
        if not mixed.folding.follows_alphabet:
            raise ValueError("the words must be folded as the model reads")
        self.scanner, self.decoder, self.mixed = scanner, decoder, mixed
        self.dictionary, self.force, self.grain = dictionary, force, grain

    cdef int read(self, Workspace work, Text text) except -1 nogil:
        return read_alone(self, work, text)

    cdef int decode(self, Workspace work) except -1 nogil:
        """Cut the window in the finest grain."""
        cdef Piece* piece = &work.piece
        if self.lists_matches:  # while the gaps are still the rules'
            work.match_count = find_matches(
                &self.dictionary.layer,
                work.matching.text,
                piece.length if self.dictionary.has_words else 0,
                piece.gaps,
                ~0U,
                &work.matches,
            )
        if not piece.length:
            return 0
        if self.dictionary.has_words:
            decode_with_user_words(self.decoder, piece, self.dictionary, self.force, &work.matching)
        else:
            self.decoder.decode(piece)
            piece.scored = True
        if work.mixed_count:
            keep_mixed_words(
                self.decoder,
                piece,
                self.dictionary,
                self.force,
                <Match*>work.mixed_matches.data,
                work.mixed_count,
                &work.matching,
            )
        if work.has_dots:
            even_out_dots(work.text, piece)
        return 0

    cdef int join(self, Workspace work) except -1 nogil:
        cdef int grain
        for grain in range(1, self.grain + 1 if work.piece.length else 0):
            coarsen(self, work, grain)
        return 0

    cdef int collect(
        self, Workspace work, Py_ssize_t start, Py_ssize_t length, Py_ssize_t offset
    ) except -1 nogil:
        """Append the word ends in a stretch of the window, which begins at `offset` in its text."""
        reserve(&work.end_memory, (work.end_count + length + 8) * sizeof(int32_t))
        work.ends = <int32_t*>work.end_memory.data
        cdef int32_t* ends = work.ends + work.end_count
        work.end_count += list_flags(work.piece.cuts + start + 1, length, offset + 1, ends)
        return 0

    cdef Py_ssize_t find_ends(self, Workspace work, Text text, bint final) except -1 nogil:
        """Append the word ends to `work.ends`, and return how much of `text` they cover.

        That is all of it if `final`. Otherwise the rest is to be passed again with what follows.
        Windows depend on the text alone, so a stream's blocks do not change its words.
        """
        cdef Py_ssize_t done = 0, size = WINDOW, settled
        while text.length - done > size:
            cut(self, work, slice_of(text, done, done + size))
            settled = last_safe_cut(&work.piece)
            self.collect(work, 0, settled, done)
            done += settled
            size = WINDOW if settled else 2 * size
        if final and done < text.length:
            cut(self, work, slice_of(text, done, text.length))
            self.collect(work, 0, text.length - done, done)
            return text.length
        return done

    cdef int find_all_ends(
        self, Workspace work, const Text* texts, Py_ssize_t count, int64_t* totals
    ) except -1 nogil:
        """`find_ends` for each text, noting `work.end_count` after it in `totals`."""
        cdef Py_ssize_t i, start, taken, done = 0
        while done < count:
            start, taken = 0, cut_together(self, work, texts + done, count - done)
            for i in range(done, done + taken):
                self.collect(work, start, texts[i].length, 0)
                start, totals[i] = start + texts[i].length + SEAM, work.end_count
            if not taken:
                self.find_ends(work, texts[done], True)
                totals[done] = work.end_count
            done += max(taken, 1)
        return 0

    def constraints(self, text):
        """The symbols and gaps of a whole text, with user words settled."""
        cdef Text view = text_of(text, -1)
        cdef Workspace work = borrow()
        with nogil:
            self.read(work, view)
            self.decode(work)
        symbols = (<char*>work.piece.symbols)[:2 * view.length]
        gaps = (<char*>work.piece.gaps)[:view.length + 1]
        give_back(work)
        return memoryview(symbols).cast("H"), gaps
