"""A node's LP as the bipartite graph of Gasse et al. (2019). Every feature is always finite."""

from typing import Any, NamedTuple

import numpy as np
from pyscipopt.scip import Row
from scipy.sparse import csr_array

from resolvent.arrays import Bools, Floats
from resolvent.branching.snapshot import Rows, Snapshot, each

COLUMN_FEATURES = 10
ROW_FEATURES = 7

# Places among the column features.
COST = 0
REDUCED_COST = 1
IS_FIXED = 9

# Places among the row features.
SLACK = 2
DUAL = 4


class Bipartite(NamedTuple):
    """An LP as a graph: features for the columns and the rows, and coefficients as edges."""

    columns: Floats  # (columns, COLUMN_FEATURES)
    rows: Floats  # (rows, ROW_FEATURES)
    matrix: csr_array  # (rows, columns); the same object for as long as the rows stay the same


def bipartite(model: Any, snapshot: Snapshot) -> Bipartite:
    """The graph of the LP that SCIP has just solved."""
    lp_rows = model.getLPRowsData()
    rows = snapshot.rows(lp_rows)
    duals = each(Row.getDualsol, lp_rows) / snapshot.cost_scale
    return graph_of(
        rows, snapshot.cost, snapshot.integer, snapshot.bounds(), snapshot.values(), duals
    )


def graph_of(
    scaled: Rows,
    cost: Floats,
    integer: Bools,
    bounds: tuple[Floats, Floats],
    value: Floats,
    duals: Floats,
) -> Bipartite:
    """The graph of an LP at a primal and a dual point.

    Costs and duals are in units of a usual cost, and the duals are the unscaled rows'.
    """
    matrix, lower, upper, factor, by_column = scaled
    above = value - bounds[0]
    below = bounds[1] - value
    duals = duals / factor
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
