"""Gomory mixed-integer cuts, derived afresh from this problem's rows, many at a time.

A cut comes from a weighted sum of rows. Any weights give a valid cut, so an inexact basis
inverse can weaken a cut but cannot make it wrong.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack
from scipy.sparse.linalg import splu

from resolvent.arrays import Bools, Floats, Ints, entry_rows, with_entries
from resolvent.presolve.tightening import whole_rows
from resolvent.problem import Problem

_LEAST_FRACTION = 0.005  # closer to a whole number, rounding errors are magnified too much
_ROUNDOFF = 1e-12
_SMALLEST_ENTRY = 1e-6  # relative to a cut's largest
_SAFETY = 1e-9
_LEAST_VIOLATION = 1e-5
_LONGEST = 400
_BLOCK = 16  # right-hand sides per solve; larger blocks fall out of the processor's cache


def gomory_cuts(
    problem: Problem, point: Floats, basic: Ints, sources: Ints
) -> tuple[csr_array, Floats]:
    """Rows `cuts @ x >= lower` that cut off `point`, from the tableau rows of `sources`."""
    matrix = problem.matrix
    n = problem.shape[1]
    weights = _basis_inverse_rows(matrix, basic, sources)
    # With a variable for each row's activity, every row of this tableau sums to zero.
    tableau = hstack([weights @ matrix, -weights], format="csr")
    tableau.data[abs(tableau.data) < _ROUNDOFF] = 0.0
    tableau.eliminate_zeros()
    sides = np.array([problem.row_lower, problem.row_upper])
    is_whole = whole_rows(problem) & (sides == sides.round()).all(axis=0)
    rounded, lower = _round_rows(
        tableau,
        value=np.r_[point, matrix @ point],
        lower=np.r_[problem.lower, problem.row_lower],
        upper=np.r_[problem.upper, problem.row_upper],
        integer=np.r_[problem.integer, is_whole],
    )
    cuts, lower = _cleaned(rounded[:, :n] + rounded[:, n:] @ matrix, lower, problem)
    lengths = np.diff(cuts.indptr)
    useful = (lower - cuts @ point > _LEAST_VIOLATION) & (lengths > 0) & (lengths <= _LONGEST)
    return cuts[useful], lower[useful]


def _basis_inverse_rows(matrix: csr_array, basic: Ints, sources: Ints) -> csr_array:
    """The rows of the basis inverse that belong to the variables `sources`.

    Only tight rows and basic columns matter, and their square is quick to factorise.
    """
    columns = np.sort(basic[basic >= 0])
    is_tight = np.ones(matrix.shape[0], bool)
    is_tight[-1 - basic[basic < 0]] = False
    tight = np.flatnonzero(is_tight)
    places = np.flatnonzero(np.isin(columns, sources))
    nothing = csr_array((0, matrix.shape[0]))
    if not places.size:
        return nothing
    try:
        factors = splu(matrix[tight][:, columns].T, relax=1, panel_size=1)
    except RuntimeError:  # singular
        return nothing
    found = []
    entries = []
    for first in range(0, len(places), _BLOCK):
        block = places[first : first + _BLOCK]
        units = np.zeros((len(tight), len(block)), order="F")
        units[block, np.arange(len(block))] = 1.0
        solved = factors.solve(units).ravel(order="F")
        kept = np.flatnonzero(abs(solved) > _ROUNDOFF)
        found.append(kept + first * len(tight))
        entries.append(solved[kept])
    source, row = np.divmod(np.concatenate(found), len(tight))
    return csr_array((np.concatenate(entries), (source, tight[row])), (len(places), len(is_tight)))


def _round_rows(
    tableau: csr_array, value: Floats, lower: Floats, upper: Floats, integer: Bools
) -> tuple[csr_array, Floats]:
    """Gomory's formula, with each variable measured from its nearer bound."""
    from_upper = upper - value < value - lower
    origin = np.where(from_upper, upper, lower)
    direction = np.where(from_upper, -1.0, 1.0)
    is_free = np.isinf(origin)
    origin[is_free] = 0.0
    fraction = -(tableau @ origin) % 1.0
    is_fractional = abs(fraction - 0.5) < 0.5 - _LEAST_FRACTION
    usable = is_fractional & (abs(tableau) @ is_free == 0)
    tableau = tableau[usable]
    columns = tableau.indices
    f0 = fraction[usable][entry_rows(tableau)]
    slope = tableau.data * direction[columns]
    coefficient = np.where(
        (integer & (origin == origin.round()))[columns],
        np.minimum(slope % 1.0 / f0, (1.0 - slope % 1.0) / (1.0 - f0)),
        np.maximum(slope / f0, -slope / (1.0 - f0)),
    )
    coefficient[(lower == upper)[columns]] = 0.0
    cuts = with_entries(tableau, coefficient * direction[columns])
    margin = _SAFETY * (1.0 + abs(cuts) @ abs(origin))
    return cuts, 1.0 + cuts @ origin - margin


def _cleaned(cuts: csr_array, lower: Floats, problem: Problem) -> tuple[csr_array, Floats]:
    """Scale the cuts, and replace each tiny term by the most that it could contribute."""
    largest = np.full(len(lower), _ROUNDOFF)
    np.maximum.at(largest, entry_rows(cuts), abs(cuts.data))
    cuts = diags_array(1.0 / largest) @ cuts
    lower = lower / largest
    tiny = np.flatnonzero(abs(cuts.data) < _SMALLEST_ENTRY)
    entries = cuts.data[tiny]
    columns = cuts.indices[tiny]
    most = entries * np.where(entries > 0, problem.upper[columns], problem.lower[columns])
    most[np.isinf(most) & (abs(entries) < 1e-15)] = 0.0  # what cancellation leaves behind
    lower = lower - np.bincount(entry_rows(cuts)[tiny], most, len(lower))
    cuts.data[tiny] = 0.0
    cuts.eliminate_zeros()
    return cuts, lower
