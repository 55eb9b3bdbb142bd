"""The sections that every newly trained model has, whatever its algorithm."""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastcws import userwords
from fastcws._entries import pack_entries
from fastcws._scan import LONGEST_MIXED
from fastcws.examples import Examples, Sections
from fastcws.segmenter import Segmenter

LETTER = "[A-Za-zＡ-Ｚａ-ｚ]"
MIXED_WORD = re.compile(
    rf"^(?=.*(?:{LETTER}[一-鿿]|[一-鿿]{LETTER})).{{2,{LONGEST_MIXED}}}$", re.MULTILINE
)
TO_WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
TO_NARROW = {wide: narrow for narrow, wide in TO_WIDE.items()}
# NumPy's own letter for an integer size depends on the platform.
FORMAT_OF: dict[str, Any] = dict(
    zip(("u1", "i1", "u2", "i2", "u4", "i4", "i8", "f4"), "BbHhIiqf", strict=True)
)


def _mixed_words(words: Iterable[str]) -> bytes:
    """Entries for the words that the rule "letters stand apart from Han" must leave whole."""
    narrow = {word.translate(TO_NARROW) for word in MIXED_WORD.findall("\n".join(words))}
    narrow |= {word.lower() for word in narrow} | {word.upper() for word in narrow}
    forms = narrow | {word.translate(TO_WIDE) for word in narrow}
    return pack_entries((word, None) for word in sorted(forms))


def _flat(array: NDArray[np.generic]) -> memoryview:
    flat: memoryview = memoryview(array.tobytes()).cast(FORMAT_OF[array.dtype.str[1:]])
    return flat


def _utf8(text: str) -> memoryview:
    return memoryview(text.encode("utf-8", "surrogatepass"))


class Assembly:
    """Makes a Segmenter of each set of weights that a trainer compiles."""

    def __init__(
        self,
        algorithm: str,
        examples: Examples,
        rules: bool,
        corpus_words: list[str],
        listed_words: list[str],
        base: Segmenter | None,
        record: dict[str, object],
    ) -> None:
        mixed, user_words = _mixed_words(corpus_words + listed_words), b""
        if base is not None:
            corpus_words = list(dict.fromkeys(base._model.training_words() + corpus_words))
            mixed = base._model.mixed_words.entries.tobytes() + mixed
            user_words = userwords.all_entries(base._engine.dictionary)
        settings = [rules, base is not None and base._engine.force, examples.symbol_count]
        self.record = record
        self.sections = {
            "algorithm": _utf8(algorithm),
            "settings": _flat(np.array(settings, np.int32)),
            "alphabet": _flat(examples.alphabet),
            "words.mixed": memoryview(mixed).cast("I"),
            "words.user": memoryview(user_words).cast("I"),
            "words.trained": memoryview(zlib.compress(_utf8("\n".join(corpus_words)), 1)),
        }

    def add(self, sections: Sections) -> None:
        self.sections |= {name: _flat(array) for name, array in sections.items()}

    def build(self, sections: Sections, **facts: float) -> Segmenter:
        self.add(sections)
        record = json.dumps(self.record | facts, ensure_ascii=False, default=float)
        return Segmenter._from_sections(self.sections | {"record": _utf8(record)})
