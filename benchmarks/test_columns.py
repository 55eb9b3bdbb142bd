"""A pandas column to a column of words, on one thread."""

import pandas as pd
import pytest
import rjieba

import fastcws

pytestmark = pytest.mark.benchmark(group="columns")


def test_segment_arrow(benchmark, lines):
    segmenter, column = fastcws.Segmenter(), pd.Series(lines)
    words = benchmark(lambda: pd.arrays.ArrowExtensionArray(segmenter.segment_arrow(column, 1)))
    assert list(map("".join, words)) == lines


def test_map_rjieba(benchmark, lines):
    words = benchmark(pd.Series(lines).map, rjieba.cut)
    assert list(map("".join, words)) == lines
