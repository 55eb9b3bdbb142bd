"""The best ways to pick one analysis for each of a text's independent parts."""

from __future__ import annotations

import heapq
from collections.abc import Sequence

Analysis = tuple[bytes, float]


def add_runners_up(found: Sequence[Analysis], others: Sequence[Analysis]) -> list[Analysis]:
    """Merge in those of `others` that would not displace the best analysis found."""
    scores = dict(found)
    scores.update((cuts, score) for cuts, score in others if score <= found[0][1])
    return sorted(scores.items(), key=lambda analysis: -analysis[1])


def best_combinations(parts: Sequence[Sequence[Analysis]], k: int) -> list[Analysis]:
    """The k best concatenations. Each part lists its analyses best first."""
    # Only the k - 1 parts whose runner-up costs least can vary among the k best.
    varied = heapq.nsmallest(
        k - 1,
        (index for index, part in enumerate(parts) if len(part) > 1),
        key=lambda index: parts[index][0][1] - parts[index][1][1],
    )
    choices: list[tuple[float, tuple[tuple[int, int], ...]]] = [(0.0, ())]
    for index in varied:
        part = parts[index]
        choices += [
            (cost + (part[0][1] - part[rank][1]), (*changes, (index, rank)))
            for rank in range(1, len(part))
            for cost, changes in choices[: k // (rank + 1)]
        ]
        choices = sorted(choices)[:k]
    best_score = sum(part[0][1] for part in parts)
    best_pieces = [part[0][0] for part in parts]
    combinations = []
    for cost, changes in choices:
        pieces = best_pieces.copy()
        for index, rank in changes:
            pieces[index] = parts[index][rank][0]
        combinations.append((b"".join(pieces), best_score - cost))
    return combinations
