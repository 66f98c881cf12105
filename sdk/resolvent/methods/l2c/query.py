"""A problem as `l2c` sees it: the graph at an LP solution, and the values decided so far.

Stored networks depend on these features. A change needs a new kind of part.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from resolvent.arrays import Bools, Floats, Ints
from resolvent.branching.graph import COLUMN_FEATURES, Bipartite, graph_of
from resolvent.branching.snapshot import unit_rows
from resolvent.heuristics.graph import WHOLE
from resolvent.lp.relaxation import LPSolution

QUERY_FEATURES = COLUMN_FEATURES + 3


class Query(NamedTuple):
    """A problem's graph, and the choice that each of its integers has.

    Each integer has two values to choose from: `below`, and the next one up.

    Evidence is -1 where the lower is decided, 1 where the upper is, and otherwise 0.
    """

    columns: Floats
    rows: Floats
    matrix: csr_array
    below: Floats
    is_open: Bools  # an integer that its bounds do not fix

    @classmethod
    def of(cls, vertex: LPSolution) -> Self:
        """The query at this solution of the relaxation."""
        problem = vertex.problem
        point = vertex.point
        rows = unit_rows(problem.matrix, np.array([problem.row_lower, problem.row_upper]))
        cost_unit = abs(problem.cost).sum() / max(1, np.count_nonzero(problem.cost)) or 1.0
        duals = vertex.duals[: problem.shape[0]] / cost_unit
        bounds = (problem.lower, problem.upper)
        graph = graph_of(rows, problem.cost / cost_unit, problem.integer, bounds, point, duals)
        below = np.maximum(np.minimum(np.floor(point + WHOLE), problem.upper - 1), problem.lower)
        return cls(*graph, below, problem.integer & (problem.lower < problem.upper))

    def given(self, evidence: Ints, means: Floats) -> Bipartite:
        """The network's input, with the evidence and each column's mean over past solutions.

        The means count only if there is one for each column.
        """
        if means.shape != evidence.shape:
            means = np.zeros(len(evidence))
        added = np.column_stack([2 * evidence, abs(evidence), means]).astype("f4")
        return Bipartite(np.hstack([self.columns, added]), self.rows, self.matrix)
