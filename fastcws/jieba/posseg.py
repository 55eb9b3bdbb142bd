"""jieba.posseg: words with their tags."""

from __future__ import annotations

from fastcws import jieba
from fastcws._kernels._posseg import pair as pair
from fastcws._kernels._posseg import tagged_pairs
from fastcws.jieba.tokenizer import Tokenizer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


class POSTokenizer:
    """Tags the words of a Tokenizer, and offers that tokenizer's other methods."""

    def __init__(self, tokenizer: Tokenizer | None = None) -> None:
        self.tokenizer = tokenizer or Tokenizer()

    def __repr__(self) -> str:
        return f"<POSTokenizer tokenizer={self.tokenizer!r}>"

    def __getattr__(self, name: str) -> Any:
        if name == "tokenizer" or name.startswith("__"):  # as while it is being unpickled
            raise AttributeError(name)
        return getattr(self.tokenizer, name)

    def lcut(self, sentence: str | bytes, HMM: bool = True) -> list[pair]:
        return tagged_pairs(self.tokenizer, sentence)

    def cut(self, sentence: str | bytes, HMM: bool = True) -> Iterator[pair]:
        yield from self.lcut(sentence)


dt = POSTokenizer(jieba.dt)

initialize = dt.initialize


def lcut(sentence: str | bytes, HMM: bool = True, use_paddle: bool = False) -> list[pair]:
    return tagged_pairs(dt.tokenizer, sentence)


def cut(sentence: str | bytes, HMM: bool = True, use_paddle: bool = False) -> Iterator[pair]:
    yield from tagged_pairs(dt.tokenizer, sentence)
