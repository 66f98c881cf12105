"""A problem as a graph of variables and rows. A hop leads from a variable to those in its rows."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from resolvent.arrays import Bools, Floats, Ints, entry_rows
from resolvent.problem import Problem

WHOLE = 1e-6  # a value this close to a whole number is not fractional


class Graph:
    """Distances between a problem's variables, and which of them can be rounded."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    def fractional(self, point: Floats) -> Ints:
        """The integer variables whose values are not whole."""
        return np.flatnonzero(self.problem.integer & (abs(point - point.round()) > WHOLE))

    def round_freely(self, point: Floats) -> tuple[Ints, Floats]:
        """The fractional variables that are stuck, and the point with the others rounded.

        A variable is free if it costs nothing and, moved alone, breaks no row.
        """
        problem = self.problem
        columns = self.fractional(point)
        terms = self._by_column[columns]
        below = np.floor(point[columns])
        owners = entry_rows(terms)
        rows = terms.indices
        activity = (problem.matrix @ point)[rows]
        low = problem.row_lower[rows] - WHOLE
        high = problem.row_upper[rows] + WHOLE

        def fits(target: Floats) -> Bools:
            moved = activity + terms.data * (target - point[columns])[owners]
            return np.bincount(owners, (moved < low) | (moved > high), len(columns)) == 0

        down = fits(below)
        up = fits(below + 1)
        rounded = point.copy()
        rounded[columns] = below + ~down
        is_stuck = ~(down | up) | (problem.cost[columns] != 0)
        return columns[is_stuck], rounded

    def distances(self, seeds: Ints, farthest: int) -> Ints:
        """Hops from each variable to the nearest seed, counted up to `farthest`."""
        reached = np.zeros(self.problem.shape[1], bool)
        reached[seeds] = True
        distance = np.zeros(len(reached), int)
        for _ in range(farthest):
            distance += ~reached
            reached |= self._pattern_by_column @ (self._pattern @ reached)
        return distance

    def far_apart(self, ranked: Ints, hops: int) -> Bools:
        """Choose among `ranked`, best first, so that no two are within `2 * hops` of each other."""
        count = len(ranked)
        ones = np.ones(len(ranked), bool)
        reach = csr_array((ones, ranked, np.arange(count + 1)), (count, self.problem.shape[1]))
        for _ in range(hops):
            reach = reach @ self._pattern_by_column @ self._pattern
        taken = np.zeros(reach.shape[1], bool)
        chosen = np.zeros(count, bool)
        for k, near in enumerate(np.split(reach.indices, reach.indptr[1:-1])):
            if not taken[near].any():
                taken[near] = chosen[k] = True
        return chosen

    @cached_property
    def _by_column(self) -> csr_array:
        return self.problem.matrix.T.tocsr()

    @cached_property
    def _pattern(self) -> csr_array:
        return self.problem.matrix.astype(bool)

    @cached_property
    def _pattern_by_column(self) -> csr_array:
        return self._by_column.astype(bool)
