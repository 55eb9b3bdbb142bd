import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

from fastcws._trie import Trie

LONGEST_COMPOSED: int
LONGEST_CANDIDATE: int
GRADE_COUNT: int
WORD_HIDDEN: int
WORD_GRADE_ONLY: int
WORD_WHOLE: int

def find_words(
    words: Trie, symbols: NDArray[np.uint16], starts: NDArray[np.int64], ends: NDArray[np.int64]
) -> NDArray[np.uint32]: ...
def index_bigrams(pairs: NDArray[np.uint16]) -> Trie: ...
@disjoint_base
class Vocabulary:
    def __init__(
        self,
        words: Trie,
        bigrams: Trie,
        longest: int,
        character_rows: NDArray[np.int32],
        grades: NDArray[np.uint8],
        vector_rows: NDArray[np.int32],
        visibility: NDArray[np.uint8] | None = None,
    ) -> None: ...
    def describe_spans(
        self,
        symbols: NDArray[np.uint16],
        starts: NDArray[np.int64],
        ends: NDArray[np.int64],
        folds: NDArray[np.uint8] | None = None,
    ) -> NDArray[np.int32]: ...
