import numpy as np
from numpy.typing import NDArray

def best_path(
    planes: NDArray[np.int32], gaps: bytes | NDArray[np.uint8], lean: int
) -> tuple[int, list[int]]: ...
