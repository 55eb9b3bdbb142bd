import gc
import os
import pickle
import random
import subprocess
import sys
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy import awkward_text, toy_corpus

import fastcws

SEGMENTER = fastcws.Segmenter()


@pytest.mark.parametrize(
    "expected",
    [
        "我们 明天 去 图书馆 学习 。",
        "他 研究 生命 的 起源",
        "臺灣 的 經濟 發展 得 很 快",
        "记者 赵雨桐 报道",
        "這 家 餐廳 的 服务 很 好",
    ],
)
def test_the_bundled_model(expected):
    assert SEGMENTER.with_grain("fine").segment(expected.replace(" ", "")) == expected.split()


@given(st.lists(awkward_text, max_size=5))
def test_every_output_form_agrees(texts):
    lists = [fastcws.segment(text) for text in texts]
    assert fastcws.segment_batch(iter(texts)) == lists
    ends, starts = SEGMENTER.offsets_batch(texts)
    assert len(starts) == len(texts) + 1
    for i, (text, words) in enumerate(zip(texts, lists, strict=True)):
        assert ends[starts[i] : starts[i + 1]].tolist() == list(accumulate(map(len, words)))
        assert [word for word, _, _ in fastcws.tokenize(text)] == words
        found = fastcws.segment_for_search(text)
        assert [word for word, _, _ in fastcws.tokenize(text, search=True)] == found
        data = text.encode("utf-8", "surrogatepass")
        for search in False, True:
            for word, start, end in fastcws.tokenize(text, search=search):
                assert text[start:end] == word
            for word, start, end in fastcws.tokenize(text, search=search, unit="byte"):
                assert data[start:end] == word.encode("utf-8", "surrogatepass")


@pytest.mark.parametrize("threads", [1, 3, None])
def test_a_batch_of_many_chunks(threads):
    texts = ["".join(words) * (i % 7) for i, words in enumerate(toy_corpus(6000))]
    expected = [fastcws.segment(text) for text in texts]
    assert fastcws.segment_batch(texts, threads) == expected
    ends, starts = SEGMENTER.offsets_batch(texts, threads)
    assert starts.tolist() == [0, *accumulate(map(len, expected))]
    assert ends.tolist() == [end for words in expected for end in accumulate(map(len, words))]


@pytest.mark.parametrize(
    "options", [{}, {"crossed": True}, {"templates": "source"}, {"algorithm": "unstructured"}]
)
def test_texts_in_a_batch_do_not_sway_each_other(options):
    """Nonsense has close calls. A word of letters and Han takes a text out of its group."""
    rng, corpus = random.Random(0), [*toy_corpus(100), ["卡拉OK", "好"]]
    segmenter = fastcws.train(corpus, prune=0, **options)
    parts = [*"".join(map("".join, corpus[:9])), " ", "1", "卡拉OK"]
    lengths = rng.choices([0, 1, 2, 3, 5, 9, 50, 1021, 1025], [*[30] * 7, 1, 1], k=3000)
    texts = ["".join(rng.choices(parts, k=length)) for length in lengths] + [""] * 999
    assert segmenter.segment_batch(texts) == [segmenter.segment(text) for text in texts]


def test_a_long_text_is_cut_like_its_sentences(toy_model):
    corpus = toy_corpus(3000)
    words = [word for sentence in corpus for word in sentence]
    segmenter = toy_model.with_words(["问题。他"])
    assert toy_model.segment("".join(words)) == words
    assert segmenter.segment("问题。他" * 5000) == ["问题。他"] * 5000


@pytest.mark.parametrize("value", [None, b"abc", 3, ["字"]])
def test_other_types_are_refused(value):
    for function in fastcws.segment, fastcws.tokenize, fastcws.segment_for_search:
        with pytest.raises(TypeError, match=f"must be a str, not {type(value).__name__}"):
            function(value)
    for function in fastcws.segment_batch, SEGMENTER.offsets_batch:
        with pytest.raises(TypeError, match="position 40000"):
            function(["一个句子"] * 40_000 + [value])


def test_mistaken_arguments():
    with pytest.raises(TypeError, match="not one string"):
        fastcws.segment_batch("一个句子")
    with pytest.raises(ValueError, match="threads"):
        fastcws.segment_batch([], threads=0)
    with pytest.raises(ValueError, match="unit"):
        fastcws.tokenize("字", unit="word")
    with pytest.raises(ValueError, match="only a neural model has a beam"):
        fastcws.Segmenter(beam=2)


def test_a_method_can_be_sent_to_another_process():
    method = pickle.loads(pickle.dumps(SEGMENTER.with_words(["云栖竹径"]).segment))
    assert method(text="去云栖竹径") == ["去", "云栖竹径"]


def test_a_str_subclass_gives_plain_strings():
    class Marked(str):
        pass

    assert [type(word) for word in fastcws.segment(Marked("abc"))] == [str]


def test_segmenting_imports_nothing_heavy():
    program = (
        "import sys, fastcws; fastcws.segment('你好');"
        "print(*{'numpy', 'typing', 'pathlib', 're', 'json', 'collections'} & set(sys.modules))"
    )
    path = {"PYTHONPATH": os.path.dirname(fastcws.__path__[0])}
    assert not subprocess.check_output(
        [sys.executable, "-Sc", program], env=os.environ | path
    ).strip()


@pytest.mark.parametrize("name", fastcws.__all__)
def test_no_module_hides_a_public_name(name):
    assert fastcws.keywords("") == [] and fastcws.nbest("", 1)
    assert callable(pickle.loads(pickle.dumps(getattr(fastcws, name))))


@pytest.mark.parametrize("batch", [fastcws.segment_batch, fastcws.tag_batch])
def test_a_batch_leaves_the_collector_as_it_was(batch):
    for switch, enabled in (gc.disable, False), (gc.enable, True):
        switch()
        batch(["一个句子"] * 1000)
        assert gc.isenabled() == enabled
