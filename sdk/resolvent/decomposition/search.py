"""Branch and price, which hands a node to the solver as soon as few paths are left in it.

A solution that beats the incumbent uses only paths whose reduced cost lies within the gap, so those
can be listed, as in Baldacci, Christofides and Mingozzi, *An exact algorithm for the vehicle
routing problem based on the set partitioning formulation with additional cuts*, 2008.
"""

import heapq
import math
from dataclasses import dataclass, field, replace

import numpy as np

from resolvent.arrays import Floats
from resolvent.decomposition.diagram import Paths
from resolvent.decomposition.master import Master, Mixture, Priced
from resolvent.engine.solver import Solver
from resolvent.presolve.objective import has_whole_objective, rounded_up, whole_margin
from resolvent.solvers.protocol import End

_MOST_NODES = 5_000
_FEW_PATHS = 800  # over all blocks
_GUESSING_NODES = 30  # of the solver, where the list of paths is not complete
_PLUNGE = 0.5  # of the gap; a node that lies less above the bound is followed by its child
_WHOLE = 1e-6


@dataclass(order=True)
class _Node:
    bound: float
    multipliers: Floats = field(compare=False)
    barred: Floats = field(compare=False)


class BranchAndPrice:
    """Points and bounds go to the solver's record. What stays open is the solver's to prove."""

    def __init__(self, master: Master, solver: Solver, multipliers: Floats) -> None:
        self._master = master
        self._solver = replace(solver, settings=solver.backend.plain, options={})
        self._record = solver.record
        self._is_whole = has_whole_objective(self._record.problem)
        self._few = max(10, _FEW_PATHS // master.diagram.step.shape[1])
        self._visits = 0
        self._none_barred = np.zeros((len(master.diagram.step), 2, master.diagram.step.shape[1]))
        self.root, self._mixture = self._generate(multipliers, self._none_barred)

    def run(self) -> None:
        """Search from the root's solution, plunging from the node with the best bound."""
        record = self._record
        waiting = list[_Node]()
        lowest = math.inf  # of the nodes that are done
        priced = self.root
        mixture = self._mixture
        bound = priced.bound
        barred: Floats = self._none_barred
        while self._visits < _MOST_NODES:
            self._visits += 1
            bound = max(bound, self._settle(priced, mixture))
            children = self._children(bound, priced, mixture, barred)
            lowest = lowest if children else min(lowest, bound)
            least = min(lowest, record.objective, *(n.bound for n in [*waiting[:1], *children]))
            record.prove(float(rounded_up(record.problem, least)))
            if not (waiting or children) or record.is_over() or lowest < self._target():
                return
            plunges = bool(children) and bound - least <= _PLUNGE * (self._target() - least)
            for child in children[1:] if plunges else children:
                heapq.heappush(waiting, child)
            node = children[0] if plunges else heapq.heappop(waiting)
            barred = node.barred
            priced, mixture = self._generate(node.multipliers, barred)
            bound = max(node.bound, priced.bound)

    def _generate(self, multipliers: Floats, barred: Floats) -> tuple[Priced, Mixture | None]:
        return self._master.generate(multipliers, barred, self._target(), self._record.must_stop)

    def _is_enough(self, bound: float) -> bool:
        """Whether a node with this bound needs no more work."""
        return bound >= self._target() or self._record.must_stop()

    def _target(self) -> float:
        """The least bound that settles a node."""
        record = self._record
        if record.point is None:
            return math.inf
        best = record.objective
        target = best - 0.999 * (record.gap * abs(best) + record.absolute_gap)
        if not self._is_whole:
            return target
        offset = record.problem.offset
        below = math.ceil(target - offset) - 1 + offset
        return min(target, below + 2 * whole_margin(record.problem))

    def _settle(self, priced: Priced, mixture: Mixture | None) -> float:
        """Let the solver choose among the node's cheapest paths, where that is worth its time."""
        if mixture is not None:
            self._record.offer(mixture.point)
        if self._is_enough(priced.bound) or not math.isfinite(priced.bound):
            return priced.bound
        paths = self._master.paths(priced, self._target() - priced.bound, self._few)
        if priced.bound + paths.reach >= self._target():
            return min(self._choose(paths, None), priced.bound + paths.reach)
        if math.log2(self._visits).is_integer():
            return min(self._choose(paths, _GUESSING_NODES), priced.bound + paths.reach)
        return priced.bound

    def _choose(self, paths: Paths, nodes: int | None) -> float:
        """A bound on the solutions that consist of these paths."""
        record = self._record
        target = self._target()
        cutoff = min(target + 0.5, record.objective) if self._is_whole else target

        def offer(choice: Floats) -> None:
            record.offer(self._master.point(paths, choice))

        outcome = self._solver.run(
            self._master.over(paths),
            gap=record.gap / 2,
            cutoff=cutoff,
            node_limit=nodes,
            on_point=offer,
            should_stop=record.is_over,
        )
        if outcome.point is not None:
            offer(outcome.point)
        return cutoff if outcome.end is End.INFEASIBLE else min(cutoff, outcome.bound)

    def _children(
        self, bound: float, priced: Priced, mixture: Mixture | None, barred: Floats
    ) -> list[_Node]:
        """Branch on the step that is most fractional, by its cost. The first child takes it."""
        if mixture is None or self._is_enough(bound):
            return []
        diagram = self._master.diagram
        doubt = np.minimum(mixture.steps, 1 - mixture.steps)
        if doubt.max() < _WHOLE:
            return []
        costs = abs(self._record.problem.cost[diagram.column] * diagram.step)
        score = doubt * (doubt >= _WHOLE) * (costs + costs.mean() + _WHOLE)
        layer, block = np.unravel_index(score.argmax(), score.shape)
        children = [_Node(bound, priced.multipliers, barred.copy()) for _ in range(2)]
        for arc, child in enumerate(children):
            child.barred[layer, arc, block] = np.inf
        return children
