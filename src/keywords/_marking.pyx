"""What each word of a text can be in a keyword, by its characters, its tag and the lists."""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memset

from fastcws._kernels._buffer cimport reserve
from fastcws._kernels._characters cimport (
    CONTROL,
    DIGIT,
    HAN,
    HIRAGANA,
    LETTER,
    PUNCTUATION,
    SPACE,
    character_classes,
    narrow,
)
from fastcws._kernels._dictionary cimport BANNED, LONGEST_WORD, Dictionary
from fastcws._kernels._tagger cimport Entity
from fastcws._kernels._text cimport slice_of
from fastcws._kernels._wordtable cimport expect, holds, value_of


cdef enum:
    # After those of the three kinds of name, in `special_roles`.
    TITLE = 3
    USER_WORD = 4
    SPECIAL_ROLES = 5

    LONGEST_NAME = 40  # characters; also of a title, and of a word that is not the user's
    LONGEST_QUOTE = 8
    LATIN_SIZE = 3  # a word's letters count as at most this many Han characters
    NAME_SIZE = 4  # and a name's or a user word's

cdef const uint8_t* classes = character_classes()
cdef Role NO_ROLE = Role(0, 0, 0, 1, False, False)


cdef inline bint is_user_word(Dictionary dictionary, Text text, const Word* word) noexcept nogil:
    cdef uint32_t[LONGEST_WORD] points
    cdef Py_ssize_t i, length = word.end - word.start
    for i in range(length):
        points[i] = character(text, word.start + i)
    cdef const uint32_t* entry = dictionary.find(points, length)
    return entry != NULL and not entry[0] & BANNED


cdef inline bint is_quantity(Text text, const Word* word, bint han_noun) noexcept nogil:
    """Of words with letters: 10kg and 3万, but not 5G, 5-HT or the noun 95后."""
    if han_noun or classes[character(text, word.start)] != DIGIT:
        return False
    cdef Py_ssize_t after = word.start + 1
    after += after + 1 < word.end and character(text, after) == c'-'
    return not c'A' <= narrow(character(text, after)) <= c'Z'


cdef inline void describe(Marker marker, Text text, Word* word, const Role* role) noexcept nogil:
    cdef Py_ssize_t i, wide = 0, length = word.end - word.start
    cdef uint32_t c
    cdef bint lettered = False, capitals = True, address = False
    for i in range(word.start, word.end):
        c = narrow(character(text, i))
        lettered |= classes[c] == HAN or LETTER <= classes[c] <= HIRAGANA
        capitals &= c'A' <= c <= c'Z'
        address |= c == c':' or c == c'@'
        wide += is_wide(c)
    word.size = min(wide + min(length - wide, <Py_ssize_t>LATIN_SIZE), <Py_ssize_t>LONGEST_PHRASE)
    word.idf = value_of(&marker.idf.table, word.key, -1) if lettered else -1
    word.glued = word.listed = False
    if length > LONGEST_WORD or not capitals and holds(&marker.stop_words.table, word.key):
        role = &NO_ROLE  # but IT and WHO are not stop words
    elif word.idf < 0 and marker.tagger.engine.dictionary.has_words and is_user_word(
        marker.tagger.engine.dictionary, text, word
    ):
        word.listed, word.size = True, min(word.size, <uint8_t>NAME_SIZE)
        if marker.special_roles[USER_WORD].inside > 0:
            role = &marker.special_roles[USER_WORD]
    elif address or length > LONGEST_NAME or not lettered:
        role = &NO_ROLE
    elif is_quantity(text, word, role.noun and wide > 0):
        role = &NO_ROLE
    word.role, word.usable = role[0], role.inside > 0
    word.role.noun &= wide > 0 or length > 1
    if word.idf < 0:
        word.idf = marker.unknown_idf
    if marker.own_idf is not None:
        word.idf = value_of(&marker.own_idf.table, word.key, word.idf)


cdef void glue(Word* first, Word* last, Role role) noexcept nogil:
    """Make one name of these words, unless it would hide a word of the user's."""
    cdef Word* word = first
    cdef int size = 0
    if role.inside == 0 or last.end - first.start > LONGEST_NAME or (first - 1).glued or last.glued:
        return
    while word <= last:
        if word.listed or first == last and not word.usable:
            return
        size += word.size
        word += 1
    while word > first:
        word -= 1
        word.role, word.size, word.usable, word.glued = role, 0, True, word != last
        word.role.first *= word == first
        word.role.last *= word == last
    first.size = min(size + (size == 2), <int>NAME_SIZE)  # no name is too long, or too short


cdef inline uint8_t class_of(Text text, const Word* word) noexcept nogil:
    return classes[character(text, word.start)]


cdef inline bint ends_clause(Text text, const Word* word) noexcept nogil:
    return narrow(character(text, word.start)) in (c',', c';', c'!', c'?', c'\n', c'\r', 0x3002)


cdef void glue_titles(Text text, Word* words, Py_ssize_t count, Role role) noexcept nogil:
    """What stands in 《》 is a title, and a few quoted words without punctuation are a term."""
    cdef Py_ssize_t i, title = 0, quote = 0
    cdef uint32_t c
    for i in range(1, count + 1):
        c = character(text, words[i].start)
        if c == 0x300B and title:
            glue_content(text, words + title, words + i - 1, role)
        elif c in (0x201D, 0x300D) and quote:
            if words[i].start - words[quote].start <= LONGEST_QUOTE:
                glue_content(text, words + quote, words + i - 1, role)
        if classes[c] == PUNCTUATION or classes[c] == CONTROL:
            quote = i + 1 if c in (0x201C, 0x300C) else 0
        if c in (0x300A, 0x300B) or classes[c] == CONTROL:
            title = i + 1 if c == 0x300A else 0


cdef void glue_content(Text text, Word* first, Word* last, Role role) noexcept nogil:
    """Without the spaces around it, and only if some word of it could be in a keyword."""
    while first <= last and class_of(text, first) == SPACE:
        first += 1
    while first <= last and class_of(text, last) == SPACE:
        last -= 1
    cdef Word* word = first
    while word <= last and not word.usable:
        word += 1
    if word <= last:
        glue(first, last, role)


cdef Py_ssize_t compact(Text text, Word* words, Py_ssize_t count) noexcept nogil:
    """Drop the one space beside a Latin word, which parts words but not phrases."""
    cdef Py_ssize_t i, start, kept = 1
    for i in range(1, count + 2):
        start = words[i].start
        if not (
            0 < start < text.length - 1
            and words[i].end == start + 1
            and character(text, start) == c' '
            and words[kept - 1].usable
            and words[i + 1].usable
            and not (is_wide(character(text, start - 1)) and is_wide(character(text, start + 1)))
        ):
            words[kept], kept = words[i], kept + 1
    return kept - 2


cdef void apply_stop_words(
    WordTable stop_words, Text text, Word* words, Py_ssize_t count
) noexcept nogil:
    """A user's stop word may be several of the segmenter's, but does not cut into a name."""
    cdef Py_ssize_t i, j, stop = 0
    cdef uint64_t key
    for i in range(1, count + 1):
        key = 0
        for j in range(i, i if words[i - 1].glued else count + 1):
            if j > i and words[j].end - words[i].start > LONGEST_NAME:
                break
            key = key_after(key, text, words[j].start, words[j].end)
            if key and not words[j].glued and holds(&stop_words.table, key):
                stop = max(stop, j + 1)
        if i < stop:
            words[i].role, words[i].usable = NO_ROLE, False


@cython.final
cdef class Marker:
    """It never changes, so threads can share it. The last two tables are the user's, or None."""

    def __cinit__(
        self,
        Tagger tagger not None,
        bytes roles not None,
        float unknown_idf,
        WordTable idf not None,
        WordTable stop_words not None,
        WordTable own_idf,
        WordTable own_stop_words,
    ):
        cdef WordTable table
        if <size_t>len(roles) != (len(tagger.names) + SPECIAL_ROLES) * sizeof(Role):
            raise ValueError("the roles do not fit the tags")
        for table in (idf, stop_words, own_idf, own_stop_words):
            if table is not None and table.table.slots == NULL:
                raise ValueError("a table was not initialised")
        self.tagger, self.memory, self.roles = tagger, roles, <const Role*><const char*>roles
        self.special_roles = self.roles + len(tagger.names)
        self.idf, self.stop_words, self.unknown_idf = idf, stop_words, unknown_idf
        self.own_idf, self.own_stop_words = own_idf, own_stop_words

    cdef int glue_names(
        self, Workspace work, Text text, Word* words, Py_ssize_t count
    ) except -1 nogil:
        """Names cost as much to find as tags, so seek them only in clauses where a tag is one's."""
        cdef Entity* names = <Entity*>work.matches.data
        cdef Py_ssize_t i, first, last = 0
        cdef Text clause
        while last < count:
            first = last = last + 1
            if not words[first].role.named:
                continue
            while first > 1 and not ends_clause(text, words + first - 1):
                first -= 1
            while last < count and not ends_clause(text, words + last):
                last += 1
            clause = slice_of(text, words[first].start, words[last].end)
            for i in range(first, last + 1):
                work.ends[i - first] = words[i].end - words[first].start
            for i in range(
                self.tagger.tag_words(work, clause, work.ends, last + 1 - first, NULL, names)
            ):
                if not names[i].part:
                    glue(
                        words + first + names[i].first,
                        words + first + names[i].stop - 1,
                        self.special_roles[names[i].kind],
                    )
        return 0

    cdef Py_ssize_t mark(self, Workspace work, Text text, Buffer* memory) except -1 nogil:
        """Write the words from place 1 on, between two that are not usable; return how many."""
        self.tagger.engine.find_ends(work, text, True)
        cdef Py_ssize_t i, count = work.end_count
        reserve(memory, (count + 2) * sizeof(Word))
        cdef Word* words = <Word*>memory.data
        memset(words, 0, sizeof(Word))
        words[0].role = NO_ROLE
        words[count + 1] = words[0]
        for i in range(1, count + 1):
            words[i].start, words[i].end = words[i - 1].end, work.ends[i - 1]
            words[i].key = key_after(0, text, words[i].start, words[i].end)
            expect(&self.idf.table, words[i].key)

        reserve(&work.matches, count * sizeof(Entity))  # for the tags first
        cdef int32_t* tags = <int32_t*>work.matches.data
        self.tagger.tag_words(work, text, work.ends, count, tags, NULL)
        for i in range(count):
            describe(self, text, words + i + 1, self.roles + tags[i])
        glue_titles(text, words, count, self.special_roles[TITLE])
        self.glue_names(work, text, words, count)
        count = compact(text, words, count)
        if self.own_stop_words is not None:
            apply_stop_words(self.own_stop_words, text, words, count)
        return count
