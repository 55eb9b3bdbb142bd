from typing_extensions import disjoint_base

from fastcws._kernels._engine import Engine
from fastcws._kernels._ngrams import Ngrams
from fastcws._kernels._wordtable import WordTable

@disjoint_base
class OverlappingEngine(Engine):
    def __init__(self, engine: Engine, ngrams: Ngrams, listed: WordTable) -> None: ...
