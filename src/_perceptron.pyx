"""Averaged-perceptron updates. Everything is an integer, so a seed fixes the model on any CPU."""

cimport cython
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy, memset

import numpy as np

from fastcws._decoder cimport CUT, FREE
from fastcws._features cimport BIGRAM, LANES
from fastcws._simd cimport prefetch, sum_wide_rows
from fastcws._viterbi cimport Bias, best_tag, make_bias, viterbi

# What is counted for each row.
cdef enum:
    STAMP = 0  # the time up to which its sums are complete
    UPDATES = 1


@cython.final
cdef class Perceptron:
    """Weights of shape (planes, rows, 16), where a second plane holds the scores after B and S.

    A row's nth update moves it by `steps[n]`, or by the last of them.
    """

    cdef int32_t[:, :, ::1] weights
    cdef int64_t time
    cdef double[:, :, ::1] sums  # whole numbers, exact below 2**53, in a type that SSE2 multiplies
    cdef int64_t[:, ::1] clocks
    cdef int64_t[::1] touched
    cdef const int32_t[:, ::1] rates  # for each column, how many steps each lane takes
    cdef Bias bias
    cdef int32_t[4][4][4] margins  # by the gold gaps before and after a character, and its tag
    cdef const int16_t[::1] steps
    cdef bint structured
    cdef int32_t[:, ::1] scores
    cdef int32_t[:, ::1] gradient
    cdef uint8_t[:, ::1] paths

    def __init__(self, weights, updates, rates, structured, margins, steps, longest_sentence):
        planes = len(weights)
        self.weights, self.rates = weights, rates
        self.structured, self.bias, self.steps = structured, make_bias(0), steps
        self.margins = margins
        self.sums = np.zeros(weights.shape)
        self.clocks = np.column_stack((np.zeros(len(updates), np.int64), updates))
        self.touched = np.zeros(longest_sentence + 3, np.int64)
        self.scores = np.zeros((planes, 4 * (longest_sentence + 5)), np.int32)
        self.gradient = np.zeros_like(self.scores)
        self.paths = np.zeros((2, longest_sentence + 1), np.uint8)

    def learn(
        self,
        const uint32_t[:, ::1] rows,
        const uint8_t[::1] gold,
        const uint8_t[::1] rules,
        const int64_t[::1] starts,
        const int64_t[::1] ends,
    ):
        """Learn from each sentence in turn, and return how many tags were wrong.

        The target is the best path under the `gold` gaps. Its rival is the best under `rules`,
        where each tag that contradicts `gold` has a head start.
        """
        cdef Py_ssize_t s, i, start, length, mistakes = 0, wrong
        with nogil:
            for s in range(starts.shape[0]):
                start, length = starts[s], ends[s] - starts[s]
                self.score(&rows[start - 1, 0], length + 2)
                if s + 1 < starts.shape[0]:
                    self.fetch(&rows[starts[s + 1] - 1, 0], ends[s + 1] - starts[s + 1] + 2)
                if s + 2 < starts.shape[0]:
                    for i in range(starts[s + 2], ends[s + 2], 2):
                        prefetch(&rows[i, 0])
                    prefetch(&gold[starts[s + 2]])
                    prefetch(&rules[starts[s + 2]])
                self.add_margins(&gold[start], length)
                wrong = self.compare(&gold[start], &rules[start], length)
                if wrong:
                    self.update(&rows[start - 1, 0], length + 2)
                mistakes += wrong
                self.time += 1
        return mistakes

    def average(self):
        """The mean of the weights as they stood after each sentence."""
        result = np.empty_like(self.weights, np.float32)
        cdef float[:, :, ::1] mean = result
        cdef Py_ssize_t plane, row, lane
        for row in range(mean.shape[1]):
            self.catch_up(row)
            for plane in range(mean.shape[0]):
                for lane in range(LANES):
                    mean[plane, row, lane] = self.sums[plane, row, lane] / <double>self.time
        return result

    cdef void fetch(self, const uint32_t* rows, Py_ssize_t anchors) noexcept nogil:
        """Ask for a sentence's rarer weights well before they are read."""
        cdef Py_ssize_t i, columns = self.rates.shape[0]
        cdef const int32_t* weights = &self.weights[0, 0, 0]
        for i in range(anchors):
            prefetch(weights + <size_t>LANES * rows[i * columns + BIGRAM])

    cdef void score(self, const uint32_t* rows, Py_ssize_t anchors) noexcept nogil:
        cdef Py_ssize_t plane
        for plane in range(self.weights.shape[0]):
            sum_wide_rows(
                &self.weights[plane, 0, 0],
                rows,
                self.rates.shape[0],
                anchors,
                &self.scores[plane, 0],
            )

    cdef void add_margins(self, const uint8_t* gold, Py_ssize_t length) noexcept nogil:
        cdef Py_ssize_t plane, i, tag
        cdef int32_t* scores
        cdef int32_t[4] margins
        for plane in range(self.scores.shape[0]):
            scores = &self.scores[plane, 8]
            for i in range(length):
                margins = self.margins[gold[i]][gold[i + 1]]
                for tag in range(4):
                    scores[4 * i + tag] += margins[tag]

    cdef Py_ssize_t compare(
        self, const uint8_t* gold, const uint8_t* rules, Py_ssize_t length
    ) noexcept nogil:
        """Add the target's tags to the gradient and take the rival's off, where they differ."""
        cdef const int32_t* scores = &self.scores[0, 8]
        cdef const int32_t* crossed = &self.scores[1, 8] if self.scores.shape[0] == 2 else NULL
        cdef uint8_t* target = &self.paths[0, 0]
        cdef uint8_t* rival = &self.paths[1, 0]
        cdef Py_ssize_t i, wrong = 0
        # Bit 2 of a lane is its plane: the cut before the previous character.
        cdef int good = 3, bad = 3, lane_mask = 3 if crossed == NULL else 7
        if self.structured:
            viterbi[int32_t](scores, crossed, rules, &self.bias, length, rival)
            if memchr(gold, FREE, length) != NULL:
                viterbi[int32_t](scores, crossed, gold, &self.bias, length, target)
            else:
                for i in range(length + 1):
                    target[i] = gold[i] == CUT
        for i in range(length):
            if self.structured:
                good = (good << 1 | target[i + 1]) & lane_mask
                bad = (bad << 1 | rival[i + 1]) & lane_mask
            else:
                good = best_tag(scores + 4 * i, gold + i, &self.bias)
                bad = best_tag(scores + 4 * i, rules + i, &self.bias)
            if good != bad:
                self.gradient[good >> 2, 8 + 4 * i + (good & 3)] += 1
                self.gradient[bad >> 2, 8 + 4 * i + (bad & 3)] -= 1
                wrong += 1
        return wrong

    cdef void update(self, const uint32_t* rows, Py_ssize_t anchors) noexcept nogil:
        cdef Py_ssize_t i, k, plane, column, count, columns = self.rates.shape[0]
        cdef uint32_t row
        cdef int64_t* touched = &self.touched[0]
        cdef int32_t* gradient
        for plane in range(self.weights.shape[0]):
            gradient, count = &self.gradient[plane, 0], 0
            for i in range(anchors):
                touched[count] = i
                count += any_of(gradient + 4 * i)
            for k in range(count):
                row = rows[touched[k] * columns + BIGRAM]
                prefetch(&self.clocks[row, 0])
                prefetch(&self.sums[plane, row, 0])
                prefetch(&self.sums[plane, row, 8])
            for k in range(count):
                i = touched[k]
                for column in range(columns):
                    self.move(plane, rows[i * columns + column], column, gradient + 4 * i)
            memset(gradient, 0, 16 * (anchors + 3))

    cdef inline void move(
        self, Py_ssize_t plane, uint32_t row, Py_ssize_t column, const int32_t* gradient
    ) noexcept nogil:
        if row == 0:
            return
        self.catch_up(row)
        self.clocks[row, UPDATES] += 1
        cdef int16_t step = self.steps[min(self.clocks[row, UPDATES], self.steps.shape[0] - 1)]
        cdef int32_t* weights = &self.weights[plane, row, 0]
        cdef const int32_t* rates = &self.rates[column, 0]
        cdef int32_t[LANES] change
        cdef Py_ssize_t lane
        for lane in range(LANES):
            change[lane] = <int16_t>(step * <int16_t>gradient[lane] * <int16_t>rates[lane])
        for lane in range(LANES):
            weights[lane] += change[lane]

    cdef inline void catch_up(self, uint32_t row) noexcept nogil:
        cdef double elapsed = self.time - self.clocks[row, STAMP]
        cdef Py_ssize_t plane, lane
        cdef double* sums
        cdef const int32_t* weights
        if elapsed:
            self.clocks[row, STAMP] = self.time
            for plane in range(self.weights.shape[0]):
                sums, weights = &self.sums[plane, row, 0], &self.weights[plane, row, 0]
                for lane in range(LANES):
                    sums[lane] += elapsed * weights[lane]


cdef inline bint any_of(const int32_t* lanes) noexcept nogil:
    cdef uint64_t[8] pairs
    memcpy(pairs, lanes, sizeof(pairs))
    cdef uint64_t bits = 0
    cdef int i
    for i in range(8):
        bits |= pairs[i]
    return bits != 0
