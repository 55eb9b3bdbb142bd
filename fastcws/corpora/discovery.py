"""Finding words that a model does not know in unsegmented text."""

from __future__ import annotations

import os
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from fastcws._kernels._search import is_known
from fastcws.corpora.corpus import code_points
from fastcws.corpora.rawtext import Strings, recurring_strings
from fastcws.corpora.sources import read_raw
from fastcws.segmenter import Segmenter
from fastcws.tagging import has_upos

MIN_VARIETY = 2.0
MIN_COHESION = 2.0
# A string that the model cuts is a term only if its words keep to each other; see `_Tokens.bond`.
MIN_TERM_VARIETY = 3.0
MIN_BOND = 0.45
MIN_BOND_WITH_A_CHARACTER = 0.8  # 块钱 and 低着头 are close too, and no terms
TERM_DOUBT = 0.6  # of a term's score, beside a word that the model often takes whole
FUNCTION_WORDS = {"ADP", "ADV", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"}


class _Tokens:
    """The model's words, by the places where they begin in the text."""

    def __init__(self, segmenter: Segmenter, text: str, points: NDArray[np.uint32]) -> None:
        ends, _ = segmenter.offsets_batch([text])
        sizes = np.diff(ends, prepend=np.int32(0))
        self.length = np.ones(len(points) + 1, np.uint8)
        self.length[:-1] = 0
        self.length[ends - sizes] = np.minimum(sizes, 255)
        self.count = np.zeros(len(points), np.int32)
        single = self.length[:-1] == 1
        self.count[single] = np.bincount(points[single])[points[single]]

    def whole_share(self, strings: Strings) -> NDArray[np.float64]:
        """How often each string is one word. Call it for each length in turn, before `bond`."""
        whole = self.length[strings.positions] == strings.length
        counts = np.bincount(strings.ids[whole], minlength=len(strings.count))
        self.count[strings.positions[whole]] = counts[strings.ids[whole]]
        return np.asarray(counts / strings.count)

    def bond(self, strings: Strings) -> NDArray[np.float64]:
        """For a string of several words, the share of their uses that it has; 0 if too low.

        That is the geometric mean of the shares of its commonest word and its rarest.
        """
        first = self.length[strings.positions]
        fits = (first > 0) & (first < strings.length)
        fits &= self.length[strings.positions + strings.length] > 0
        uses = np.bincount(strings.ids[fits], minlength=len(strings.count))
        example = strings.example.copy()
        example[strings.ids[fits]] = strings.positions[fits]
        places = example[:, None] + np.arange(strings.length)
        lengths = self.length[places]
        shares = uses[:, None] / np.maximum(self.count[places], np.maximum(uses, 1)[:, None])
        lowest = shares.min(axis=1, where=lengths > 0, initial=1)
        bond = np.sqrt(lowest * shares.max(axis=1, where=lengths > 0, initial=0))
        bond *= uses / strings.count
        least = np.where((lengths == 1).any(axis=1), MIN_BOND_WITH_A_CHARACTER, MIN_BOND)
        return np.where((bond >= least) & (strings.variety >= MIN_TERM_VARIETY), bond, 0)


def _is_phrase(segmenter: Segmenter, text: str) -> bool:
    """在哪里 and 怎么下载 recur just as terms do, but have a function word at one end."""
    if not has_upos(segmenter.model):
        return False
    pairs = segmenter.tag(text, tagset="upos")
    return not FUNCTION_WORDS.isdisjoint((pairs[0][1], pairs[-1][1]))


def discover(
    raw: str | os.PathLike[str] | Iterable[str],
    segmenter: Segmenter | None = None,
    *,
    top: int = 200,
    min_count: int = 5,
    encoding: str = "utf-8",
) -> list[tuple[str, int]]:
    """The `top` likeliest new words in a file or in lines of text, with their counts.

    They are strings that recur like words, and that the model either does not know or cuts up.
    The segmenter's user words are left out.
    """
    if top < 1 or min_count < 1:
        raise ValueError("top and min_count must be 1 or more")
    segmenter = segmenter or Segmenter()
    text = read_raw(raw, encoding)
    points = code_points(text)
    tokens = _Tokens(segmenter, text, points)

    ranked: list[tuple[float, str, int, bool]] = []
    for strings in recurring_strings(points, min_count):
        # Statistics alone also favour phrases, which the model hardly ever takes for one word.
        support, bond = np.sqrt(tokens.whole_share(strings)), tokens.bond(strings)
        score = np.log(strings.variety) * strings.cohesion * np.maximum(support, TERM_DOUBT * bond)
        which = np.flatnonzero(
            (strings.variety >= MIN_VARIETY) & (strings.cohesion >= MIN_COHESION) & (score > 0)
        )
        ranked += zip(
            (-score[which]).tolist(),
            strings.spell(points, which),
            strings.count[which].tolist(),
            (bond[which] > 0).tolist(),
            strict=True,
        )

    engine, ngrams = segmenter.engine, segmenter.model.ngrams
    found = []
    for _, word, count, is_term in sorted(ranked):
        is_old = _is_phrase(segmenter, word) if is_term else is_known(engine, ngrams, word)
        if not is_old and engine.dictionary.look_up(word) is None:
            found.append((word, count))
            if len(found) == top:
                break
    return found
