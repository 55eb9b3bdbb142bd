import random

import pytest
from fuzz_targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_random_bytes(name):
    rng = random.Random(name)
    for _ in range(300):
        TARGETS[name](rng.randbytes(rng.randrange(60)))
