"""Evens out the teacher's labels where it saw too few examples to learn a convention.

Each rule covers a class of grammar, and was kept because it helped on development data.
"""

from __future__ import annotations

import re
from functools import cache

from wordlists import cedict_entries, jieba_entries, simplify

NUMERAL = "[〇零一二三四五六七八九十]"
JOINED = re.compile(
    rf"..+主义"
    rf"|{NUMERAL}{{4}}年|(?:十[一二]?|[一二三四五六七八九])月|(?:[二三]十.?|十.)日"
    r"|[0-9一二三四五六七八九十两百千]+[多余][万亿]|[0-9一二三四五六七八九十两百千]+[万亿][多余]"
    r"|[A-Za-z]+(?:-[A-Za-z]+)+"
)
# Two words, unless a dictionary says otherwise: 放|在, 像|是, 转|过, 而|来, 王|掌柜, 李|姓.
SPLIT_UNLESS_LISTED = re.compile(
    r"(.)(?:[在是过姓几]|师[兄弟姐妹叔傅]|掌柜|先生|小姐|太太|老师|老板)|(而).|(来)[说看讲]"
    r"|([脸手口心怀身面头脚])[上中里下]|(.+日)电"
)
# Two words even so: a numeral and its noun, an adverb and a negation.
SPLIT = re.compile(r"(两)[国岸]|([并绝毫永从])[不未无]")


@cache
def _listed() -> set[str]:
    return {simple for simple, _, _ in cedict_entries()}


@cache
def _whole() -> set[str]:
    """Idioms of four characters, and units of measure."""
    idioms = {
        word for word, _, meaning in cedict_entries() if len(word) == 4 and "idiom" in meaning
    }
    tagged = {
        word for word, _, tag in jieba_entries() if tag == "q" or (tag, len(word)) == ("i", 4)
    }
    return idioms | (tagged & _listed())


@cache
def _parts(word: str) -> tuple[str, ...]:
    simple = simplify(word)
    match = SPLIT.fullmatch(simple) or (
        simple not in _listed() and SPLIT_UNLESS_LISTED.fullmatch(simple)
    )
    if not match:
        return (word,)
    cut = match.end(match.lastindex)
    return word[:cut], word[cut:]


def correct(words: list[str]) -> list[str]:
    simple, whole = simplify(" ".join(words)).split(" "), _whole()
    result, i = [], 0
    while i < len(words):
        size, joined = 1, simple[i]
        for extra, following in enumerate(simple[i + 1 : i + 4], 2):
            joined += following
            if joined in whole or (
                (extra == 2 or not joined.endswith("主义")) and JOINED.fullmatch(joined)
            ):
                size = extra
        result += _parts(words[i]) if size == 1 else ["".join(words[i : i + size])]
        i += size
    return result
