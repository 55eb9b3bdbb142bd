from collections import Counter

import numpy as np
import pytest

from fastcws._kernels import _features
from fastcws._kernels._decoder import PADDING
from fastcws._kernels._extraction import count_ngrams, extract_rows
from fastcws._kernels._ngrams import Ngrams
from fastcws.corpora.corpus import code_points
from fastcws.training.alphabet import STAND_INS, count_characters, extend, spell, symbol_count
from fastcws.training.lexicon import add_words
from fastcws.training.ngrams import NgramTrie

SYMBOLS = 40
KINDS_ROWS, BEGINNING_ROWS, ENDING_ROWS = 4, 2052, 3076


def random_table(rng, largest_symbol):
    """A packed trie, and the same as a dict from n-grams to (row, class)."""
    entries = {}
    for row in range(1, 600):
        ngram = tuple(rng.integers(0, largest_symbol, rng.integers(2, 9)).tolist())
        if 0 not in ngram or len(ngram) <= 3:
            entries[ngram] = row, 0 if 0 in ngram else int(rng.integers(0, 161))
    vocabulary = NgramTrie(SYMBOLS)
    ends = np.cumsum([len(ngram) for ngram in entries], dtype=np.int64)
    symbols = np.concatenate(list(entries)).astype(np.uint16)
    nodes = vocabulary.add_spans(symbols, np.append(0, ends[:-1]), ends)
    wanted = np.isin(np.arange(len(vocabulary)), nodes)
    table, slots = vocabulary.pack(wanted, rng.integers(0, 99, len(vocabulary)))
    table.nodes["value"][slots[nodes]] = [row << 8 | kind for row, kind in entries.values()]
    return table, entries, dict(zip(entries, slots[nodes], strict=True))


def naive_rows(c, i, entries, kinds):
    def row(*ngram):
        return entries.get(ngram, (0, 0))[0]

    def longest_word(spans):
        found = [(b - a, entries.get(tuple(c[a:b]), (0, 0))[1]) for a, b in spans if a >= 0]
        length, kind = max((word for word in found if word[1]), default=(2, 0))
        return 256 * (min(length, 5) - 2) + kind

    kind_trigram = 64 * kinds[c[i - 1]] + 8 * kinds[c[i]] + kinds[c[i + 1]]
    return [
        _features.FIRST_SYMBOL_ROW + c[i],
        row(c[i], c[i + 1]),
        KINDS_ROWS + 4 * kind_trigram + 2 * (c[i] == c[i + 1]) + (c[i] == c[i + 2]),
        BEGINNING_ROWS + longest_word((i, i + n) for n in range(2, 9)),
        ENDING_ROWS + longest_word((i + 2 - n, i + 2) for n in range(2, 9)),
        row(c[i], c[i + 1], c[i + 2]),
        row(c[i], 0, c[i + 2]),
    ]


@pytest.mark.parametrize("largest_symbol", [3, 5, SYMBOLS])
def test_features_equal_their_definition(largest_symbol):
    rng = np.random.default_rng(largest_symbol)
    table, entries, _ = random_table(rng, largest_symbol)
    kinds = [0, *rng.integers(0, 8, SYMBOLS - 1).tolist()]
    ngrams = Ngrams(table.memory, SYMBOLS)
    for length in *range(1, 70), 500:
        c = [0, 0, *rng.integers(0, largest_symbol, length).tolist(), *[0] * PADDING]
        rows = np.zeros((len(c), _features.ALL_COLUMNS), np.uint32)
        extract_rows(ngrams, np.uint8(kinds), np.uint16(c), *np.int64([[2], [length + 2]]), rows)
        expected = [naive_rows(c, i, entries, kinds) for i in range(1, length + 3)]
        assert (rows[1 : length + 3] / 16).tolist() == expected


def test_counting_equals_a_counter():
    rng = np.random.default_rng(1)
    table, entries, slots = random_table(rng, 4)
    c, counts = rng.integers(0, 4, 400).tolist(), np.zeros(len(table.nodes), np.int32)
    count_ngrams(Ngrams(table.memory, SYMBOLS), np.uint16(c), counts)
    expected = Counter(tuple(c[i : i + n]) for n in range(2, 9) for i in range(len(c) - n + 1))
    assert [counts[slots[ngram]] for ngram in entries] == [expected[ngram] for ngram in entries]


def test_a_packed_table_unpacks_to_the_same_ngrams():
    table, entries, _ = random_table(np.random.default_rng(2), SYMBOLS)
    vocabulary = NgramTrie(SYMBOLS + 3)
    values = dict(zip(*vocabulary.add_table(table), strict=True))
    for ngram, (row, kind) in entries.items():
        (node,) = vocabulary.add_ngrams(*np.uint16(ngram)[:, None])
        assert values[node] == row << 8 | kind


def test_only_a_words_own_letters_keep_it_out_of_the_lexicon():
    words = ["ATM", "A股", "卡拉OK", "BB机", "DNA链", "中国"]
    alphabet = extend(STAND_INS, count_characters(code_points("".join(words))), {})
    _, usable = add_words(NgramTrie(symbol_count(alphabet)), *spell(alphabet, words))
    assert usable.tolist() == [False, True, True, True, False, True]
