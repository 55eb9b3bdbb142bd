from typing_extensions import disjoint_base

from fastcws._decoder import Decoder
from fastcws._ngrams import Ngrams

CPU_VARIANT: str

@disjoint_base
class Tagger(Decoder):
    def __init__(
        self,
        ngrams: Ngrams,
        last_row: int,
        kinds: memoryview,
        weights: memoryview,
        structured: bool,
        columns: int,
        planes: int,
        margin: int,
    ) -> None: ...
