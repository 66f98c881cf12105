"""Large neighbourhood search, for where the bound is too far off to lead the way."""

import math

import numpy as np

from resolvent.arrays import Floats
from resolvent.engine.solver import Solver
from resolvent.heuristics.graph import Graph
from resolvent.heuristics.ladder import Ladder

_NODES = 100
_FARTHEST = 40  # hops
_GROWTH = 0.15  # after each window that brought nothing
_WIDEST = 0.5  # of all integers
_TIME_SHARE = 0.85  # of a time limit


def search_neighbourhoods(
    ladder: Ladder, solver: Solver, graph: Graph, uncertainty: Floats
) -> None:
    """Free the integers nearest to an uncertain one, fix the rest, and solve."""
    record = solver.record
    problem = graph.problem
    failures = 0
    integers = np.flatnonzero(problem.integer)
    rng = np.random.default_rng(solver.seed)
    visits = np.zeros(len(integers))
    until = _TIME_SHARE * (record.seconds + record.seconds_left())
    while failures < ladder.windows and not record.is_over() and record.seconds < until:
        if (best := record.point) is None:
            return
        share = min(_WIDEST, ladder.free_share * (1 + _GROWTH * failures))
        priority = uncertainty[integers] + rng.random(len(integers)) - visits
        centre = integers[[np.argmax(priority)]]
        hops = graph.distances(centre, _FARTHEST)[integers]
        nearest_first = np.argsort(hops - uncertainty[integers], kind="stable")
        window = nearest_first[: math.ceil(share * len(hops))]
        fixed = problem.integer.copy()
        before = record.objective
        fixed[integers[window]] = False
        visits[window] += np.linspace(1, 0, len(window))
        lower, upper = np.where(fixed, best, [problem.lower, problem.upper])
        solver.explore(problem, lower, upper, _NODES, until - record.seconds)
        has_improved = record.objective < before - 1e-9 * abs(before)
        failures = 0 if has_improved else failures + 1
