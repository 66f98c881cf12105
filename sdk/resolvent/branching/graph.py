"""A node's LP as the bipartite graph of Gasse et al. (2019). Every feature is always finite."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from resolvent.arrays import Floats
from resolvent.branching.snapshot import Snapshot

COLUMN_FEATURES, ROW_FEATURES = 10, 7
COST, REDUCED_COST, IS_FIXED = 0, 1, 9  # among the column features
SLACK, DUAL = 2, 4  # among the row features


class Bipartite(NamedTuple):
    columns: Floats  # (columns, COLUMN_FEATURES)
    rows: Floats  # (rows, ROW_FEATURES)
    matrix: csr_array  # (rows, columns); the same object for as long as the rows stay the same


def bipartite(model: Any, snapshot: Snapshot) -> Bipartite:
    lp_rows = model.getLPRowsData()
    matrix, lower, upper, factor = snapshot.rows(lp_rows)
    value = np.array([column.getPrimsol() for column in snapshot.columns])
    above = value - [column.getLb() for column in snapshot.columns]
    below = [column.getUb() for column in snapshot.columns] - value
    duals = np.array([row.getDualsol() for row in lp_rows]) / factor / snapshot.cost_scale
    fraction = np.where(snapshot.integer & (abs(value - value.round()) > 1e-6), value % 1.0, 0.0)
    of_columns = [
        snapshot.cost,
        snapshot.cost - duals @ matrix,
        snapshot.integer,
        value,
        fraction,
        fraction > 0,
        np.minimum(fraction, 1 - fraction),
        above < 1e-6,
        below < 1e-6,
        above + below < 1e-6,
    ]
    activity = matrix @ value
    slack = np.minimum(np.minimum(upper - activity, activity - lower), 1e3)
    of_rows = [
        np.clip(upper, -1e3, 1e3),
        np.isfinite(lower),
        slack,
        slack < 1e-6,
        duals,
        abs(duals) > 1e-9,
        np.log1p(np.diff(matrix.indptr)),
    ]
    columns, rows = (np.arcsinh(np.array(part, "f4").T) for part in (of_columns, of_rows))
    return Bipartite(columns, rows, matrix)
