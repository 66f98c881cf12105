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

_BYSTANDERS = 48  # other columns: those likeliest to enter the basis in a child
_ROWS_PER_COLUMN = 1.25
_ROOM_WITHOUT_INCUMBENT = 0.25  # of the objective


class Observation(NamedTuple):
    columns: Floats  # (columns, COLUMN_FEATURES), the candidates first
    rows: Floats  # (rows, ROW_FEATURES)
    matrix: csr_array  # (rows, columns)
    extras: Floats  # (candidates, CANDIDATE_FEATURES)
    places: Ints  # (columns,): in the LP, which matches the columns of different nodes
    objective: float
    room: float  # by how much the bound must rise for the node to be pruned
    units: Floats  # (2,): a usual cost and a usual gain, in which to measure the room

    @property
    def nbytes(self) -> int:
        arrays = (self.columns, self.rows, self.extras, self.places, self.matrix.indptr)
        return sum(array.nbytes for array in arrays) + 8 * self.matrix.nnz


def observe_node(node: Node) -> Observation:
    (columns, rows, matrix), chosen = node.graph, node.columns
    marks = np.zeros(len(columns))
    marks[chosen] = np.sqrt(chosen + np.pi)  # unequal, so that no two coefficients cancel
    slack = np.where(matrix @ marks != 0, rows[:, SLACK] - 1e-3 * abs(rows[:, DUAL]), np.inf)
    near = _least(slack, round(_ROWS_PER_COLUMN * (len(chosen) + _BYSTANDERS)))
    band = matrix[near]
    is_linked = np.bincount(band.indices, minlength=len(columns)) > 0
    may_move = is_linked & (marks == 0) & (columns[:, IS_FIXED] == 0)
    others = _least(np.where(may_move, abs(columns[:, REDUCED_COST]), np.inf), _BYSTANDERS)
    places = np.concatenate([chosen, others])

    columns, rows = columns[places], rows[near]
    for values in (columns[:, COST], columns[:, REDUCED_COST], rows[:, DUAL]):
        values[:] = np.arcsinh(values / (abs(values).sum() / max(len(values), 1) + 1e-9))
    cost = node.snapshot.cost_scale
    most = _ROOM_WITHOUT_INCUMBENT * max(abs(node.objective), cost)
    room = max(min(node.model.getCutoffbound() - node.objective, most), 1e-9)
    return Observation(
        columns.astype("f2"),
        rows.astype("f2"),
        band[:, places].astype("f4"),
        np.arcsinh(node.features).astype("f2"),
        places.astype(np.int32),
        node.objective,
        room,
        np.array([cost, node.expected_gains.mean() + 1e-9]),
    )


def _least(values: Floats, count: int) -> Ints:
    order = np.argsort(values, kind="stable")[:count]
    return order[np.isfinite(values[order])]
