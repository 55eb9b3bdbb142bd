"""Tells a program that imports jieba's tagger why it cannot."""

raise ImportError("fastcws does not offer part-of-speech tagging yet; keep jieba.posseg for that")
