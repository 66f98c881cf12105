"""What a learned conditioner sees of a variable: the matrix and an LP solution, nothing else.

Stored networks depend on these columns and their order. A change needs a new kind of part.
"""

import numpy as np
from scipy.sparse import csr_array

from resolvent.arrays import Floats, Ints, entry_rows, with_entries
from resolvent.heuristics.graph import WHOLE
from resolvent.lp.relaxation import LPSolution

_HOPS = 3


def describe(vertex: LPSolution, columns: Ints) -> Floats:
    """One row of features for each of `columns`."""
    tightened = vertex.tightened
    activity = tightened.matrix @ vertex.point
    width = np.clip(tightened.upper - tightened.lower, 1e-6, 1e6)
    cost_unit = float(np.mean(abs(tightened.cost) * width)) or 1.0
    own = np.stack(_own(vertex, columns, activity, cost_unit), axis=1, dtype="f4")
    return np.hstack([own, *_around(vertex, columns, activity, width / cost_unit, width)])


def _own(vertex: LPSolution, columns: Ints, activity: Floats, cost_unit: float) -> list[Floats]:
    """The variable's value and coefficients, and what moving it alone would break."""
    problem = vertex.tightened
    value = vertex.point[columns]
    terms = problem.matrix.T.tocsr()[columns]
    owners = entry_rows(terms)
    rows = terms.indices
    size = abs(terms.data)
    in_cut = rows >= vertex.problem.shape[0]
    prices = abs(vertex.duals[rows]) / cost_unit
    in_row = ~in_cut

    def total(entries: Floats | np.ndarray) -> Floats:
        return np.bincount(owners, entries, len(columns)).astype(float, copy=False)

    features = [
        value - value.round(),
        np.minimum(value - problem.lower[columns], 100.0),
        np.minimum(problem.upper[columns] - value, 100.0),
        problem.cost[columns] / cost_unit,
        vertex.reduced_costs[columns] / cost_unit,
        *map(total, (in_cut, in_row, size * in_row, terms.data * in_row)),
    ]
    for target in (np.ceil(value - WHOLE) - 1, np.floor(value + WHOLE) + 1):
        moved = activity[rows] + terms.data * (target - value)[owners]
        excess = np.maximum(moved - problem.row_upper[rows], problem.row_lower[rows] - moved)
        excess = np.maximum(excess, 0.0)
        for broken in (excess * in_cut, excess * in_row):
            features += map(total, (broken > WHOLE, broken / size, broken * prices))
        features.append(total(excess * in_row))
    return features


def _around(
    vertex: LPSolution, columns: Ints, activity: Floats, stake: Floats, width: Floats
) -> list[Floats]:
    """The state of the variables and rows nearby, averaged over one hop, then two, and so on."""
    problem = vertex.problem
    point = vertex.point
    m = vertex.problem.shape[0]
    above = point - problem.lower
    below = problem.upper - point
    fill = np.minimum(above / width, 1.0)
    worth = np.arcsinh(vertex.reduced_costs * stake)
    is_fractional = problem.integer & (abs(point - point.round()) > WHOLE)
    is_inside = (above > WHOLE) & (below > WHOLE)
    side = (activity[:m] > problem.row_upper - WHOLE).astype(float)
    side -= activity[:m] < problem.row_lower + WHOLE
    price = np.arcsinh(vertex.duals[:m] * (abs(problem.matrix) @ stake))

    signs = with_entries(problem.matrix, np.sign(problem.matrix.data).astype("f4"))
    to_rows = _averaging(signs)
    to_columns = _averaging(signs.T.tocsr())
    plain = abs(to_rows), abs(to_columns), [fill, worth, is_fractional, is_inside]
    signed = to_rows, to_columns, [fill, worth]
    features = []
    for (inward, outward, on_columns), on_rows in (
        (plain, [abs(side), abs(price)]),
        (signed, [side, price]),
    ):
        state = inward @ np.stack(on_columns, axis=1, dtype="f4")
        state = outward @ np.hstack([np.stack(on_rows, axis=1, dtype="f4"), state])
        features.append(state[columns])
        for _ in range(_HOPS - 1):
            state = outward @ (inward @ state)
            features.append(state[columns])
    return features


def _averaging(signs: csr_array) -> csr_array:
    lengths = np.diff(signs.indptr)
    return with_entries(signs, signs.data / np.repeat(lengths.astype("f4"), lengths))
