"""The parts of jieba.posseg that are called for every text or made for every word."""

cimport cython
from libc.stdint cimport int32_t

from fastcws._kernels._engine cimport Workspace, borrow, give_back
from fastcws._kernels._tagger cimport Tagger


@cython.no_gc
@cython.freelist(256)
cdef class pair:
    """A word and its tag."""

    cdef public object word
    cdef public object flag

    def __init__(self, word, flag):
        self.word, self.flag = word, flag

    def __repr__(self):
        return f"pair({self.word!r}, {self.flag!r})"

    def __str__(self):
        return f"{self.word}/{self.flag}"

    def __iter__(self):
        return iter((self.word, self.flag))

    def __lt__(self, other):
        return self.word < other.word

    def __eq__(self, other):
        return isinstance(other, pair) and self.word == other.word and self.flag == other.flag

    def __hash__(self):
        return hash(self.word)

    def __reduce__(self):
        return type(self), (self.word, self.flag)

    def encode(self, arg):
        return str(self).encode(arg)


def tagged_pairs(tokenizer, sentence, /):
    """jieba tags punctuation x."""
    if not isinstance(sentence, str):
        sentence = tokenizer._decoded(sentence)
    cdef Tagger tagger = <Tagger?>tokenizer.segmenter.tagger()
    cdef Workspace work = borrow()
    cdef list words = tagger.cut_with_tags(work, sentence)
    cdef const int32_t* tags = <int32_t*>work.matches.data
    cdef Py_ssize_t i
    cdef pair made
    cdef str tag
    for i in range(len(words)):
        made, tag = pair.__new__(pair), tagger.names[tags[i]]
        made.word, made.flag = words[i], "x" if len(tag) == 1 and tag[0] == "w" else tag
        words[i] = made
    give_back(work)
    return words
