"""Tells a program that imports jieba's keyword extraction why it cannot."""

raise ImportError("fastcws does not offer keyword extraction yet; keep jieba.analyse for that")
