"""The parts of jieba's interface that are called for every text or made for every word."""

cimport cython

from fastcws._kernels._engine cimport Engine
from fastcws._kernels._strings cimport WORDS, listed_as, words_of
from fastcws._kernels._text cimport text_of


cdef class CompiledCut:
    """In Python, `lcut` would add a tenth to a line."""

    cdef object current
    cdef Engine engine
    cdef Engine overlapping  # made when it is first needed

    @property
    def segmenter(self):
        with cython.critical_section(self):
            return self.current

    @segmenter.setter
    def segmenter(self, segmenter):
        cdef Engine engine = segmenter.engine
        if engine is None:
            raise ValueError("the segmenter was not initialised")
        with cython.critical_section(self):
            self.current, self.engine, self.overlapping = segmenter, engine, None

    def lcut(self, sentence, bint cut_all=False, bint HMM=True, use_paddle=False):
        """lcut($self, /, sentence, cut_all=False, HMM=True, use_paddle=False)\n--\n
        The words of `sentence`; with `cut_all`, every known word in it.
        """
        if not isinstance(sentence, str):
            sentence = self._decoded(sentence)
        with cython.critical_section(self):
            segmenter, engine, overlapping = self.current, self.engine, self.overlapping
        if engine is None:
            raise ValueError("the tokenizer was not initialised")
        if not cut_all:
            return words_of(engine, sentence) if HMM else self._cut_without_guesses(sentence)
        if overlapping is None:
            overlapping = <Engine?>self._overlapping_engine(segmenter)
            with cython.critical_section(self):
                if self.engine is engine:
                    self.overlapping = overlapping
        return listed_as(overlapping, sentence, True, WORDS)

    def _pairs(self, sentence):
        """What `posseg.lcut` returns."""
        if not isinstance(sentence, str):  # `tag` would take a list for words
            sentence = self._decoded(sentence)
            text_of(sentence, -1)
        with cython.critical_section(self):
            segmenter = self.current
        return as_pairs(segmenter.tag(sentence))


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


cdef list as_pairs(list tagged):
    """Turn a list of (word, tag) into pairs, in place. jieba tags punctuation x."""
    cdef Py_ssize_t i
    cdef pair made
    cdef str tag
    for i in range(len(tagged)):
        word, tag = <tuple?>tagged[i]
        made = pair.__new__(pair)
        made.word, made.flag = word, "x" if len(tag) == 1 and tag[0] == "w" else tag
        tagged[i] = made
    return tagged
