from itertools import product

import numpy as np
import pytest

from fastcws._decoder import GAP_CUT, GAP_JOIN, GAP_LEAN
from fastcws._viterbi import best_path

LEAN = 7


def naive_score(planes, gaps, cuts):
    """A tag is 2 * (cut before) + (cut after); the second plane counts after B and S."""
    total = sum(LEAN for gap, cut in zip(gaps, cuts, strict=True) if gap == GAP_LEAN and cut)
    for i in range(len(cuts) - 1):
        plane = (cuts[i - 1] if i else 1) if len(planes) == 2 else 0
        total += planes[plane, i, 2 * cuts[i] + cuts[i + 1]]
    return total


@pytest.mark.parametrize("plane_count", [1, 2])
def test_viterbi_equals_brute_force(plane_count):
    rng = np.random.default_rng(0)
    for _ in range(300):
        length = rng.integers(1, 9)
        planes = rng.integers(-20, 20, (plane_count, length, 4), dtype=np.int32)
        gaps = bytes([GAP_CUT, *rng.choice([0, 0, 0, 1, 2, 3], length - 1), GAP_CUT])
        allowed = list(product(*({GAP_CUT: [1], GAP_JOIN: [0]}.get(gap, [0, 1]) for gap in gaps)))
        score, cuts = best_path(planes, gaps, LEAN)
        assert tuple(cuts) in allowed
        assert score == naive_score(planes, gaps, cuts)
        assert score == max(naive_score(planes, gaps, path) for path in allowed)
