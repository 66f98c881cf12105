"""Improving the best point one region at a time, where the bound is too far off to lead the way."""

import math

import numpy as np

from resolvent.arrays import Floats
from resolvent.engine.solver import Solver
from resolvent.heuristics.graph import Graph
from resolvent.heuristics.ladder import Ladder

_NODES = 100
_FARTHEST = 40  # hops
_GROWTH, _WIDEST = 0.15, 0.5  # after each window that brought nothing; and of all integers
_TIME_SHARE = 0.85  # of a time limit


def search_neighbourhoods(ladder: Ladder, solver: Solver, graph: Graph, doubt: Floats) -> None:
    """Free the integers nearest to a doubtful one, condition on the rest, and solve."""
    record, problem, failures = solver.record, graph.problem, 0
    integers, rng = np.flatnonzero(problem.integer), np.random.default_rng(solver.seed)
    visits, until = np.zeros(len(integers)), _TIME_SHARE * (record.seconds + record.seconds_left())
    while failures < ladder.windows and not record.is_over() and record.seconds < until:
        if (best := record.point) is None:
            return
        share = min(_WIDEST, ladder.free_share * (1 + _GROWTH * failures))
        centre = integers[[np.argmax(doubt[integers] + rng.random(len(integers)) - visits)]]
        hops = graph.distances(centre, _FARTHEST)[integers]
        window = np.argsort(hops - doubt[integers], kind="stable")[: math.ceil(share * len(hops))]
        fixed, before = problem.integer.copy(), record.objective
        fixed[integers[window]] = False
        visits[window] += np.linspace(1, 0, len(window))
        lower, upper = np.where(fixed, best, [problem.lower, problem.upper])
        solver.explore(problem, lower, upper, _NODES, until - record.seconds)
        failures = 0 if record.objective < before - 1e-9 * abs(before) else failures + 1
