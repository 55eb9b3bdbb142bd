from typing import final

import numpy as np
from numpy.typing import NDArray

@final
class Scanner:
    def __init__(
        self, alphabet: memoryview | NDArray[np.uint16], symbol_count: int, rules: bool
    ) -> None: ...
    def scan_lines(
        self,
        text: NDArray[np.uint32],
        starts: NDArray[np.int64],
        symbols: NDArray[np.uint16],
        gaps: NDArray[np.uint8],
    ) -> None: ...
