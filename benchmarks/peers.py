"""fastcws and the segmenters that it is measured beside."""

from __future__ import annotations

import logging
from collections.abc import Callable

import jieba
import rjieba
import wapic

import fastcws

jieba.setLogLevel(logging.WARNING)


def load_peers() -> dict[str, Callable[[str], list[str]]]:
    return {
        "fastcws": fastcws.segment,
        "wapic": wapic.Segmenter().segment,
        "rjieba": rjieba.cut,
        "jieba": jieba.lcut,
    }
