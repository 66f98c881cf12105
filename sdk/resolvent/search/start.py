"""Values that the user already knows, as the first point of a solve."""

import math
from collections.abc import Mapping
from numbers import Real

import numpy as np

from resolvent.arrays import Floats
from resolvent.errors import InputError
from resolvent.problem import Problem
from resolvent.search.solver import Solver

_START_NODES = 100


def complete_start(solver: Solver, known: Floats) -> None:
    """Try the values as they are, then with only the integers among them held."""
    record, problem = solver.record, solver.record.problem
    given = ~np.isnan(known)
    values = np.clip(np.where(problem.integer, known.round(), known), problem.lower, problem.upper)
    for held in (given, given & problem.integer):
        if record.point is None and held.any():
            lower, upper = np.where(held, values, [problem.lower, problem.upper])
            solver.explore(problem, lower, upper, _START_NODES)
    if record.point is None:
        record.unused.append("start")


def known_values(problem: Problem, standard: Problem, start: Mapping[str, float]) -> Floats:
    """The start as a point of the standard form, NaN where it is silent."""
    columns = {name: j for j, name in enumerate(problem.names)}
    known = np.full(standard.shape[1], np.nan)
    for name, value in start.items():
        if name not in columns:
            raise InputError(f"start names {name!r}, which is not a variable of the model")
        if not isinstance(value, Real) or not math.isfinite(value):
            raise InputError(f"start gives {name} the value {value!r}")
        known[columns[name]] = value
    return known
