"""Adapting a model to text in which only some words are marked.

People mark what a model gets wrong, mostly long terms that it cuts. Weights that learnt from such
labels would join everything, and even the gentlest update moves a word in a hundred elsewhere. So
whatever needs no context is saved with the model as words and splits. The weights learn only the
rest, from text in which the base labels all that is not marked.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fastcws._kernels._decoder import CUT, FREE, JOIN
from fastcws._kernels._search import is_known
from fastcws.corpora.corpus import Corpus, code_points, is_han, to_text
from fastcws.scoring import predict_gaps
from fastcws.segmenter import Segmenter

Spans = tuple[NDArray[np.int64], NDArray[np.int64]]

SHORTEST_TERM = 4  # a mark so long holds even if others cut the same string
# In running text, a third of the words have one character, and the mean length is below 2.
LEAST_SINGLES, MOST_MEAN_LENGTH = 0.1, 2.3
SHORTEST_SPLIT = 3  # shorter strings, such as 才能, are a word or two by context
MOST_UNMET = 0.02  # of the marks; so few are more likely slips than a lesson


def check_marks(corpus: Corpus, has_base: bool) -> None:
    starts, ends = corpus.word_spans()
    if not len(starts):
        raise ValueError(f"{corpus.name} has no [marked] words")
    lengths = (ends - starts)[is_han(corpus.text[starts])]
    if has_base or not len(lengths):
        return
    if np.mean(lengths == 1) < LEAST_SINGLES or lengths.mean() > MOST_MEAN_LENGTH:
        raise ValueError(
            f"{corpus.name} marks mostly long words, so a new model would learn to join "
            "everything; give a base model to adapt (base=fastcws.Segmenter(), or --base bundled)"
        )


def _spans(gaps: NDArray[np.uint8]) -> Spans:
    cuts = np.flatnonzero(gaps == CUT)
    return cuts[:-1], cuts[1:]


def _any_inside(flags: NDArray[np.bool_], spans: Spans) -> NDArray[np.bool_]:
    so_far = np.cumsum(flags, dtype=np.int64)
    return np.asarray(so_far[spans[1] - 1] != so_far[spans[0]])


def _words(corpus: Corpus, spans: Spans, chosen: NDArray[np.bool_]) -> list[str]:
    return corpus.distinct_words(spans[0][chosen], spans[1][chosen])


def _unmet(corpus: Corpus, guess: NDArray[np.uint8]) -> NDArray[np.bool_]:
    return np.asarray((corpus.gaps != FREE) & (corpus.gaps != guess))


def _is_user_word(base: Segmenter, word: str) -> bool:
    """Listing such a word again would lose its tag."""
    entry = base.engine.dictionary.look_up(word)
    return entry is not None and isinstance(entry[0], str) and entry[1] != 0


def _is_safe(base: Segmenter, word: str) -> bool:
    """A short word that the base knows needs no entry: where it is lost, it is to context."""
    if not is_han(code_points(word)).any():
        return True  # the rules decide
    known = is_known(base.engine, base.model.ngrams, word)
    return known and len(word) < SHORTEST_TERM


def _terms(base: Segmenter, corpus: Corpus, guess: NDArray[np.uint8]) -> list[str]:
    """The marked words that the base cuts up or may cut up, unless other marks cut them."""
    marks = starts, ends = corpus.word_spans()
    edges_cut = (guess[starts] == CUT) & (guess[ends] == CUT)
    cut_up = set(_words(corpus, marks, edges_cut & _any_inside(guess == CUT, marks)))
    words = _words(corpus, marks, ends - starts > 1)
    terms = [word for word in words if word in cut_up or not _is_safe(base, word)]
    terms = [term for term in terms if not _is_user_word(base, term)]

    found = starts, ends = _spans(predict_gaps(base.with_words(terms), corpus))
    denied = _any_inside(corpus.gaps == CUT, found) & (ends - starts < SHORTEST_TERM)
    denied &= (corpus.gaps[starts] != JOIN) & (corpus.gaps[ends] != JOIN)
    ambiguous = set(_words(corpus, found, denied))
    return [term for term in terms if term not in ambiguous]


def _mend(
    segmenter: Segmenter, corpus: Corpus, guess: NDArray[np.uint8]
) -> tuple[NDArray[np.uint8], Spans]:
    """The guess made to meet the marks, and the stretches that this changes."""
    pieces = replace(corpus, starts=np.flatnonzero(corpus.gaps == CUT))
    obedient = np.where(corpus.gaps == FREE, predict_gaps(segmenter, pieces), corpus.gaps)
    stretches = starts, ends = _spans(np.where(obedient == guess, guess, JOIN))
    changed = _any_inside(_unmet(corpus, guess), stretches)
    mended = np.where(np.append(np.repeat(changed, ends - starts), False), obedient, guess)
    return mended, (starts[changed], ends[changed])


def _splits(segmenter: Segmenter, corpus: Corpus) -> list[list[str]]:
    """For each stretch that still goes against the marks, the way that it is most often mended."""
    mended, (starts, ends) = _mend(segmenter, corpus, predict_gaps(segmenter, corpus))
    text, ways = to_text(corpus.text), Counter[tuple[str, ...]]()
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        if end - start >= SHORTEST_SPLIT:
            cuts = start + np.flatnonzero(mended[start : end + 1] == CUT)
            ways[tuple(text[a:b] for a, b in pairwise(cuts.tolist()))] += 1
    return list({"".join(parts): list(parts) for parts, _ in reversed(ways.most_common())}.values())


def with_marks(base: Segmenter, corpus: Corpus) -> Segmenter:
    """The base with the words and splits that the marks call for."""
    adapted = base.with_words(_terms(base, corpus, predict_gaps(base, corpus)))
    splits = _splits(adapted, corpus)
    return adapted.with_words(
        [parts[0] for parts in splits if len(parts) == 1],
        splits=[parts for parts in splits if len(parts) > 1],
    )


def needs_weights(adapted: Segmenter, corpus: Corpus) -> bool:
    """Whether marks are left unmet that only context can explain."""
    _, (starts, ends) = _mend(adapted, corpus, predict_gaps(adapted, corpus))
    short = np.count_nonzero(ends - starts < SHORTEST_TERM)
    return bool(short > MOST_UNMET * len(corpus.word_spans()[0]))


def lesson(base: Segmenter, adapted: Segmenter, corpus: Corpus) -> Corpus:
    """What the weights are to learn: the marks, and everywhere else to stay as they are."""
    guess = predict_gaps(base, corpus)
    gaps, _ = _mend(base, corpus, guess)
    # Inside the saved terms the weights have no say, and so nothing to learn.
    gaps[(gaps == JOIN) & (guess == CUT) & (predict_gaps(adapted, corpus) == JOIN)] = FREE
    return replace(corpus, gaps=gaps)
