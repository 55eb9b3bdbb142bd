# A cache of recent short words, so that most need no new string.
#
# Allocating and freeing a string costs as much as finding the word. So when a word takes the slot
# of one that nobody else holds any more, it takes its string too.

from cpython.ref cimport Py_XDECREF, Py_XINCREF, PyObject
from libc.stdint cimport uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy


cdef extern from "Python.h":
    """
    /* These two are for what PyUnicode_New makes for two-byte characters. */
    #define fastcws_units(word) ((uint16_t *)((PyCompactUnicodeObject *)(word) + 1))
    #define fastcws_forget_hash(word) (((PyASCIIObject *)(word))->hash = -1)

    /* Is it such a string that only we hold, with nothing derived from it but the hash? Without
       the GIL a count of 1 proves nothing, and a later Python may derive more. */
    static inline int fastcws_is_spare(PyObject *word) {
    #if defined(Py_GIL_DISABLED) || PY_VERSION_HEX >= 0x03100000
        return 0;
    #else
        return Py_REFCNT(word) == 1 && PyUnicode_KIND(word) == PyUnicode_2BYTE_KIND &&
    #if PY_VERSION_HEX < 0x030C0000 /* Windows shares wstr with the characters */
               (sizeof(wchar_t) == 2 || !((PyASCIIObject *)word)->wstr) &&
    #endif
               !PyUnicode_CHECK_INTERNED(word) && !((PyCompactUnicodeObject *)word)->utf8;
    #endif
    }
    """
    uint16_t* units_of "fastcws_units"(PyObject* word)
    bint is_spare "fastcws_is_spare"(PyObject* word)
    void forget_hash "fastcws_forget_hash"(PyObject* word)
    # With raw pointers, so that Cython leaves the reference counts to us.
    PyObject* new_string "PyUnicode_New"(Py_ssize_t size, Py_UCS4 largest) except NULL
    void hold "Py_INCREF"(PyObject* word)
    void drop "Py_DECREF"(PyObject* word)

cdef enum:
    LONGEST_CACHED = 4
    LONGEST_ASCII = 8
    ASCII_BITS = 9
    ODD = 0xFFFF  # stands for all characters from here on; no word with it is cached
    FIRST_ASCII = 1024 + 2048 + 512 + 256 + 1
    SLOTS = FIRST_ASCII + (1 << ASCII_BITS)  # more would crowd the model out of the processor's cache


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
        Py_XINCREF(recent.slots[i].word)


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
    """For a word that is too long for the shelves; NULL if it is too long for this, or not ASCII."""
    cdef uint64_t head, tail
    if not LONGEST_CACHED < length <= LONGEST_ASCII:
        return NULL
    memcpy(&head, units, 8)
    memcpy(&tail, units + length - 4, 8)
    if (head | tail) & 0xFF80FF80FF80FF80ULL:
        return NULL
    key[0] = head | tail << 8 | (length & 1) << 7 | (length & 2) << 14
    return &recent.slots[FIRST_ASCII + (key[0] * 0x9E3779B97F4A7C15ULL >> 64 - ASCII_BITS)]


cdef inline bint is_cacheable(uint64_t key, size_t length) noexcept:
    cdef uint64_t has_odd = (~key - 0x0001000100010001ULL) & key & 0x8000800080008000ULL
    return (length <= LONGEST_CACHED) & (has_odd == 0)


cdef inline bint is_beyond_latin(uint64_t key) noexcept:
    return key & 0xFF00FF00FF00FF00ULL != 0


cdef inline void replace_word(Slot* slot, uint64_t key, PyObject* word) noexcept:
    """The slot takes over the caller's reference."""
    drop(slot.word)
    slot[0] = Slot(key, word)


cdef inline int spell_word(
    Slot* slot, uint64_t key, const uint16_t* units, size_t length
) except -1:
    """Put a cacheable word that is beyond Latin-1 in its slot."""
    if is_spare(slot.word):  # and of this length, as the filler is never spare
        forget_hash(slot.word)
        slot.key = key
    else:
        replace_word(slot, key, new_string(length, 0xFFFF))
    cdef uint16_t* copy = units_of(slot.word)
    cdef size_t last = length - 1
    copy[0], copy[last] = units[0], units[last]  # without a call, or a branch on the length
    copy[last >> 1], copy[length >> 1] = units[last >> 1], units[length >> 1]
    return 0
