"""Maps characters, bigrams and candidate words to the neural model's rows."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t

from fastcws._trie cimport Trie, child_of

import numpy as np

LONGEST_COMPOSED, LONGEST_CANDIDATE, GRADE_COUNT = MAX_COMPOSED, MAX_UNITS, GRADES
WORD_HIDDEN, WORD_GRADE_ONLY, WORD_WHOLE = HIDDEN, GRADE_ONLY, WHOLE


cdef uint32_t find(Trie words, const uint16_t* symbols, Py_ssize_t length) noexcept nogil:
    cdef uint32_t node = 0
    cdef Py_ssize_t i
    for i in range(length - 1, -1, -1):
        node = child_of(&words.edges, node, symbols[i])
        if not node:
            break
    return node


def find_words(
    Trie words not None,
    const uint16_t[::1] symbols,
    const int64_t[::1] starts,
    const int64_t[::1] ends,
):
    """The node of each `symbols[start:end]` among words spelt backwards, or 0."""
    found = np.empty(starts.shape[0], np.uint32)
    cdef uint32_t[::1] nodes = found
    cdef Py_ssize_t i
    with nogil:
        for i in range(starts.shape[0]):
            nodes[i] = find(words, &symbols[starts[i]], ends[i] - starts[i])
    return found


def index_bigrams(const uint16_t[:, ::1] pairs):
    """A table in which distinct pair i is the child, numbered i + 1, of its first symbol."""
    cdef Trie bigrams = Trie()
    cdef Py_ssize_t i
    bigrams.reserve(pairs.shape[0] + 2)
    for i in range(pairs.shape[0]):
        bigrams.add(pairs[i, 0], pairs[i, 1])
    return bigrams


cdef class Vocabulary:
    def __cinit__(
        self,
        Trie words not None,
        Trie bigrams not None,
        Py_ssize_t longest,
        const int32_t[::1] character_rows not None,
        const uint8_t[:, ::1] grades not None,
        const int32_t[::1] vector_rows not None,
        const uint8_t[::1] visibility=None,
    ):
        self.words, self.bigrams, self.longest = words, bigrams, longest
        self.character_rows = character_rows
        self.grades = grades
        self.vector_rows = vector_rows
        self.visibility = visibility

    cdef int grade(self, uint32_t node, Py_ssize_t fold) noexcept nogil:
        if self.visibility is not None and self.visibility[node] == HIDDEN:
            return 0
        return self.grades[fold, node]

    cdef void describe(
        self, Word* word, const uint16_t* symbols, Py_ssize_t length, uint32_t node, Py_ssize_t fold
    ) noexcept nogil:
        """A word too long to compose is stood for by its first and last characters."""
        cdef Py_ssize_t i, skipped
        cdef int grade = self.grade(node, fold)
        word.length = min(length, self.longest)
        for i in range(word.length):
            skipped = length - word.length if 2 * i >= word.length else 0
            word.characters[i] = self.character_rows[symbols[i + skipped]]
        word.kind = min(length - 1, self.longest) * GRADES + grade
        word.vector = 0
        if grade and (self.visibility is None or self.visibility[node] == WHOLE):
            word.vector = self.vector_rows[node]

    def describe_spans(
        self,
        const uint16_t[::1] symbols,
        const int64_t[::1] starts,
        const int64_t[::1] ends,
        const uint8_t[::1] folds=None,
    ):
        """A row for each span: length, kind, vector, then the characters."""
        described = np.zeros((starts.shape[0], sizeof(Word) // sizeof(int32_t)), np.int32)
        cdef int32_t[:, ::1] words = described
        cdef Py_ssize_t i, length
        cdef const uint16_t* first
        with nogil:
            for i in range(starts.shape[0]):
                first, length = &symbols[starts[i]], ends[i] - starts[i]
                self.describe(
                    <Word*>&words[i, 0], first, length, find(self.words, first, length),
                    0 if folds is None else folds[starts[i]],
                )
        return described
