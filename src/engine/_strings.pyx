"""Word ends to lists of strings, through a cache of recent words."""

from cpython.list cimport PyList_New
from cpython.ref cimport PyObject
from libc.stdint cimport int32_t, uint16_t, uint32_t, uint64_t

from fastcws._kernels._buffer cimport reserve
from fastcws._kernels._engine cimport TINY, Engine, Workspace, borrow, give_back
from fastcws._kernels._recent cimport (
    LONGEST_CACHED,
    RecentWords,
    Slot,
    ascii_slot_for,
    drop,
    hold,
    is_ascii,
    is_beyond_latin,
    is_cacheable,
    replace_word,
    slot_for,
    spell_ascii,
    spell_wide,
)
from fastcws._kernels._simd cimport prefetch
from fastcws._kernels._text cimport Text, character, copy_units, fetch_ahead, text_of
from fastcws._kernels._tuples cimport (
    Spares,
    hand_over,
    list_items,
    put,
    take_turn,
    tuple_items,
    wrap,
)


cdef extern from "Python.h":
    # With raw pointers, so that Cython leaves the reference counts to us.
    PyObject* substring "PyUnicode_Substring"(object, Py_ssize_t, Py_ssize_t) except NULL
    PyObject* from_units "PyUnicode_FromKindAndData"(int, const void*, Py_ssize_t) except NULL
    PyObject* new_number "PyLong_FromLong"(long value) except NULL

cdef enum:
    GROUP = 256  # words that are looked up in the cache together
    KEPT_OFFSETS = 2048


cdef inline Py_ssize_t start_of(const int32_t* edges, Py_ssize_t i, bint spans) noexcept nogil:
    """`edges` has the end of each word, or with `spans` its start and its end."""
    return edges[2 * i] if spans else edges[i - 1] if i else 0


cdef inline Py_ssize_t end_of(const int32_t* edges, Py_ssize_t i, bint spans) noexcept nogil:
    return edges[2 * i + 1] if spans else edges[i]


cdef inline PyObject* missed_word(
    RecentWords* recent, Slot* slot, uint64_t key, object text, const uint16_t* units,
    Py_ssize_t start, Py_ssize_t end,
) except NULL:
    cdef Py_ssize_t length = end - start
    units += start
    if not is_cacheable(key, length):
        slot = ascii_slot_for(recent, units, length, &key)
        if slot == NULL:
            return substring(text, start, end)
        if slot.key != key:
            spell_ascii(slot, key, units, length)
    elif slot.key == key:
        pass  # since earlier in this group
    elif is_beyond_latin(key):
        spell_wide(slot, key, units, length)
    elif is_ascii(key) and length > 1:
        spell_ascii(slot, key, units, length)
    else:
        replace_word(slot, key, from_units(2, units, length))
    hold(slot.word)
    return slot.word


cdef inline list strings(
    Workspace work, object text, Text view, const int32_t* edges, Py_ssize_t count, bint spans
):
    reserve(&work.arrays, 2 * (view.length + LONGEST_CACHED))
    cdef uint16_t* units = <uint16_t*>work.arrays.data
    copy_units(view, units)
    cdef list words = None
    cdef PyObject** items
    cdef RecentWords* recent = &work.recent
    cdef int32_t[GROUP] misses
    cdef uint64_t[GROUP] keys
    cdef (Slot*)[GROUP] slots
    cdef Py_ssize_t i, m, size, missed, first = 0, start, end = 0
    cdef Slot slot
    while words is None or first < count:
        missed, size = 0, min(count - first, <Py_ssize_t>GROUP)
        for i in range(size):
            start, end = edges[2 * (first + i)] if spans else end, end_of(edges, first + i, spans)
            slots[i] = slot_for(recent, units + start, end - start, &keys[i])
            prefetch(slots[i])
        if words is None:  # while the slots are on their way
            words = PyList_New(count)
        items = list_items(words) + first if size else NULL
        # Every word takes what its slot holds, right or wrong, since a branch costs more.
        for i in range(size):
            slot = slots[i][0]
            items[i], misses[missed] = slot.word, i
            hold(slot.word)
            missed += slot.key != keys[i]
        for m in range(missed):
            i = misses[m]
            drop(items[i])
            items[i] = NULL
            items[i] = missed_word(
                recent, slots[i], keys[i], text, units,
                start_of(edges, first + i, spans), end_of(edges, first + i, spans),
            )
        first += GROUP
    return words


cdef list word_list(
    Workspace work, object text, Text view, const int32_t* ends, Py_ssize_t count
):
    return strings(work, text, view, ends, count, False)


cdef list listed_as(Engine engine, text, bint spans, Form form):
    """`spans` says whether the engine gives a start as well as an end for each word."""
    cdef Text view = text_of(text, -1)
    fetch_ahead(view)
    cdef Workspace work = borrow()
    if view.length <= TINY:
        engine.find_ends(work, view, True)
    else:
        with nogil:
            engine.find_ends(work, view, True)
    words = strings(work, text, view, work.ends, work.end_count >> spans, spans)
    if form == BYTE_TOKENS:
        count_in_bytes(work, view)
    if form != WORDS:
        add_offsets(words, work.ends, spans)
    give_back(work)
    return words


cdef list words_of(Engine engine, text):
    return listed_as(engine, text, False, WORDS)


cdef int count_in_bytes(Workspace work, Text view) except -1:
    reserve(&work.arrays, (view.length + 1) * sizeof(uint32_t))
    cdef uint32_t* before = <uint32_t*>work.arrays.data
    cdef Py_ssize_t i, size = 0
    cdef uint32_t c
    for i in range(view.length):
        before[i], c = size, character(view, i)
        size += 1 + (c >= 0x80) + (c >= 0x800) + (c >= 0x10000)
    before[view.length] = size
    if size > 0x7FFFFFFF:
        raise ValueError("for offsets in bytes, a text must be shorter than 2**31 of them")
    for i in range(work.end_count):
        work.ends[i] = before[work.ends[i]]
    return 0


cdef Spares spare_tokens
cdef list small_offsets = list(range(KEPT_OFFSETS))


cdef inline int put_offset(
    PyObject* token, Py_ssize_t index, PyObject** kept, int32_t offset
) except -1:
    if offset < KEPT_OFFSETS:
        put(token, index, kept[offset])
    else:
        hand_over(token, index, new_number(offset))
    return 0


cdef int add_offsets(list words, const int32_t* edges, bint spans) except -1:
    cdef PyObject** spares = take_turn(&spare_tokens)
    cdef PyObject** items = list_items(words)
    cdef PyObject** kept = list_items(small_offsets)
    cdef PyObject* token = NULL
    cdef PyObject* previous
    cdef Py_ssize_t i
    for i in range(len(words)):
        previous, token = token, wrap(items, i, 3, spares)
        if spans or not i:
            put_offset(token, 1, kept, start_of(edges, i, spans))
        else:
            put(token, 1, tuple_items(previous)[2])
        put_offset(token, 2, kept, end_of(edges, i, spans))
    return 0


def cut_at(text, bytes cuts not None):
    """The words of `text`, given a flag for the gap before each character."""
    cdef Text view = text_of(text, -1)
    cdef Workspace work = borrow()
    reserve(&work.end_memory, (view.length + 1) * sizeof(int32_t))
    cdef int32_t* ends = <int32_t*>work.end_memory.data
    cdef const char* flags = cuts
    cdef Py_ssize_t i, count = 0
    for i in range(1, min(view.length, len(cuts))):
        ends[count] = i
        count += flags[i] != 0
    ends[count] = view.length
    words = word_list(work, text, view, ends, count + (view.length > 0))
    give_back(work)
    return words
