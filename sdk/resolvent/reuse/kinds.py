"""The kinds of a model's variables and rows: by the stems of their names, or by structure."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from resolvent.arrays import Ints, entry_rows
from resolvent.problem import Problem

_SAMPLE = 200
_MOST_STEMS = 24
_INDEX = re.compile(r"[(\[{].*|\d+", re.DOTALL)
_POSITIONAL = re.compile(r"(c_[elu]_|r_[lu]_)?_?[A-Za-z]{0,6}\d+_?")


def stem(name: str) -> str:
    """A name without its index: `open` for `open[3]`, and `x__` for `x_3_4`."""
    return _INDEX.sub("", name)


def sample(names: Sequence[str]) -> Sequence[str]:
    """Some of the names, evenly spread."""
    return names[:: max(1, len(names) // _SAMPLE)]


def stem_shares(names: Sequence[str]) -> dict[str, float]:
    """About what share of the names has each stem."""
    some = sample(names)
    return {key: count / len(some) for key, count in Counter(map(stem, some)).items()}


def are_positional(names: Sequence[str]) -> bool:
    """Whether the names only count their owners, as `x1`, `x2` and so on do."""
    numbered = [name for name in sample(names) if _POSITIONAL.fullmatch(name)]
    stems = {stem(name).strip("_").rpartition("_")[2] for name in numbered}
    return len(numbered) >= 0.9 * len(sample(names)) and len(stems) <= 2


def row_classes(problem: Problem) -> Ints:
    """A number for each row's stem; by structure where the names tell too little or too much."""
    stems, classes = np.unique([*map(stem, problem.row_names)], return_inverse=True)
    is_telling = 1 < len(stems) <= _MOST_STEMS and not are_positional(problem.row_names)
    return classes if is_telling else structural_kinds(problem)[1]


def structural_kinds(problem: Problem) -> tuple[Ints, Ints]:
    """A number for each variable, and for each row, that follows from its place in the matrix."""
    matrix = problem.matrix
    m, n = problem.shape
    rows = entry_rows(matrix)
    is_integer = problem.integer[matrix.indices]
    sides = np.isfinite(problem.row_lower) + 2 * np.isfinite(problem.row_upper)
    types = (np.bincount(rows, is_integer, m) > 0) + 2 * (np.bincount(rows, ~is_integer, m) > 0)
    coarse = 4 * sides + types
    has_weights = np.bincount(rows, abs(matrix.data) != 1, m) > 0
    is_short = np.diff(matrix.indptr) <= 2
    is_in = np.zeros((n, 16), bool)
    is_in[matrix.indices, coarse[rows]] = True
    of_columns = 2 * (is_in @ 2 ** np.arange(16)) + problem.integer
    return of_columns, 4 * coarse + 2 * has_weights + is_short
