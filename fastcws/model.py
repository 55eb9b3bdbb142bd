"""A model's sections, checked and wired to the kernels that read them."""

from __future__ import annotations

import os

from fastcws import modelfile
from fastcws._dictionary import Dictionary
from fastcws._engine import Engine
from fastcws._ngrams import Ngrams
from fastcws._scan import Scanner
from fastcws._tagger import Tagger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from fastcws._decoder import Decoder
    from fastcws.files import Path

BUNDLED_PATH = os.path.join(os.path.dirname(__file__), "data", "default.model")
LONGEST_WORD_LIST = 1 << 28  # bytes, once inflated
PERCEPTRONS = ("structured", "unstructured")
ALGORITHMS = (*PERCEPTRONS, "gcnn")


class Model:
    """Read-only, and shared by every Segmenter derived from one.

    An `installed` model came with our code, and its trie is not read through.
    """

    def __init__(
        self, sections: Mapping[str, memoryview], beam: int | None = None, installed: bool = False
    ) -> None:
        self.sections, self.beam = sections, beam
        self.algorithm = self.text("algorithm")
        if self.algorithm not in ALGORITHMS:
            raise ValueError("its algorithm is unknown; upgrade fastcws")
        self.rules, self.force_words, symbol_count = self.array("settings", "i")
        self.alphabet = self.array("alphabet", "H")
        self.ngrams = Ngrams(self.array("words.trie", "I"), symbol_count)
        self.mixed_words = Dictionary(self.array("words.mixed", "I"))
        self.decoder = self._decoder(0 if installed else self.ngrams.verify())
        if self.decoder.symbol_count != symbol_count:
            raise ValueError("its parts have different alphabets")
        self.engine = self.new_engine(bool(self.rules))

    def new_engine(self, rules: bool) -> Engine:
        """With the user's words that were saved in the model."""
        layers = self.mixed_words if rules else Dictionary(memoryview(b"").cast("I"))
        if user_words := self.array("words.user", "I"):
            layers = Dictionary(user_words, layers)
        scanner = Scanner(self.alphabet, self.decoder.symbol_count, rules)
        return Engine(scanner, self.decoder, layers, bool(self.force_words))

    def _decoder(self, last_row: int) -> Decoder:
        if self.algorithm == "gcnn":
            from fastcws.neural import load_decoder

            return load_decoder(self.sections, self.beam)
        if self.beam is not None:
            raise ValueError("only a neural model has a beam")
        columns, planes, margin = self.array("perceptron.shape", "i")
        kinds, weights = self.array("perceptron.kinds", "B"), self.array("perceptron.weights", "b")
        structured = self.algorithm == "structured"
        return Tagger(self.ngrams, last_row, kinds, weights, structured, columns, planes, margin)

    def array(self, name: str, kind: str) -> memoryview:
        if name not in self.sections or self.sections[name].format != kind:
            raise ValueError(f"it lacks the section {name}")
        return self.sections[name]

    def text(self, name: str) -> str:
        return str(self.array(name, "B"), "utf-8", "surrogatepass")

    def record(self) -> dict[str, object]:
        """How the model was trained."""
        import json

        try:
            record = json.loads(self.text("record"))
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise modelfile.ModelFileError("the model's record of its training is corrupt")
        return record

    def training_words(self) -> list[str]:
        import zlib

        inflater = zlib.decompressobj()
        try:
            words = inflater.decompress(self.array("words.trained", "B"), LONGEST_WORD_LIST)
            if inflater.eof:
                return words.decode("utf-8", "surrogatepass").split()
        except (zlib.error, ValueError):
            pass
        raise modelfile.ModelFileError("the model's list of training words is corrupt")


_bundled: Model | None = None


def load(path: Path | None, beam: int | None) -> Model:
    """`None` names the bundled model, which is loaded once."""
    global _bundled
    try:
        if path is not None or beam is not None:
            return Model(modelfile.read(BUNDLED_PATH if path is None else os.fspath(path)), beam)
        _bundled = _bundled or Model(modelfile.read(BUNDLED_PATH, installed=True), installed=True)
    except ValueError as error:
        name = "the bundled model" if path is None else path
        raise modelfile.ModelFileError(f"cannot load {name}: {error}") from None
    return _bundled


def is_bundled(model: Model) -> bool:
    return model is _bundled
