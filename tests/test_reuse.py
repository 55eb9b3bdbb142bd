"""Strings and tuples are cached, and written again once dropped. No caller may notice."""

import ctypes
import random
import sys
from collections import Counter
from itertools import pairwise

import pytest

import fastcws
from fastcws._kernels._engine import drop_workspaces
from fastcws._kernels._strings import cut_at

ALPHABETS = ["abcdefgh\0", "abéÿ", "天地玄黄宇宙洪荒日月盈昃", "a天é\0\ufffe\uffff\ud800😀"]


def random_lists(count):
    """Pairs of the kernel's words, and the same by slicing. They are far more than it caches."""
    rng = random.Random(0)
    for _ in range(count):
        alphabet = "".join(rng.sample(ALPHABETS, rng.randint(1, 2)))
        size = rng.choice([1, 9, 40, 1500])
        text = "".join(rng.choices(alphabet, k=size))
        cuts = bytes(rng.random() < 0.3 for _ in text)
        edges = [0, *(i for i in range(1, size) if cuts[i]), size]
        yield cut_at(text, cuts), [text[start:end] for start, end in pairwise(edges)]


def as_utf8(word):
    """As C extensions read it, which leaves a copy in the string."""
    read = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)
    return read(("PyUnicode_AsUTF8", ctypes.pythonapi))(word)


def test_cached_words_are_never_mistaken_for_each_other():
    rng, alike = random.Random(0), "a\0\uffff\U0001ffff中\U00014e2d"
    for _ in range(300):
        words = ["".join(rng.choices(alike[: rng.randint(1, 6)], k=rng.randint(1, 6))), "国"]
        segmenter = fastcws.Segmenter(words=words, force_words=True, rules=False)
        assert segmenter.segment("".join(words * 2)) == words * 2
        assert segmenter.segment(words[0]) == words[:1]


def test_a_word_is_released_by_its_lists_and_then_by_the_cache():
    drop_workspaces()
    word, fresh = fastcws.segment("图书馆")[0], "".join(["图书", "馆"])
    assert fastcws.segment("图书馆，" * 500)[::2] == [word] * 500
    assert sys.getrefcount(word) == sys.getrefcount(fresh) + 1
    drop_workspaces()
    assert sys.getrefcount(word) == sys.getrefcount(fresh)


def test_tokens_that_are_kept_never_change():
    kept = fastcws.tokenize("他在图书馆看书")[::2]
    copies, hashes = [list(token) for token in kept], list(map(hash, kept))
    for i in range(3000):
        for token in fastcws.tokenize(f"第{i}个句子"):
            assert hash(token) == hash(tuple(list(token)))  # noqa: C414
    assert [list(token) for token in kept] == copies
    assert list(map(hash, kept)) == hashes


@pytest.mark.parametrize("use", [hash, str.isascii, str.upper, lambda w: id(sys.intern(w))])
def test_what_was_done_with_a_dropped_word_leaves_no_trace(use):
    for words, expected in random_lists(300):
        assert words == expected
        assert list(map(use, words)) == list(map(use, expected))


def test_an_extension_reads_the_present_word():
    for words, expected in random_lists(150):
        for word, same in zip(words, expected, strict=True):
            if "\ud800" not in word:
                assert as_utf8(word) == same.encode().split(b"\0")[0]


def test_words_that_are_kept_never_change():
    kept, counts = ([], []), (Counter(), Counter())
    for lists in random_lists(300):
        for words, keep, count in zip(lists, kept, counts, strict=True):
            keep += words[::7]
            count.update(words[1::7])
    assert kept[0] == kept[1]
    assert counts[0] == counts[1]


def test_offsets_beyond_those_that_are_kept():
    for _ in range(3):
        assert fastcws.tokenize("好，" * 1500) == [("好，"[i % 2], i, i + 1) for i in range(3000)]
