# A cache of recent short words, so that most need no new string.
#
# Allocating and freeing a string costs as much as finding the word. So when a word takes the slot
# of one that nobody else holds any more, it takes its string too.

from cpython.ref cimport Py_XDECREF, PyObject
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy


cdef extern from "Python.h":
    """
    /* Make a compact string as PyUnicode_New(length, ascii ? 127 : 0xFFFF) would return it, if only
       we hold it and nothing but its hash is derived from it. Without the GIL a count of 1 proves
       nothing, and a later Python may derive more. */
    static inline int fastcws_reclaim(PyObject *word, Py_ssize_t length, int ascii) {
    #if defined(Py_GIL_DISABLED) || PY_VERSION_HEX >= 0x03100000
        return 0;
    #else
        PyASCIIObject *head = (PyASCIIObject *)word;
        if (Py_REFCNT(word) != 1 || head->length != length || PyUnicode_CHECK_INTERNED(word))
            return 0;
        if (ascii ? !PyUnicode_IS_ASCII(word)
                  : PyUnicode_KIND(word) != 2 || ((PyCompactUnicodeObject *)word)->utf8)
            return 0;
    #if PY_VERSION_HEX < 0x030C0000 /* on Windows, it may be the characters themselves */
        if (head->wstr && head->wstr != PyUnicode_DATA(word)) return 0;
    #endif
        head->hash = -1;
        return 1;
    #endif
    }
    """
    bint reclaim "fastcws_reclaim"(PyObject* word, Py_ssize_t length, bint ascii)
    # With raw pointers, so that Cython leaves the reference counts to us.
    PyObject* new_string "PyUnicode_New"(Py_ssize_t size, Py_UCS4 largest) except NULL
    void* characters_of "PyUnicode_DATA"(PyObject* word)
    void hold "Py_INCREF"(PyObject* word)
    void drop "Py_DECREF"(PyObject* word)

cdef enum:
    LONGEST_CACHED = 4
    LONGEST_ASCII = 8
    ASCII_BITS = 7  # of a slot's number among those for one length of the longer ASCII words
    FIRST_ASCII = 1024 + 2048 + 512 + 256 + 1
    # More would crowd the model out of the processor's cache.
    SLOTS = FIRST_ASCII + (LONGEST_ASCII - LONGEST_CACHED << ASCII_BITS)


cdef struct Slot:
    uint64_t key  # the word's characters
    PyObject* word


# The slots for words of one length.
cdef struct Shelf:
    uint64_t key_mask
    uint32_t first
    uint32_t slot_mask


cdef struct RecentWords:
    Shelf[LONGEST_CACHED + 2] shelves  # by length; the last has a slot that no word matches
    Slot[SLOTS] slots


cdef inline void clear_words(RecentWords* recent) noexcept:
    """Each slot always holds a word and its key, so a look-up need not ask whether it is empty."""
    recent.shelves[1] = Shelf(0xFFFF, 0, 1023)
    recent.shelves[2] = Shelf(0xFFFFFFFFULL, 1024, 2047)
    recent.shelves[3] = Shelf(0xFFFFFFFFFFFFULL, 3072, 511)
    recent.shelves[4] = Shelf(~0ULL, 3584, 255)
    recent.shelves[5] = Shelf(0, FIRST_ASCII - 1, 0)
    cdef str filler = "\ufffe\ufffe\ufffe\ufffe"
    cdef Py_ssize_t i
    for i in range(SLOTS):
        recent.slots[i] = Slot(0xFFFEFFFEFFFEFFFEULL, <PyObject*>filler)
        hold(<PyObject*>filler)


cdef inline void release_words(RecentWords* recent) noexcept:
    cdef Py_ssize_t i
    for i in range(SLOTS):
        Py_XDECREF(recent.slots[i].word)


cdef inline Slot* slot_for(
    RecentWords* recent, const uint16_t* units, size_t length, uint64_t* key
) noexcept:
    """Four units can be read, whatever the length."""
    cdef const Shelf* shelf = &recent.shelves[min(length, <size_t>LONGEST_CACHED + 1)]
    memcpy(key, units, 8)
    key[0] &= shelf.key_mask
    return &recent.slots[shelf.first + (key[0] * 0x9E3779B97F4A7C15ULL >> 52 & shelf.slot_mask)]


cdef inline Slot* ascii_slot_for(
    RecentWords* recent, const uint16_t* units, size_t length, uint64_t* key
) noexcept:
    """For a word that is too long for the shelves; NULL if it is not ASCII, or far too long."""
    cdef uint64_t head, tail
    if not LONGEST_CACHED < length <= LONGEST_ASCII:
        return NULL
    memcpy(&head, units, 8)
    memcpy(&tail, units + length - 4, 8)
    if not is_ascii(head | tail):
        return NULL
    key[0] = head | tail << 8
    cdef size_t first = FIRST_ASCII + (LONGEST_ASCII - length << ASCII_BITS)
    return &recent.slots[first + (key[0] * 0x9E3779B97F4A7C15ULL >> 64 - ASCII_BITS)]


cdef inline bint is_cacheable(uint64_t key, size_t length) noexcept:
    """Not with 0xFFFF, which stands for all characters from there on."""
    cdef uint64_t has_last = (~key - 0x0001000100010001ULL) & key & 0x8000800080008000ULL
    return (length <= LONGEST_CACHED) & (has_last == 0)


cdef inline bint is_ascii(uint64_t units) noexcept:
    return units & 0xFF80FF80FF80FF80ULL == 0


cdef inline bint is_beyond_latin(uint64_t units) noexcept:
    return units & 0xFF00FF00FF00FF00ULL != 0


cdef inline void replace_word(Slot* slot, uint64_t key, PyObject* word) noexcept:
    """The slot takes over the caller's reference."""
    drop(slot.word)
    slot[0] = Slot(key, word)


cdef inline void* blank_word(Slot* slot, uint64_t key, size_t length, bint ascii) except NULL:
    if not reclaim(slot.word, length, ascii):
        replace_word(slot, key, new_string(length, 127 if ascii else 0xFFFF))
    slot.key = key
    return characters_of(slot.word)


# These two copy without a call, or a branch on the length.
cdef inline int spell_wide(
    Slot* slot, uint64_t key, const uint16_t* units, size_t length
) except -1:
    cdef uint16_t* copy = <uint16_t*>blank_word(slot, key, length, False)
    cdef size_t last = length - 1
    copy[0], copy[last] = units[0], units[last]
    copy[last >> 1], copy[length >> 1] = units[last >> 1], units[length >> 1]
    return 0


cdef inline int spell_ascii(
    Slot* slot, uint64_t key, const uint16_t* units, size_t length
) except -1:
    cdef uint8_t* copy = <uint8_t*>blank_word(slot, key, length, True)
    cdef size_t k
    for k in range(<size_t>LONGEST_ASCII):
        copy[k * length // LONGEST_ASCII] = <uint8_t>units[k * length // LONGEST_ASCII]
    return 0
