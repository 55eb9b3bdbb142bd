from typing_extensions import disjoint_base

GAP_FREE: int
GAP_CUT: int
GAP_JOIN: int
GAP_LEAN: int
SYMBOL_EDGE: int
SYMBOL_DIGIT: int
SYMBOL_LETTER: int
SYMBOL_UNKNOWN_HAN: int
SYMBOL_UNKNOWN_OTHER: int
RESERVED_SYMBOLS: int

@disjoint_base
class Decoder:
    @property
    def symbol_count(self) -> int: ...
