from fastcws._engine import Engine
from fastcws._ngrams import Ngrams

def known_spans(engine: Engine, ngrams: Ngrams, text: str) -> list[tuple[int, int]]: ...
