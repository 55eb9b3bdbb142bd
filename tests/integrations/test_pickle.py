import multiprocessing
import pickle
import shutil
from concurrent.futures import ProcessPoolExecutor

import pytest

import fastcws

TEXTS = ["今天天气很好。", "我们种了青禾二号。", "商品和服务", "见 https://example.com/a?b=1", ""]


@pytest.fixture(scope="module")
def pool():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        yield pool


@pytest.mark.parametrize(
    "options",
    [
        {"words": ["青禾二号", ("我们", 0)]},
        {"splits": [["今", "天"]]},
        {"words": ["和服"], "force_words": True},
        {"rules": False},
    ],
)
def test_the_bundled_model_travels_by_name_with_its_options(pool, options):
    segmenter = fastcws.Segmenter(**options)
    assert len(pickle.dumps(segmenter.segment)) < 300
    words = list(pool.map(segmenter.segment, TEXTS))
    assert words == segmenter.segment_batch(TEXTS) != fastcws.segment_batch(TEXTS)


def test_later_words_still_hide_earlier_ones(pool):
    earlier = fastcws.Segmenter(words=["青禾二号", *map(str, range(100))])
    later = earlier.with_words([("青禾二号", 0)])
    assert "青禾二号" in pool.submit(earlier.segment, TEXTS[1]).result()
    assert "青禾二号" not in pool.submit(later.segment, TEXTS[1]).result()


def test_another_model_travels_without_its_files(pool, model_path, tmp_path):
    model, dictionary = tmp_path / "my.model", tmp_path / "user.txt"
    shutil.copy(model_path, model)
    dictionary.write_text("青禾二号\n", "utf-8")
    segmenter = fastcws.Segmenter(model, dictionary=dictionary, force_words=True)
    model.unlink()
    dictionary.unlink()
    words = pool.submit(segmenter.segment_batch, TEXTS).result()
    assert words == segmenter.segment_batch(TEXTS)
    assert "今天天气" in words[0] and "青禾二号" in words[1]


def test_module_functions_travel(pool):
    assert list(pool.map(fastcws.tokenize, TEXTS)) == list(map(fastcws.tokenize, TEXTS))
