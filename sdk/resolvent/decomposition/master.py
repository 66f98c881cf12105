"""The master problem, which chooses a path for each block, and its bound by column generation."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import highspy
import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from resolvent.arrays import Floats
from resolvent.certificates import dual_bound
from resolvent.decomposition.blocks import Blocks
from resolvent.decomposition.diagram import Diagram, Paths
from resolvent.io.to_highs import to_highs
from resolvent.problem import Problem

_FIRST_PATHS = 50  # of each block
_MORE_PATHS = 20
_MOST_ROUNDS = 60
_SMOOTHING = 0.5  # the share of the best multipliers in the next ones
_CONVERGED = 2e-5
_CLOSE_ENOUGH = 0.1  # of what the LP lacks to settle the node
_ROUND_OFF = 1e-13
_PRIMAL_SIMPLEX = 4


@dataclass(frozen=True)
class Priced:
    """The blocks under one set of multipliers, and the Lagrangian bound that they give."""

    bound: float
    multipliers: Floats
    prices: Floats
    distances: list[Floats]


class Mixture(NamedTuple):
    """A solution of the master's LP."""

    point: Floats  # of the original problem
    steps: Floats  # (layers, blocks): the share of each step that it takes


class Master:
    """Its rows are the coupling rows, then one for each block. Its own variables are in none."""

    def __init__(self, blocks: Blocks, diagram: Diagram) -> None:
        problem = blocks.problem
        self.diagram = diagram
        self._cost = problem.cost
        self._free = free = np.flatnonzero(blocks.of_column < 0)
        self._floor = np.where(blocks.of_column < 0, 0.0, problem.lower)
        coupled = problem.with_only_rows(blocks.coupling)
        self._by_column = coupled.matrix.T.tocsr()
        taken = coupled.matrix @ self._floor
        ones = np.ones(blocks.count)
        self._frame = Problem.from_arrays(
            problem.cost[free],
            vstack([coupled.matrix[:, free], csr_array((blocks.count, len(free)))]),
            np.r_[coupled.row_lower - taken, ones],
            np.r_[coupled.row_upper - taken, ones],
            problem.lower[free],
            problem.upper[free],
            problem.integer[free],
            offset=problem.objective(self._floor),
        )
        # No multiplier may exceed this, which keeps the LP feasible and round-off small.
        smallest = abs(coupled.matrix.data).min(initial=1.0)
        self._largest = (1.0 + abs(problem.cost).sum()) / smallest

    def price(self, multipliers: Floats, barred: Floats) -> Priced:
        """The bound of these multipliers, whatever they are. A barred arc costs infinity."""
        m = self._by_column.shape[1]
        frame = self._frame
        multipliers = np.clip(np.nan_to_num(multipliers), -self._largest, self._largest)
        sides = np.where(multipliers > 0, frame.row_lower[:m], frame.row_upper[:m])
        multipliers = np.where(np.isfinite(sides), multipliers, 0.0)
        prices = self.diagram.prices(self._cost - self._by_column @ multipliers)
        round_off = _ROUND_OFF * abs(prices).sum()
        prices += barred
        distances = self.diagram.distances(prices)
        least = distances[0][:-1]
        if np.isinf(least).any():
            return Priced(np.inf, multipliers, prices, distances)
        anywhere = np.clip(0.0, frame.lower, frame.upper)
        bound = dual_bound(frame, anywhere, np.r_[multipliers, least]) - round_off
        return Priced(bound, multipliers, prices, distances)

    def generate(
        self, multipliers: Floats, barred: Floats, target: float, should_stop: Callable[[], bool]
    ) -> tuple[Priced, Mixture | None]:
        """The best bound that column generation reaches, and its LP's solution.

        There is none if the bound reaches the target first.
        """
        m = len(multipliers)
        best = latest = self.price(multipliers, barred)
        lp = self._empty_lp(m)
        found = list[Paths]()
        for _ in range(_MOST_ROUNDS):
            if best.bound >= target or should_stop():
                return best, None
            found.append(self.paths(latest, np.inf, _MORE_PATHS if found else _FIRST_PATHS))
            _add_columns(lp, found[-1].values @ self._cost, self._columns(found[-1]))
            lp.run()
            if lp.getModelStatus() != highspy.HighsModelStatus.kOptimal:
                return best, None
            solution = lp.getSolution()
            objective = lp.getObjectiveValue()
            of_gap = _CLOSE_ENOUGH * (target - objective) if target < np.inf else 0.0
            if objective - best.bound <= max(_CONVERGED * abs(objective) + 1e-7, of_gap):
                break
            has_moved = len(found) == 1 or lp.getInfoValue("simplex_iteration_count")[1] > 0
            weight = _SMOOTHING if has_moved else 0.0
            duals = np.array(solution.row_dual[:m])
            latest = self.price(weight * best.multipliers + (1 - weight) * duals, barred)
            best = max(best, latest, key=lambda priced: priced.bound)
        return best, self._mixture(found, np.delete(solution.col_value, self._artificial(m)))

    def paths(self, priced: Priced, slack: float, most: int) -> Paths:
        """The paths that could be part of a solution within `slack` of the bound."""
        return self.diagram.cheapest(priced.prices, priced.distances, slack, most)

    def over(self, paths: Paths) -> Problem:
        """The MILP that chooses among these paths."""
        count = len(paths.block)
        costs = paths.values @ self._cost
        wide = self._frame.with_columns(costs, np.zeros(count), np.ones(count), integer=True)
        matrix = hstack([self._frame.matrix, self._columns(paths).T], format="csr")
        return replace(wide, matrix=matrix)

    def point(self, paths: Paths, choice: Floats) -> Floats:
        """A point of `over(paths)`, as one of the original problem."""
        point = self._floor + choice[len(self._free) :] @ paths.values
        point[self._free] = choice[: len(self._free)]
        return point

    def _columns(self, paths: Paths) -> csr_array:
        """(paths, rows of the master)."""
        count = len(paths.block)
        shape = count, self.diagram.step.shape[1]
        own = csr_array((np.ones(count), paths.block, np.arange(count + 1)), shape)
        return hstack([paths.values @ self._by_column, own], format="csr")

    def _artificial(self, m: int) -> slice:
        return slice(len(self._free), len(self._free) + 2 * m)

    def _empty_lp(self, m: int) -> highspy.Highs:
        lp = to_highs(self._frame, relax=True)
        lp.resetThreadScheduler(True)  # another run's thread count would fail ours
        lp.setOptionValue("presolve", "off")
        lp.setOptionValue("simplex_strategy", _PRIMAL_SIMPLEX)
        slacks = np.repeat([1.0, -1.0], m), np.tile(np.arange(m), 2), np.arange(2 * m + 1)
        shape = 2 * m, self._frame.shape[0]
        _add_columns(lp, np.full(2 * m, self._largest), csr_array(slacks, shape))
        return lp

    def _mixture(self, found: list[Paths], values: Floats) -> Mixture:
        every = Paths(
            vstack([paths.values for paths in found], format="csr"),
            np.concatenate([paths.takes for paths in found]),
            np.concatenate([paths.block for paths in found]),
            reach=0.0,
        )
        weights = values[len(self._free) :]
        used = np.flatnonzero(weights)
        steps = np.zeros(self.diagram.step.shape[::-1])
        np.add.at(steps, every.block[used], weights[used, None] * every.takes[used])
        return Mixture(self.point(every, values), steps.T)


def _add_columns(lp: highspy.Highs, costs: Floats, columns: csr_array) -> None:
    count = len(costs)
    bounds = np.zeros(count), np.full(count, np.inf)
    entries = columns.nnz, columns.indptr[:-1], columns.indices, columns.data
    lp.addCols(count, costs, *bounds, *entries)
