from typing_extensions import disjoint_base

from fastcws._engine import Engine
from fastcws._ngrams import Ngrams

@disjoint_base
class Calls:
    _engine: Engine
    _ngrams: Ngrams
    def segment(self, text: str) -> list[str]: ...
    def segment_for_search(self, text: str) -> list[str]: ...
    def tokenize(
        self, text: str, *, search: bool = False, unit: str = "char"
    ) -> list[tuple[str, int, int]]: ...
