"""Words that may overlap or have tags and offsets, as lines of text or as fields of JSON.

Each text is put into UTF-8 once, and its words are then copied from there.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy

from fastcws._kernels._buffer cimport Buffer, release, reserve
from fastcws._kernels._engine cimport Engine, Workspace, borrow, give_back
from fastcws._kernels._lines cimport LINES, encode, is_space, next_lines
from fastcws._kernels._records cimport Bytes, Records, end_at, room_for
from fastcws._kernels._tagger cimport Tagger
from fastcws._kernels._text cimport Text, character, text_of


# The strings that a Renderer writes between the words. The tags follow them.
cdef enum:
    DELIMITER, WORDS_KEY, TAGS_KEY, OFFSETS_KEY, FIRST_TAG


# Strings end to end: string i is data[starts[i]:starts[i + 1]]. 16 bytes can be read from each.
cdef struct Strings:
    const uint8_t* data
    const int32_t* starts


# A text and its words: word k ends at ends[(k + 1) * step - 1], and step is 2 if they have starts.
cdef struct Words:
    Text text
    const int32_t* ends
    Py_ssize_t count
    Py_ssize_t step
    const int32_t* tags


cdef inline int32_t end_of(Words words, Py_ssize_t k) noexcept nogil:
    return words.ends[(k + 1) * words.step - 1]


cdef inline int32_t start_of(Words words, Py_ssize_t k) noexcept nogil:
    return words.ends[(k + 1) * words.step - 2] if k or words.step == 2 else 0


cdef inline uint8_t* copy(uint8_t* out, Strings strings, int32_t i, int32_t stop) noexcept nogil:
    """Strings i to stop. A fixed size spares nearly all a call, and a branch on their length."""
    cdef const uint8_t* data = strings.data + strings.starts[i]
    cdef Py_ssize_t size = strings.starts[stop] - strings.starts[i]
    memcpy(out, data, 16)
    if size > 16:
        memcpy(out, data, size)
    return out + size


cdef inline uint8_t* put(uint8_t* out, uint8_t byte) noexcept nogil:
    out[0] = byte
    return out + 1


cdef inline uint8_t* close_list(uint8_t* out) noexcept nogil:
    """In place of the comma after the last item, if there is one."""
    return put(out - ((out - 1)[0] == c','), c']')


cdef inline uint8_t* put_number(uint8_t* out, uint32_t number) noexcept nogil:
    cdef uint32_t rest = number
    cdef uint8_t* end = out + 1
    while rest >= 10:
        rest, end = rest // 10, end + 1
    cdef uint8_t* digit = end
    while digit > out:
        digit -= 1
        digit[0], number = c'0' + number % 10, number // 10
    return end


cdef inline uint8_t* escape(uint32_t c, uint8_t* out) noexcept nogil:
    """For a JSON string. Surrogates have no UTF-8, and some readers end a line at U+2028."""
    cdef const char* digits = "0123456789abcdef"
    cdef int k
    if c >= 0x2030 and c >> 11 != 0x1B:
        return encode(c, out)
    if c == c'"' or c == c'\\':
        return put(put(out, c'\\'), c)
    if c == c'\n' or c == c'\r' or c == c'\t':
        return put(put(out, c'\\'), c'n' if c == c'\n' else c'r' if c == c'\r' else c't')
    if 0x20 <= c < 0x2030 and c != 0x85 and c >> 1 != 0x2028 >> 1:
        return encode(c, out)
    out = put(put(out, c'\\'), c'u')
    for k in range(4):
        out[k] = digits[c >> (12 - 4 * k) & 15]
    return out + 4


cdef inline int spell(Text text, bint escaped, Buffer* memory, Strings* characters) except -1 nogil:
    """The bytes of each character."""
    reserve(memory, 4 * (text.length + 1) + 6 * text.length + 16)
    cdef int32_t* starts = <int32_t*>memory.data
    cdef uint8_t* data = <uint8_t*>(starts + text.length + 1)
    cdef uint8_t* out = data
    cdef Py_ssize_t i
    starts[0] = 0
    for i in range(text.length):
        out = escape(character(text, i), out) if escaped else encode(character(text, i), out)
        starts[i + 1] = out - data
    characters[0] = Strings(data, starts)
    return 0


cdef inline Py_ssize_t size_of(Words words, Strings characters, Strings fixed) noexcept nogil:
    """Of the words with their tags."""
    cdef Py_ssize_t k, size = characters.starts[words.text.length]
    if words.step == 2:
        size = 0
        for k in range(words.count):
            size += characters.starts[end_of(words, k)] - characters.starts[start_of(words, k)]
    for k in range(words.count if words.tags != NULL else 0):
        size += fixed.starts[FIRST_TAG + words.tags[k] + 1]
        size -= fixed.starts[FIRST_TAG + words.tags[k]]
    return size


cdef int write_line(Words words, Strings fixed, Buffer* scratch, Bytes* output) except -1 nogil:
    """Each word but whitespace, with its tag, and a delimiter between each two."""
    cdef Strings characters
    spell(words.text, False, scratch, &characters)
    cdef Py_ssize_t k, gap = fixed.starts[DELIMITER + 1]
    cdef uint8_t* begin = room_for(output, size_of(words, characters, fixed) + words.count * gap)
    cdef uint8_t* out = begin
    cdef int32_t start, end
    for k in range(words.count):
        start, end = start_of(words, k), end_of(words, k)
        if character(words.text, start) <= 0x3000 and end == start + 1:
            if is_space(character(words.text, start)):
                continue
        out = copy(out, characters, start, end)
        if words.tags != NULL:
            out = copy(out, fixed, FIRST_TAG + words.tags[k], FIRST_TAG + words.tags[k] + 1)
        out = copy(out, fixed, DELIMITER, DELIMITER + 1)
    end_at(output, put(out if out == begin else out - gap, c'\n'))
    return 0


cdef int write_fields(Words words, Strings fixed, Buffer* scratch, Bytes* output) except -1 nogil:
    cdef Strings characters
    spell(words.text, True, scratch, &characters)
    cdef Py_ssize_t k, size = size_of(words, characters, fixed) + 4 * words.count
    cdef uint8_t* out = room_for(output, size + fixed.starts[FIRST_TAG])
    out = put(copy(out, fixed, WORDS_KEY, WORDS_KEY + 1), c'[')
    for k in range(words.count):
        out = copy(put(out, c'"'), characters, start_of(words, k), end_of(words, k))
        out = put(put(out, c'"'), c',')
    out = close_list(out)
    if words.tags != NULL:
        out = put(copy(out, fixed, TAGS_KEY, TAGS_KEY + 1), c'[')
        for k in range(words.count):
            out = copy(out, fixed, FIRST_TAG + words.tags[k], FIRST_TAG + words.tags[k] + 1)
            out = put(out, c',')
        out = close_list(out)
    end_at(output, out)
    return 0


cdef int write_offsets(
    Words words, bint in_bytes, Strings fixed, Buffer* scratch, Bytes* output
) except -1 nogil:
    cdef Strings characters = Strings(NULL, NULL)
    if in_bytes:
        spell(words.text, False, scratch, &characters)
    cdef uint8_t* out = room_for(output, 24 * words.count + fixed.starts[FIRST_TAG])
    cdef Py_ssize_t k
    cdef int32_t start, end
    out = put(copy(out, fixed, OFFSETS_KEY, OFFSETS_KEY + 1), c'[')
    for k in range(words.count):
        start, end = start_of(words, k), end_of(words, k)
        if in_bytes:
            start, end = characters.starts[start], characters.starts[end]
        out = put_number(put(put_number(put(out, c'['), start), c','), end)
        out = put(put(out, c']'), c',')
    end_at(output, close_list(out))
    return 0


@cython.final
cdef class Renderer:
    """Threads can share it. Texts must be under 2**28 characters.

    `engine` is a search engine if `overlapping`. `tags` has what to write for each of the tagger's
    tags. `keys` go before the JSON lists of words, tags and offsets, and `offsets` is their unit.
    """

    cdef Engine engine
    cdef Tagger tagger
    cdef bint overlapping, with_offsets, in_bytes
    cdef bytes joined
    cdef Buffer starts
    cdef Strings fixed

    def __cinit__(
        self,
        Engine engine not None,
        bint overlapping,
        Tagger tagger,
        list tags not None,
        bytes delimiter=b"",
        tuple keys=(b"", b"", b""),
        offsets=None,
    ):
        if len(keys) != 3 or tagger is not None and (overlapping or len(tags) != len(tagger.names)):
            raise ValueError("the keys or the tags do not fit")
        self.engine, self.overlapping, self.tagger = engine, overlapping, tagger
        self.with_offsets, self.in_bytes = offsets is not None, offsets == "byte"
        strings = [delimiter, *keys, *tags]
        self.joined = b"".join(strings) + bytes(16)
        reserve(&self.starts, 4 * (len(strings) + 1))
        cdef int32_t* starts = <int32_t*>self.starts.data
        cdef Py_ssize_t i
        starts[0] = 0
        for i in range(len(strings)):
            starts[i + 1] = starts[i] + len(strings[i])
        self.fixed = Strings(self.joined, starts)

    def __dealloc__(self):
        release(&self.starts)

    cdef int write(
        self, Workspace work, const Text* texts, Py_ssize_t count, bint as_json, Bytes* output
    ) except -1 nogil:
        """A line for each of up to LINES texts."""
        cdef int64_t[LINES + 1] totals
        cdef Words words = Words(Text(NULL, 1, 0), NULL, 0, 1 + self.overlapping, NULL)
        cdef Py_ssize_t i
        totals[0] = work.end_count = 0
        self.engine.find_all_ends(work, texts, count, &totals[1])
        if self.tagger is not None:  # the tags go after the ends
            reserve(&work.end_memory, (2 * work.end_count + 1) * sizeof(int32_t))
            work.ends = <int32_t*>work.end_memory.data
            words.tags = work.ends + work.end_count
        for i in range(count):
            words.text, words.ends = texts[i], work.ends + totals[i]
            words.count = (totals[i + 1] - totals[i]) >> self.overlapping
            if words.tags != NULL:
                self.tagger.tag_words(
                    work, texts[i], words.ends, words.count, <int32_t*>words.tags, NULL
                )
            if not as_json:
                write_line(words, self.fixed, &work.arrays, output)
                continue
            write_fields(words, self.fixed, &work.arrays, output)
            if self.with_offsets:
                write_offsets(words, self.in_bytes, self.fixed, &work.arrays, output)
            end_at(output, put(room_for(output, 1), c'\n'))
        return 0

    def lines(self, block):
        """A line of words for each line of `block` that has its end."""
        cdef Text text = text_of(block, -1)
        cdef Text[LINES] lines
        cdef Py_ssize_t start = 0, count = LINES
        cdef Bytes output = Bytes(Buffer(NULL, 0), 0)
        cdef Workspace work = borrow()
        try:
            with nogil:
                room_for(&output, 4 * text.length)
                while count == LINES:
                    count = next_lines(text, &start, lines)
                    self.write(work, lines, count, False, &output)
            give_back(work)
            return (<char*>output.memory.data)[:output.size]
        finally:
            release(&output.memory)

    def records(self, Records records not None):
        """The records with their new fields."""
        cdef const Text* texts = <Text*>records.views.data
        cdef Py_ssize_t count, left = records.text_count
        cdef Bytes additions = Bytes(Buffer(NULL, 0), 0), output = additions
        cdef Workspace work = borrow()
        try:
            with nogil:
                room_for(&additions, 4 * records.block.length)
                while count := min(left, <Py_ssize_t>LINES):
                    self.write(work, texts, count, True, &additions)
                    texts, left = texts + count, left - count
                records.splice(<uint8_t*>additions.memory.data, additions.size, &output)
            give_back(work)
            return (<char*>output.memory.data)[:output.size]
        finally:
            release(&additions.memory)
            release(&output.memory)
