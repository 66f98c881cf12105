"""Values that the user already knows, as the first point of a solve."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real

import numpy as np

from resolvent.arrays import Floats
from resolvent.engine.stages import Part, SolveState
from resolvent.errors import InputError
from resolvent.problem import Problem

_START_NODES = 100


@dataclass(frozen=True)
class UserStart(Part):
    """The `start` of a solve, as a point of the standard form that is NaN where it is silent."""

    role = "start"
    known: Floats

    def run(self, state: SolveState) -> None:
        """Try the values as they are, then with only the integers among them held."""
        problem = state.problem
        given = ~np.isnan(self.known)
        values = state.record.check.rounded(self.known)
        with state.record.stage(self.role):
            for held in (given, given & problem.integer):
                if state.record.point is None and held.any():
                    lower, upper = np.where(held, values, [problem.lower, problem.upper])
                    state.explore(lower, upper, _START_NODES)
        if state.record.point is None:
            state.record.unused.append(self.role)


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
