"""Training the averaged perceptrons, and compiling their weights into a model."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastcws import _features
from fastcws._decoder import GAP_CUT, GAP_FREE, GAP_JOIN
from fastcws._perceptron import Perceptron
from fastcws.arrays import aligned_zeros
from fastcws.examples import Examples, Report, Sections
from fastcws.featurize import Features, featurize, separate
from fastcws.lexicon import WordLists
from fastcws.model import Model

STEP = 256
# A row's step shrinks with each update, down to 1, so that common features settle.
STEPS = (STEP / np.sqrt(1 + 0.05 * np.arange(1 << 19))).astype(np.int16)
FINE_TUNING: dict[str, Any] = {"epochs": 8, "margin": 10}
SETTLED_UPDATES = 100  # rows that no character owns start fine-tuning as if updated so often
SENTENCES_PER_CALL = 20_000  # between two chances to answer Ctrl-C

# For each column of _features.pxd, how fast it learns about the tags at i-1, i, i+1 and i+2.
DEFAULT_TEMPLATE = "1111 1221 1111 1111 1111"
TEMPLATES = {
    ("default", True): DEFAULT_TEMPLATE,
    ("default", False): DEFAULT_TEMPLATE,
    ("source", True): "1110 0110 0000 0000 0000 0000 0010",
    ("source", False): "1110 0110 0000 0000 0000 0010 0010",
}


@dataclass(frozen=True)
class Options:
    """See docs/training.md."""

    epochs: int = 10
    margin: float = 30
    crossing_cost: float = 1
    min_count: int = 1
    prune: float = 0.1
    max_rows: int | None = None
    crossed: bool = False
    templates: str = "default"
    corpus_words: bool = True
    average: bool = True

    @classmethod
    def given(cls, options: dict[str, Any], fine_tuning: bool) -> Options:
        if unknown := set(options) - {field.name for field in fields(cls)}:
            raise ValueError(f"the perceptrons have no option {min(unknown)}")
        return cls(**(FINE_TUNING if fine_tuning else {}) | options)

    def __post_init__(self) -> None:
        if self.epochs < 1 or self.min_count < 1:
            raise ValueError("epochs and min_count must be 1 or more")
        if not 0 < self.margin <= 1000:
            raise ValueError("margin must be above 0 and at most 1000")
        if not 1 <= self.crossing_cost <= 100:
            raise ValueError("crossing_cost must be from 1 to 100")
        if not self.prune >= 0 or (self.max_rows or 0) < 0:
            raise ValueError("prune and max_rows must be 0 or more")
        if (self.templates, True) not in TEMPLATES:
            raise ValueError(f"templates must be 'default' or 'source', not {self.templates!r}")


def _margins(margin: int, crossing_cost: float) -> list[list[list[int]]]:
    """The head start of each tag, by the gold gaps before and after its character."""
    margins = np.zeros((4, 4, 4), np.int32)
    for before, after, tag in np.ndindex(margins.shape):
        wrong_before = before == (GAP_JOIN if tag & 2 else GAP_CUT)
        wrong_after = after == (GAP_JOIN if tag & 1 else GAP_CUT)
        # B for E, or E for B, makes a word that crosses a gold word: wrong under any standard.
        crosses = wrong_before and wrong_after and before != after
        margins[before, after, tag] = margin * (
            crossing_cost if crosses else wrong_before or wrong_after
        )
    return list(margins.tolist())


def _inherit(
    base: Model,
    features: Features,
    margin: int,
    weights: NDArray[np.int32],
    updates: NDArray[np.int32],
) -> None:
    """Start from a base model's weights, scaled so that its margin is ours."""
    _, planes, base_margin = base.array("perceptron.shape", "i")
    old = np.frombuffer(base.array("perceptron.weights", "b"), np.int8).reshape(planes, -1, 16)
    fixed = _features.first_ngram_row(base.decoder.symbol_count)
    rows = np.zeros(weights.shape[1], np.int64)
    rows[:fixed] = np.arange(fixed)
    rows[len(rows) - len(features.row_nodes) :] = features.base_rows[features.row_nodes]
    weights[:] = np.rint(old[:, rows] * np.float32(margin / max(base_margin, 1)))
    updates[: _features.FIRST_SYMBOL_ROW] = SETTLED_UPDATES


def compile_weights(weights: NDArray[np.float32], features: Features, options: Options) -> Sections:
    """Prune, and quantise to one byte a weight. Overwrites `weights`."""
    # Only differences between one character's tags matter, so centring them is free range.
    cells = weights.reshape(len(weights), -1, 4)
    tags = [cell[:, tag] for cell in cells for tag in range(4)]
    high, low = tags[0].copy(), tags[0].copy()
    for tag in tags[1:]:
        np.maximum(high, tag, out=high)
        np.minimum(low, tag, out=low)
    cells -= ((high + low) / 2)[:, None]
    spread = (high - low).reshape(-1, 4)
    margin = options.margin * STEP
    scale = 254 / max(float(spread.max()), margin / 100)

    first_row = _features.first_ngram_row(features.vocabulary.symbol_count)
    sway = np.sqrt(np.einsum("ij,ij->i", spread[first_row:], spread[first_row:])) / margin
    # A row of a base model has earned its place on text that these counts know nothing of.
    inherited = features.base_rows[features.row_nodes] != 0
    effect = np.where(inherited, np.inf, sway * features.counts[features.row_nodes] ** 0.25)
    kept = np.flatnonzero(effect > options.prune if options.prune else effect >= 0)
    if options.max_rows is not None:
        kept = np.sort(kept[np.argsort(-effect[kept], kind="stable")[: options.max_rows]])

    values = features.classes.copy()
    values[features.row_nodes[kept]] |= (first_row + np.arange(len(kept), dtype=np.uint32)) << 8
    rows = np.concatenate((np.arange(first_row), first_row + kept))
    shape = [features.rows.shape[1], len(weights), round(margin * scale)]
    return {
        "words.trie": features.pack(values),
        "perceptron.shape": np.array(shape, np.int32),
        "perceptron.kinds": features.kinds,
        "perceptron.weights": np.rint(weights[:, rows] * scale).astype(np.int8),
    }


def train_perceptron(
    examples: Examples,
    word_spans: tuple[NDArray[np.int64], NDArray[np.int64]],
    lists: WordLists,
    report: Report,
    *,
    structured: bool,
    seed: int,
    base: Model | None,
    options: Options,
) -> Sections:
    if options.crossed and not structured:
        raise ValueError("only the structured perceptron has tag pairs to cross features with")
    template = TEMPLATES[options.templates, structured].split()
    planes = 1 + options.crossed
    if base is not None:
        columns, base_planes, _ = base.array("perceptron.shape", "i")
        template, planes = (template + ["0010"] * 2)[:columns], max(planes, base_planes)
    rates = np.repeat([[int(flag) for flag in column] for column in template], 4, axis=1)
    if not options.corpus_words:
        word_spans = word_spans[0][:0], word_spans[1][:0]
    features = featurize(examples, word_spans, lists, len(rates), options.min_count, base)

    row_count = _features.first_ngram_row(examples.symbol_count) + len(features.row_nodes)
    weights = aligned_zeros((planes, row_count, 16), np.int32)
    updates = np.zeros(row_count, np.int32)
    margin = round(options.margin * STEP)
    if base is not None:
        _inherit(base, features, margin, weights, updates)
    longest = int(np.diff(examples.starts).max())
    learner = Perceptron(
        weights,
        updates,
        rates.astype(np.int32),
        structured,
        _margins(margin, options.crossing_cost),
        STEPS,
        longest,
    )
    known = np.where(examples.gold == GAP_FREE, examples.rules, examples.gold)
    gold = separate(known, examples.starts, GAP_CUT)
    rules = separate(examples.rules, examples.starts, GAP_CUT)

    def compile_model() -> Sections:
        final = learner.average() if options.average else weights.astype(np.float32)
        return compile_weights(final, features, options)

    random = np.random.RandomState(seed)  # unlike Generator, frozen across NumPy releases
    for epoch in range(1, options.epochs + 1):
        order = random.permutation(len(features.starts))
        mistakes = sum(
            learner.learn(features.rows, gold, rules, features.starts[part], features.ends[part])
            for part in np.array_split(order, 1 + len(order) // SENTENCES_PER_CALL)
        )
        report(epoch, mistakes / len(examples.symbols), compile_model)
    return compile_model()
