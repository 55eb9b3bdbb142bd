"""`train`: from a corpus to a Segmenter, for every algorithm."""

from __future__ import annotations

import json
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, fields
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import fastcws
from fastcws import alphabet as alphabets
from fastcws import perceptron, rawtext, scoring, userwords
from fastcws._decoder import GAP_CUT, GAP_FREE
from fastcws._entries import pack_entries
from fastcws._features import USUAL_COLUMN_COUNT
from fastcws.corpus import Corpus, Source, code_points, read_corpus
from fastcws.examples import Examples, Sections
from fastcws.featurize import featurize
from fastcws.lexicon import WordLists
from fastcws.model import ALGORITHMS, PERCEPTRONS, Model
from fastcws.segmenter import Segmenter

if TYPE_CHECKING:
    from fastcws.files import Path

LexiconSource: TypeAlias = "Path | Mapping[str, int] | Iterable[str | Path | Mapping[str, int]]"
Progress: TypeAlias = Callable[[int, float, "float | None"], None]

MIXED_WORD = re.compile(
    r"^(?=.*(?:[A-Za-zＡ-Ｚａ-ｚ][一-鿿]|[一-鿿][A-Za-zＡ-Ｚａ-ｚ])).{2,12}$", re.MULTILINE
)
TO_WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
TO_NARROW = {wide: narrow for narrow, wide in TO_WIDE.items()}


def _read_lexicons(sources: LexiconSource | None, encoding: str) -> list[dict[str, int]]:
    if sources is None:
        return []
    several = [sources] if isinstance(sources, str | os.PathLike | Mapping) else sources
    return [
        {
            word: count or 1
            for word, count in (
                userwords.word_entries(source)
                if isinstance(source, Mapping)
                else userwords.file_entries(source, encoding)
            )
            if count != 0 and isinstance(word, str)
        }
        for source in several
    ]


def _mixed_words(words: str) -> bytes:
    """Entries for the words that the rule "letters stand apart from Han" must leave whole."""
    narrow = {word.translate(TO_NARROW) for word in MIXED_WORD.findall(words)}
    narrow |= {word.lower() for word in narrow} | {word.upper() for word in narrow}
    forms = narrow | {word.translate(TO_WIDE) for word in narrow}
    return pack_entries((word, None) for word in sorted(forms))


def _examples(corpus: Corpus, alphabet: NDArray[np.uint16], rules: bool) -> Examples:
    symbols, gaps = alphabets.scan(alphabet, corpus.text, corpus.starts, rules)
    gaps[(corpus.gaps != GAP_FREE) & (corpus.gaps != gaps)] = GAP_FREE
    return Examples(
        symbols, corpus.gaps, gaps, corpus.starts, alphabet, alphabets.symbol_count(alphabet)
    )


def _flat(array: NDArray[np.generic]) -> memoryview:
    kind = "q" if array.dtype == np.int64 else "I" if array.dtype == np.uint32 else array.dtype.char
    return memoryview(array.tobytes()).cast("i" if array.dtype == np.int32 else kind)


def _utf8(text: str) -> memoryview:
    return memoryview(text.encode("utf-8", "surrogatepass"))


def _show_progress(epoch: int, loss: float, f1: float | None) -> None:
    if sys.stderr is not None and sys.stderr.isatty():
        measured = "" if f1 is None else f", development F1 {100 * f1:.2f}"
        print(f"epoch {epoch}: loss {loss:.4f}{measured}", file=sys.stderr, flush=True)


def _settle_algorithm(algorithm: str | None, base: Model | None) -> str:
    if algorithm is None:
        return "structured" if base is None else base.algorithm
    if algorithm not in ALGORITHMS:
        raise ValueError(f"the algorithm must be one of {', '.join(ALGORITHMS)}, not {algorithm!r}")
    if base is not None and algorithm != base.algorithm:
        raise ValueError(f"the base model is {base.algorithm}, and cannot become {algorithm}")
    return algorithm


def train(
    corpus: Source,
    algorithm: str | None = None,
    *,
    lexicon: LexiconSource | None = None,
    dev: Source | None = None,
    base: Segmenter | None = None,
    raw: Path | Iterable[str] | None = None,
    fold: Mapping[str, str] | None = None,
    rules: bool | None = None,
    seed: int = 0,
    format: str = "auto",
    encoding: str = "utf-8",
    progress: Progress = _show_progress,
    **options: Any,
) -> Segmenter:
    """Train a model. docs/training.md explains each argument, and each algorithm's `options`.

    corpus: a file of segmented text, or lists of words.
    algorithm: "structured" (the default), "unstructured" or "gcnn".
    lexicon: word lists to use as features: a file or a mapping to counts, or several.
    dev: a corpus to score after each epoch; the best epoch is kept.
    base: a segmenter to fine-tune. Its user words are kept.
    raw: unsegmented text of the domain, a file or lines, whose statistics become features.
    fold: characters that the model should see as other characters.
    progress: called with (epoch, loss, development F1 or None).
    """
    if base is not None and not isinstance(base, Segmenter):
        raise TypeError("base must be a Segmenter, such as fastcws.Segmenter('my.model')")
    base_model = None if base is None else base._model
    algorithm = _settle_algorithm(algorithm, base_model)
    if algorithm in PERCEPTRONS:
        if unknown := set(options) - {field.name for field in fields(perceptron.Options)}:
            raise ValueError(f"the perceptrons have no option {min(unknown)}")
        settings = perceptron.Options(**(perceptron.FINE_TUNING if base else {}) | options)
        options = asdict(settings)
    elif lexicon is not None or raw is not None:
        raise ValueError("lexicon and raw are features of the perceptrons only")
    if rules is None:
        rules = base is None or base._rules

    text = read_corpus(corpus, format, encoding)
    if format != "partial":
        text.check_segmented()
    word_spans = text.word_spans()
    if np.count_nonzero(text.gaps == GAP_CUT) == len(text.starts) and format == "partial":
        if not len(word_spans[0]):
            raise ValueError(f"{text.name} has no [marked] words")
    development = dev and scoring.read_gold(dev, "auto" if format == "partial" else format, encoding)
    lists = WordLists(_read_lexicons(lexicon, encoding))
    if raw is not None:
        # The corpus is counted too, or training would never see these features fire.
        everything = "\n".join([*text.sentences(), rawtext.read_raw(raw, encoding)])
        lists = WordLists(lists.listed, rawtext.likely_words(everything))

    listed = "\n".join(word for counts in lists.listed for word in counts)
    counts = 1000 * alphabets.count_characters(text.text[:-1])
    counts += alphabets.count_characters(code_points(listed + "".join(lists.discovered or ()))) > 0
    known = alphabets.STAND_INS if base_model is None else np.asarray(base_model.alphabet)
    examples = _examples(text, alphabets.extend(known, counts, fold or {}), rules)

    words = "\n".join(text.distinct_words())
    mixed = _mixed_words(f"{words}\n{listed}")
    user_words = b""
    if base is not None and base_model is not None:
        words = "\n".join([words, *sorted(base_model.training_words() - set(words.split("\n")))])
        mixed += base_model.mixed_words.entries.tobytes()
        user_words = userwords.all_entries(base._engine.dictionary)
    record = {
        "fastcws": fastcws.__version__,
        "sentences": len(text.lines),
        "characters": len(examples.symbols),
        "words": len(word_spans[0]),
        "lexicon_words": sum(map(len, lists.listed)),
        "raw_text_words": len(lists.discovered or ()),
        "seed": seed,
        # A path says something about the trainer's machine, and a model is for sharing.
        "options": {
            name: os.path.basename(value) if isinstance(value, str | os.PathLike) else value
            for name, value in options.items()
        },
        "base": base_model and base_model.record(),
    }
    flags = [rules, base is not None and base._engine.force, examples.symbol_count]
    common = {
        "algorithm": _utf8(algorithm),
        "settings": _flat(np.array(flags, np.int32)),
        "alphabet": _flat(examples.alphabet),
        "words.mixed": memoryview(mixed).cast("I"),
        "words.user": memoryview(user_words).cast("I"),
        "words.trained": memoryview(zlib.compress(_utf8(words), 1)),
    }

    def assemble(sections: Sections, **facts: float) -> Segmenter:
        own = {name: _flat(array) for name, array in sections.items()}
        facts_text = json.dumps(record | facts, ensure_ascii=False, default=float)
        return Segmenter._from_sections(common | own | {"record": _utf8(facts_text)})

    best: tuple[float, int, Sections] | None = None

    def report(epoch: int, _epochs: int, loss: float, compile_model: Callable[[], Sections]) -> None:
        nonlocal best
        f1 = None
        if development:
            sections = compile_model()
            predicted = scoring.predict(assemble(sections), development)
            f1 = scoring.compare(development, predicted, None).f1
            if best is None or f1 >= best[0]:
                best = f1, epoch, sections
        progress(epoch, loss, f1)

    if algorithm in PERCEPTRONS:
        last = perceptron.train_perceptron(
            examples,
            word_spans,
            lists,
            report,
            structured=algorithm == "structured",
            seed=seed,
            base=base_model,
            options=settings,
        )
    else:
        from fastcws.neural.training import train_gcnn

        features = featurize(examples, word_spans, lists, USUAL_COLUMN_COUNT, 1, base_model)
        common["words.trie"] = _flat(features.pack(features.classes))  # for search mode
        del features
        inherited = None if base_model is None else base_model.sections
        last = train_gcnn(examples, report, seed=seed, base=inherited, **options)
    if best is None:
        return assemble(last)
    return assemble(best[2], development_f1=best[0], best_epoch=best[1])
