FIRST_SYMBOL_ROW: int
EDGE_PADDING: int
USUAL_COLUMN_COUNT: int
ALL_COLUMN_COUNT: int

def first_ngram_row(symbol_count: int) -> int: ...
