"""Fast, accurate Chinese word segmentation."""

from __future__ import annotations

from fastcws._words import segment
from fastcws.modelfile import ModelFileError

TYPE_CHECKING = False  # importing typing would cost more than loading the model
if TYPE_CHECKING:
    from collections.abc import Iterable

    from fastcws.discovery import discover
    from fastcws.scoring import Score, evaluate
    from fastcws.segmenter import Segmenter
    from fastcws.training import train

__version__ = "0.2.0"
__all__ = [
    "ModelFileError",
    "Score",
    "Segmenter",
    "discover",
    "evaluate",
    "segment",
    "segment_batch",
    "segment_for_search",
    "tokenize",
    "train",
]

_bundled: Segmenter | None = None


def _load_bundled() -> Segmenter:
    from fastcws.segmenter import Segmenter

    global _bundled
    _bundled = Segmenter()
    return _bundled


def segment_batch(texts: Iterable[str], threads: int | None = None) -> list[list[str]]:
    """`segment` for each text; by default on all the cores that this process may use."""
    return (_bundled or _load_bundled()).segment_batch(texts, threads)


def segment_for_search(text: str) -> list[str]:
    """The words of `text`, each preceded by the shorter known words inside it."""
    return (_bundled or _load_bundled()).segment_for_search(text)


def tokenize(text: str, *, search: bool = False, unit: str = "char") -> list[tuple[str, int, int]]:
    """(word, start, end) for each word, in code points or, with `unit="byte"`, UTF-8 bytes."""
    return (_bundled or _load_bundled()).tokenize(text, search=search, unit=unit)


if not TYPE_CHECKING:
    # `segment` needs none of these, and most bring NumPy, which is slow to import.
    _HOMES = {
        "discover": "discovery",
        "evaluate": "scoring",
        "Score": "scoring",
        "Segmenter": "segmenter",
        "train": "training",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'fastcws' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"fastcws.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
