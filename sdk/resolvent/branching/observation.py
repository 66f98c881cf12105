"""The part of a node's graph that is near its candidates, which is all that the agents see.

Its size follows the number of candidates and not the model's, so planning stays affordable.
Stored networks depend on these features. A change needs a new kind of part.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from resolvent.arrays import Floats, Ints
from resolvent.branching.graph import COST, DUAL, IS_FIXED, REDUCED_COST, SLACK
from resolvent.branching.node import Node

_OTHER_COLUMNS = 48  # beside the candidates: those likeliest to enter the basis in a child
_ROWS_PER_COLUMN = 1.25
_GAP_WITHOUT_INCUMBENT = 0.25  # of the objective


class Observation(NamedTuple):
    """What an agent sees of a node. Unlike the node, it can be kept."""

    columns: Floats  # (columns, COLUMN_FEATURES), the candidates first
    rows: Floats  # (rows, ROW_FEATURES)
    matrix: csr_array  # (rows, columns)
    features: Floats  # (candidates, CANDIDATE_FEATURES)
    places: Ints  # (columns,): in the LP, which matches the columns of different nodes
    objective: float
    gap: float  # by how much the bound must rise for the node to be pruned
    units: Floats  # (2,): a usual cost and a usual gain, in which to measure the gap

    @property
    def nbytes(self) -> int:
        """The memory that its arrays take."""
        arrays = (self.columns, self.rows, self.features, self.places, self.matrix.indptr)
        return sum(array.nbytes for array in arrays) + 8 * self.matrix.nnz


def observe_node(node: Node) -> Observation:
    """Cut the candidates, their tightest rows and a few other columns out of the graph."""
    columns, rows, matrix = node.graph
    candidates = node.columns
    marks = np.zeros(len(columns))
    marks[candidates] = np.sqrt(candidates + np.pi)  # unequal, so that no two coefficients cancel
    slack = np.where(matrix @ marks != 0, rows[:, SLACK] - 1e-3 * abs(rows[:, DUAL]), np.inf)
    near = _least(slack, round(_ROWS_PER_COLUMN * (len(candidates) + _OTHER_COLUMNS)))
    band = matrix[near]
    is_linked = np.bincount(band.indices, minlength=len(columns)) > 0
    may_move = is_linked & (marks == 0) & (columns[:, IS_FIXED] == 0)
    others = _least(np.where(may_move, abs(columns[:, REDUCED_COST]), np.inf), _OTHER_COLUMNS)
    places = np.concatenate([candidates, others])

    columns = columns[places]
    rows = rows[near]
    for values in (columns[:, COST], columns[:, REDUCED_COST], rows[:, DUAL]):
        values[:] = np.arcsinh(values / (abs(values).sum() / max(len(values), 1) + 1e-9))
    cost = node.snapshot.cost_scale
    most = _GAP_WITHOUT_INCUMBENT * max(abs(node.objective), cost)
    gap = max(min(node.gap, most), 1e-9)
    return Observation(
        columns.astype("f2"),
        rows.astype("f2"),
        band[:, places].astype("f4"),
        np.arcsinh(node.features).astype("f2"),
        places.astype(np.int32),
        node.objective,
        gap,
        np.array([cost, node.expected_gains.mean() + 1e-9]),
    )


def _least(values: Floats, count: int) -> Ints:
    order = np.argsort(values, kind="stable")[:count]
    return order[np.isfinite(values[order])]
