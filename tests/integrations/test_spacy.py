import pickle
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fastcws

pytestmark = pytest.mark.integration

TEXT = "今天天气很好，我们种了青禾二号。"


def pipeline(**options):
    import spacy

    tokenizer = {"@tokenizers": "fastcws.Tokenizer.v1", **options}
    return spacy.blank("zh", config={"nlp": {"tokenizer": tokenizer}})


def words(doc):
    return [token.text for token in doc]


@pytest.fixture(scope="module")
def nlp():
    return pipeline()


@settings(derandomize=True, deadline=None)
@given(text=st.text() | st.text("今天a  \n\r\u3000\u0301"))
def test_text_round_trips(nlp, text):
    assert nlp(text).text == text


@pytest.mark.parametrize("text", ["", " ", " a b ", "a   b", "a \n\n b\r\n", "a\t b  "])
def test_whitespace_is_as_in_spacys_own_tokenizer(nlp, text):
    from spacy.tokenizer import Tokenizer

    ours, theirs = nlp(text), Tokenizer(nlp.vocab)(text)
    assert [(t.text, t.whitespace_) for t in ours] == [(t.text, t.whitespace_) for t in theirs]


def test_a_saved_pipeline_needs_none_of_its_files(model_path, tmp_path):
    import spacy

    model, dictionary = tmp_path / "my.model", tmp_path / "user.txt"
    shutil.copy(model_path, model)
    dictionary.write_text("青禾二号\n", "utf-8")
    options = {"model": str(model), "dictionary": str(dictionary), "force_words": True}
    expected = fastcws.Segmenter(**options).segment(TEXT)
    assert {"今天天气", "青禾二号"} <= set(expected)
    nlp = pipeline(**options)
    nlp.to_disk(tmp_path / "pipeline")
    model.unlink()
    dictionary.unlink()
    assert words(spacy.load(tmp_path / "pipeline")(TEXT)) == expected
    assert words(pipeline().from_bytes(nlp.to_bytes())(TEXT)) == expected
    assert words(pickle.loads(pickle.dumps(nlp))(TEXT)) == expected


def test_evaluate_scores_the_tokens(nlp):
    from spacy.training import Example

    gold = {"words": ["我们", "喜", "欢"], "spaces": [False] * 3}
    assert nlp.evaluate([Example.from_dict(nlp("我们喜欢"), gold)])["token_p"] == 0.5
