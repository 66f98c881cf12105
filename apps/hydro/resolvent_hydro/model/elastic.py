"""A problem whose limits may be broken, to find those that make a case infeasible."""

from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array, csr_array

import resolvent as rv
from resolvent.arrays import Floats, Ints
from resolvent_hydro.case import Case


class Blame:
    """The price of one (m3/s) x h of water. What an operator can most easily change is cheapest."""

    END = 1.0
    FLOW = 2.0
    VOLUME = 3.0
    SPILLWAY = 5.0
    POWER = 10.0
    RAMP = 20.0
    DRY = 1e3


def water_per_mw(case: Case) -> float:
    """The most (m3/s) x h that one MW takes in a step, which turns power into water to blame."""
    return max(lake.flow_per_mw_m3s for lake in case.valley.reservoirs) * case.hours


class Elastic:
    """A problem whose only aim is to break chosen rows and bounds as little as it can."""

    def __init__(self, problem: rv.Problem) -> None:
        self._problem = problem
        self.lower = problem.lower.copy()
        self.upper = problem.upper.copy()
        self._rows: list[Ints] = []
        self._weights: list[Floats] = []

    def soften(self, rows: Ints, weight: float) -> None:
        """Among equals, a limit is broken as late as possible."""
        self._rows.append(rows)
        self._weights.append(weight * np.linspace(1.01, 1.0, len(rows)))

    def ask(self, columns: Ints, low: Floats | float, high: Floats | float, weight: float) -> None:
        """New rows, which these variables should keep to."""
        low = np.broadcast_to(low, columns.shape)
        high = np.broadcast_to(high, columns.shape)
        for sign, limit in ((1.0, low), (-1.0, high)):  # apart, since the two may cross
            is_set = np.isfinite(limit)
            first, width = self._problem.shape
            rows = np.arange(count := int(is_set.sum()))
            matrix = csr_array((np.full(count, sign), (rows, columns[is_set])), (count, width))
            floor = sign * limit[is_set]
            ceiling = np.full(count, np.inf)
            self._problem = self._problem.with_rows(matrix, floor, ceiling)
            self.soften(first + rows, weight)

    def loosen(self, columns: Ints, low: float, high: Floats | float, weight: float) -> None:
        """Bounds give way to `low` and `high`, and are only asked for."""
        floor = np.where(self.lower[columns] > low, self.lower[columns], -np.inf)
        ceiling = np.where(self.upper[columns] < high, self.upper[columns], np.inf)
        self.ask(columns, floor, ceiling, weight)
        self.lower[columns] = low
        self.upper[columns] = high

    def problem(self) -> rv.Problem:
        """With a slack variable for each finite side of each softened row."""
        base = self._problem
        rows = np.concatenate(self._rows)
        sides, members = np.nonzero(np.isfinite([base.row_lower[rows], base.row_upper[rows]]))
        cost = np.hstack(self._weights)[members]
        count = len(members)
        width = base.shape[1]
        base = replace(base, cost=np.zeros(width), offset=0.0, maximize=False)
        base = replace(base, lower=self.lower, upper=self.upper)
        wide = base.with_columns(cost, np.zeros(count), np.full(count, np.inf), integer=False)
        slacks = coo_array((1.0 - 2 * sides, (rows[members], width + np.arange(count))), wide.shape)
        return replace(wide, matrix=csr_array(wide.matrix + slacks))
