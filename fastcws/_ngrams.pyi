import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

LONGEST: int
ROOTS: int

@disjoint_base
class Ngrams:
    def __init__(self, memory: memoryview | NDArray[np.uint32], symbol_count: int) -> None: ...
    @property
    def size(self) -> int: ...
    @property
    def symbol_count(self) -> int: ...
    @property
    def last_row(self) -> int: ...
    def count(self, symbols: NDArray[np.uint16], counts: NDArray[np.int32]) -> None: ...

def find_bases(
    labels: NDArray[np.uint32], starts: NDArray[np.int64], bases: NDArray[np.uint32]
) -> None: ...
