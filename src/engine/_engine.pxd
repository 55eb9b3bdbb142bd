cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t

from fastcws._kernels._bans cimport join_unless_banned
from fastcws._kernels._buffer cimport Buffer
from fastcws._kernels._decoder cimport Decoder, Piece
from fastcws._kernels._dictionary cimport Dictionary
from fastcws._kernels._matches cimport Matching
from fastcws._kernels._recent cimport RecentWords
from fastcws._kernels._scan cimport Scanner
from fastcws._kernels._text cimport Text


cdef enum:
    TOGETHER = 1024  # the most characters of short texts that are decoded at once
    TINY = 128  # a text up to this long is not worth releasing the GIL for


@cython.final
cdef class Workspace:
    cdef Buffer arrays
    cdef Buffer matches  # every user word in the window, if they were listed
    cdef Buffer mixed_matches
    cdef Buffer parts  # this and the next are search mode's
    cdef Buffer spans
    cdef Buffer end_memory
    cdef int32_t* ends
    cdef Py_ssize_t end_count
    cdef Py_ssize_t unheeded  # characters read since the clock was
    cdef double heeded  # when interrupts were last looked for

    # The window that was read last.
    cdef Piece piece
    cdef uint32_t* text
    cdef bint has_dots
    cdef Matching matching
    cdef Py_ssize_t match_count
    cdef Py_ssize_t mixed_count
    cdef int32_t[TOGETHER >> 1] seams

    cdef RecentWords recent

    cdef Workspace next
    cdef int depth


cdef Workspace borrow()
cdef int give_back(Workspace work) except -1


cdef class Engine:
    cdef readonly Scanner scanner
    cdef readonly Decoder decoder
    cdef readonly Dictionary mixed  # the model's words of letters and Han
    cdef readonly Dictionary dictionary  # the user's
    cdef bint lists_matches  # whenever it decodes
    cdef readonly bint force
    cdef readonly int grain  # how many times the decoder's words are joined

    cdef int read(self, Workspace work, Text text) except -1 nogil
    cdef int decode(self, Workspace work) except -1 nogil
    cdef int join(self, Workspace work) except -1 nogil
    cdef int collect(
        self, Workspace work, Py_ssize_t start, Py_ssize_t length, Py_ssize_t offset
    ) except -1 nogil
    cdef Py_ssize_t find_ends(self, Workspace work, Text text, bint final) except -1 nogil
    cdef int find_all_ends(
        self, Workspace work, const Text* texts, Py_ssize_t count, int64_t* totals
    ) except -1 nogil


cdef inline void coarsen(Engine engine, Workspace work, int grain) noexcept nogil:
    """Turn the window's cuts from those of the grain below into those of `grain`."""
    if engine.dictionary.has_bans:
        join_unless_banned(engine.decoder, &work.piece, grain, &work.matching)
    else:
        engine.decoder.join(&work.piece, grain)
