"""Keywords and jieba's interface to tags and keywords, beside jieba and rjieba."""

import jieba.analyse
import pytest
import rjieba
from keyword_accuracy import read_abstracts
from test_calls import each

import fastcws
from fastcws.jieba import analyse, lcut, posseg

KEYWORDS = {
    "jieba extract_tags": each(jieba.analyse.extract_tags),
    "keywords": each(fastcws.keywords),
    "keywords_batch, two threads": lambda texts: fastcws.keywords_batch(texts, threads=2),
    "fastcws.jieba extract_tags": each(analyse.extract_tags),
}
TEXTRANK = {"jieba": each(jieba.analyse.textrank), "fastcws.jieba": each(analyse.textrank)}
TAGS = {"rjieba.tag": each(rjieba.tag), "fastcws.jieba.posseg.lcut": each(posseg.lcut)}
ALL_WORDS = {
    "rjieba.cut_all": each(rjieba.cut_all),
    "fastcws.jieba.lcut": each(lambda text: lcut(text, cut_all=True)),
}


@pytest.fixture(scope="session")
def abstracts(data):
    return [text for text, _ in read_abstracts(data / "research" / "keywords-test.jsonl")]


@pytest.mark.parametrize("kind", ["abstracts", "lines", "one long text"])
def test_keywords(race, abstracts, lines, kind):
    texts = {"abstracts": abstracts, "lines": lines[:4000]}.get(kind, ["".join(lines[:4000])])
    race(f"keywords, {kind}", KEYWORDS, texts)


def test_textrank(race, abstracts):
    race("textrank", TEXTRANK, abstracts[:200])


@pytest.mark.parametrize("size", [8, 50, 1000])
def test_posseg(race, pieces, size):
    race(f"posseg: {size} characters", TAGS, pieces(size))


@pytest.mark.parametrize("size", [8, 50, 1000])
def test_cut_all(race, pieces, size):
    race(f"cut_all: {size} characters", ALL_WORDS, pieces(size))
