"""The word ends of many texts, found without the GIL."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int32_t, int64_t

from fastcws._kernels._buffer cimport Buffer, release, reserve
from fastcws._kernels._collector cimport pause_collector, resume_collector
from fastcws._kernels._engine cimport Engine, Workspace, borrow, give_back
from fastcws._kernels._strings cimport word_list
from fastcws._kernels._text cimport Text, text_of


@cython.final
cdef class TextBatch:
    """The word ends of the first texts from `first` on that hold about `characters` together."""

    cdef Engine engine
    cdef tuple texts
    cdef Py_ssize_t first
    cdef readonly Py_ssize_t stop
    cdef Buffer views
    cdef readonly bytes ends  # int32
    cdef readonly bytearray counts  # int64: of the words up to the end of each text

    def __cinit__(
        self, Engine engine not None, tuple texts not None, Py_ssize_t first, Py_ssize_t characters
    ):
        cdef Py_ssize_t stop = first
        cdef Text view
        self.engine, self.texts, self.first = engine, texts, first
        while stop < len(texts) and characters > 0:
            view = text_of(texts[stop], stop)
            reserve(&self.views, (stop - first + 1) * sizeof(Text))
            (<Text*>self.views.data)[stop - first] = view
            characters -= view.length + 1
            stop += 1
        self.stop = stop

    def __dealloc__(self):
        release(&self.views)

    def run(self):
        cdef Workspace work = borrow()
        self.counts = bytearray(8 * (self.stop - self.first))
        cdef int64_t* counts = <int64_t*><char*>self.counts
        with nogil:
            self.engine.find_all_ends(work, <Text*>self.views.data, self.stop - self.first, counts)
        self.ends = PyBytes_FromStringAndSize(<char*>work.ends, 4 * work.end_count)
        give_back(work)
        return self

    def word_lists(self):
        cdef Workspace work = borrow()
        cdef const int64_t* counts = <int64_t*><char*>self.counts
        cdef const int32_t* ends = <int32_t*><char*>self.ends
        cdef const Text* views = <Text*>self.views.data
        cdef Py_ssize_t i, done = 0
        lists = []
        cdef bint paused = pause_collector()
        try:
            for i in range(self.stop - self.first):
                text = self.texts[self.first + i]
                lists.append(word_list(work, text, views[i], ends + done, counts[i] - done))
                done = counts[i]
        finally:
            if paused:
                resume_collector()
        give_back(work)
        return lists
