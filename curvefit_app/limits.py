"""The stated limits. Past one, the refusal is quick and names it."""

FILE_BYTES = 2 * 10**9
UNPACKED_BYTES = 4 * 10**9
ROWS = 20_000_000
COLUMNS = 2_000
FILES = 1_000  # on one plot; a batch has no limit
ANALYSES = 20  # in one project
DEGREE = 20
TERMS = 500
SHARED_PARAMETERS = 50  # in a model whose curves share any
TABLE_STEPS = 10_000  # in a lookup table
TABLE_STEPS_IN_ALL = 1_000_000  # over all the curves
FORMULA_CHARACTERS = 2_000
FORMULA_NESTING = 50
