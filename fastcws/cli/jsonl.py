"""JSON Lines: each record gains the words of one field."""

from __future__ import annotations

import json
from argparse import Namespace
from collections.abc import Callable

from fastcws.segmenter import Segmenter

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def record_converter(segmenter: Segmenter, options: Namespace) -> Callable[[int, str], str]:
    def additions(text: str | None) -> dict[str, object]:
        words: object = None
        offsets = None
        if text is not None and options.nbest is not None:
            best = segmenter.nbest(text, options.nbest)
            words = [{"words": candidate, "score": score} for candidate, score in best]
        elif text is not None and options.offsets:
            tokens = segmenter.tokenize(text, search=options.search, unit=options.offsets)
            words, offsets = [token[0] for token in tokens], [token[1:] for token in tokens]
        elif text is not None:
            words = (segmenter.segment_for_search if options.search else segmenter.segment)(text)
        return {options.output_field: words} | ({offsets_field: offsets} if options.offsets else {})

    def convert(_number: int, line: str) -> str:
        if not line.strip():
            return "\n"
        try:
            record = json.loads(line)
        except (json.JSONDecodeError, RecursionError) as error:
            raise ValueError(f"not JSON: {getattr(error, 'msg', 'nested too deeply')}") from None
        if not isinstance(record, dict) or options.field not in record:
            raise ValueError(f"no field {options.field!r}; choose one with --field")
        if not isinstance(record[options.field], str | None):
            raise ValueError(f"the field {options.field!r} is not a string")
        added = additions(record[options.field])
        if taken := added.keys() & record.keys():
            raise ValueError(f"the field {min(taken)!r} exists; choose another with --output-field")
        # The record's own text is kept, so that no number is rounded or spelt differently.
        return f"{line.strip()[:-1]},{_encode(added)[1:]}\n"

    offsets_field = (
        "offsets" if options.output_field == "words" else f"{options.output_field}_offsets"
    )
    return convert
