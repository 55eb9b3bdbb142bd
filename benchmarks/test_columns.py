"""A pandas column to a column of words, on one thread."""

import pandas as pd
import pytest
import rjieba

import fastcws

SEGMENTER = fastcws.Segmenter()
WAYS = {
    "Series.map(rjieba.cut)": lambda column: column.map(rjieba.cut),
    "segment_arrow": lambda column: pd.arrays.ArrowExtensionArray(
        SEGMENTER.segment_arrow(column, 1)
    ),
}


@pytest.mark.parametrize("name", WAYS)
def test_columns(measure, lines, name):
    column = pd.Series(lines)
    words = measure("columns", name, lambda: WAYS[name](column), lines)
    assert list(map("".join, words)) == lines
