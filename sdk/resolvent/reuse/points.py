"""Today's first points, from the earlier solutions that lie nearest to today's relaxation."""

from dataclasses import replace

import numpy as np

from resolvent.arrays import Floats
from resolvent.engine.solver import Solver
from resolvent.heuristics.graph import WHOLE
from resolvent.reuse.root import LazyRoot

_REPAIRED = 3
_VOTERS = 10
_SEARCH_NODES = 200
_MOST_FREE = 0.5  # of the integers; a wider search would be the whole solve
_SEARCH_TIME = 0.25  # of the time that is left


def nearest(earlier: Floats, relaxed: Floats, lower: Floats, upper: Floats) -> Floats:
    """The distinct earlier values of the integers, nearest first, with their gaps filled."""
    filled = np.where(np.isnan(earlier), relaxed, earlier).round().clip(lower, upper)
    distinct = np.array(list({row.tobytes(): row for row in filled + 0.0}.values()))
    return distinct[np.argsort(abs(distinct - relaxed).sum(axis=1), kind="stable")]


def repair(solver: Solver, root: LazyRoot, candidates: Floats) -> None:
    """Offer the candidates, each with the best continuous values that today's data allow."""
    record = solver.record
    integers = np.flatnonzero(record.problem.integer)
    if record.problem.integer.all():
        for values in candidates:
            record.offer(values)
        return
    for values in candidates[:_REPAIRED]:
        vertex = None if record.is_over() else root.complete(integers, values)
        if vertex is not None and vertex.objective < record.objective:
            record.offer(vertex.point)
            root.note_binding(vertex)


def search(solver: Solver, root: LazyRoot, candidates: Floats, relaxed: Floats) -> None:
    """Fix the integers on which the relaxation and the nearest agree, and search the others."""
    record = solver.record
    problem = root.problem
    integers = np.flatnonzero(problem.integer)
    best = [] if record.point is None else [record.point[integers]]
    voters = np.array([*best, *candidates[:_VOTERS]])
    differs = np.logical_or.accumulate(abs(voters - relaxed) > WHOLE)
    is_small = differs.mean(axis=1) <= _MOST_FREE
    agreed = ~differs[max(0, int(is_small.sum()) - 1)]
    lower = problem.lower.copy()
    upper = problem.upper.copy()
    lower[integers[agreed]] = upper[integers[agreed]] = voters[0, agreed]
    seconds = _SEARCH_TIME * record.seconds_left()
    found = replace(solver, attach=None).explore(problem, lower, upper, _SEARCH_NODES, seconds)
    if found is not None and problem.objective(found) < record.objective - record.resolution:
        repair(solver, root, found[None, integers].round())  # it broke a row that is held back
