"""fastcws and the segmenters that it is measured beside."""

from __future__ import annotations

import logging
from collections.abc import Callable

import jieba
import rjieba
import wapic

import fastcws

jieba.setLogLevel(logging.WARNING)

# Each value loads a segmenter.
PEERS: dict[str, Callable[[], Callable[[str], list[str]]]] = {
    "rjieba": lambda: rjieba.cut,
    "jieba": lambda: jieba.initialize() or jieba.lcut,
    "wapic": lambda: wapic.Segmenter().segment,
    "fastcws": lambda: fastcws.segment,
}
