"""Shares that tell one family of models from another, whatever their size.

Stored policies hold their ranges, so the list may only grow at its end.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from resolvent.arrays import Floats
from resolvent.presolve.standard import standard_form
from resolvent.problem import Problem

_LEEWAY = 0.25

Ranges = Sequence[tuple[float, float]]


def traits(standard: Problem) -> Floats:
    """The share of the variables, rows, entries or costs that have each trait."""
    entries = standard.matrix.data
    lengths = np.diff(standard.matrix.indptr)
    costs = standard.cost[standard.cost != 0]
    is_equation = standard.row_lower == standard.row_upper
    side = 1 * np.isfinite(standard.row_upper) - np.isfinite(standard.row_lower)
    marks = (
        standard.integer,
        is_equation,
        abs(entries) == 1,
        entries * side.repeat(lengths) < 0,  # raising the variable eases the row
        standard.cost < 0,
        costs == costs[:1],
    )
    return np.array([np.count_nonzero(mark) / max(len(mark), 1) for mark in marks])


def ranges_of(problems: Iterable[Problem]) -> Ranges:
    """The least and the most of each trait over these problems."""
    seen = np.array([traits(standard_form(problem)) for problem in problems])
    return tuple(zip(seen.min(axis=0).tolist(), seen.max(axis=0).tolist(), strict=True))


def is_foreign(standard: Problem, ranges: Ranges) -> bool:
    """Whether any trait lies well outside its range."""
    pairs = zip(traits(standard), ranges, strict=False) if ranges else ()
    return any(not low - _LEEWAY <= share <= high + _LEEWAY for share, (low, high) in pairs)
