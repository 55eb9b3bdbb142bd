from libc.stdint cimport int32_t

from fastcws._kernels._engine cimport Engine, Workspace
from fastcws._kernels._text cimport Text


cdef enum Form:
    WORDS
    TOKENS  # (word, start, end)
    BYTE_TOKENS  # the same in UTF-8 bytes


cdef list word_list(Workspace work, object text, Text view, const int32_t* ends, Py_ssize_t count)
cdef list words_of(Engine engine, text)
cdef list listed_as(Engine engine, text, bint spans, Form form)
