"""The bounds that a problem's rows imply for its variables."""

from dataclasses import replace

import numpy as np

from resolvent.arrays import Floats, entry_rows
from resolvent.presolve.reduction import activity_range
from resolvent.problem import Problem
from resolvent.verdict import PRECISION

_BOXING_PASSES = 3
_PROPAGATION_PASSES = 20
_LARGEST = 1e8  # a wider box would cost more accuracy than it saves time
_PROGRESS = 1e-3  # of a variable's range; a smaller step is not worth another pass


def loosened(problem: Problem, slack: Floats) -> Problem:
    """The problem with each row's sides moved apart."""
    lower = problem.row_lower - slack
    return replace(problem, row_lower=lower, row_upper=problem.row_upper + slack)


def propagated(problem: Problem, tolerances: Floats) -> tuple[Floats, Floats] | None:
    """Bounds that hold for every point that is within the rows' tolerances. None if none is."""
    lower = problem.lower
    upper = problem.upper
    loose = loosened(problem, tolerances)
    is_empty = np.diff(problem.matrix.indptr) == 0
    if np.any(is_empty & ((loose.row_lower > 0) | (loose.row_upper < 0))):
        return None
    for _ in range(_PROPAGATION_PASSES):
        low, high = _implied_bounds(loose, lower, upper, PRECISION)
        low = np.maximum(lower, np.where(problem.integer, np.ceil(low), low))
        high = np.minimum(upper, np.where(problem.integer, np.floor(high), high))
        if np.any(low > high):
            return None
        step = _PROGRESS * np.nan_to_num(high - low, posinf=_LARGEST)
        has_moved = np.any((low - step > lower) | (high + step < upper))
        lower = low
        upper = high
        if not has_moved:
            break
    return lower, upper


def boxed(problem: Problem) -> Problem:
    """The same problem, with infinite bounds made finite where its rows allow.

    With both bounds finite, every basis is dual feasible, so the dual simplex skips its first
    phase. The new bounds lie strictly outside the feasible set: they never take a row's dual.
    A variable's are whole numbers, as an integer's bounds must be.
    """
    lower = problem.lower
    upper = problem.upper
    for _ in range(_BOXING_PASSES):
        if np.isfinite(lower).all() and np.isfinite(upper).all():
            break
        low, high = _implied_bounds(problem, lower, upper, only_missing=True)
        has_low = abs(low) < _LARGEST
        has_high = abs(high) < _LARGEST
        if not (has_low.any() or has_high.any()):
            break
        lower = np.where(has_low, np.floor(low - _margin(low)), lower)
        upper = np.where(has_high, np.ceil(high + _margin(high)), upper)
    least, most = activity_range(problem, lower, upper)
    no_floor = np.isinf(problem.row_lower) & (abs(least) < _LARGEST)
    no_ceiling = np.isinf(problem.row_upper) & (abs(most) < _LARGEST)
    return replace(
        problem,
        lower=lower,
        upper=upper,
        row_lower=np.where(no_floor, least - _margin(least), problem.row_lower),
        row_upper=np.where(no_ceiling, most + _margin(most), problem.row_upper),
    )


def _implied_bounds(
    problem: Problem,
    lower: Floats,
    upper: Floats,
    round_off: float = 0.0,
    only_missing: bool = False,
) -> tuple[Floats, Floats]:
    """What each row leaves a variable when its other terms are at their most favourable."""
    matrix = problem.matrix
    m = problem.shape[0]
    rows = entry_rows(matrix)
    columns = matrix.indices
    low = np.full(len(lower), -np.inf)
    high = np.full(len(upper), np.inf)
    for entries, sides in ((matrix.data, problem.row_upper), (-matrix.data, -problem.row_lower)):
        rising = entries > 0
        least = entries * np.where(rising, lower[columns], upper[columns])
        endless = np.isinf(least)
        least[endless] = 0.0
        wanted = np.bincount(rows, endless, m)[rows] == endless
        if only_missing:
            wanted &= np.isinf(np.where(rising, upper[columns], lower[columns]))
        room = sides - np.bincount(rows, least, m)
        if round_off:
            room += round_off * (abs(sides) + np.bincount(rows, abs(least), m))
        k = np.flatnonzero(wanted)
        limit = (room[rows[k]] + least[k]) / entries[k]
        up = rising[k]
        np.minimum.at(high, columns[k[up]], limit[up])
        np.maximum.at(low, columns[k[~up]], limit[~up])
    return low, high


def _margin(limit: Floats) -> Floats:
    return 1.0 + np.floor(1e-3 * np.minimum(abs(limit), _LARGEST))
