"""Tags and names for a segmenter's words, with the user's own tags before the model's."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.ref cimport PyObject
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData, PyUnicode_FromObject
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from fastcws._kernels._buffer cimport reserve
from fastcws._kernels._collector cimport pause_collector, resume_collector
from fastcws._kernels._dictionary cimport (
    BANNED,
    LONGEST_WORD,
    Dictionary,
    entry_size,
    tag_length,
    tag_of,
)
from fastcws._kernels._engine cimport TINY, Engine, Workspace, borrow, give_back
from fastcws._kernels._labeller cimport UNSAID, Labeller
from fastcws._kernels._labelling cimport (
    BEGIN,
    EACH_A_PLACE,
    END,
    LAST_A_PLACE,
    NAME_LABELS,
    OUTSIDE,
    PERSON_AND_ONE,
    SINGLE,
)
from fastcws._kernels._perfect cimport mix
from fastcws._kernels._strings cimport word_list
from fastcws._kernels._text cimport Text, character, fetch_ahead, text_of
from fastcws._kernels._traits cimport (
    BLOCK_ROOM,
    LABEL,
    LISTED,
    NAMELESS,
    REACH,
    USES,
    Block,
    lexicon_of,
    look_up_words,
    read_block,
)
from fastcws._kernels._tuples cimport Spares, list_items, put, take_turn, wrap

cdef Spares spare_pairs
KINDS = ("PER", "LOC", "ORG")


cdef inline uint64_t tag_key(const uint32_t* entry) noexcept nogil:
    cdef uint64_t key = 1
    cdef Py_ssize_t i
    for i in range(tag_length(entry)):
        key = mix(mix(key) + tag_of(entry)[i])
    return key


def tags_in(Dictionary dictionary not None):
    """The tags that the user gave, by their keys."""
    cdef uint64_t[256] recent
    cdef uint64_t key
    cdef const uint32_t* entry
    cdef const uint32_t* end
    memset(recent, 0, sizeof(recent))
    tags = {}
    while dictionary is not None and dictionary.has_tags:
        entry = dictionary.layer.entries
        end = entry + len(dictionary.entries)
        while entry < end:
            key = tag_key(entry)
            if tag_length(entry) and recent[key & 255] != key:
                recent[key & 255] = key
                tags[key] = PyUnicode_FromKindAndData(
                    PyUnicode_4BYTE_KIND, tag_of(entry), tag_length(entry)
                )
            entry += entry_size(entry)
        dictionary = dictionary.below
    return tags


cdef inline const uint32_t* user_entry(
    Dictionary dictionary, Text text, const int32_t* ends, Py_ssize_t word
) noexcept nogil:
    cdef uint32_t[LONGEST_WORD] points
    cdef Py_ssize_t i, start = ends[word - 1] if word else 0, length = ends[word] - start
    if length > LONGEST_WORD:
        return NULL
    for i in range(length):
        points[i] = character(text, start + i)
    cdef const uint32_t* entry = dictionary.find(points, length)
    if entry != NULL and entry[0] & BANNED:
        return NULL
    return entry


cdef inline Py_ssize_t list_entities(
    const Block* block, const uint8_t* labels, Entity* entities
) noexcept nogil:
    cdef Py_ssize_t i, count = 0
    cdef int kind, place
    for i in range(REACH, block.size - REACH):
        if labels[i] >= EACH_A_PLACE:
            kind = PER if labels[i] == PERSON_AND_ONE else LOC
            entities[count] = Entity(block.origins[i], block.origins[i] + 1, kind, labels[i])
            count += 1
        elif labels[i] != OUTSIDE:
            kind, place = (labels[i] - 1) // 4, (labels[i] - 1) % 4 + 1
            if place in (BEGIN, SINGLE):
                entities[count].first, entities[count].part = block.origins[i], 0
            if place in (END, SINGLE):
                entities[count].stop, entities[count].kind = block.origins[i] + 1, kind
                count += 1
    return count


@cython.final
cdef class Tagger:
    """`fastcws.tagging.load_tagger` makes one. It never changes, so threads can share it."""

    def __cinit__(
        self,
        Engine engine not None,
        tuple lexicon not None,
        Labeller tag_labeller not None,
        Labeller name_labeller,
        tuple names not None,
        int blank,
        int plain,
        bytes user_tags not None,
    ):
        if not 0 <= min(blank, plain) <= max(blank, plain) < tag_labeller.features.labels:
            raise ValueError("its tagger's settings are corrupt")
        if len(names) < tag_labeller.features.labels:
            raise ValueError("its tagger lacks a tag")
        if name_labeller is not None and name_labeller.features.width != NAME_LABELS:
            raise ValueError("its tagger has unknown kinds of names")
        self.engine, self.names, self.blank, self.plain = engine, names, blank, plain
        self.finest = Engine(
            engine.scanner, engine.decoder, engine.mixed, engine.dictionary, engine.force, 0
        )
        self.lexicon = lexicon_of(lexicon)
        self.tag_labeller, self.name_labeller = tag_labeller, name_labeller
        self.finds_names, self.memory = name_labeller is not None, (*lexicon, user_tags)
        self.user_tags = <const UserTag*><const char*>user_tags
        self.user_tag_count = len(user_tags) // sizeof(UserTag)

    cdef void apply_user_tags(
        self, Text text, const int32_t* ends, Block* block, int32_t* said, uint8_t* kinds
    ) noexcept nogil:
        """Note each tagged user word's tag and kind, and let its neighbours see them."""
        cdef Py_ssize_t i, middle, low, high
        cdef const uint32_t* entry
        cdef uint64_t key
        for i in range(REACH, block.size - REACH):
            if block.origins[i] < 0:
                continue
            entry = user_entry(self.engine.dictionary, text, ends, block.origins[i])
            if entry == NULL or not tag_length(entry):
                continue
            key, low, high = tag_key(entry), 0, self.user_tag_count - 1
            while low < high:
                middle = (low + high) // 2
                if self.user_tags[middle].key < key:
                    low = middle + 1
                else:
                    high = middle
            said[i] = self.user_tags[low].number
            if not block.traits[i][LISTED] & NAMELESS:  # to jieba's dictionary, 明白 is a person
                kinds[i] = self.user_tags[low].kind
                if self.user_tags[low].label >= 0:
                    block.traits[i][USES] = 1 + self.user_tags[low].label

    cdef Py_ssize_t tag_words(
        self,
        Workspace work,
        Text text,
        const int32_t* ends,
        Py_ssize_t count,
        int32_t* tags,
        Entity* entities,
    ) except -1 nogil:
        """Write each word's tag and list the names, and return how many names there are.

        `tags` and `entities` have room for `count`, or are NULL. Only `work.arrays` is spoilt.
        """
        cdef int32_t[BLOCK_ROOM] said
        cdef uint8_t[BLOCK_ROOM] kinds, labels
        cdef Py_ssize_t i, word, first, stop = 0, found = 0, blocks = 0
        cdef int32_t tag
        reserve(&work.arrays, sizeof(Block))
        cdef Block* block = <Block*>work.arrays.data
        while stop < count:
            first, stop = stop, read_block(text, ends, stop, count, block)
            look_up_words(&self.lexicon, block)
            memset(said, 0xFF, block.size * sizeof(int32_t))
            memset(kinds, UNSAID, block.size)
            if self.user_tag_count:
                self.apply_user_tags(text, ends, block, said, kinds)
            if entities != NULL and self.finds_names:
                memset(labels, OUTSIDE, block.size)
                self.name_labeller.choose_names(block, kinds, labels)
                found += list_entities(block, labels, entities + found)
            if tags != NULL:
                self.tag_labeller.choose_tags(block)
                for word in range(first, stop):
                    tags[word] = self.blank
                for i in range(REACH, block.size - REACH):
                    word, tag = block.origins[i], block.traits[i][LABEL] - 1
                    if word < 0:
                        continue
                    if tag == self.blank and user_entry(self.engine.dictionary, text, ends, word):
                        tag = self.plain
                    tags[word] = said[i] if said[i] >= 0 else tag
            blocks += 1
            if blocks % 1024 == 0:
                with gil:
                    PyErr_CheckSignals()
        return found

    cdef list cut_with_tags(self, Workspace work, text):
        """The words. Their tags are left in `work.matches`."""
        cdef Text view = text_of(text, -1)
        fetch_ahead(view)
        if view.length <= TINY:
            cut_and_tag(self, work, view)
        else:
            with nogil:
                cut_and_tag(self, work, view)
        return word_list(work, text, view, work.ends, work.end_count)

    cdef list paired(self, list words, const int32_t* tags):
        cdef PyObject** spares = take_turn(&spare_pairs)
        cdef Py_ssize_t i
        for i in range(len(words)):
            put(wrap(list_items(words), i, 2, spares), 1, <PyObject*>self.names[tags[i]])
        return words

    def tag(self, text):
        """tag($self, /, text)\n--\n
        (word, tag) for each word of a text, or of a list of words.
        """
        if not isinstance(text, str):
            return tag_given(self, text)
        cdef Workspace work = borrow()
        words = self.cut_with_tags(work, text)
        self.paired(words, <int32_t*>work.matches.data)
        give_back(work)
        return words

    def tag_all(self, tuple texts not None):
        """`tag` for each str, with the GIL let go only once."""
        cdef Py_ssize_t i, size, done = 0, count = len(texts)
        cdef bytearray memory = bytearray(count * (sizeof(Text) + sizeof(int64_t)))
        cdef Text* views = <Text*><char*>memory
        cdef int64_t* totals = <int64_t*>(views + count)
        for i in range(count):
            views[i] = text_of(texts[i], i)
        cdef Workspace work = borrow()
        cdef int32_t* tags
        with nogil:
            self.engine.find_all_ends(work, views, count, totals)
            reserve(&work.matches, work.end_count * sizeof(int32_t))
            tags = <int32_t*>work.matches.data
            for i in range(count):
                size = totals[i] - done
                self.tag_words(work, views[i], work.ends + done, size, tags + done, NULL)
                done = totals[i]
        lists, done = [], 0
        cdef bint paused = pause_collector()
        try:
            for i in range(count):
                words = word_list(work, texts[i], views[i], work.ends + done, totals[i] - done)
                lists.append(self.paired(words, tags + done))
                done = totals[i]
        finally:
            if paused:
                resume_collector()
        give_back(work)
        return lists

    def entities(self, text):
        """entities($self, /, text)\n--\n
        (name, "PER" | "LOC" | "ORG", start, end) for each name in `text`.
        """
        if not self.finds_names:
            raise ValueError(
                "this model finds no entities: it was trained on its own tags, which do not say "
                "where names begin and end"
            )
        cdef Text view = text_of(text, -1)
        cdef Workspace work = borrow()
        cdef Py_ssize_t i, count, start, end, size
        fetch_ahead(view)
        if view.length <= TINY:
            count = cut_and_find_names(self, work, view)
        else:
            with nogil:
                count = cut_and_find_names(self, work, view)
        cdef const Entity* found = <Entity*>work.matches.data
        entities = []
        for i in range(count):
            start = work.ends[found[i].first - 1] if found[i].first else 0
            end = work.ends[found[i].stop - 1]
            if found[i].part == LAST_A_PLACE:
                start = end - 1
            end -= found[i].part == PERSON_AND_ONE and end - start > 1
            size = 1 if found[i].part == EACH_A_PLACE else end - start
            while start < end:
                name = text[start:start + size]
                entities.append((name, KINDS[found[i].kind], start, start + size))
                start += size
        give_back(work)
        return entities


# These two leave their results in `work.matches`, which segmenting is done with.
cdef inline int cut_and_tag(Tagger tagger, Workspace work, Text text) except -1 nogil:
    tagger.engine.find_ends(work, text, True)
    reserve(&work.matches, work.end_count * sizeof(int32_t))
    tagger.tag_words(work, text, work.ends, work.end_count, <int32_t*>work.matches.data, NULL)
    return 0


cdef inline Py_ssize_t cut_and_find_names(Tagger tagger, Workspace work, Text text) except -1 nogil:
    """The finest words give the same names in every grain, and hide none: 中国|人."""
    tagger.finest.find_ends(work, text, True)
    reserve(&work.matches, work.end_count * sizeof(Entity))
    return tagger.tag_words(work, text, work.ends, work.end_count, NULL, <Entity*>work.matches.data)


cdef list tag_given(Tagger tagger, given):
    if isinstance(given, (bytes, bytearray)) or not hasattr(given, "__iter__"):
        raise TypeError(f"the text must be a str or a list of words, not {type(given).__name__}")
    cdef list words = [*given]
    cdef Py_ssize_t i, end = 0, count = len(words)
    cdef bytearray memory = bytearray(2 * count * sizeof(int32_t))
    cdef int32_t* ends = <int32_t*><char*>memory
    for i in range(count):
        if not isinstance(words[i], str):
            raise TypeError(f"word {i} of the list must be a str, not {type(words[i]).__name__}")
        words[i] = PyUnicode_FromObject(words[i])
        end += len(words[i])
        ends[i] = <int32_t>end
    text = "".join(words)
    cdef Text view = text_of(text, -1)
    cdef Workspace work = borrow()
    with nogil:
        tagger.tag_words(work, view, ends, count, ends + count, NULL)
    give_back(work)
    return tagger.paired(words, ends + count)
