"""Code points to symbols, and the rules' verdict on each gap."""

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memset

from fastcws._kernels._addresses cimport Tried, address_end
from fastcws._kernels._alphanumerics cimport Run, is_keycap, signed_end, word
from fastcws._kernels._buffer cimport data_of
from fastcws._kernels._characters cimport (
    CONTROL,
    DIGIT,
    DOT,
    EMOJI,
    EXTEND,
    FLAG,
    HAN,
    HIRAGANA,
    LETTER,
    PREPEND,
    PUNCTUATION,
    SPACE,
    SYMBOL,
    character_classes,
    is_alphanumeric,
    narrow,
    peek,
    stand_in,
)
from fastcws._kernels._decoder cimport CUT, EDGE, FREE, JOIN, PADDING, UNKNOWN_HAN, Piece
from fastcws._kernels._folding cimport usual_han
from fastcws._kernels._plain cimport (
    BORDER,
    COMMON_HAN,
    FIRST_COMMON_HAN,
    VISIT,
    is_common_han,
    settle_plain,
    sort_units,
)
from fastcws._kernels._simd cimport (
    avx2_copy,
    flag_bits,
    half_vectors,
    has_avx2,
    lowest_bit,
    out32,
    to_bytes,
)
from fastcws._kernels._text cimport Text, copy_units

cdef bint AVX2 = has_avx2()
cdef const uint8_t* classes = character_classes()

cpdef enum:
    LONGEST_MIXED_WORD = 12

cdef enum:
    ZERO_WIDTH_JOINER = 0x200D
    FIRST_BRAHMIC = 0x900


cdef uint8_t verdict(uint8_t left, uint8_t right) noexcept:
    return FREE if HAN in (left, right) and {left, right} <= {HAN, DOT, DIGIT} else CUT


cdef uint8_t[8][8] between = [[verdict(left, right) for right in range(8)] for left in range(8)]


cdef inline uint8_t class_at(const uint32_t* text, Py_ssize_t i, Py_ssize_t length) noexcept nogil:
    return classes[text[i]] if i < length else CONTROL


cdef inline Py_ssize_t marks_end(
    const uint32_t* text, Py_ssize_t i, Py_ssize_t length
) noexcept nogil:
    while class_at(text, i, length) == EXTEND:
        i += 1
    return i


cdef inline bint repeats(uint32_t c) noexcept nogil:
    """Is a run of this character one token, as …… is?"""
    return <Py_UCS4>c in "…‥⋯—―─.．。·-－~～=*_"


cdef inline uint32_t same_dash(uint32_t c) noexcept nogil:
    """A long rule is often typed as a mix of dashes."""
    return c'-' if <Py_UCS4>c in "—―─－" else c


cdef bint follows_virama(const uint32_t* text, Py_ssize_t i) noexcept nogil:
    """A Brahmic mark may tie the next consonant to its grapheme, whatever it is attached to."""
    while i and classes[text[i - 1]] == EXTEND:
        i -= 1
        if FIRST_BRAHMIC <= text[i] < 0x1D00 or 0xA800 <= text[i] < 0xAC00 or text[i] >> 13 == 8:
            return True
    return False


cdef Py_ssize_t emoji_end(const uint32_t* text, Py_ssize_t i, Py_ssize_t length) noexcept nogil:
    i = marks_end(text, i + 1, length)
    while text[i - 1] == ZERO_WIDTH_JOINER and class_at(text, i, length) == EMOJI:
        i = marks_end(text, i + 1, length)
    return i


cdef Run next_run(
    const uint32_t* text, Py_ssize_t start, Py_ssize_t length, bint rules, Tried* tried
) noexcept nogil:
    """The run at `start`. Without rules, that is a grapheme or a word of a syllabic script."""
    cdef Py_ssize_t number, end = start + 1
    while classes[text[start]] == PREPEND and class_at(text, end, length) != CONTROL:
        start, end = end, end + 1
    cdef uint32_t c = text[start]
    cdef uint8_t kind = classes[c]
    cdef Run run = Run(end, kind if kind <= LETTER else PUNCTUATION)
    if kind == CONTROL:
        return Run(end + (c == c'\r' and peek(text, end, length) == c'\n'), CONTROL)
    if kind == EMOJI:
        run.end = emoji_end(text, start, length)
    elif kind == FLAG:
        run.end += class_at(text, end, length) == FLAG
    elif is_keycap(text, start, length):
        run.acts_as = PUNCTUATION
    elif LETTER < kind <= HIRAGANA or kind == LETTER and not rules and narrow(c) >= FIRST_BRAHMIC:
        while class_at(text, run.end, length) in (kind, EXTEND):
            run.end += 1
        run.acts_as = LETTER
    elif not rules:
        run.acts_as = SPACE if kind == SPACE else HAN
    elif kind == DIGIT or kind == LETTER:
        end = address_end(text, start, length, tried) if is_alphanumeric(narrow(c)) else 0
        run = Run(end, PUNCTUATION) if end else word(text, start, length)
    elif c == c':' and peek(text, end, length) == c':' and is_alphanumeric(
        peek(text, end + 1, length)
    ):
        run.end = address_end(text, start, length, tried) or end
    elif <Py_UCS4>c in "-－−" and (number := signed_end(text, start, length)):
        run = Run(number, PUNCTUATION)
    elif c == 0xB0 and <Py_UCS4>peek(text, end, length) in "CF":  # as ℃ and ℉ are
        run.end += class_at(text, end + 1, length) not in (LETTER, DIGIT)
    elif kind == DOT and start and classes[text[start - 1]] == HAN == class_at(text, end, length):
        pass  # the model says whether it is inside a name
    elif kind == DOT or repeats(c):
        run.acts_as = SYMBOL
        while run.end < length and repeats(c) and same_dash(text[run.end]) == same_dash(c):
            if is_keycap(text, run.end, length):
                break
            run = Run(run.end + 1, PUNCTUATION)
    run.end = marks_end(text, run.end, length)
    return run


cdef inline void widen(const uint16_t* units, Py_ssize_t count, out32 wide) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        wide[i] = units[i]


cdef inline void read_plain(
    Scanner scanner, Py_ssize_t length, uint32_t* wide, uint16_t* symbols, uint8_t* gaps,
    uint8_t* flags, bint* flagged,
) noexcept nogil:
    """`symbols` comes with the text's units."""
    cdef const uint16_t* alphabet = scanner.alphabet
    cdef Py_ssize_t i, k, count = half_vectors(length)
    cdef uint16_t unflagged = <uint16_t>c' ' if scanner.rules else <uint16_t>FIRST_COMMON_HAN
    for k in range(17):
        symbols[length + k] = unflagged
    # In one loop, the compiler would narrow each test by itself.
    sort_units(symbols, count, 0xFF if scanner.rules else COMMON_HAN, <uint16_t*>wide)
    to_bytes(<uint16_t*>wide, count, flags)
    widen(symbols, count, wide)
    memset(flags + count, 0, 16)
    for i in range(0, length, 8):
        for k in range(8):
            symbols[i + k] = alphabet[symbols[i + k]]
    for k in range(PADDING):
        symbols[length + k] = EDGE
    flagged[0] = settle_plain(flags, count, gaps + 1)


cdef avx2_copy read_plain_avx2(
    Scanner scanner, Py_ssize_t length, uint32_t* wide, uint16_t* symbols, uint8_t* gaps,
    uint8_t* flags, bint* flagged,
) noexcept nogil:
    read_plain(scanner, length, wide, symbols, gaps, flags, flagged)


cdef inline void read_astral(Text text, uint32_t* wide, uint16_t* symbols) noexcept nogil:
    cdef const uint32_t* points = <const uint32_t*>text.data
    cdef Py_ssize_t i
    for i in range(text.length):
        if points[i] > 0xFFFF:
            wide[i], symbols[i] = points[i], stand_in(classes[points[i]])


cdef inline Py_ssize_t alphanumerics_start(
    const uint32_t* text, Py_ssize_t i, Py_ssize_t limit
) noexcept nogil:
    while i > limit and is_alphanumeric(narrow(text[i - 1])):
        i -= 1
    return i


cdef inline Py_ssize_t plain_word_end(
    const uint32_t* text, Py_ssize_t start, Py_ssize_t length, uint8_t* gaps
) noexcept nogil:
    """A short cut for letters or digits that nothing could continue: their end, or else 0."""
    cdef Py_ssize_t i = start + 1
    if not is_alphanumeric(narrow(text[start])):
        return 0
    cdef uint8_t kind = classes[text[start]]
    while class_at(text, i, length) == kind:
        gaps[i] = JOIN
        i += 1
    if class_at(text, i, length) == PUNCTUATION and <Py_UCS4>narrow(text[i]) in ".,:'’":
        return i if HAN <= class_at(text, i + 1, length) <= SPACE else 0
    return i if class_at(text, i, length) <= SPACE else 0


cdef inline size_t border_bit(uint16_t han_symbol, uint32_t other) noexcept nogil:
    """The low five bits of a letter are the same in either case and width."""
    return (32 * han_symbol + (other & 31)) % BORDER_BITS


cdef inline uint32_t stretches_around(Py_ssize_t i) noexcept nogil:
    return stretch_of(i - LONGEST_MIXED_WORD) | stretch_of(i)


cdef void even_out_dots(const uint32_t* text, Piece* piece) noexcept nogil:
    """A middle dot is inside a name or stands alone; it neither begins nor ends a word."""
    cdef Py_ssize_t i
    for i in range(piece.length):
        if classes[text[i]] == DOT and piece.cuts[i] != piece.cuts[i + 1]:
            if piece.gaps[i] != JOIN and piece.gaps[i + 1] != JOIN:
                piece.cuts[i] = piece.cuts[i + 1] = 1
                piece.gaps[i] = piece.gaps[i + 1] = CUT


@cython.final
cdef class Scanner:
    def __init__(self, alphabet, Py_ssize_t symbol_count, bint rules, mixed_words=None):
        """`mixed_words` holds the code points of the words that may join letters to Han."""
        self.memory, self.rules = memoryview(alphabet), rules
        self.alphabet = <const uint16_t*>data_of(self.memory, 2)
        cdef Py_ssize_t c, size = len(self.memory)
        cdef uint16_t last = stand_in(PUNCTUATION)
        for c in range(size):
            last = max(last, self.alphabet[c])
        if size != 0x10000 or last >= symbol_count:
            raise ValueError("the alphabet does not fit the model")
        if mixed_words is not None:
            self.note_borders(<const uint32_t*>data_of(mixed_words, 4), len(mixed_words))

    cdef void note_borders(self, const uint32_t* words, Py_ssize_t length) noexcept:
        cdef Py_ssize_t i
        cdef uint32_t han, other
        cdef size_t bit
        for i in range(1, length):
            han, other = words[i - 1], words[i]
            if not is_common_han(han):
                han, other = other, han
            if is_common_han(han) and not is_common_han(other):
                bit = border_bit(self.alphabet[han], other)
                self.borders[bit >> 3] |= 1 << (bit & 7)

    cdef uint32_t mixed_at(self, Py_ssize_t i, uint16_t han, uint32_t other) noexcept nogil:
        """The stretches to search, if some mixed word has these two side by side."""
        cdef size_t bit = border_bit(han, other)
        return stretches_around(i) & -<uint32_t>(self.borders[bit >> 3] >> (bit & 7) & 1)

    cdef void visit(self, Visiting* state, Py_ssize_t i) noexcept nogil:
        """Settle the gaps in and around the run that begins at i."""
        cdef const uint32_t* text = state.text
        cdef uint16_t* symbols = state.symbols
        cdef uint8_t* gaps = state.gaps
        cdef Py_ssize_t end, length = state.length
        cdef uint32_t mixed = 0, c = text[i]
        cdef uint8_t kind = classes[c]
        cdef Run run = state.run
        if kind == PUNCTUATION and self.rules and c != text[i + 1]:
            gaps[i] = gaps[i + 1] = CUT
            state.run = Run(i + 1, PUNCTUATION)
            return
        if symbols[i] == UNKNOWN_HAN and usual_han(c) <= 0xFFFF:  # such as a radical
            symbols[i] = self.alphabet[usual_han(c)]
        cdef uint8_t previous = run.acts_as if i == run.end else classes[text[i - 1]]
        if kind == EXTEND and previous != CONTROL:
            run, gaps[i] = Run(i + 1, previous), JOIN
        elif self.rules and (end := plain_word_end(text, i, length, gaps)):
            run, gaps[i] = Run(end, kind), between[previous][kind]
        else:
            run = next_run(text, i, length, self.rules, &state.tried)
            gaps[i] = between[previous][run.acts_as]
            for end in range(i + 1, run.end):
                (<volatile uint8_t*>gaps)[end] = JOIN  # a call of memset would cost more
        if kind == LETTER and c >= FIRST_BRAHMIC and follows_virama(text, i):
            gaps[i] = JOIN
        cdef uint8_t following = class_at(text, run.end, length)
        gaps[run.end] = between[run.acts_as][following] if following <= DIGIT else CUT
        if run.acts_as == LETTER:
            if previous == HAN:
                mixed |= self.mixed_at(i, symbols[i - 1], c)
            if following == HAN:
                c = self.alphabet[<uint16_t>usual_han(text[run.end])]
                mixed |= self.mixed_at(run.end, c, text[run.end - 1])
        elif run.acts_as == SYMBOL and previous in (HAN, LETTER, DIGIT):
            mixed |= stretches_around(i) if following in (HAN, LETTER, DIGIT) else 0
        elif run.acts_as == HAN and following == LETTER:
            mixed |= self.mixed_at(run.end, symbols[run.end - 1], text[run.end])
        state.found.stretches |= mixed
        state.found.has_dots |= run.acts_as == DOT
        state.run = run

    cdef Findings scan(
        self, Text text, uint32_t* wide, uint16_t* symbols, uint8_t* gaps, uint8_t* spare
    ) noexcept nogil:
        """Write the code points and a 0, the symbols and PADDING, and the gaps.

        Each array has room for the text and PADDING.
        """
        cdef Py_ssize_t i, block, length = text.length
        cdef uint32_t bits
        cdef bint flagged
        cdef Visiting state = Visiting(
            wide, length, symbols, gaps, Run(0, CONTROL), Tried(0, 0), Findings(0, False)
        )
        copy_units(text, symbols)
        if AVX2:
            read_plain_avx2(self, length, wide, symbols, gaps, spare, &flagged)
        else:
            read_plain(self, length, wide, symbols, gaps, spare, &flagged)
        wide[length] = 0
        if text.width == 4:
            read_astral(text, wide, symbols)
        for block in range(0, length if flagged else 0, 32):
            bits = flag_bits(spare + block, BORDER)
            while bits:
                i, bits = block + lowest_bit(bits), bits & bits - 1
                state.found.stretches |= self.mixed_at(
                    i, self.alphabet[max(wide[i], wide[i + 1])], min(wide[i], wide[i + 1])
                )
            bits = flag_bits(spare + block, VISIT)
            while bits:
                i, bits = block + lowest_bit(bits), bits & bits - 1
                if i > state.run.end and is_alphanumeric(narrow(wide[i - 1])):  # which may run on
                    self.visit(&state, alphanumerics_start(wide, i, state.run.end))
                if i >= state.run.end:
                    self.visit(&state, i)
        gaps[0] = gaps[length] = CUT
        return state.found
