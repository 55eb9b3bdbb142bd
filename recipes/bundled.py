"""Train the bundled model from model-labelled text and the GCDT treebank.

python recipes/bundled.py LABELLED_FOLDER GCDT_FILE -o fastcws/data/default.model

recipes/README.md says where the inputs come from. The same inputs give the same file.
"""

from __future__ import annotations

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

from conventions import correct
from variations import variations
from wordlists import folds, lexicons

import fastcws
from fastcws.files import read_lines

SEED = 0
OPTIONS = {
    "epochs": 5,
    "margin": 30,
    "crossing_cost": 3.5,
    "min_count": 3,
    "prune": 0,
    "max_rows": 70_000,
}


def sentences(paths: list[Path]) -> Iterator[list[str]]:
    """Variations follow their original, so that jackknifing hides both together."""
    rng = random.Random(SEED)
    for path in paths:
        for line in read_lines(path):
            if words := correct(line.split()):
                yield words
                yield from variations(words, rng)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("labelled", type=Path)
    parser.add_argument("gcdt", type=Path)
    parser.add_argument("-o", "--output", required=True)
    arguments = parser.parse_args()
    paths = sorted(arguments.labelled.glob("*.txt"))
    if not paths:
        parser.error(f"{arguments.labelled} has no .txt files")
    corpus = sentences([*paths, arguments.gcdt])
    model = fastcws.train(corpus, lexicon=lexicons(), fold=folds(), seed=SEED, **OPTIONS)
    model.save(arguments.output)


if __name__ == "__main__":
    main()
