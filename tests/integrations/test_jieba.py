import inspect
import io
import math
import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import jieba as real_jieba
import pytest

import fastcws
from fastcws import jieba, userwords
from fastcws._kernels._search import is_known

TEXT = "小明硕士毕业于中国科学院计算所，  后在日本京都大学深造\r\n"
FARM = "我们种了青禾二号和白露三号。"
COARSE = fastcws.Segmenter(grain="coarse")
FUNCTIONS = """cut cut_for_search tokenize load_userdict add_word del_word suggest_freq
    set_dictionary initialize setLogLevel enable_parallel disable_parallel enable_paddle
    get_FREQ strdecode""".split()


@pytest.fixture
def tokenizer():
    return jieba.Tokenizer()


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    """jieba itself, with a dictionary that loads at once."""
    folder = tmp_path_factory.mktemp("jieba")
    words = ["我们", "喜欢", "北京", "大学", "北京大学"]
    (folder / "dict.txt").write_text("".join(f"{word} 9\n" for word in words), "utf-8")
    tokenizer = real_jieba.Tokenizer(str(folder / "dict.txt"))
    tokenizer.tmp_dir = str(folder)
    return tokenizer


def parameters(function):
    return [(p.name, p.default, p.kind) for p in inspect.signature(function).parameters.values()]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_signatures_are_jiebas(name):
    assert parameters(getattr(jieba, name)) == parameters(getattr(real_jieba, name))


def test_list_forms_take_the_same_arguments():
    assert parameters(jieba.lcut) == parameters(jieba.cut)
    assert parameters(jieba.lcut_for_search) == parameters(jieba.cut_for_search)


@pytest.mark.parametrize("text", ["", "我们喜欢  Python\t3.5，\r\n\n\u3000北京"])
@pytest.mark.parametrize("name", ["cut", "lcut", "cut_for_search", "lcut_for_search", "tokenize"])
def test_types_and_whitespace_are_jiebas(real, name, text):
    ours, theirs = getattr(jieba, name)(text), getattr(real, name)(text)
    assert type(ours) is type(theirs)
    assert list(ours) == list(theirs)


def test_the_words_are_those_of_the_coarse_grain():
    assert jieba.lcut(TEXT) == jieba.lcut(TEXT.encode(), HMM=False) == COARSE.segment(TEXT)
    assert jieba.lcut_for_search(TEXT.encode()) == COARSE.segment_for_search(TEXT)
    assert list(jieba.tokenize(TEXT, "search")) == COARSE.tokenize(TEXT, search=True)


def test_bad_text_is_refused():
    with pytest.raises(ValueError, match="must be UTF-8"):
        jieba.lcut(TEXT.encode("gbk"))
    with pytest.raises(TypeError, match="not float"):
        jieba.lcut(math.nan)
    with pytest.raises(ValueError, match="not bytes"):
        list(jieba.tokenize(b"abc"))


def test_cut_all_lists_overlapping_words_in_jiebas_order(real, tokenizer):
    tokenizer.add_word("北京大学")
    text = "我们喜欢北京大学吗？"
    ours, theirs = tokenizer.lcut(text, cut_all=True), real.lcut(text, cut_all=True)
    assert [word for word in ours if word in theirs] == theirs  # the model knows more words
    tokenizer.del_word("大学")
    assert "大学" not in tokenizer.lcut(text, cut_all=True)
    assert tokenizer.lcut("", cut_all=True) == []


def test_cut_all_drops_a_character_only_if_a_word_covers_it(tokenizer):
    tokenizer.add_word("和服")
    assert tokenizer.lcut("商品和服务", cut_all=True) == ["商品", "和服", "服务"]


def test_cut_all_is_the_same_in_every_window_of_a_long_text(tokenizer):
    """Here a window may end before 了, which a word from the window before covers."""
    for lead in "", "，", "，；":
        words = tokenizer.lcut(lead + "成为了" * 4000, cut_all=True)
        assert words == [*lead, *["成为", "为了"] * 4000]


def test_cut_all_follows_its_definition(tokenizer):
    tokenizer.add_word("士毕")
    segmenter, text = tokenizer.segmenter, TEXT + FARM + "今天的天气很好吗"
    chosen = {(start, end) for _, start, end in segmenter.tokenize(text)}
    spans = chosen | {
        (start, end)
        for start, end in combinations(range(len(text) + 1), 2)
        if is_known(segmenter.engine, segmenter.model.ngrams, text[start:end])
        if text[start:end] in tokenizer.FREQ or any(a <= start and end <= b for a, b in chosen)
    }
    covered = {i for start, end in spans if end - start > 1 for i in range(start, end)}
    expected = [text[a:b] for a, b in sorted(spans) if b - a > 1 or a not in covered]
    assert tokenizer.lcut(text, cut_all=True) == expected
    assert {"士毕", "科学", "吗"} <= set(expected)


def test_words_come_and_go_in_one_tokenizer_only(tokenizer):
    tokenizer.add_word("青禾二号".encode(), "10", "nz")
    tokenizer.add_word("")
    assert "青禾二号" in tokenizer.lcut(FARM)
    assert "青禾二号" not in jieba.lcut(FARM)
    tokenizer.del_word("我们")
    assert tokenizer.lcut(FARM)[:2] == ["我", "们"]
    tokenizer.add_word("我们")
    assert tokenizer.lcut(FARM)[0] == "我们"


def test_suggest_freq_changes_words_only_if_tuned(tokenizer):
    assert (tokenizer.suggest_freq("青禾二号"), tokenizer.suggest_freq(("我", "们"))) == (1, 0)
    assert tokenizer.lcut(FARM) == COARSE.segment(FARM)
    tokenizer.suggest_freq("青禾二号", True)
    tokenizer.suggest_freq(("我", "们"), tune=True)
    assert {"我", "们", "青禾二号"} <= set(tokenizer.lcut(FARM))


@pytest.mark.parametrize("form", ["str", "path", "text", "binary", "lines"])
def test_load_userdict(tokenizer, tmp_path, form):
    content = "\ufeff青禾二号 3 nz\r\n\r\n白露三号\r\n我们 => 我 们"
    path = tmp_path / "user.txt"
    path.write_bytes(content.encode())
    sources = {
        "str": str(path),
        "path": path,
        "text": io.StringIO(content),
        "binary": io.BytesIO(content.encode()),
        "lines": content.splitlines(),
    }
    tokenizer.load_userdict(sources[form])
    assert {"青禾二号", "白露三号", "们"} <= set(tokenizer.lcut(FARM))


def test_a_bad_dictionary_changes_nothing(tokenizer, tmp_path):
    tokenizer.add_word("青禾二号")
    before = tokenizer.lcut(FARM)
    with pytest.raises(ValueError, match="line 2"):
        tokenizer.load_userdict(["白露三号", "坏词 -3"])
    with pytest.raises(FileNotFoundError):
        tokenizer.set_dictionary(tmp_path / "missing.txt")
    assert tokenizer.lcut(FARM) == before


def test_set_dictionary_drops_added_words_and_initialize_keeps_them(tokenizer, tmp_path):
    path = tmp_path / "dict.txt"
    path.write_text("白露三号 5 nz\n", "utf-8")
    tokenizer.add_word("青禾二号")
    tokenizer.set_dictionary(path)
    assert tokenizer.lcut(FARM) == jieba.Tokenizer(path).lcut(FARM)
    assert {"青禾二号", "白露三号"} & set(tokenizer.lcut(FARM)) == {"白露三号"}
    tokenizer.add_word("青禾二号")
    tokenizer.initialize()
    tokenizer.initialize(path)
    assert "青禾二号" in tokenizer.lcut(FARM)


def test_another_model(model_path):
    assert jieba.Tokenizer(model=model_path).lcut(FARM) == fastcws.Segmenter(model_path).segment(
        FARM
    )


def made_up_words(count):
    return [f"青{chr(0x4E00 + i // 500)}{chr(0x5E00 + i % 500)}号" for i in range(count)]


def test_adding_words_between_cuts_indexes_n_log_n_of_them(tokenizer, monkeypatch):
    sizes, index = [], userwords.Dictionary

    def counted(entries, *rest):
        sizes.append(len(entries))
        return index(entries, *rest)

    monkeypatch.setattr(userwords, "Dictionary", counted)
    words = made_up_words(100_000)
    for word in words:
        tokenizer.add_word(word)
        assert tokenizer.lcut(word) == [word]
    assert len(words) < sum(sizes) / sizes[0] < 3 * len(words) * math.log2(len(words))


def test_threads_lose_no_word(tokenizer):
    words = made_up_words(4000)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(tokenizer.add_word, words))
    assert tokenizer.lcut(" ".join(words))[::2] == words


def test_a_bound_method_pickles_with_its_words(tokenizer):
    tokenizer.add_word("青禾二号")
    assert "青禾二号" in pickle.loads(pickle.dumps(tokenizer.lcut))(FARM)


def test_an_open_file_keeps_the_order_of_its_entries(tmp_path):
    path = tmp_path / "user.txt"
    path.write_text("青禾二号 => 青禾 二号\n青禾二号\n白露三号\n白露三号 => 白露 三号\n", "utf-8")
    with path.open("rb") as file:
        for source in path, file, path.read_text("utf-8").splitlines(keepends=True):
            tokenizer = jieba.Tokenizer()
            tokenizer.load_userdict(source)
            assert {"青禾二号", "白露", "三号"} <= set(tokenizer.lcut(FARM))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_during_load_userdict_can_add_words(tokenizer):
    reading, forked = threading.Event(), threading.Event()

    class SlowFile(io.StringIO):
        def read(self, *size):
            reading.set()
            forked.wait()
            return super().read(*size)

    loader = threading.Thread(target=tokenizer.load_userdict, args=[SlowFile("白露三号")])
    loader.start()
    reading.wait()
    if (child := os.fork()) == 0:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(20)
        tokenizer.add_word("青禾二号")
        os._exit("青禾二号" not in tokenizer.lcut(FARM))
    forked.set()
    loader.join()
    assert os.waitpid(child, 0)[1] == 0
    assert "白露三号" in tokenizer.lcut(FARM)


def test_without_hmm_a_main_dictionary_gives_only_its_own_words(tmp_path):
    path = tmp_path / "dict.txt"
    path.write_text("我们 90\n图书 50\n书馆 2\n北京 70\n", "utf-8")
    tokenizer, text = jieba.Tokenizer(path), "我们喜欢北京图书馆的iPhone"
    words = ["我们", "喜", "欢", "北京", "图书", "馆", "的", "iPhone"]
    assert tokenizer.lcut(text, HMM=False) == list(tokenizer.cut(text, HMM=False)) == words
    assert [text[start:end] for _, start, end in tokenizer.tokenize(text, HMM=False)] == words
    assert "喜欢" in tokenizer.lcut(text)


def test_the_ways_that_programs_quieten_jieba():
    jieba.setLogLevel(jieba.logging.INFO)
    assert jieba.default_logger is real_jieba.default_logger
    assert jieba.dt.initialized
    assert not hasattr(jieba, "get_DAG")
