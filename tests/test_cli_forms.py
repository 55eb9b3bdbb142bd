"""JSON Lines, search mode and tags: the kernels against the Python methods, then the command."""

import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from toy import AWKWARD, toy_corpus

import fastcws
from fastcws import modelfile
from fastcws._kernels._records import Records
from fastcws._kernels._rendering import Renderer
from fastcws.cli import jsonl
from fastcws.files import LONGEST_LINE
from fastcws.tagging.training import learn_tagger

SEGMENTER = fastcws.Segmenter(words=["中华人民共和国中央人民政府"])
PIECES = [
    *AWKWARD,
    *'"\\\b\x1f\x7f\x85\u2028\u2029,]',
    "图书馆",
    "中华人民共和国中央人民政府",
    "a" * 40,
]
texts = st.lists(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), max_size=4)
KEYS = tuple(map(jsonl.key, ["words", "tags", "offsets"]))


def engine(search):
    return SEGMENTER.search_engine if search else SEGMENTER.engine


@pytest.mark.parametrize("delimiter", [" ", "", "／" * 9])
@given(texts=texts)
def test_search_lines_equal_joined_words(delimiter, texts):
    lines = "\n".join(texts).split("\n")
    words = [[w for w in SEGMENTER.segment_for_search(line) if not w.isspace()] for line in lines]
    expected = "".join(delimiter.join(line) + "\n" for line in words)
    found = Renderer(engine(True), True, None, [], delimiter.encode()).lines(
        "\n".join([*lines, ""])
    )
    assert found.decode("utf-8", "surrogatepass") == expected


@pytest.mark.parametrize(("search", "unit"), [(False, "char"), (False, "byte"), (True, "byte")])
@given(texts=texts)
def test_records_gain_the_tokens(search, unit, texts):
    lines = [json.dumps({"text": text, "n": n}) for n, text in enumerate(texts)]
    records = Records("".join(f"{line}\n" for line in lines), "text", ("words",), b"")
    renderer = Renderer(engine(search), search, None, [], keys=KEYS, offsets=unit)
    output = renderer.records(records).decode().splitlines()
    for before, after in zip(map(json.loads, lines), map(json.loads, output), strict=True):
        tokens = SEGMENTER.tokenize(before["text"], search=search, unit=unit)
        added = {"words": [t[0] for t in tokens], "offsets": [list(t[1:]) for t in tokens]}
        assert after == before | added


@given(
    st.lists(st.sampled_from([*'\\\\u"0é', "\\u", "4e0A", "0022", "005c", "d83d", "dE00", "00"]))
)
@example(["\\\\u4e00\\\\\\u4e00\\ud83d\\ude00\\u0022\\u005c\\u4e00"])
@example(["\\u4e0g"])
def test_escapes_are_read_as_json_reads_them(parts):
    line = '{"text": "' + "".join(parts) + '"}'
    try:
        expected = [json.loads(line)["text"]]
    except ValueError:
        expected = []
    assert Records(line + "\n", "text", (), b"").texts == expected


def test_every_other_field_comes_out_as_it_went_in(cli):
    heads = [
        '{"n": 1.10, "big": %s, "e": 1E999, "z": -0.0, "text": "我们"' % ("9" * 5000),
        '{"a": NaN, "b": [-Infinity], "a": {"words": 1, "text": 2}, "text" : "我们" ',
        '{"s": "\\ud800\\/\\u00e9\u2028😀}", "text": 0, "te\\u0078t": "\\u6211们"',
    ]
    output = cli("segment", "--jsonl", input="\ufeff" + "".join(f" {h}}}\t\r\n" for h in heads))
    assert output == "".join(f'{head},"words":["我们"]}}\n' for head in heads)


@pytest.mark.parametrize("other", ["a", "é", "好", "😀"])
def test_a_cr_or_another_script_anywhere_in_a_long_record(cli, other):
    heads = [f'{{"{"k" * n}{other}":{" " * n}\r1, "text": "{"a" * 40}"' for n in range(70)]
    output = cli("segment", "--jsonl", input="".join(f"{head}}}\n" for head in heads))
    assert output == "".join(f'{h},"words":["{"a" * 40}"]}}\n' for h in heads).replace("\r", " ")


def test_nulls_blank_lines_and_lone_crs(cli):
    lines = '{"n": 1,\r"body": "我们 学习\\ud800"}\n\u3000\n{"body": null}\n{"body": ""}'
    arguments = "--field", "body", "--output-field", "词", "--offsets", "byte"
    assert cli("segment", "--jsonl", *arguments, input=lines).splitlines() == [
        '{"n": 1, "body": "我们 学习\\ud800","词":["我们"," ","学习","\\ud800"],'
        '"词_offsets":[[0,6],[6,7],[7,13],[13,16]]}',
        "",
        '{"body": null,"词":null,"词_offsets":null}',
        '{"body": "","词":[],"词_offsets":[]}',
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", r"not JSON \(expecting property name .* at column 2\)"),
        ('{"text":\n"a"}', "not JSON"),
        ('{"text": "a"} {"text": "b"}', r"not JSON \(extra data"),
        ('{"text": "a\rb"}', r"not JSON \(invalid control character at column 12"),
        ('{"text": "a"}\r{"text": "b"}', "not JSON: the objects are parted by CR alone"),
        ("我们", "not JSON"),
        ('[{"text": ""}]', "no field 'text', since the line is not a JSON object"),
        ('{"body": ""}', "no field 'text'; choose"),
        ('{"text": 1}', "the field 'text' is not a string"),
        ('{"text": "", "words": null}', "the field 'words' exists"),
        pytest.param('{"a":' * 200_000, "the JSON is nested too deeply", id="deep"),
    ],
)
def test_a_bad_record_is_named_after_the_good_ones(line, message):
    blocks, texts = [(1, '{"text": "甲"}\n'), (2, f'\n{{"text": "乙"}}\n{line}\n{{}}\n')], []
    with pytest.raises(ValueError, match=f"^in, line 4: {message}"):
        for records in jsonl.read_records(blocks, "in", "text", ["words"]):
            texts += records.texts
    assert texts == ["甲", "乙"]


def test_threads_keep_the_order_of_many_blocks_and_files(cli, write):
    lines = ["".join(words) * (1 + n % 7) for n, words in enumerate(toy_corpus(9000))]
    plain = write("plain", "\n".join(lines))
    found = cli("segment", "--search", "--threads", 3, plain, plain).splitlines()
    assert found == [" ".join(fastcws.segment_for_search(line)) for line in lines] * 2
    records = write("records", "\n".join(json.dumps({"text": line}) for line in lines))
    found = cli("segment", "--jsonl", "--threads", 3, records).splitlines()
    assert [json.loads(line)["words"] for line in found] == fastcws.segment_batch(lines)


@pytest.mark.parametrize("form", ["--jsonl", "--search"])
def test_a_line_that_must_be_held_whole_has_a_limit(cli, form):
    error = cli("segment", form, input=b"\n" + b"a " * (LONGEST_LINE // 2) + b"a", ok=False)
    assert "standard input, line 2: over the limit of 16,777,216 characters" in error


@pytest.fixture(scope="module")
def tagged_model(toy_model, tmp_path_factory):
    """Its tags need escapes in JSON, and one is longer than a copy of fixed size."""
    tags = {1: 'o"ne', 2: "two" * 9}
    sentences = [(words, [tags.get(len(w), "长") for w in words]) for words in toy_corpus(100)]
    path = tmp_path_factory.mktemp("tagged") / "model"
    modelfile.write(path, toy_model.sections() | learn_tagger(sentences))
    return path


def test_tags_equal_the_taggers(cli, write, tagged_model):
    lines = ["".join(words) + " 去云栖竹径" for words in toy_corpus(300)] + ["", " "]
    words = write("words", "云栖竹径 3 nz\n")
    segmenter = fastcws.Segmenter(tagged_model, dictionary=words, force_words=True)
    expected = segmenter.tag_batch(lines)
    assert expected[0][-1] == ("云栖竹径", "nz")
    arguments = "segment", "--tags", "-m", tagged_model, "--dictionary", words, "--force-words"
    assert cli(*arguments, input="\n".join(lines)).splitlines() == [
        " ".join(f"{word}/{tag}" for word, tag in pairs if word != " ") for pairs in expected
    ]
    output = cli(*arguments, "--jsonl", input="\n".join(json.dumps({"text": t}) for t in lines))
    records = map(json.loads, output.splitlines())
    assert [list(zip(r["words"], r["tags"], strict=True)) for r in records] == expected


def test_the_best_segmentations(cli):
    best = fastcws.Segmenter().nbest("研究 生命", 2)
    assert cli("segment", "--nbest", 2, input="好\n研究 生命").splitlines()[-2:] == [
        f"2\t{score:.4f}\t{' '.join(filter(str.strip, words))}" for words, score in best
    ]
    output = cli("segment", "--nbest", 2, "--jsonl", input='{"text":null}\n{"text":"研究 生命"}')
    assert [json.loads(line)["words"] for line in output.splitlines()] == [
        None,
        [{"words": words, "score": score} for words, score in best],
    ]
