"""Pretrained character embeddings, from a word2vec text file."""

from __future__ import annotations

import os

import numpy as np
from numpy.typing import NDArray

from fastcws._decoder import RESERVED_SYMBOLS
from fastcws.neural.network import Floats


def load_embeddings(
    path: str | os.PathLike[str], rows_by_code: NDArray[np.int32], embeddings: Floats
) -> None:
    """Overwrite the rows of the characters that the file lists, keeping the rows' scale.

    Longer vectors are reduced to their principal components; shorter ones fill the first columns.
    """
    found = _read_vectors(path, rows_by_code)
    if not found:
        raise ValueError(f"{path} has no vector for any frequent character of the corpus")
    vectors = np.array(list(found.values()))
    size = embeddings.shape[1]
    if vectors.shape[1] > size:
        vectors -= vectors.mean(0)
        vectors = vectors @ np.linalg.svd(vectors, full_matrices=False)[2][:size].T
    scale = np.sqrt(np.mean(embeddings**2) / (np.mean(vectors**2) or 1))
    embeddings[list(found), : vectors.shape[1]] = vectors * scale


def _read_vectors(
    path: str | os.PathLike[str], rows_by_code: NDArray[np.int32]
) -> dict[int, NDArray[np.float64]]:
    found: dict[int, NDArray[np.float64]] = {}
    size = 0
    with open(path, "rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                # Splitting bytes leaves a wide space alone, which can be a token of its own.
                token, *values = line.split() or [b""]
                character = token.decode("utf-8-sig")
                is_header = not size and len(values) == 1 and character.isdigit()
                if not character or is_header:
                    continue
                size = size or len(values)
                if len(values) != size or not size:
                    raise ValueError(f"expected {size or 'some'} numbers, found {len(values)}")
                if len(character) > 1 or ord(character) >= len(rows_by_code):
                    continue
                vector = np.array([float(value) for value in values])
                if not (np.abs(vector) < 1e30).all():
                    raise ValueError("a number is not finite")
            except ValueError as error:
                raise ValueError(
                    f"{path}, line {number}: not word2vec text in UTF-8 ({error})"
                ) from None
            row = int(rows_by_code[ord(character)])
            if row >= RESERVED_SYMBOLS:
                found.setdefault(row, vector)
    return found
