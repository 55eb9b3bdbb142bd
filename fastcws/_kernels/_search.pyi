from typing_extensions import disjoint_base

from fastcws._kernels._engine import Engine
from fastcws._kernels._ngrams import Ngrams

def is_known(engine: Engine, ngrams: Ngrams, text: str) -> bool: ...

@disjoint_base
class SearchEngine(Engine):
    def __init__(self, engine: Engine, ngrams: Ngrams, grains: int) -> None: ...
