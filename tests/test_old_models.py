"""Files that a release has written must open in every later one. Never regenerate these."""

import gzip
import json
from pathlib import Path

import pytest

import fastcws

FOLDER = Path(__file__).parent / "models"
EXPECTED = json.loads((FOLDER / "expected.json").read_text("utf-8"))


@pytest.mark.parametrize("name", EXPECTED)
def test_an_old_file_gives_the_same_words(name, write):
    segmenter = fastcws.Segmenter(
        write(name, gzip.decompress((FOLDER / f"{name}.gz").read_bytes()))
    )
    for line in EXPECTED[name]:
        assert segmenter.segment(line.replace("|", "")) == line.split("|")
    assert segmenter.info()["training"]["sentences"] == 61
    assert fastcws.evaluate(segmenter, [["我们", "生词"]]).oov_rate == 0.5
