"""The Segmenter: a model, its rules and a user's words."""

from __future__ import annotations

from fastcws import _words, batches, modelfile, userwords
from fastcws import model as models
from fastcws._calls import Calls
from fastcws._engine import Engine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    import numpy as np
    import pyarrow as pa
    from numpy.typing import NDArray

    from fastcws.files import Path
    from fastcws.userwords import Words


class Segmenter(Calls):
    """Cuts text into words. It never changes once built, so threads can share it.

    model: a model file; by default the bundled one.
    words: words to keep whole. With a count of 0, as `(word, 0)`, a word is never one token.
    dictionary: one or more files of such words, in jieba's format and in `encoding`.
    splits: strings to cut as given, each a list of its parts.
    force_words: take every match of a user word, even across a word that the model is sure of.
    rules: keep numbers, addresses and foreign words whole, and punctuation apart.
    beam: the beam size of a neural model.

    The last three default to what the model file says.
    """

    __slots__ = ("__weakref__", "_model", "_rules")

    def __init__(
        self,
        model: Path | None = None,
        words: Words = (),
        dictionary: Path | Iterable[Path] | None = None,
        *,
        splits: Iterable[Sequence[str]] = (),
        encoding: str = "utf-8",
        force_words: bool | None = None,
        rules: bool | None = None,
        beam: int | None = None,
    ) -> None:
        entries = userwords.pack(words, dictionary, splits, encoding)
        self._wire(models.load(model, beam), entries, force_words, rules)

    def _wire(
        self, model: models.Model, entries: bytes, force_words: bool | None, rules: bool | None
    ) -> None:
        self._model, self._ngrams = model, model.ngrams
        self._rules = bool(model.rules if rules is None else rules)
        engine = model.engine if self._rules == model.rules else model.new_engine(self._rules)
        layers = userwords.add_layer(engine.dictionary, entries)
        force = engine.force if force_words is None else bool(force_words)
        self._engine = Engine(engine.scanner, engine.decoder, layers, force)

    @classmethod
    def _from_sections(
        cls, sections: Mapping[str, memoryview], beam: int | None = None
    ) -> Segmenter:
        segmenter = cls.__new__(cls)
        segmenter._wire(models.Model(sections, beam), b"", None, None)
        return segmenter

    def with_words(
        self,
        words: Words = (),
        dictionary: Path | Iterable[Path] | None = None,
        *,
        splits: Iterable[Sequence[str]] = (),
        encoding: str = "utf-8",
    ) -> Segmenter:
        """A segmenter with these words as well. It shares the model and the earlier words."""
        engine = self._engine
        entries = userwords.pack(words, dictionary, splits, encoding)
        layers = userwords.add_layer(engine.dictionary, entries)
        derived = type(self).__new__(type(self))
        derived._model, derived._ngrams, derived._rules = self._model, self._ngrams, self._rules
        derived._engine = Engine(engine.scanner, engine.decoder, layers, engine.force)
        return derived

    def segment_batch(self, texts: Iterable[str], threads: int | None = None) -> list[list[str]]:
        """`segment` for each text; by default on all the cores that this process may use."""
        return batches.word_lists(self._engine, texts, threads)

    def offsets_batch(
        self, texts: Iterable[str], threads: int | None = None
    ) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """(ends, starts): text i's words end at the code points `ends[starts[i]:starts[i + 1]]`."""
        return batches.offsets(self._engine, texts, threads)

    def segment_arrow(
        self, column: object, threads: int | None = None
    ) -> pa.Array | pa.ChunkedArray:
        """A column of strings (Arrow, pandas, Polars) as Arrow lists of words. Nulls are kept."""
        from fastcws.arrow import segment_column

        return segment_column(self._engine, column, threads)

    def nbest(self, text: str, k: int) -> list[tuple[list[str], float]]:
        """Up to `k` distinct segmentations with their scores, best first. Neural models only."""
        engine = self._engine
        if not hasattr(engine.decoder, "nbest"):
            raise ValueError(f"nbest needs a neural model, and this one is {self.algorithm}")
        results: list[tuple[list[str], float]] = []
        for cuts, score in engine.decoder.nbest(*engine.constraints(text), k):
            words = _words.cut_at(text, cuts)
            if not results or all(engine.dictionary.verdict(word) is not False for word in words):
                results.append((words, score))
        return results

    @property
    def algorithm(self) -> str:
        return self._model.algorithm

    def info(self) -> dict[str, object]:
        """What the model is, and how it was trained."""
        return {
            "algorithm": self.algorithm,
            "format": modelfile.VERSION,
            "bytes": sum(section.nbytes for section in self._sections().values()),
            "rules": self._rules,
            "training": self._model.record(),
        }

    def _sections(self) -> dict[str, memoryview]:
        from array import array

        settings = [self._rules, self._engine.force, self._model.decoder.symbol_count]
        return {
            **self._model.sections,
            "settings": memoryview(array("i", settings)),
            "words.user": memoryview(userwords.all_entries(self._engine.dictionary)).cast("I"),
        }

    def save(self, path: Path) -> None:
        """Write the model with its user words. A file at `path` is replaced in one step."""
        modelfile.write(path, self._sections())

    def __reduce__(self) -> tuple[object, ...]:
        if models.is_bundled(self._model):
            entries = userwords.all_entries(self._engine.dictionary)
            return _restore_bundled, (entries, self._engine.force, self._rules)
        return _restore, (bytes(modelfile.to_bytes(self._sections())), self._model.beam)

    def __repr__(self) -> str:
        return f"<fastcws.Segmenter, {self.algorithm}>"


def _restore_bundled(entries: bytes, force_words: bool, rules: bool) -> Segmenter:
    segmenter = Segmenter.__new__(Segmenter)
    segmenter._wire(models.load(None, None), entries, force_words, rules)
    return segmenter


def _restore(data: bytes, beam: int | None) -> Segmenter:
    return Segmenter._from_sections(modelfile.from_bytes(data), beam)
