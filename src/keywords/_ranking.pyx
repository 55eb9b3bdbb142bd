"""Counts the phrases of a text, scores them, and chooses the best that do not repeat each other."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.unicode cimport PyUnicode_Substring
from libc.math cimport powf, sqrtf
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from fastcws._kernels._buffer cimport Buffer, release, reserve
from fastcws._kernels._engine cimport Workspace, borrow, give_back
from fastcws._kernels._marking cimport LONGEST_PHRASE, Marker, Word, is_wide, key_after
from fastcws._kernels._text cimport Text, character, slice_of, text_of
from fastcws._kernels._wordtable cimport expect, holds, value_of


cdef enum:
    OPEN = 0
    CHOSEN = 1
    PART = 2  # of a chosen phrase


# scoring.py says what each of these does.
cdef struct Settings:
    float repeated
    float fragment
    float title
    float early
    float brief
    float common_idf
    float rarity
    float cohesion
    float doubt
    float known
    float listed
    float character_cost
    float character_idf
    float[LONGEST_PHRASE + 1] lengths


cdef struct Phrase:
    uint64_t key
    int32_t as_word  # how often it is one word, whether or not that could be a keyword
    int32_t count
    int32_t earliest  # of its occurrences
    int32_t latest
    float left  # the evidence that a phrase begins where it does
    float right
    uint8_t state


cdef struct Occurrence:
    int32_t first  # word
    int32_t last
    int32_t previous  # of the same phrase, or -1


cdef struct Entry:
    float score
    int32_t phrase


cdef inline bint is_better(Entry one, Entry other) noexcept nogil:
    return one.score > other.score or one.score == other.score and one.phrase < other.phrase


cdef inline void sink(Entry* heap, Py_ssize_t size, Py_ssize_t place) noexcept nogil:
    cdef Py_ssize_t child = 2 * place + 1
    while child < size:
        child += child + 1 < size and is_better(heap[child + 1], heap[child])
        if is_better(heap[place], heap[child]):
            break
        heap[place], heap[child] = heap[child], heap[place]
        place, child = child, 2 * child + 1


cdef inline bint is_edge(Text text, Py_ssize_t place) noexcept nogil:
    """Could a part of a phrase begin or end here? 法院 is part of 人民法院, but not art of party."""
    cdef uint32_t before = character(text, place - 1), after = character(text, place)
    return is_wide(before) or is_wide(after) or min(before, after) < c'0'


@cython.final
@cython.internal
cdef class Ranking:
    """The memory and the steps of one call."""

    cdef Marker marker
    cdef const Settings* settings
    cdef Text text
    cdef Buffer word_memory, phrase_memory, occurrence_memory, slot_memory, heap_memory
    cdef Word* words
    cdef Phrase* phrases
    cdef Occurrence* occurrences
    cdef int32_t* slots  # a hash set of the phrases' numbers, plus one
    cdef Py_ssize_t word_count, phrase_count, occurrence_count, slot_count

    def __dealloc__(self):
        release(&self.word_memory)
        release(&self.phrase_memory)
        release(&self.occurrence_memory)
        release(&self.slot_memory)
        release(&self.heap_memory)

    cdef inline int32_t* slot_of(self, uint64_t key) noexcept nogil:
        cdef Py_ssize_t at = key & self.slot_count - 1
        while self.slots[at] and self.phrases[self.slots[at] - 1].key != key:
            at = at + 1 & self.slot_count - 1
        return self.slots + at

    cdef int grow(self) except -1 nogil:
        cdef Py_ssize_t i
        self.slot_count = max(2 * self.slot_count, 512)
        reserve(&self.slot_memory, self.slot_count * sizeof(int32_t))
        reserve(&self.phrase_memory, self.slot_count // 2 * sizeof(Phrase))
        self.slots, self.phrases = <int32_t*>self.slot_memory.data, <Phrase*>self.phrase_memory.data
        memset(self.slots, 0, self.slot_count * sizeof(int32_t))
        for i in range(self.phrase_count):
            self.slot_of(self.phrases[i].key)[0] = i + 1
        return 0

    cdef inline int32_t number_of(self, uint64_t key) except -1 nogil:
        if 2 * self.phrase_count == self.slot_count:
            self.grow()
        cdef int32_t* slot = self.slot_of(key)
        if not slot[0]:
            self.phrases[self.phrase_count] = Phrase(key, 0, 0, -1, -1, 0, 0, OPEN)
            self.phrase_count += 1
            slot[0] = self.phrase_count
        return slot[0] - 1

    cdef inline float edge_beside(self, const Word* word, const Word* last_time) noexcept nogil:
        """How much this neighbour looks like the outside of a phrase, and not more of it."""
        cdef float weight = word.role.outside
        if word.usable and word.end - word.start == 1:
            weight *= self.settings.fragment
        if word.usable and word.key == last_time.key:
            weight *= self.settings.repeated
        return weight

    cdef inline int note(self, Phrase* phrase, Py_ssize_t first, Py_ssize_t last) except -1 nogil:
        cdef const Word* before = self.words
        cdef const Word* after = self.words
        if self.occurrence_count == 0x7FFFFFFF:
            raise ValueError("the text is too long to find its keywords")
        reserve(&self.occurrence_memory, (self.occurrence_count + 1) * sizeof(Occurrence))
        self.occurrences = <Occurrence*>self.occurrence_memory.data
        if phrase.count:
            before += self.occurrences[phrase.latest].first - 1
            after += self.occurrences[phrase.latest].last + 1
        else:
            phrase.earliest = self.occurrence_count
        phrase.left += self.words[first].role.first * self.edge_beside(
            self.words + first - 1, before
        )
        phrase.right += self.words[last].role.last * self.edge_beside(self.words + last + 1, after)
        self.occurrences[self.occurrence_count] = Occurrence(first, last, phrase.latest)
        phrase.latest, phrase.count = self.occurrence_count, phrase.count + 1
        self.occurrence_count += 1
        return 0

    cdef int count_phrases(self) except -1 nogil:
        cdef Word* words = self.words
        cdef Py_ssize_t first, last, size
        cdef int32_t number
        cdef uint64_t key
        for first in range(1, self.word_count + 1):
            if first % 0x40000 == 0:
                with gil:
                    PyErr_CheckSignals()
            if not words[first].usable:
                continue
            words[first].tally = self.number_of(words[first].key)
            self.phrases[words[first].tally].as_word += 1
            key, size, last = 0, words[first].size, first
            while words[first].role.first > 0 and words[last].usable and size <= LONGEST_PHRASE:
                key = key_after(key, self.text, words[last].start, words[last].end)
                if words[last].role.last > 0 and (size > 1 or words[first].role.noun):
                    expect(&self.marker.idf.table, key)
                    number = self.number_of(key)
                    self.note(self.phrases + number, first, last)
                last += 1
                size += words[last].size
        return 0

    cdef Py_ssize_t title_end(self) noexcept nogil:
        """Where the first sentence ends."""
        cdef Py_ssize_t i
        cdef bint begun = False
        for i in range(1, self.word_count + 1):
            begun |= self.words[i].usable
            if begun and not self.words[i].usable and character(self.text, self.words[i].start) in (
                c'\n', c'\r', c'.', c'!', c'?', 0x3002, 0xFF01, 0xFF0E, 0xFF1F
            ):
                return self.words[i].start
        return self.text.length

    cdef float score(self, const Phrase* phrase, Py_ssize_t title_end) noexcept nogil:
        cdef const Settings* settings = self.settings
        cdef const Word* first = self.words + self.occurrences[phrase.earliest].first
        cdef const Word* last = self.words + self.occurrences[phrase.earliest].last
        cdef const Word* word = first
        cdef float idf = 0, uses = 1, parts = 0, words = last - first + 1
        cdef float bonus = settings.listed if first == last and first.listed else 1
        cdef float fit = min(first.role.first, 1) * min(last.role.last, 1)
        cdef int size = 0
        while word <= last:
            idf, size = idf + word.idf, size + word.size
            if not word.glued:
                parts += 1
                if not (word - 1).glued:
                    uses *= max(<float>self.phrases[word.tally].as_word / phrase.count, 1)
            if first < word < last:
                fit *= word.role.inside
            word += 1
        idf /= sqrtf(words)
        if first != last and holds(&self.marker.idf.table, phrase.key):
            bonus = settings.known
        if first != last and self.marker.own_idf is not None:
            idf = value_of(&self.marker.own_idf.table, phrase.key, idf)

        cdef float support = sqrtf(phrase.left * phrase.right)
        if size == 1 and not first.listed:
            support -= settings.character_cost * sqrtf(first.role.first * first.role.last)
            support = max(support, 0.01) * min(powf(max(idf, 1) / settings.character_idf, 3), 1)
        cdef float lead = settings.title * (first.start < title_end)
        lead += settings.early / (1 + first.start / <float>50)
        support *= 1 + lead / (1 + self.text.length / settings.brief)
        if parts > 1:
            support /= powf(uses, settings.cohesion / parts)
        if parts > 1 and fit < 1 and bonus == 1:
            support *= powf(fit, settings.doubt / phrase.count)
        cdef float rarity = powf(max(idf - settings.common_idf, 0.05) / 10, settings.rarity)
        rarity *= min(max(idf, 0.01) / settings.common_idf, 1)
        return support * bonus * settings.lengths[size] * rarity

    cdef bint meets_parts(self, Text phrase, uint8_t state) noexcept nogil:
        """Is a part of this phrase CHOSEN? Or with PART, mark them all so."""
        cdef Py_ssize_t start, end
        cdef uint64_t key
        cdef int32_t slot
        for start in range(phrase.length):
            if start and not is_edge(phrase, start):
                continue
            key = 0
            for end in range(start + 1, phrase.length + 1):
                key = key_after(key, phrase, end - 1, end)
                slot = self.slot_of(key)[0] if end == phrase.length or is_edge(phrase, end) else 0
                if slot and state == PART:
                    self.phrases[slot - 1].state = PART
                elif slot and self.phrases[slot - 1].state == CHOSEN:
                    return True
        return False

    cdef bint take(self, Phrase* phrase) noexcept nogil:
        """Choose it, unless it repeats a chosen phrase or mostly overlaps those in the text."""
        cdef Occurrence place = self.occurrences[phrase.earliest]
        cdef Py_ssize_t i, start = self.words[place.first].start, overlaps = 0, at = phrase.latest
        cdef Text text = slice_of(self.text, start, self.words[place.last].end)
        if phrase.state == PART or self.meets_parts(text, CHOSEN):
            return False
        while at >= 0:
            place = self.occurrences[at]
            overlaps += not (self.words[place.first].usable and self.words[place.last].usable)
            at = place.previous
        if 2 * overlaps > phrase.count:
            return False
        at = phrase.latest
        while at >= 0:
            place = self.occurrences[at]
            for i in range(place.first, place.last + 1):
                self.words[i].usable = False
            at = place.previous
        self.meets_parts(text, PART)
        phrase.state = CHOSEN
        return True

    cdef Py_ssize_t choose(self, Py_ssize_t top, Entry** chosen) except -1 nogil:
        """`chosen` is set to the best of them, and the others stand before it, backwards."""
        cdef Py_ssize_t i, size = 0, count = 0, title_end = self.title_end()
        reserve(&self.heap_memory, (self.phrase_count + 1) * sizeof(Entry))
        cdef Entry* heap = <Entry*>self.heap_memory.data
        cdef Entry best
        for i in range(self.phrase_count):
            if self.phrases[i].count:
                heap[size], size = Entry(self.score(self.phrases + i, title_end), i), size + 1
        for i in range(size // 2 - 1, -1, -1):
            sink(heap, size, i)
        chosen[0] = heap + size
        while size and count < top:
            size -= 1
            best, heap[0] = heap[0], heap[size]
            sink(heap, size, 0)
            if self.take(self.phrases + best.phrase):
                count += 1
                chosen[0][-count] = best
        return count


@cython.final
cdef class Ranker:
    """It never changes, so threads can share it."""

    cdef Marker marker
    cdef Settings settings

    def __cinit__(self, Marker marker not None, dict settings not None):
        self.marker, self.settings = marker, settings

    def rank(self, text, Py_ssize_t top):
        """rank($self, /, text, top)\n--\n
        (phrase, score) for the `top` best phrases, each as it is first written.
        """
        cdef Ranking ranking = Ranking.__new__(Ranking)
        ranking.marker, ranking.settings = self.marker, &self.settings
        ranking.text = text_of(text, -1)
        cdef Workspace work = borrow()
        cdef Entry* chosen
        cdef Py_ssize_t i, count
        cdef Occurrence place
        with nogil:
            ranking.word_count = self.marker.mark(work, ranking.text, &ranking.word_memory)
            ranking.words = <Word*>ranking.word_memory.data
            ranking.count_phrases()
            count = ranking.choose(top, &chosen)
        give_back(work)
        keywords = []
        for i in range(1, count + 1):
            place = ranking.occurrences[ranking.phrases[chosen[-i].phrase].earliest]
            start, end = ranking.words[place.first].start, ranking.words[place.last].end
            keywords.append((PyUnicode_Substring(text, start, end), chosen[-i].score))
        return keywords
