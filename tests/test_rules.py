from itertools import accumulate

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st
from toy import awkward_text

import fastcws
from fastcws._kernels._decoder import CUT, FREE, JOIN


@pytest.fixture(scope="module", params=["bundled", "toy"])
def segmenter(request, toy_model):
    return fastcws.Segmenter() if request.param == "bundled" else toy_model


@pytest.mark.parametrize(
    "token",
    [
        *"naïve cafe\u0301 Привет Ελλάδα 안녕하세요 コーヒー ＧＰＵ नमस्ते don't snake_case".split(),
        *"5G iPhone15 COVID-19 C++ C++17 C# 3-D v2.10.1 H2O Python3.12".split(),
        *"8:05 23:59:59 ２１：３０ 12:30:45.123 10.0.0.254 192.168.1.1:8080".split(),
        *"2025-11-09 2025/11/09 2025-11 2025-11-09T08:30:00Z 010-12345678 3-5 1/3 1.5-2.5".split(),
        *"5mol/L 60km/h mg/kg 10mg/kg/d g/cm³ m² TCP/IP I/O AT&T Wi-Fi KX200-B7-T3 °C".split(),
        *"app_config.yaml my-notes_v2.tar.gz song.mp3 main.c IMG_01.JPG libc.so.6 a.7z".split(),
        *"example.com/?a=1 example.com/~me o'neil@example.com chrome-extension://a".split(),
        *"1.0.0-rc.1 No.1 os.path.is_file".split(),
        *"fe80::1ff:fe23 ::1 xn--fiqs8s.com".split(),
        *"00:1A:2B:3C:4D:5E example.org WWW.EXAMPLE.CN a-b.example.com.cn/x/y?z=1 163.com".split(),
        *"first.last+tag@mail.example.org 12345@qq.com git+ssh://host/repo.git".split(),
        *"http://example.org/wiki/A_(b) https://example.org:8443/#/a,b;c=%E4%B8".split(),
        *"👨‍👩‍👧‍👦 👍🏽 🇯🇵 ❤️ 3️⃣ #️⃣ 🏴\U000e0067\U000e0062\U000e007f …… —— ... 。。。".split(),
        *"（ ） 《 」 “ ， ？ ; \t \u3000 \x00 \x1b \u200b \ufeff".split(" "),
        "\r\n",
    ],
)
def test_tokens_of_their_own(segmenter, token):
    assert token in segmenter.segment(f"我们看{token}学习")
    assert segmenter.segment(token) == [token]


@pytest.mark.parametrize("number", "0.618 1,234,567.89 99.9% ３．１４ １，０００ 7‰ 4.0.2".split())
def test_numbers_are_never_cut(segmenter, number):
    assert any(number in word for word in segmenter.segment(f"大约{number}左右"))


@pytest.mark.parametrize(
    "expected",
    [
        "see| |https://example.org/a|.",
        "(|https://example.org/a|)|,",
        "“|me@example.org|”|。",
        "example.org|,|example.net|!",
        "1.2.3|.",
        "1|,|2|,|3",
        "100|，|200",
        "It|.|Is",
        "3|:|2",
        "std|:|:|vector",
        "9:30|am",
        "😀|😀|🇫🇷|🇩🇪",
        "Go|한국|テスト",
        "wait|...|what",
        "王|-|李",
        "男|/|女",
        "79-18|青",
        "2019-2020|年",
        "Linux|/|Unix",
        "C|/|C++",
        "/|etc|/|app_config.yaml",
        "src|/|m.py",
        "10%|-|20%",
        "8|-|9:30",
        "8:30|-|9:30",
        "$|5|+|x|=|y",
        "@|momo_lee88",
        "'|me@example.org|'",
        "J|·|K|·|罗",
        "晴|-9|℃|/|-3|℃",
        "(|-1.5|)",
        "5|℃|-|9|℃",
        "图|-|1",
        "！|！",
        " | |\n|\n",
    ],
)
def test_what_follows_stays_outside(segmenter, expected):
    assert "|".join(segmenter.segment(expected.replace("|", ""))) == expected


@pytest.mark.parametrize("word", ["T恤", "t恤", "Ｔ恤", "卡拉OK", "A股"])
def test_letters_join_han_in_a_known_word(word):
    for before in 0, *range(245, 258), 700:  # the text is searched in stretches of 256
        for filler in "好", "a ":
            assert word in fastcws.segment(f"{(filler * before)[:before]}他很喜欢{word}啊")


def test_other_letters_stand_apart():
    assert {"Q", "NO"} <= set(fastcws.segment("Q恤和卡拉NO"))


def test_the_model_decides_whether_a_number_joins_its_unit():
    for sentence in (["在", "2008年", "开会"], ["在", "2008", "年", "开会"]):
        assert fastcws.train([sentence] * 5).segment("".join(sentence)) == sentence


def test_a_corpus_can_keep_a_symbol_inside_a_word():
    sentence = ["用", "and/or", "和", "歼-20", "和", "this", "/", "that"]
    assert fastcws.train([sentence] * 5).segment("".join(sentence)) == sentence


def test_a_middle_dot_never_clings_to_one_side():
    segmenter = fastcws.train([["约翰·史密斯", "读", "史记", "·本纪", "和", "爱·", "情"]] * 5)
    texts = ["约翰·史密斯", "读史记·本纪和爱·情"]
    expected = [["约翰·史密斯"], ["读", "史记", "·", "本纪", "和", "爱", "·", "情"]]
    assert segmenter.segment_batch(texts) == list(map(segmenter.segment, texts)) == expected


def test_rules_can_be_turned_off():
    sentence = ["他", "说", "3", ".", "5", "《书》", "很", "好"]
    assert fastcws.train([sentence] * 5, rules=False).segment("".join(sentence)) == sentence
    assert "《" in fastcws.train([sentence] * 5).segment("".join(sentence))


@pytest.mark.parametrize("rules", [True, False])
@settings(max_examples=600)
@given(text=awkward_text)
def test_any_text_comes_back_in_whole_graphemes(rules, text):
    words = fastcws.Segmenter(words=[text[1:4] or "x"], force_words=True, rules=rules).segment(text)
    assert "".join(words) == text
    assert all(words)
    graphemes = set(accumulate(map(len, regex.findall(r"\X", text))))
    assert set(accumulate(map(len, words))) <= graphemes


@settings(max_examples=300)
@given(awkward_text | st.text("ab Z好.,-@/1́，é", max_size=30), st.integers(225, 260))
def test_english_around_a_text_changes_none_of_its_gaps(text, place):
    def gaps(filler):
        padded = f"{(filler * place)[:place]}。\n{text}\n{filler * 300}"
        return fastcws.Segmenter().engine.constraints(padded)[1][place + 2 : place + 3 + len(text)]

    assert gaps("an ox ") == gaps("好")


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"好㐀aZ7７ 、“”；！？", "。 ", ", ", ". "]), max_size=70))
def test_the_gaps_of_plain_text_equal_their_definition(parts):
    def sort(run):
        return "han" if run in "好㐀" else "number" if run.isdigit() else "other"

    text, expected, previous = "".join(parts), [], "other"
    for run in regex.findall("[aZ7７]+|.", text):
        is_free = {previous, sort(run)} in ({"han"}, {"han", "number"})
        expected += [FREE if is_free else CUT, *[JOIN] * (len(run) - 1)]
        previous = sort(run)
    assert list(fastcws.Segmenter().engine.constraints(text)[1]) == [*expected, CUT]


@given(awkward_text)
def test_whitespace_and_sentence_punctuation_never_stick(text):
    for word in fastcws.segment(text):
        if regex.search(r"[\s“（\0]", word):
            assert len(regex.findall(r"\X", word)) == 1
