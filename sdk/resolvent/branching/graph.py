"""A node's LP as the bipartite graph of Gasse et al. (2019). Every feature is always finite."""

from typing import Any, NamedTuple

import numpy as np
from pyscipopt.scip import Row
from scipy.sparse import csr_array

from resolvent.arrays import Bools, Floats
from resolvent.branching.snapshot import Rows, Snapshot, each

COLUMN_FEATURES, ROW_FEATURES = 10, 7
COST, REDUCED_COST, IS_FIXED = 0, 1, 9  # among the column features
SLACK, DUAL = 2, 4  # among the row features


class Bipartite(NamedTuple):
    columns: Floats  # (columns, COLUMN_FEATURES)
    rows: Floats  # (rows, ROW_FEATURES)
    matrix: csr_array  # (rows, columns); the same object for as long as the rows stay the same


def bipartite(model: Any, snapshot: Snapshot) -> Bipartite:
    lp_rows = model.getLPRowsData()
    rows = snapshot.rows(lp_rows)
    duals = each(Row.getDualsol, lp_rows) / snapshot.cost_scale
    return graph_of(
        rows, snapshot.cost, snapshot.integer, snapshot.bounds(), snapshot.values(), duals
    )


def graph_of(
    of: Rows,
    cost: Floats,
    integer: Bools,
    bounds: tuple[Floats, Floats],
    value: Floats,
    duals: Floats,
) -> Bipartite:
    """Costs and duals are in units of a usual cost, and the duals are the unscaled rows'."""
    matrix, lower, upper, factor, by_column = of
    above, below, duals = value - bounds[0], bounds[1] - value, duals / factor
    is_fractional = integer & (abs(value - value.round()) > 1e-6)
    fraction = (value - np.floor(value)) * is_fractional
    of_columns = [
        cost,
        cost - by_column @ duals,
        integer,
        value,
        fraction,
        is_fractional,
        np.minimum(fraction, 1 - fraction),
        above < 1e-6,
        below < 1e-6,
        above + below < 1e-6,
    ]
    activity = matrix @ value
    slack = np.minimum(np.minimum(upper - activity, activity - lower), 1e3)
    of_rows = [
        np.minimum(np.maximum(upper, -1e3), 1e3),
        np.isfinite(lower),
        slack,
        slack < 1e-6,
        duals,
        abs(duals) > 1e-9,
        np.log1p(matrix.indptr[1:] - matrix.indptr[:-1]),
    ]
    columns, rows = (np.arcsinh(np.array(part, "f4").T) for part in (of_columns, of_rows))
    return Bipartite(columns, rows, matrix)
