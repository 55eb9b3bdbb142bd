"""The k best segmentations under a perceptron, by exact k-best Viterbi.

Given the best score from every state to the end, any path is the best one with some *flips*: gaps
where it takes the worse choice, each at a known cost. Paths are taken in order of their cost.
"""

from bisect import insort
from heapq import heappop, heappush

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int16_t, int64_t, uint8_t, uint32_t

from fastcws._kernels._buffer cimport reserve
from fastcws._kernels._decoder cimport CUT, Piece
from fastcws._kernels._dictionary cimport BANNED
from fastcws._kernels._engine cimport Engine, Workspace, borrow, give_back
from fastcws._kernels._perceptron cimport PerceptronDecoder, TagScores
from fastcws._kernels._text cimport Text, text_of
from fastcws._kernels._viterbi cimport S, tag_each

cdef enum:
    # In a coarser grain, several paths give the same words. A later flip can undo that only if it
    # is this near, and for each analysis only so many paths are tried, so that time stays linear.
    REACH = 16
    ATTEMPTS = 64

cdef int64_t FORBIDDEN = 1LL << 48  # a cost that only the gaps' constraints reach


cdef struct Flip:
    int64_t cost
    Py_ssize_t gap


cdef inline bint precedes(Flip flip, Flip other) noexcept nogil:
    return flip.cost < other.cost or flip.cost == other.cost and flip.gap < other.gap


@cython.final
@cython.internal
cdef class PathRanker:
    """Ranks one part of a scored piece at a time."""

    cdef Engine engine
    cdef PerceptronDecoder decoder
    cdef Workspace work
    cdef TagScores scores
    cdef Py_ssize_t start, end, k
    cdef int64_t* to_end  # [4 * (i - start) + the tag before character i]
    cdef list cheapest  # the costs of the best k - 1 alternatives in any part so far

    cdef inline int64_t gain(self, Py_ssize_t i, int before, int cut) noexcept:
        """The best score from character i on, given whether a cut follows it."""
        cdef const int16_t* scores = self.scores.plain
        if self.scores.crossed != NULL and before >> 1:
            scores = self.scores.crossed
        cdef int tag = 2 * (before & 1) + cut
        cdef int64_t bias = self.decoder.bias.of[self.work.piece.gaps[i + 1]][cut]
        return scores[4 * i + tag] + bias + self.to_end[4 * (i + 1 - self.start) + tag]

    cdef int64_t look_ahead(self) except? -1:
        """Fill `to_end`, and return the best path's score."""
        reserve(&self.work.parts, 4 * (self.end - self.start + 1) * sizeof(int64_t))
        self.to_end = <int64_t*>self.work.parts.data
        cdef Py_ssize_t i
        cdef int tag
        for tag in range(4):
            self.to_end[4 * (self.end - self.start) + tag] = 0
        for i in range(self.end - 1, self.start - 1, -1):
            for tag in range(4):
                self.to_end[4 * (i - self.start) + tag] = max(
                    self.gain(i, tag, 0), self.gain(i, tag, 1)
                )
        return self.to_end[<int>S]

    cdef Flip trace(self, tuple flips, Flip floor, Py_ssize_t last_gap) except *:
        """Write a path's cuts. Return the first flip above `floor` that may follow its own."""
        cdef Py_ssize_t i, done = 0, upcoming = flips[0] if flips else -1
        cdef uint8_t* cuts = self.work.piece.cuts
        cdef int tag = S, cut
        cdef int64_t lead
        cdef Flip flip, best = Flip(FORBIDDEN, 0)
        for i in range(self.start, self.end):
            lead = self.gain(i, tag, 1) - self.gain(i, tag, 0)
            cut, flip = lead > 0, Flip(max(lead, -lead), i + 1)
            if flip.gap == upcoming:
                cut, done = not cut, done + 1
                upcoming = flips[done] if done < len(flips) else -1
            elif upcoming < 0 and i < last_gap and precedes(floor, flip) and precedes(flip, best):
                best = flip
            cuts[i + 1], tag = cut, 2 * (tag & 1) + cut
        return best

    cdef bytes words(self):
        """The cuts of the path that was traced last, in the engine's grain."""
        cdef Piece* piece = &self.work.piece
        cdef int grain
        for grain in range(1, self.engine.grain + 1):
            self.decoder.join_between(piece, grain, self.start, self.end)
        return (<char*>piece.cuts)[self.start:self.end]

    cdef bint has_banned_word(self) noexcept:
        cdef Py_ssize_t end, start = self.start
        cdef const uint32_t* entry
        for end in range(start + 1, self.end + 1 if self.engine.dictionary.has_words else 0):
            if self.work.piece.cuts[end]:
                entry = self.engine.dictionary.find(self.work.text + start, end - start)
                if entry != NULL and entry[0] & BANNED:
                    return True
                start = end
        return False

    cdef list rank(self, bytes answer):
        cdef int64_t cost, top = self.look_ahead(), first = top
        if not self.decoder.structured:  # its own tags need not be a legal sequence
            first = tag_each(
                self.scores.plain + 4 * self.start,
                self.work.piece.gaps + self.start,
                &self.decoder.bias,
                self.end - self.start,
                self.work.piece.cuts + self.start,
            )
        cdef list found = [(answer, <double>first)], heap = [(0, (), 0, 0)]
        cdef set seen = {answer}
        cdef tuple flips
        cdef Py_ssize_t last_gap, _
        cdef int64_t last_cost
        cdef Flip flip
        for _ in range(ATTEMPTS * self.k):
            if not heap or len(found) == self.k:
                break
            cost, flips, last_cost, last_gap = heappop(heap)
            if len(self.cheapest) == self.k - 1 and cost + first - top > self.cheapest[self.k - 2]:
                break
            if flips:  # its next sibling
                flip = Flip(last_cost, flips[len(flips) - 1])
                flip = self.trace(flips[:len(flips) - 1], flip, last_gap)
                push(heap, cost - last_cost, flips[:len(flips) - 1], flip, last_gap)
            flip, last_gap = self.trace(flips, Flip(-1, 0), self.end), self.end
            cuts = self.words()
            if cuts in seen:
                if flips and self.engine.grain and flips[len(flips) - 1] + REACH < self.end:
                    last_gap = flips[len(flips) - 1] + REACH
                    flip = self.trace(flips, Flip(-1, 0), last_gap)
            elif not self.has_banned_word():
                seen.add(cuts)
                found.append((cuts, <double>(top - cost)))
                insort(self.cheapest, cost + first - top)
                del self.cheapest[self.k - 1:]
            push(heap, cost, flips, flip, last_gap)
            PyErr_CheckSignals()
        return found


cdef inline int push(list heap, int64_t cost, tuple flips, Flip flip, Py_ssize_t last) except -1:
    if flip.cost < FORBIDDEN:
        heappush(heap, (cost + flip.cost, (*flips, flip.gap), flip.cost, last))
    return 0


def rank_parts(Engine engine not None, text, Py_ssize_t k):
    """For each independent part, (cut flags, score) of those that can be among the k best.

    The first is what the engine gives. A score is that of the best fine path to those words.
    """
    cdef Text view = text_of(text, -1)
    cdef PathRanker ranker = PathRanker.__new__(PathRanker)
    ranker.engine, ranker.decoder, ranker.k, ranker.cheapest = engine, engine.decoder, k, []
    if not view.length:
        return []
    cdef Workspace work = borrow()
    cdef Piece* piece = &work.piece
    cdef Py_ssize_t i
    with nogil:
        engine.find_ends(work, view, True)
        engine.read(work, view)
        engine.decode(work)
    cdef bytearray answer = bytearray(view.length + 1)
    answer[0] = 1
    for i in range(work.end_count):
        answer[work.ends[i]] = 1
    ranker.work, ranker.scores = work, ranker.decoder.score(piece)
    piece.scored = True
    parts = []
    for i in range(1, view.length + 1):
        # Crossed scores look back one more gap, so it takes two cuts to part them.
        if piece.gaps[i] == CUT and (
            ranker.scores.crossed == NULL or piece.gaps[i - 1] == CUT or i == view.length
        ):
            ranker.start, ranker.end = ranker.end, i
            parts.append(ranker.rank((<char*>answer)[ranker.start:i]))
    give_back(work)
    return parts
