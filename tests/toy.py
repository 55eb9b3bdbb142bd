"""A small invented language of Chinese words, and awkward characters for property tests."""

import random

from hypothesis import strategies as st

SLOTS = [
    "我们 他 老师 学生们 工程师 小王",
    "今天 明天 常常 也 已经",
    "在 从",
    "图书馆 学校 北京 大学 实验室 家",
    "研究 学习 看 讨论 喜欢",
    "生命 历史 书 人工智能 天气 问题",
    "。 ！",
]


def toy_corpus(size, seed=0):
    rng = random.Random(seed)
    return [[rng.choice(slot.split()) for slot in SLOTS] for _ in range(size)]


def as_text(corpus):
    return "".join(" ".join(words) + "\n" for words in corpus)


AWKWARD = (
    "我们研究生命和服务高速公路aZéｗя한ᄀ\u1161\u11a8カーのक्षก\u0e33019３"
    ".．,，:：/@-—%+#'_ \t\r\n\u3000\0"
    "…。“（\u0301\u200d\u200b\ufe0f\u20e3\u0600👩🔬🏽🇧🇷❤𠮷\ud83d\U0010ffff"
)
awkward_text = st.text(st.sampled_from(AWKWARD), max_size=40) | st.text(
    st.characters(exclude_categories=()), max_size=20
)
