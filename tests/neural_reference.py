"""The neural model's equations in plain double-precision NumPy, with no tables."""

import itertools

import numpy as np

from fastcws._beam import LEAN_SCORE
from fastcws._decoder import GAP_CUT, GAP_JOIN, GAP_LEAN, SYMBOL_EDGE
from fastcws._vocabulary import GRADE_COUNT, LONGEST_CANDIDATE

B, M, E, S = range(4)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def word_tags(length):
    return [S] if length == 1 else [B, *[M] * (length - 2), E]


class Reference:
    def __init__(self, model):
        self.shape, inventory = model.shape, model.inventory
        self.w = {name: matrix.astype(float) for name, matrix in model.weights.items()}
        self.rows = inventory.character_rows
        self.bigrams = {tuple(pair): i + 1 for i, pair in enumerate(inventory.bigrams.tolist())}
        self.words = {
            tuple(inventory.spellings[start:end].tolist()): (grade, row)
            for start, end, grade, row in zip(
                *inventory.spans(), inventory.grades.tolist(), inventory.vector_rows, strict=True
            )
        }

    def vector(self, word):
        w, d, longest = self.w, self.shape.size, self.shape.longest
        grade, row = self.words.get(tuple(word), (0, 0))
        listed = w["kind_vectors"][min(len(word) - 1, longest) * GRADE_COUNT + grade]
        listed = listed + (w["word_vectors"][row] if row else 0)
        if len(word) > longest:
            word = word[: (longest + 1) // 2] + word[len(word) - longest // 2 :]
        n = len(word)
        e = w["embeddings"][self.rows[word]]
        x = e.ravel()
        gates = x @ w[f"gate_weights{n}"] + w[f"gate_bias{n}"][0]
        if not self.shape.gated:
            return np.tanh(gates) + listed
        r = sigmoid(gates[: n * d])
        v_0 = np.tanh((r * x) @ w[f"new_weights{n}"] + w[f"new_bias{n}"][0])
        z = np.exp(gates[n * d :] + v_0 @ w[f"update_weights{n}"]).reshape(n + 1, d)
        return (z / z.sum(0) * np.vstack([v_0, e])).sum(0) + listed

    def score_words(self, words):
        w, total = self.w, 0.0
        vectors = [self.vector(word) for word in words]
        if not self.shape.hidden:
            return sum(w["legality"][0] @ y for y in vectors)
        h, c = w["first_h"][0], w["first_c"][0]
        for y in vectors:
            p = np.tanh(h @ w["predict_weights"] + w["predict_bias"][0])
            total += (w["legality"][0] + p) @ y
            gates = y @ w["input_weights"] + h @ w["recurrent_weights"] + w["lstm_bias"][0]
            i, f, o, g = gates.reshape(4, -1)
            c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
            h = sigmoid(o) * np.tanh(c)
        return total

    def tags(self, symbols):
        w, padded = self.w, [SYMBOL_EDGE] * 2 + symbols + [SYMBOL_EDGE] * 2
        scores = np.zeros((len(symbols), 4))
        for i in range(len(symbols) if self.shape.context else 0):
            window = padded[i : i + 5]
            pairs = [self.bigrams.get(pair, 0) for pair in itertools.pairwise(window)]
            features = w["embeddings"][self.rows[window]].ravel() @ w["context_weights"]
            features += w["bigram_vectors"][pairs].ravel() @ w["bigram_weights"]
            scores[i] = w["tag_weights"] @ np.maximum(features + w["context_bias"][0], 0)
        return scores

    def score(self, symbols, gaps, cuts, tags):
        total, part = 0.0, []
        for start, end in spans(cuts):
            total += tags[range(start, end), word_tags(end - start)].sum()
            total += LEAN_SCORE * (gaps[end] == GAP_LEAN)
            part.append(symbols[start:end])
            if gaps[end] == GAP_CUT:
                total, part = total + self.score_words(part), []
        return total

    def exhaust(self, symbols, gaps):
        """Every (cuts, score) that the search may consider, best first."""
        tags = self.tags(symbols)

        def context_cuts(gap):
            if gaps[gap] in (GAP_CUT, GAP_JOIN):
                return gaps[gap] == GAP_CUT
            left, right = tags[gap - 1], tags[gap]
            cut, joined = max(left[[E, S]]) + max(right[[B, S]]), max(left[[B, M]])
            return cut > joined + max(right[[M, E]])

        def is_candidate(start, end):
            units = sum(gap != GAP_JOIN for gap in gaps[start:end])
            proposal = [gap for gap in range(start, end + 1) if context_cuts(gap)]
            proposed = self.shape.context and proposal == [start, end]
            listed = tuple(symbols[start:end]) in self.words
            return units <= (LONGEST_CANDIDATE if proposed or listed else self.shape.longest)

        options = [{GAP_CUT: [1], GAP_JOIN: [0]}.get(gap, [0, 1]) for gap in gaps]
        found = [
            (bytes(cuts), self.score(symbols, gaps, cuts, tags))
            for cuts in itertools.product(*options)
            if all(is_candidate(start, end) for start, end in spans(cuts))
        ]
        return sorted(found, key=lambda analysis: -analysis[1])


def spans(cuts):
    return list(itertools.pairwise(np.flatnonzero(list(cuts)).tolist()))
