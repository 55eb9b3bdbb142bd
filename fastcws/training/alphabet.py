"""Which symbol stands for which character, and what kind of character each symbol is."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from fastcws._kernels._characters import stand_in_symbols
from fastcws._kernels._decoder import FIRST_CHARACTER, PADDING, UNKNOWN_HAN, UNKNOWN_OTHER
from fastcws._kernels._extraction import scan_lines
from fastcws._kernels._folding import han_variants
from fastcws._kernels._scan import Scanner
from fastcws.corpora.corpus import code_points

BMP = 0x10000
STAND_INS = np.frombuffer(stand_in_symbols(), np.uint8).astype(np.uint16)
# Kinds 0 to 4 are the stand-in symbols themselves: edge, digit, letter, Han and other.
FINER_KINDS = {5: "〇○零一二三四五六七八九十百千万亿两萬億兩", 6: "年月日时分秒時", 7: "-.·•‧/%"}


def count_characters(points: NDArray[np.uint32]) -> NDArray[np.int64]:
    """A radical or compatibility ideograph counts as the Han character that the scanner reads."""
    counts = np.bincount(points, minlength=BMP)
    for variant, han in han_variants().items():
        if max(variant, han) < len(counts) and counts[variant]:
            counts[han] += counts[variant]
            counts[variant] = 0
    return counts[:BMP]


def extend(
    alphabet: NDArray[np.uint16], counts: NDArray[np.int64], fold: Mapping[str, str]
) -> NDArray[np.uint16]:
    """Give a symbol to each character that is counted and has none, the most frequent first.

    Full-width forms share the symbol of their ASCII form, and keys of `fold` that of their value.
    """
    folded = np.arange(BMP)
    for source, target in fold.items():
        if len(source) != 1 or len(target) != 1 or max(source, target) > "\uffff":
            raise ValueError(f"fold must map single characters below U+10000: {source}, {target}")
        folded[ord(source)] = ord(target)
    folded[(folded >= 0xFF01) & (folded <= 0xFF5E)] -= 0xFEE0
    unknown = np.isin(alphabet, (UNKNOWN_HAN, UNKNOWN_OTHER))
    totals = np.bincount(folded, counts * unknown, BMP) * unknown
    new = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
    extended = alphabet.copy()
    extended[new] = symbol_count(alphabet) + np.arange(len(new))
    return np.where(unknown, extended[folded], alphabet)


def symbol_count(alphabet: NDArray[np.uint16]) -> int:
    return max(int(alphabet.max()) + 1, FIRST_CHARACTER)


def kinds_of_symbols(alphabet: NDArray[np.uint16]) -> NDArray[np.uint8]:
    kinds = np.zeros(symbol_count(alphabet), np.uint8)
    kinds[alphabet] = STAND_INS
    for kind, members in FINER_KINDS.items():
        kinds[alphabet[code_points(members)]] = kind
    kinds[:FIRST_CHARACTER] = range(FIRST_CHARACTER)
    return kinds


def scan(
    alphabet: NDArray[np.uint16], text: NDArray[np.uint32], starts: NDArray[np.int64], rules: bool
) -> tuple[NDArray[np.uint16], NDArray[np.uint8]]:
    """The symbols and gaps that segmenting would give these lines; see Corpus for the layout."""
    room = len(text) + PADDING
    symbols, gaps = np.empty(room, np.uint16), np.empty(room, np.uint8)
    scan_lines(Scanner(alphabet, symbol_count(alphabet), rules), text, starts, symbols, gaps)
    return symbols[: len(text) - 1], gaps[: len(text)]


def spell(
    alphabet: NDArray[np.uint16], words: Sequence[str]
) -> tuple[NDArray[np.uint16], NDArray[np.int64], NDArray[np.int64]]:
    """The symbols of `words` end to end, with each word's start and end."""
    lengths = np.fromiter(map(len, words), np.int64, len(words))
    ends = np.cumsum(lengths)
    text = code_points("".join(words) + "\0")
    symbols, _ = scan(alphabet, text, np.array([0, len(text) - 1], np.int64), rules=False)
    return symbols, ends - lengths, ends
