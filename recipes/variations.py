"""Variations of labelled clauses, for what the open text lacks: names and spelt-out numbers."""

from __future__ import annotations

import random
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache

from wordlists import cedict_entries, jieba_entries, simplify

CLAUSE_ENDS = set("，。；！？：")
NOT_A_NAME_ENDING = set("省市县区镇乡村州店站寺路街湾岛山河湖族军氏家姓朝式们")
DIGITS = "〇一二三四五六七八九"
NUMBER = re.compile(r"([0-9]{1,4})(?:\.([0-9]+))?(年|月|日|%|[多余]?[万亿]?[多余]?)")
NAME_COPIES = 2


def _spell(number: int) -> str:
    if number < 20:
        return "零" if number == 0 else "十" * (number >= 10) + DIGITS[number % 10].strip("〇")
    places = zip(f"{number:04}", ("千", "百", "十", ""), strict=True)
    spelt = "".join(DIGITS[int(digit)] + place if digit != "0" else "零" for digit, place in places)
    return re.sub("零+", "零", spelt.strip("零"))


def _digit_by_digit(digits: str) -> str:
    return "".join(DIGITS[int(digit)] for digit in digits)


def _in_characters(word: str) -> str:
    if not (match := NUMBER.fullmatch(word)):
        return word
    digits, decimals, unit = match.groups()
    if unit == "年" and len(digits) == 4:
        return _digit_by_digit(digits) + unit
    spelt = _spell(int(digits)) + ("点" + _digit_by_digit(decimals) if decimals else "")
    return "百分之" + spelt if unit == "%" else spelt + unit


@cache
def _names() -> tuple[list[list[str]], set[str], set[str]]:
    """Characters for each place in a name, the surnames, and words that only look like names."""
    entries = jieba_entries()
    ordinary = {word for word, _, _ in cedict_entries()}
    ordinary |= {word for word, _, tag in entries if tag not in ("nr", "nrfg")}
    names = [word for word, _, _ in entries if len(word) == 3 and word not in ordinary]
    # jieba's tags are noisy, so a character must also be typical of its place in a name.
    typical = []
    for place, share in enumerate((0.3, 0.1, 0.1)):
        in_names = Counter(name[place] for name in names)
        in_all = Counter(word[place] for word, _, _ in entries if len(word) > place)
        typical.append({c for c, count in in_names.items() if count > share * in_all[c] + 3})
    typical[0] &= {word for word, _, meaning in cedict_entries() if meaning.startswith("surname")}
    names = [name for name in names if name[0] in typical[0]]
    places = [[name[i] for name in names if name[i] in typical[i]] for i in range(3)]
    return places, typical[0], ordinary


def _is_name(word: str) -> bool:
    _, surnames, ordinary = _names()
    if len(word) not in (2, 3) or word in ordinary:
        return False
    return word[0] in surnames and word[-1] not in NOT_A_NAME_ENDING


def _invent_name(rng: random.Random) -> str:
    places = _names()[0]
    return "".join(map(rng.choice, places[::2] if rng.random() < 0.25 else places))


def _clauses(words: list[str]) -> Iterator[list[str]]:
    start = 0
    for end, word in enumerate(words, 1):
        if word in CLAUSE_ENDS or end == len(words):
            yield words[start:end]
            start = end


def variations(words: list[str], rng: random.Random) -> Iterator[list[str]]:
    for clause in _clauses(simplify(" ".join(words)).split(" ")):
        spelt = [_in_characters(word) for word in clause]
        if spelt != clause:
            yield spelt
        if any(map(_is_name, clause)):
            for _ in range(NAME_COPIES):
                yield [_invent_name(rng) if _is_name(word) else word for word in clause]
