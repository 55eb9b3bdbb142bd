"""The part of jieba's Tokenizer that is called for every text."""

cimport cython

from fastcws._kernels._engine cimport Engine
from fastcws._kernels._strings cimport WORDS, listed_as, words_of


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
