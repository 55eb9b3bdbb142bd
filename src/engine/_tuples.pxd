# Tuples of a word and its tag or offsets. Making and freeing one costs half as much as finding the
# word, so those that the caller has dropped are filled again, as `zip` does with its own.

from cpython.ref cimport Py_XDECREF, PyObject
from cpython.unicode cimport PyUnicode_GET_LENGTH


cdef extern from "Python.h":
    """
    /* From 3.14 a tuple remembers its hash, and without the GIL a count of 1 proves nothing. */
    #if PY_VERSION_HEX < 0x030E0000 && !defined(Py_GIL_DISABLED)
    #define FASTCWS_REFILLS_TUPLES 1
    #else
    #define FASTCWS_REFILLS_TUPLES 0
    #endif
    #define fastcws_tuple_items(tuple) (((PyTupleObject *)(tuple))->ob_item)
    #define fastcws_list_items(list) (((PyListObject *)(list))->ob_item)
    """
    const bint REFILLS "FASTCWS_REFILLS_TUPLES"
    PyObject** tuple_items "fastcws_tuple_items"(PyObject* made)
    PyObject** list_items "fastcws_list_items"(list made)
    PyObject* new_tuple "PyTuple_New"(Py_ssize_t size) except NULL
    Py_ssize_t references "Py_REFCNT"(PyObject* item)
    void incref "Py_INCREF"(PyObject* item)
    void PyObject_GC_UnTrack(void* item)

cdef enum:
    KEPT = 1024  # tuples of one list
    LONGEST_KEPT = 32  # characters, so that they hold on to little


# The first tuples of the last two lists, since a loop often holds one result while it asks for the
# next. It is all zero at first, and guarded by the GIL.
cdef struct Spares:
    bint turn
    (PyObject*)[2 * KEPT] tuples


cdef inline PyObject** take_turn(Spares* spares) noexcept:
    if REFILLS:
        spares.turn = not spares.turn
    return &spares.tuples[KEPT * spares.turn]


cdef inline void hand_over(PyObject* made, Py_ssize_t index, PyObject* item) noexcept:
    cdef PyObject* old = tuple_items(made)[index]
    tuple_items(made)[index] = item
    Py_XDECREF(old)


cdef inline void put(PyObject* made, Py_ssize_t index, PyObject* item) noexcept:
    incref(item)
    hand_over(made, index, item)


cdef inline PyObject* wrap(
    PyObject** words, Py_ssize_t i, Py_ssize_t size, PyObject** spares
) except NULL:
    """Replace `words[i]` by a tuple that begins with it.

    The caller must `put` the other items: strings or numbers, which form no cycle.
    """
    cdef bint kept = REFILLS and i < KEPT and PyUnicode_GET_LENGTH(<object>words[i]) <= LONGEST_KEPT
    cdef PyObject* made = spares[i] if kept else NULL
    if made == NULL or references(made) != 1:
        made = new_tuple(size)
        PyObject_GC_UnTrack(made)
        if kept:
            Py_XDECREF(spares[i])
            spares[i] = made
    if kept:
        incref(made)
    hand_over(made, 0, words[i])
    words[i] = made
    return made
