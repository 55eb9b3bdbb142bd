"""jieba's Tokenizer: a Segmenter whose words can be changed."""

from __future__ import annotations

import io
import os
from _thread import allocate_lock

from fastcws._kernels._jieba import CompiledCut
from fastcws.segmenter import Segmenter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping
    from typing import Any

    from fastcws._kernels._engine import Engine
    from fastcws.files import Path

# Held while a Tokenizer's segmenter is replaced. One for all, so that a Tokenizer pickles.
_changing = allocate_lock()


def _renew_lock() -> None:
    """The thread that held it does not exist in a forked child."""
    global _changing
    _changing = allocate_lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


def strdecode(sentence: str | bytes) -> str:
    if not isinstance(sentence, bytes | bytearray):
        return sentence
    try:
        return sentence.decode()
    except UnicodeDecodeError as error:
        raise ValueError("bytes must be UTF-8; decode any other encoding first") from error


class Tokenizer(CompiledCut):
    """Holds the current `segmenter`, which each change of words replaces. Threads can share it."""

    # What programs read or set of jieba's lazy loading and its cache file.
    initialized = True
    tmp_dir = cache_file = None

    total = 60_000_000  # the words that `FREQ` counts among

    def __init__(self, dictionary: Path | None = None, *, model: Path | None = None) -> None:
        self._plain = self.segmenter = Segmenter(model, grain="coarse" if model is None else None)
        self.dictionary: Path | None = None
        self.initialize(dictionary)

    def __repr__(self) -> str:
        return f"<Tokenizer dictionary={self.dictionary!r}>"

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"segmenter": self.segmenter}

    def __setstate__(self, state: dict[str, object]) -> None:
        for name, value in state.items():
            setattr(self, name, value)

    @property
    def FREQ(self) -> Mapping[str, int]:
        from fastcws.jieba.counts import WordCounts

        return WordCounts(self)

    def check_initialized(self) -> None:
        """Has no effect: a Tokenizer is ready once made."""

    def initialize(self, dictionary: Path | None = None) -> None:
        if dictionary and dictionary != self.dictionary:
            self.set_dictionary(dictionary)

    def set_dictionary(self, dictionary_path: Path) -> None:
        """Replace all added words with the file's. The model keeps the words that it knows."""
        segmenter = self._plain.with_words(dictionary=dictionary_path)
        with _changing:
            self.segmenter, self.dictionary = segmenter, dictionary_path

    def load_userdict(self, f: Path | Iterable[str] | Iterable[bytes]) -> None:
        """Add the words of a dictionary: a path, an open file or a list of lines."""
        file: Any = f
        if not isinstance(f, str | os.PathLike) and not hasattr(f, "read"):
            file = io.StringIO("\n".join(strdecode(line).rstrip("\r\n") for line in file))
        with _changing:
            self.segmenter = self.segmenter.with_words(dictionary=file)

    def add_word(self, word: str | bytes, freq: int | None = None, tag: str | None = None) -> None:
        """Keep `word` whole or, if `freq` is 0, never make it one token."""
        word, count = strdecode(word), None if freq is None else int(freq)
        if word == "":  # programs pass a file's blank lines
            return
        with _changing:
            segmenter = self.segmenter
            if not tag and isinstance(word, str):
                earlier = segmenter.engine.dictionary.look_up(word)
                tag = earlier[2] if earlier else None
            self.segmenter = segmenter.with_words([(word, count, tag)])

    def del_word(self, word: str | bytes) -> None:
        self.add_word(word, 0)

    def suggest_freq(self, segment: str | Iterable[str], tune: bool = False) -> int:
        """The `freq` that keeps a word whole (1) or its parts apart (0). `tune` applies it."""
        given = [segment] if isinstance(segment, str | bytes) else segment
        parts = [part for part in map(strdecode, given) if part != ""]
        if tune and len(parts) == 1:
            self.add_word(parts[0])
        elif tune and parts:
            with _changing:
                self.segmenter = self.segmenter.with_words(splits=[parts])
        return int(len(parts) < 2)

    # These three are the rarer cases of `lcut`.
    _decoded = staticmethod(strdecode)

    def _overlapping_engine(self, segmenter: Segmenter) -> Engine:
        from fastcws._kernels._overlapping import OverlappingEngine
        from fastcws.keywords.tables import tables_of

        model = segmenter.model
        return OverlappingEngine(segmenter.engine, model.ngrams, tables_of(model).idf)

    def _cut_without_guesses(self, text: str) -> list[str]:
        segmenter = self.segmenter
        if self.dictionary is None:
            return segmenter.segment(text)
        from fastcws.jieba.counts import listed_words

        return listed_words(segmenter, text)

    def cut(
        self,
        sentence: str | bytes,
        cut_all: bool = False,
        HMM: bool = True,
        use_paddle: bool = False,
    ) -> Iterator[str]:
        yield from self.lcut(sentence, cut_all, HMM)

    def lcut_for_search(self, sentence: str | bytes, HMM: bool = True) -> list[str]:
        text = sentence if type(sentence) is str else strdecode(sentence)
        return self.segmenter.segment_for_search(text)

    def cut_for_search(self, sentence: str | bytes, HMM: bool = True) -> Iterator[str]:
        yield from self.lcut_for_search(sentence)

    def tokenize(
        self, unicode_sentence: str, mode: str = "default", HMM: bool = True
    ) -> Iterator[tuple[str, int, int]]:
        """(word, start, end) for each word; in any other `mode`, of `cut_for_search`."""
        if not isinstance(unicode_sentence, str):
            raise ValueError(f"the text must be a str, not {type(unicode_sentence).__name__}")
        if HMM or self.dictionary is None or mode != "default":
            yield from self.segmenter.tokenize(unicode_sentence, search=mode != "default")
            return
        start = 0
        for word in self.lcut(unicode_sentence, HMM=False):
            yield word, start, start + len(word)
            start += len(word)
