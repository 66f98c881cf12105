"""The 1-tree bound of Held and Karp (1970) on a tour, with one multiplier for each city.

A 1-tree is a spanning tree of all cities but the first, and that one's two cheapest edges.
"""

from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components, minimum_spanning_tree

from resolvent.arrays import Bools, Floats, Ints
from resolvent.bounding.circuit import Circuit, find_circuit
from resolvent.bounding.lagrangian import MultiplierGraph
from resolvent.bounding.tours import short_tour
from resolvent.problem import Problem

_NEIGHBOURS = 6


class OneTree:
    """The `Lagrangian` of a tour, in which a multiplier prices each city's degree."""

    name: ClassVar[str] = "tours"

    def __init__(self, problem: Problem, circuit: Circuit) -> None:
        self.columns, self._ends = circuit
        self._costs = problem.cost[self.columns]
        self._offset = problem.offset
        self.size = int(self._ends.max()) + 1
        self._edge = np.full((self.size, self.size), -1)
        self._edge[*self._ends] = self._edge[*self._ends[::-1]] = np.arange(len(self.columns))
        self._at_first = np.flatnonzero(self._ends[0] == 0)
        self._inner = np.flatnonzero(self._ends[0] > 0)
        lengths = self._costs - self._costs.min()
        self._unit = float(np.sort(lengths)[: 2 * self.size].mean()) or 1.0

    @classmethod
    def recognise(cls, problem: Problem) -> Self | None:
        """The relaxation, if the binaries form a tour and a 1-tree exists."""
        if (circuit := find_circuit(problem)) is None:
            return None
        tree = cls(problem, circuit)
        parts, _ = connected_components(tree._edge[1:, 1:] >= 0)
        return tree if parts == 1 and len(tree._at_first) >= 2 else None

    def _priced(self, multipliers: Floats) -> Floats:
        return self._costs + self._unit * multipliers[self._ends].sum(axis=0)

    def _square(self, costs: Floats, absent: float) -> Floats:
        return np.append(costs, absent)[self._edge]

    def _tree(self, costs: Floats) -> Ints:
        """Its edges: the first city's two come first, the cheaper before the other."""
        ranks = np.empty(len(costs))  # positive, as SciPy needs, and with nothing lost to rounding
        ranks[np.argsort(costs)] = np.arange(1, len(costs) + 1)
        inner = csr_array((ranks[self._inner], tuple(self._ends[:, self._inner])), self._edge.shape)
        spokes = self._at_first[np.argsort(costs[self._at_first])[:2]]
        return np.r_[spokes, self._edge[minimum_spanning_tree(inner, overwrite=True).nonzero()]]

    def evaluate(self, multipliers: Floats) -> tuple[float, Floats]:
        """The bound at these multipliers, and its subgradient."""
        tree = self._tree(self._priced(multipliers))
        excess = self._unit * (np.bincount(self._ends[:, tree].ravel(), minlength=self.size) - 2)
        return float(self._offset + self._costs[tree].sum() + excess @ multipliers), excess

    def forced(self, multipliers: Floats) -> Floats:
        """(2, edges): the bound if that edge is left out, and if it is used.

        An edge that is forced in or out swaps with one on the cycle that it closes or opens.
        """
        costs = self._priced(multipliers)
        tree = self._tree(costs)
        inner = csr_array(
            (np.ones(len(tree) - 2), tuple(self._ends[:, tree[2:]])), self._edge.shape
        )
        order, parents = breadth_first_order(inner, 1, directed=False)
        # The tree's edges on the way from each city to the root.
        above = np.zeros((self.size, len(tree)), bool)
        for city in order[1:]:
            above[city] = above[parents[city]] | (tree == self._edge[city, parents[city]])
        swaps = above[self._ends[0]] ^ above[self._ends[1]]
        swaps[self._at_first] = np.arange(len(tree)) < 2
        swaps[tree] = False
        rises = np.where(swaps, costs[:, None] - costs[tree], np.inf)
        forced = np.array([np.zeros(len(costs)), rises.min(axis=1)])
        forced[0, tree] = rises.min(axis=0)
        forced[1, tree] = 0.0
        return self.evaluate(multipliers)[0] + forced

    def guess(self, multipliers: Floats, effort: int) -> tuple[float, Bools]:
        """A short tour under the priced costs: its true objective, and its edges."""
        costs = self._priced(multipliers)
        absent = costs.max() + self.size * np.ptp(costs) + 1
        tour = short_tour(self._square(costs, absent), kicks=5 * effort)
        legs = (tour, np.roll(tour, 1))
        taken = np.isin(np.arange(len(costs)), self._edge[legs])
        length = self._square(self._costs, absent)[legs].sum()
        return float(self._offset + length), taken

    @cached_property
    def _nearest(self) -> Floats:
        """(cities, neighbours): the distances to the closest ones, in units."""
        lengths = (self._costs - self._costs.min()) / self._unit
        closest = np.sort(self._square(lengths, lengths.max()), axis=1)
        return closest[:, np.minimum(np.arange(_NEIGHBOURS), self.size - 1)]

    def plain_start(self) -> Floats:
        """Multipliers from each city's two nearest neighbours.

        A remote city is made cheaper, by half the usual length of its edges.
        """
        return -self._nearest[:, :2].mean(axis=1) / 2

    def graph(self) -> MultiplierGraph:
        """The network's input.

        Its rows are the edges that would cost the plain start's 1-tree the least.
        """
        start = self.plain_start()
        rises = np.minimum(np.diff(self.forced(start), axis=0)[0] / self._unit, 10).clip(-10)
        near = np.argsort(rises)[: _NEIGHBOURS * self.size // 2]
        excesses = [self.evaluate(share * start)[1] / self._unit for share in (0, 1, 2)]
        of_edges = [
            (self._costs[near] - self._costs.min()) / self._unit,
            rises[near],
            np.tanh(5 * rises[near]),
            (self._ends[0, near] == 0),
        ]
        ends = np.arange(len(near)).repeat(2), self._ends[:, near].T.ravel()
        return MultiplierGraph(
            np.arcsinh(np.column_stack([self._nearest, *excesses, np.arange(self.size) == 0])),
            np.arcsinh(np.column_stack(of_edges)),
            csr_array((np.full(2 * len(near), 0.5), ends), (len(near), self.size)),
        )
