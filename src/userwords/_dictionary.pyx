"""Lists of words: read-only layers, each hiding the entries below it."""

cimport cython
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from fastcws._kernels._beginnings cimport Beginnings, add_beginning, bits_for, cell_of, shrink
from fastcws._kernels._buffer cimport data_of
from fastcws._kernels._decoder cimport FIRST_CHARACTER, LONGEST_MARKED, UNKNOWN_HAN
from fastcws._kernels._folding cimport Folding, fold, usual_han
from fastcws._kernels._ngrams cimport (
    LONGEST_NGRAM,
    Ngrams,
    Node,
    bigram_slot,
    find_bigram,
    find_ngram,
    is_listed,
    level_of,
    step,
)
from fastcws._kernels._scan cimport Scanner
from fastcws._kernels._simd cimport prefetch
from fastcws._kernels._tables cimport (
    FAMILIAR,
    LANES,
    NOTABLE,
    PREFIX,
    ROOT,
    add_node,
    bucket_of,
    extend_hash,
    key_of,
    look_up,
    slot_of,
)


cdef extern from * nogil:
    """
    #ifdef __linux__
    #include <sys/mman.h>
    static void ask_for_huge_pages(void *data, size_t size) {
        size_t skip = -(uintptr_t)data % 4096;
        if (size > 2 << 20) madvise((char *)data + skip, size - skip, MADV_HUGEPAGE);
    }
    #else
    #define ask_for_huge_pages(data, size)
    #endif
    """
    # A table that is read at random otherwise misses the TLB as often as the cache.
    void ask_for_huge_pages(void* data, size_t size)

cdef enum:
    CACHE_LINE = 64
    LONG_LIST = 2000  # entries
    BATCH = 32  # entries that are indexed together, so that their cache misses overlap


# What indexing an entry takes.
cdef struct Hashes:
    uint32_t[LONGEST_WORD] word
    uint64_t[LONGEST_MARKED + 1] prefixes  # by length
    uint64_t whole
    const uint32_t* entry
    uint16_t[LONGEST_NGRAM] symbols
    const Node* node  # in the model's lexicon, if it was found there


cdef inline bint is_sound(const uint32_t* entry, Py_ssize_t room) noexcept:
    cdef Py_ssize_t i, length = entry[0] & LONGEST_WORD
    cdef uint32_t last = 0
    if not length or entry_size(entry) > room:
        return False
    for i in range(length):
        last = max(last, entry[1 + i] & CODE_POINT)
    for i in range(tag_length(entry)):
        last = max(last, tag_of(entry)[i])
    return last <= 0x10FFFF


cdef void* allocate(Layer* layer, Py_ssize_t size, Py_ssize_t model_slots) except NULL:
    """Check `size` numbers of entries, and make empty tables for them in one block."""
    cdef uint64_t count = 0, nodes = 0, capacity = CACHE_LINE
    cdef Py_ssize_t at = 0
    while at < size and is_sound(layer.entries + at, size - at):
        nodes += max(1, min(<int>(layer.entries[at] & LONGEST_WORD), <int>LONGEST_MARKED) - 1)
        at, count = at + entry_size(layer.entries + at), count + 1
    if at != size or at >= 1LL << 32:
        raise ValueError("a list of words is malformed")
    while capacity < 2 * count:
        capacity *= 2
    while layer.offset_mask < size:
        layer.offset_mask += layer.offset_mask + 1
    layer.slot_mask, layer.bucket_count = capacity - 1, nodes // 2 + 16
    cdef int bits = bits_for(count)
    cdef size_t own_bytes = model_slots // 8 + CACHE_LINE & -CACHE_LINE if count >= LONG_LIST else 0
    cdef size_t used = 4 * capacity + (8 << bits) + own_bytes + 8 * LANES * layer.bucket_count
    # A full bucket spills into the next, at worst by `nodes` past the last, into unused pages.
    cdef void* memory = calloc(CACHE_LINE + used + 8 * (nodes + 2 * LANES), 1)
    if memory == NULL:
        raise MemoryError()
    ask_for_huge_pages(memory, used)
    layer.slots = <uint32_t*>(<uintptr_t>memory + CACHE_LINE - 1 & -<uintptr_t>CACHE_LINE)
    layer.beginnings = Beginnings(layer.slots + capacity, bits, 0)
    layer.others = Beginnings(layer.beginnings.cells + (1 << bits), bits, 0)
    cdef uint32_t* own_words = layer.others.cells + (1 << bits)
    layer.own_words = own_words if own_bytes and model_slots else NULL
    layer.nodes = <uint64_t*>(own_words + own_bytes // 4)
    return memory


cdef inline void hash_entry(const Layer* layer, const uint32_t* entry, Hashes* out) noexcept nogil:
    cdef int size, length = entry[0] & LONGEST_WORD
    cdef uint64_t state = 0
    for size in range(1, length + 1):
        out.word[size - 1] = fold(layer.folds, entry[size] & CODE_POINT)
        state = extend_hash(state, out.word[size - 1])
        if min(length, 2) <= size <= LONGEST_MARKED:
            out.prefixes[size] = state
            prefetch(bucket_of(layer, state))
    if length > 1:
        prefetch(cell_of(&layer.beginnings, out.word))
    out.whole, out.entry, out.node = state, entry, NULL
    prefetch(&layer.slots[state >> 32 & layer.slot_mask])


cdef inline void index_entry(Layer* layer, const Hashes* hashes, bint notable) noexcept nogil:
    cdef int size, length = hashes.entry[0] & LONGEST_WORD
    cdef uint64_t node = hashes.word[0] if length > 1 else ROOT
    cdef uint32_t flags
    for size in range(min(length, 2), min(length, <int>LONGEST_MARKED) + 1):
        flags = PREFIX if size < length else NOTABLE if notable else FAMILIAR
        node = add_node(layer, hashes.prefixes[size], key_of(node, hashes.word[size - 1]), flags)
    slot_of(layer, hashes.word, length, hashes.whole)[0] = (
        <uint32_t>hashes.whole & ~layer.offset_mask | hashes.entry - layer.entries + 1
    )
    layer.longest = max(layer.longest, length)
    layer.has_singles |= length == 1
    if length > 1:
        add_beginning(&layer.beginnings, hashes.word, length)


cdef void find_unsure(const uint16_t* alphabet, const uint16_t* folds, uint8_t* unsure) noexcept:
    """A bit for each folded character that the model reads in more than one way."""
    cdef uint32_t c, read_as
    memset(unsure, 0, 0x10000 // 8)
    for c in range(0x10000):
        if alphabet[c] != alphabet[folds[c]]:
            read_as = usual_han(c) if alphabet[c] == UNKNOWN_HAN else c
            if read_as > 0xFFFF or alphabet[read_as] != alphabet[folds[c]]:
                unsure[folds[c] >> 3] |= 1 << (folds[c] & 7)


cdef inline void note_own_word(
    Layer* layer, const Hashes* hashes, bint notable, const Node* nodes, const uint8_t* unsure
) noexcept nogil:
    """Give it a bit if the model's look-up finds every match of it, or else note its beginning."""
    cdef int i, length = hashes.entry[0] & LONGEST_WORD
    cdef uint32_t c
    cdef bint is_own = not notable and hashes.node != NULL and length <= LONGEST_MARKED
    for i in range(length if is_own else 0):
        c = hashes.word[i]
        is_own &= c <= 0xFFFF and not unsure[c >> 3] >> (c & 7) & 1
    if is_own:
        layer.own_words[hashes.node - nodes >> 5] |= 1U << (hashes.node - nodes & 31)
    elif length > 1:
        add_beginning(&layer.others, hashes.word, length)


cdef inline bint is_plain(const uint32_t* entry) noexcept nogil:
    """Is it neither a ban nor a split?"""
    cdef uint32_t i, bits = 0
    for i in range(entry[0] & LONGEST_WORD):
        bits |= entry[1 + i]
    return not (entry[0] & BANNED or bits & SPLIT)


cdef inline void spell(
    const uint16_t* alphabet, const uint32_t* entry, uint16_t* out
) noexcept nogil:
    """The symbols of the first LONGEST_NGRAM characters, as the model reads them."""
    cdef uint32_t c
    cdef int i
    for i in range(min(<int>(entry[0] & LONGEST_WORD), <int>LONGEST_NGRAM)):
        c = entry[1 + i] & CODE_POINT
        c = c if 0x3400 <= c < 0xA000 else usual_han(c)
        out[i] = alphabet[c] if c <= 0xFFFF else 0


cdef inline bint may_be_listed(const uint16_t* symbols, Py_ssize_t length) noexcept nogil:
    """A stand-in, such as that of all letters, does not say which word this is."""
    cdef Py_ssize_t i
    cdef bint named = 2 <= length <= LONGEST_NGRAM
    for i in range(length if named else 0):
        named &= symbols[i] >= FIRST_CHARACTER
    return named


cdef inline bint is_never_new(const uint32_t* entry) noexcept nogil:
    return entry[0] & LONGEST_WORD == 1 or entry[0] & MILD != 0


cdef void find_new(
    Ngrams ngrams, const uint16_t* alphabet, Hashes* batch, int count, bint* is_new
) noexcept nogil:
    """`is_new` for a batch. All take each step through the lexicon together."""
    cdef (const Node*)[BATCH] nodes
    cdef int[BATCH] alive
    cdef int i, k, kept = 0, size = 2
    cdef const uint16_t* symbols
    for i in range(count):
        spell(alphabet, batch[i].entry, batch[i].symbols)
        is_new[i], symbols = not is_never_new(batch[i].entry), batch[i].symbols
        if is_new[i] and may_be_listed(symbols, batch[i].entry[0] & LONGEST_WORD):
            prefetch(&ngrams.nodes[bigram_slot(ngrams.roots, symbols[0], symbols[1])].label)
            alive[kept], kept = i, kept + 1
    while kept:
        count, kept = kept, 0
        for k in range(count):
            i = alive[k]
            symbols = batch[i].symbols
            if size == 2:
                nodes[i] = find_bigram(ngrams.roots, ngrams.nodes, symbols[0], symbols[1])
            else:
                nodes[i] = step(ngrams.nodes, nodes[i], symbols[size - 1])
            if size == <int>(batch[i].entry[0] & LONGEST_WORD):
                is_new[i], batch[i].node = not is_listed(nodes[i]), nodes[i]
            elif nodes[i] != NULL:
                prefetch(&ngrams.nodes[nodes[i].base + symbols[size]].label)
                alive[kept], kept = i, kept + 1
        size += 1


@cython.final
cdef class Dictionary:
    """Indexes `entries`, a buffer of uint32. Of two entries for one word, the later counts.

    `scanner` and `ngrams` tell which words are new to the model; without them none is.
    """

    def __cinit__(
        self,
        entries,
        Folding folding not None,
        Scanner scanner=None,
        Ngrams ngrams=None,
        Dictionary below=None,
    ):
        self.entries, self.folding, self.below = memoryview(entries), folding, below
        self.scanner, self.ngrams = scanner, ngrams
        if (scanner is None) != (ngrams is None):
            raise ValueError("give both the scanner and the n-grams, or neither")
        cdef Layer* layer = &self.layer
        layer.entries, layer.folds = <const uint32_t*>data_of(self.entries, 4), folding.table
        self.memory = allocate(layer, len(self.entries), 0 if ngrams is None else ngrams.size)
        if below is not None:
            layer.below, self.has_words = &below.layer, below.has_words
            self.has_tags, self.has_bans = below.has_tags, below.has_bans
        cdef Hashes[BATCH] batch
        cdef const uint32_t* entry = layer.entries
        cdef const uint32_t* end = entry + len(self.entries)
        cdef int i, size
        cdef bint[BATCH] is_new
        cdef bint notable
        cdef uint8_t[0x10000 >> 3] unsure
        memset(is_new, 0, sizeof(is_new))
        if layer.own_words != NULL:
            find_unsure(scanner.alphabet, folding.table, unsure)
        with nogil:
            while entry < end:
                size = 0
                while size < BATCH and entry < end:
                    hash_entry(layer, entry, &batch[size])
                    self.has_tags |= tag_length(entry) != 0
                    self.has_bans |= entry[0] & BANNED != 0
                    entry, size = entry + entry_size(entry), size + 1
                if ngrams is not None:
                    find_new(ngrams, scanner.alphabet, batch, size, is_new)
                for i in range(size):
                    notable = is_new[i] or not is_plain(batch[i].entry)
                    index_entry(layer, &batch[i], notable)
                    if layer.own_words != NULL:
                        note_own_word(layer, &batch[i], notable, ngrams.nodes, unsure)
                self.has_words = True
            shrink(&layer.others)

    def __dealloc__(self):
        free(self.memory)

    cdef int familiarity(self, const uint16_t* symbols, Py_ssize_t length) noexcept nogil:
        """0 if this is not in the model's lexicon, and up to 7 for its commonest words."""
        if self.ngrams is None or not may_be_listed(symbols, length):
            return 0
        cdef const Node* node = find_ngram(self.ngrams, symbols, length)
        return max(level_of(node), 1) if is_listed(node) else 0

    cdef bint is_new(self, const uint32_t* entry) noexcept nogil:
        cdef uint16_t[LONGEST_NGRAM] symbols
        if self.ngrams is None or is_never_new(entry):
            return False
        spell(self.scanner.alphabet, entry, symbols)
        return not self.familiarity(symbols, entry[0] & LONGEST_WORD)

    cdef const uint32_t* find(self, const uint32_t* word, Py_ssize_t length) noexcept nogil:
        """The entry for these code points, folded or not; NULL if there is none."""
        cdef uint32_t[LONGEST_WORD] folded
        cdef uint64_t state = 0
        cdef Py_ssize_t i
        if length > LONGEST_WORD:
            return NULL
        for i in range(length):
            folded[i] = fold(self.layer.folds, word[i])
            state = extend_hash(state, folded[i])
        return look_up(&self.layer, folded, length, state)

    def look_up(self, str word not None):
        """The entry that `word` matches, as (word or parts, count, tag); None if there is none."""
        cdef uint32_t[LONGEST_WORD] code_points
        cdef Py_ssize_t i
        for i in range(min(len(word), <Py_ssize_t>LONGEST_WORD)):
            code_points[i] = <Py_UCS4>word[i]
        cdef const uint32_t* entry = self.find(code_points, len(word))
        return None if entry == NULL else unpack_entry(entry)

    def verdict(self, str word not None):
        """None if `word` is not listed, else whether it may be one token."""
        entry = self.look_up(word)
        return None if entry is None else entry[1] != 0


def made_mild(entries):
    """The entries of a file of format 1, flagged so that they press no harder than they did."""
    copy = bytearray(entries)
    cdef uint32_t* numbers = <uint32_t*><char*>copy
    cdef Py_ssize_t at = 0
    while at < len(copy) // 4:
        numbers[at] |= MILD
        at += entry_size(numbers + at)
    return memoryview(copy).cast("I")


cdef inline str text_at(const uint32_t* code_points, Py_ssize_t length):
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, code_points, length)


cdef tuple unpack_entry(const uint32_t* entry):
    cdef uint32_t[LONGEST_WORD] word
    cdef Py_ssize_t i, start = 0, length = entry[0] & LONGEST_WORD
    cdef list parts = []
    for i in range(length):
        word[i] = entry[1 + i] & CODE_POINT
        if i + 1 == length or entry[2 + i] & SPLIT:
            parts.append(text_at(&word[start], i + 1 - start))
            start = i + 1
    return (
        parts if len(parts) > 1 else parts[0],
        0 if entry[0] & BANNED else entry[1 + length] if entry[0] & COUNTED else None,
        text_at(tag_of(entry), tag_length(entry)) or None,
    )
