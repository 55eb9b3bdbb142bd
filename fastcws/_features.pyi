import numpy as np
from numpy.typing import NDArray

from fastcws._ngrams import Ngrams

FIRST_SYMBOL_ROW: int
EDGE_PADDING: int
USUAL_COLUMN_COUNT: int
ALL_COLUMN_COUNT: int

def first_ngram_row(symbol_count: int) -> int: ...
def extract_rows(
    ngrams: Ngrams,
    kinds: NDArray[np.uint8],
    symbols: NDArray[np.uint16],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    rows: NDArray[np.uint32],
) -> None: ...
