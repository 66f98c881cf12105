"""A problem as a graph of variables and rows. A hop leads from a variable to those in its rows."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from resolvent.arrays import Bools, Floats, Ints, entry_rows
from resolvent.problem import Problem

WHOLE = 1e-6  # a value this close to a whole number is not fractional


class Graph:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    def fractional(self, point: Floats) -> Ints:
        return np.flatnonzero(self.problem.integer & (abs(point - point.round()) > WHOLE))

    def round_freely(self, point: Floats) -> tuple[Ints, Floats]:
        """The fractional variables that are stuck, and the point with the others rounded.

        A variable is free if it costs nothing and, moved alone, breaks no row.
        """
        problem, columns = self.problem, self.fractional(point)
        terms, below = self._by_column[columns], np.floor(point[columns])
        owners, rows = entry_rows(terms), terms.indices
        activity = (problem.matrix @ point)[rows]
        low, high = problem.row_lower[rows] - WHOLE, problem.row_upper[rows] + WHOLE

        def fits(target: Floats) -> Bools:
            moved = activity + terms.data * (target - point[columns])[owners]
            return np.bincount(owners, (moved < low) | (moved > high), len(columns)) == 0

        down, up = fits(below), fits(below + 1)
        rounded = point.copy()
        rounded[columns] = below + ~down
        return columns[~(down | up) | (problem.cost[columns] != 0)], rounded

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
        count, ones = len(ranked), np.ones(len(ranked), bool)
        reach = csr_array((ones, ranked, np.arange(count + 1)), (count, self.problem.shape[1]))
        for _ in range(hops):
            reach = reach @ self._pattern_by_column @ self._pattern
        taken, chosen = np.zeros(reach.shape[1], bool), np.zeros(count, bool)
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
