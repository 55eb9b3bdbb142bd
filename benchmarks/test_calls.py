"""Each interface that is called from Python, beside its counterpart in rjieba."""

import random
from collections import Counter, deque
from functools import cache, partial
from itertools import chain
from statistics import fmean

import pytest
import rjieba
from accuracy import JIEBA_DICTIONARY, Data, six_scores
from peers import PEERS
from portable import Portable

import fastcws
import fastcws.jieba
from fastcws._kernels._engine import drop_workspaces
from fastcws.userwords import read_entries

BUNDLED = fastcws.Segmenter()


def each(function):
    return lambda texts: deque(map(function, texts), 0)


@cache
def some_words():
    """10,000 of jieba's words, whatever their frequency."""
    words = [word for word, _, _ in read_entries(dictionary=JIEBA_DICTIONARY)]
    return random.Random(0).sample(words, 10_000)


@cache
def domain_words(data):
    """10,000 of THUOCL's terms."""
    words = [word for word, _, _ in read_entries(dictionary=data / "lexicons" / "thuocl.tsv")]
    return random.Random(0).sample(words, 10_000)


@cache
def rjieba_with_words():
    tokenizer = rjieba.Jieba()
    for word in some_words():
        tokenizer.add_word(word, None, None)
    return tokenizer


SHAPES = [(8, "simplified"), (50, "simplified"), (1000, "simplified")]
SHAPES += [(50, "traditional"), (50, "mixed")]
every_shape = pytest.mark.parametrize(("size", "script"), SHAPES)

GROUPS = {
    "lists kept": {
        "rjieba.cut": lambda texts: list(map(rjieba.cut, texts)),
        "segment_batch": partial(BUNDLED.segment_batch, threads=1),
        "segment_batch, two threads": partial(BUNDLED.segment_batch, threads=2),
    },
    "joined by spaces": {
        "rjieba.cut": each(lambda text: " ".join(rjieba.cut(text))),
        "fastcws.jieba.lcut": each(lambda text: " ".join(fastcws.jieba.lcut(text))),
        "fastcws.jieba.cut": each(lambda text: " ".join(fastcws.jieba.cut(text))),
    },
    "counted": {
        "rjieba.cut": lambda texts: Counter(chain.from_iterable(map(rjieba.cut, texts))),
        "segment": lambda texts: Counter(chain.from_iterable(map(fastcws.segment, texts))),
    },
    "tokens": {"rjieba.tokenize": each(rjieba.tokenize), "tokenize": each(fastcws.tokenize)},
    "search": {
        "rjieba.cut_for_search": each(rjieba.cut_for_search),
        "segment_for_search": each(fastcws.segment_for_search),
    },
}


@every_shape
def test_words(race, pieces, size, script):
    texts = pieces(size, script)
    with Portable(texts) as portable:
        functions = {
            "rjieba.cut": each(rjieba.cut),
            "segment": each(fastcws.segment),
            "segment, fine": each(BUNDLED.with_grain("fine").segment),
            "segment, coarse": each(BUNDLED.with_grain("coarse").segment),
            "segment, portable": lambda _: portable.run(),
            "fastcws.jieba.lcut": each(fastcws.jieba.lcut),
            "offsets_batch, no strings": partial(BUNDLED.offsets_batch, threads=1),
            "offsets_batch, no strings, two threads": partial(BUNDLED.offsets_batch, threads=2),
        }
        race(
            f"words: {size} characters, {script}",
            functions,
            texts,
            setup=lambda: (drop_workspaces(), portable.reset()),
        )


@every_shape
@pytest.mark.parametrize("group", GROUPS)
def test_other_forms(race, pieces, group, size, script):
    race(f"{group}: {size} characters, {script}", GROUPS[group], pieces(size, script))


@every_shape
def test_user_words(race, pieces, data, size, script):
    functions = {
        "rjieba.cut, with the random 10,000": rjieba_with_words().cut,
        "none": BUNDLED.segment,
        "10,000 terms": BUNDLED.with_words(domain_words(data)).segment,
        "a random 10,000": BUNDLED.with_words(some_words()).segment,
        "all of jieba's": BUNDLED.with_words(dictionary=JIEBA_DICTIONARY).segment,
    }
    functions = {name: each(function) for name, function in functions.items()}
    race(f"user words: {size} characters, {script}", functions, pieces(size, script))


@pytest.mark.parametrize("size", [8, 50, 1000])
def test_nbest(race, pieces, size):
    functions = {"jieba.lcut": each(PEERS["jieba"]()), "nbest": each(partial(fastcws.nbest, k=5))}
    race(f"five best: {size} characters", functions, pieces(size)[: 100_000 // size], rounds=3)


def test_peers(race, lines, data):
    cuts, notes = {name: load() for name, load in PEERS.items()}, {}
    for name, cut in cuts.items():
        f1, crossing = map(fmean, zip(*six_scores(Data(data), cut), strict=True))
        notes[name] = {"f1": round(f1, 2), "crossing": round(crossing, 2)}
    functions = {name: each(cut) for name, cut in cuts.items()}
    race("peers", functions, lines, rounds=3, notes=notes)


def test_the_neural_model(race, lines, pytestconfig):
    path = pytestconfig.getoption("neural_model") or pytest.skip("needs --neural-model")
    segmenter = fastcws.Segmenter(path, beam=4)
    functions = {
        "jieba.lcut": each(PEERS["jieba"]()),
        "segment_batch": partial(segmenter.segment_batch, threads=1),
        "segment": each(segmenter.segment),
    }
    race("neural", functions, lines[:4000], rounds=3)


@pytest.mark.parametrize("name", ["evaluate", "fine-tuning", "one more word"])
def test_other_calls(measure, data, name):
    corpora, big = Data(data), BUNDLED.with_words(dictionary=JIEBA_DICTIONARY)
    function = {
        "evaluate": partial(fastcws.evaluate, BUNDLED, corpora["pku-test"]),
        "fine-tuning": partial(fastcws.train, corpora.lines("zx-train")[:500], base=BUNDLED),
        "one more word": partial(big.with_words, ["云栖竹径"]),
    }[name]
    measure(name, name, function, rounds=3)
