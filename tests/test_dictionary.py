import pickle
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastcws
from fastcws import Segmenter
from fastcws.model import GRAINS
from fastcws.userwords import read_entries


@pytest.mark.parametrize(
    "word",
    [
        "云栖竹径",
        "Golden Gate",
        "[偷笑]",
        "R&D部",
        "A/B测试",
        "一慢，二看",
        "𠮷野家",
        "Ⅲ型胶原",
        "#话题#",
    ],
)
def test_a_user_word_comes_out_whole(word):
    assert word in Segmenter(words=[word]).segment(f"他们都在讨论{word}的事情")


def test_the_longest_nested_match_wins():
    segmenter = Segmenter(words=["星河", "花园", "星河湾花园", "星河湾花园二期工程"])
    assert "星河湾花园" in segmenter.segment("他住在星河湾花园二楼")


@pytest.mark.parametrize("force", [False, True])
@pytest.mark.parametrize(
    ("word", "token"), [("art", "party"), ("20", "3204"), ("👩", "👩‍🔬"), ("e", "e\u0301")]
)
def test_no_match_cuts_a_run_or_a_grapheme(word, token, force):
    assert token in Segmenter(words=[word], force_words=force).segment(f"这是{token}吗")


@pytest.mark.parametrize(
    ("word", "text", "kept"),
    [
        ("和服", "提高质量和服务水平", "服务"),
        ("茶", "买了两杯奶茶", "奶茶"),
        ("海口", "他有上海口音", "上海"),
    ],
)
def test_a_chance_match_is_refused_unless_forced(word, text, kept):
    assert kept in Segmenter(words=[word]).segment(text)
    assert word in Segmenter(words=[word], force_words=True).segment(text)


@pytest.mark.parametrize("parts", [["图书", "馆"], ["毕业", "生"], ["莫名", "其妙"]])
def test_an_edge_between_two_user_words_stands(parts):
    text = f"这是{''.join(parts)}的"
    assert "".join(parts) in fastcws.segment(text)
    assert Segmenter(words=parts).segment(text)[-3:-1] == parts


def test_single_characters_do_not_shatter_a_name():
    assert "刘德华" in Segmenter(words=list("刘德华")).segment("刘德华来了")


@pytest.mark.parametrize(
    ("word", "token"),
    [
        ("5g云盒", "5G云盒"),
        ("安装手册V3", "安装手册Ｖ３"),
        ("云雾乌龙酥", "雲霧烏龍酥"),
        ("雲霧烏龍酥", "云雾乌龙酥"),
        ("青山工坊", "⻘⼭⼯坊"),
        ("Red\u3000Oak", "red\xa0oak"),
    ],
)
def test_a_word_matches_in_any_case_width_or_script_and_keeps_the_texts(word, token):
    assert token in Segmenter(words=[word]).segment(f"我买了{token}送人")


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("次卡", "办了次卡车费就便宜了"),
        ("蓝湾工业", "蓝湾工业园区发了通知"),
    ],
)
def test_a_new_word_is_strong_evidence(word, text):
    assert word not in fastcws.segment(text)
    assert word in Segmenter(words=[word]).segment(text)


def test_a_short_new_word_still_gives_way_to_words_that_the_model_is_sure_of():
    text = "我们学习科学技术"
    assert Segmenter(words=["习科"]).segment(text) == fastcws.segment(text)


def test_a_common_word_does_not_take_the_end_of_a_name():
    assert "狐岐山" in Segmenter(words=["山上"]).segment("狐岐山上有一座庙")


def test_a_short_new_word_does_not_take_a_numbers_unit_that_is_listed_too():
    assert "6日" in Segmenter(words=["日电", "日"]).segment("新华社北京1月6日电")
    assert "年卡" in Segmenter(words=["年卡"]).segment("我办了一张2025年卡")


def test_overlapping_words():
    def cut(*words):
        return Segmenter(words=words, grain="fine").segment("北京大学教授")

    assert cut("北京大学", "大学教授") == ["北京大学", "教授"]
    assert cut("北京大学", "大学教授", "北京", "大学", "教授") == ["北京", "大学", "教授"]
    assert cut("北京大学", "北京", "大学", "教授") == ["北京大学", "教授"]


def test_a_banned_word_is_no_rival():
    segmenter = Segmenter(words={"好吃": 1, "很好": 0}, grain="fine")
    assert segmenter.segment("这道菜很好吃")[-1] == "好吃"


def test_neither_the_size_of_a_list_nor_its_layers_matter():
    text = "北京大学教授买了次卡车费很省，高速公路的质量和服务都好"
    words = ["北京大学", "大学教授", "次卡", "高速", "公路", "和服", "费"]
    filler = [f"w{i}" for i in range(100_001)]
    expected = Segmenter(words=words).segment(text)
    assert expected != fastcws.segment(text)
    assert Segmenter(words=words + filler).segment(text) == expected
    layered = Segmenter(words=words[:3] + filler).with_words(words[3:])
    assert layered.segment(text) == expected


@pytest.mark.parametrize("seed", range(4))
def test_the_models_look_up_finds_a_long_lists_words_as_its_own_table_does(seed):
    rng = random.Random(seed)
    known = """中华人民共和国 国务院 办公厅 经济技术开发区 中国人民解放军 全国人民代表大会 大学生
        生活 發展 北京大学 学生会 高速公路 和服 服务 质量 ⼈民 的 了 ， 3 ab""".split()
    texts = ["".join(rng.choices(known, k=rng.randint(1, 90))) for _ in range(150)]
    starts = [(text, rng.randrange(len(text))) for text in rng.choices(texts, k=150)]
    words = [(text[i : i + rng.randint(1, 9)], rng.choice([0, *[1] * 9])) for text, i in starts]
    words += [(word, 1) for word in rng.sample(known, 12)]
    filler = [f"w{i}" for i in range(3000)]
    short, long = Segmenter(words=words), Segmenter(words=filler + words)
    for more in [], ["国务", ("学生", 0)]:
        expected = list(map(short.with_words(more).segment, texts))
        assert expected != fastcws.segment_batch(texts)
        assert list(map(long.with_words(more).segment, texts)) == expected
        assert long.with_words(more).segment_batch(texts) == expected


@pytest.mark.parametrize("other", ["速公路北京大学服", ("速公路北京大学的", 0)])
def test_a_long_word_that_is_absent_or_banned_is_no_rival(other):
    segmenter = Segmenter(words=["高速公路", "公路", other])
    for text in "高速公路北京大学", "高速公路北京大学的":
        assert segmenter.segment(text)[0] == segmenter.segment_batch([text])[0][0] == "高速公路"


def test_a_long_lists_word_matches_in_a_script_that_the_model_reads_apart():
    model = fastcws.train([["学习", "好"], ["學", "習", "好"]] * 20, fold={})
    assert model.segment("學習好") == ["學", "習", "好"]
    filler = [f"w{i}" for i in range(3000)]
    assert model.with_words([*filler, "学习"]).segment("學習好") == ["學習", "好"]


@pytest.mark.parametrize("grain", GRAINS)
def test_words_splits_and_bans_hold_in_every_grain(grain):
    text = "人民法院的菜很好吃"
    coarse = Segmenter(grain="coarse").segment(text)
    assert "人民法院" in coarse and "好吃" in coarse
    plain = Segmenter(grain=grain)
    assert "法院" in plain.with_words(["法院"]).segment(text)
    assert plain.with_words(splits=[["人", "民法院"]]).segment(text)[:2] == ["人", "民法院"]
    banned = plain.with_words({"人民法院": 0, "好吃": 0})
    assert not {"人民法院", "好吃"} & {*banned.segment(text), *banned.segment_for_search(text)}


def test_a_ban_or_a_single_character_does_not_stop_a_longer_word():
    plain = Segmenter(grain="coarse")
    text = "最高人民法院的菜很好吃"
    assert plain.segment(text)[0] == "最高人民法院"
    assert plain.with_words({"人民法院": 0, "好": 1}).segment(text) == plain.segment(text)


def test_the_models_mixed_words_are_not_the_users():
    assert Segmenter().engine.dictionary.look_up("A股") is None
    for text in "股东A股东B都同意", "他穿着T恤唱卡拉OK":
        assert Segmenter(force_words=True).segment(text) == fastcws.segment(text)
    assert "T恤" in fastcws.segment("他穿着T恤")
    assert "T恤" not in Segmenter(words={"t恤": 0}).segment("他穿着T恤")
    assert "股东" in Segmenter(words=["股东"], force_words=True).segment("A股东")
    assert "恤" in Segmenter(words=["恤"], force_words=True).segment("他穿着T恤")


CLAUSES = "北京大学教授 很好吃 质量和服务 次卡车费 人民法院 T恤 图书馆 ， \0 高速公路".split()
PIECES = sorted({c[i:j] for c in CLAUSES for i in range(len(c)) for j in range(i + 1, len(c) + 1)})


@given(
    st.dictionaries(st.sampled_from([*PIECES, "馆\0\0\0很"]), st.integers(0, 3), max_size=25),
    st.lists(st.lists(st.sampled_from(CLAUSES), max_size=4).map("".join), max_size=8),
    st.booleans(),
)
def test_texts_together_are_cut_as_alone_and_grains_nest(words, texts, force):
    finer = None
    for grain in GRAINS:
        segmenter = Segmenter(words=words, grain=grain, force_words=force)
        alone = list(map(segmenter.segment, texts))
        assert segmenter.segment_batch(texts, threads=1) == alone
        assert not any(words.get(w) == 0 for each in alone for w in each if len(w) > 1)
        ends = [{end for _, _, end in segmenter.tokenize(text)} for text in texts]
        assert finer is None or all(map(set.issubset, ends, finer))
        finer = ends


@pytest.mark.parametrize("offset", [250, 4090, 3800])
@pytest.mark.parametrize("length", [2, 7, 8, 255])
def test_a_word_across_a_block_or_a_window(offset, length):
    word = ("禾云" * 128)[:length]
    assert word in Segmenter(words=[word]).segment("。" * (offset + 5) + word + "好。" * 300)


@given(
    st.lists(st.lists(st.text("甲乙丙", min_size=1, max_size=10), max_size=6), max_size=5),
    st.text("甲乙丙", max_size=30),
)
def test_forced_matches_are_leftmost_then_longest_in_any_layers(layers, text):
    segmenter = Segmenter(force_words=True)
    for words in layers:
        segmenter = segmenter.with_words(words)
    tokens, start = segmenter.tokenize(text), 0
    while start < len(text):
        word = max(
            (w for words in layers for w in words if text.startswith(w, start)), key=len, default=""
        )
        assert not word or (word, start, start + len(word)) in tokens
        start += len(word) or 1


@pytest.mark.parametrize("size", [3, 300, 30_000])
def test_every_listed_word_is_found_and_no_other(size):
    """With so few characters, many words share a bucket, a prefix or a last character."""
    rng = random.Random(size)
    strings = ["".join(rng.choices("甲乙丙丁𠀀", k=rng.randint(2, 9))) for _ in range(size + 2000)]
    words = set(strings[:size])
    segmenter = Segmenter(words=words, force_words=True, grain="fine")
    plain = Segmenter(grain="fine")
    for text in strings[-2200:]:
        if text in words:
            assert segmenter.segment(text) == [text]
        elif not any(text[i:j] in words for j in range(len(text) + 1) for i in range(j)):
            assert segmenter.segment(text) == plain.segment(text)


def test_count_zero_lets_the_model_pick_the_cut():
    text = "他在博物馆看书"
    assert Segmenter(words={"博物馆": 0}).segment(text)[2:4] == ["博物", "馆"]
    assert Segmenter(words={"博物馆": 0, "博物": 0}).segment(text)[2:5] == list("博物馆")
    assert Segmenter(words={"博物": 0}).segment(text) == fastcws.segment(text)


def test_a_dictated_split(write):
    expected = ["他", "在", "图", "书馆"]
    assert Segmenter(splits=[["图", "书馆"]]).segment("他在图书馆") == expected
    assert Segmenter(dictionary=write("d", "图书馆 => 图 书馆")).segment("他在图书馆") == expected


def test_later_entries_win_and_earlier_segmenters_stay_as_they_were(write):
    files = [write("a", "今天天气 0\n很好 5"), write("b", "今天天气 3")]
    first = Segmenter(dictionary=files, grain="fine")
    second = first.with_words([("很好", 0)])
    assert second.segment("今天天气很好") == ["今天天气", "很", "好"]
    assert first.segment("今天天气很好") == ["今天天气", "很好"]
    assert "很好" not in Segmenter(grain="fine").segment("今天天气很好")


def test_deriving_shares_the_big_layer_and_keeps_layers_few():
    rng = random.Random(0)
    words = ["".join(rng.choices("甲乙丙丁戊己庚辛", k=6)) for _ in range(22_000)]
    segmenter = Segmenter(words=words[:20_000])
    big = segmenter.engine.dictionary
    for word in words[20_000:]:
        segmenter = segmenter.with_words([word])
    layers = [segmenter.engine.dictionary]
    while layers[-1].below:
        layers.append(layers[-1].below)
    assert big in layers
    assert len(layers) < 10
    assert all(map(layers[0].verdict, words))


def test_counts_and_tags_survive_layers_saving_and_pickling(tmp_path):
    first = Segmenter(words=[("青禾", 7, "品牌 名"), ("云谷", "ns"), *map(str, range(99))])
    second = first.with_words([("雲谷", 0.2, None)], splits=[["图", "书馆"]])
    second.save(tmp_path / "model")
    for segmenter in second, pickle.loads(pickle.dumps(second)), Segmenter(tmp_path / "model"):
        look_up = segmenter.engine.dictionary.look_up
        assert look_up("青禾") == ("青禾", 7, "品牌 名")
        assert look_up("云谷") == ("雲谷", 1, None)
        assert look_up("图书馆") == (["图", "书馆"], None, None)
    assert first.engine.dictionary.look_up("云谷") == ("云谷", None, "ns")


def test_a_pickle_of_the_previous_release_keeps_its_words():
    """Its entries are 青禾二号, of a list over 100,000, and a ban of 我们."""
    entries = [0x204, *map(ord, "青禾二号"), 0x102, *map(ord, "我们")]
    packed = b"".join(number.to_bytes(4, "little") for number in entries)
    segmenter = fastcws.segmenter._restore_bundled(packed, False, True)
    assert segmenter.segment("我们种青禾二号") == ["我", "们", "种", "青禾二号"]


@pytest.mark.parametrize("numbers", [[0], [2, 65], [1, 0x110000], [0x10001, 65, 0x200041]])
def test_malformed_entries_are_refused(numbers):
    packed = b"".join(number.to_bytes(4, "little") for number in numbers)
    with pytest.raises(ValueError, match="malformed"):
        fastcws.segmenter._restore_bundled(packed, False, True)


def test_words_from_an_open_file_or_its_lines(write):
    path = write("words", "青禾云谷 5 ns\n蓝湾小筑\n")
    with open(path, encoding="utf-8") as file:
        assert read_entries(file) == [("青禾云谷", 5, "ns"), ("蓝湾小筑", None, None)]
    assert read_entries(["蓝湾小筑\r\n"]) == [("蓝湾小筑", None, None)]


@pytest.mark.integration
def test_words_from_pandas():
    import pandas as pd

    column = pd.Series(["青禾", "云谷", "青禾"], index=["a", "b", "c"])
    assert [word for word, _, _ in read_entries(column)] == list(column)
    assert read_entries(column.value_counts()) == [("青禾", 2, None), ("云谷", 1, None)]
    with pytest.raises(TypeError, match="one column"):
        read_entries(column.to_frame())


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"words": "一个词"}, TypeError),
        ({"words": [3]}, TypeError),
        ({"words": [""]}, ValueError),
        ({"words": {"词": -1}}, ValueError),
        ({"words": [("词", "5")]}, ValueError),
        ({"words": [("词", 5, 5)]}, ValueError),
        ({"words": [["词", 5]]}, TypeError),
        ({"splits": ["甲乙"]}, TypeError),
        ({"splits": [[]]}, ValueError),
        ({"dictionary": "no such file"}, FileNotFoundError),
    ],
)
def test_bad_arguments(options, error):
    with pytest.raises(error):
        Segmenter(**options)
