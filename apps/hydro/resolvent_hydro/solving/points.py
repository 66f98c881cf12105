"""A solver's point, as an array and as something to hold."""

from dataclasses import replace

import numpy as np

import resolvent as rv
from resolvent.arrays import Floats


def point_of(result: rv.Result) -> Floats:
    """The result's values, in the order of its problem's columns."""
    return np.fromiter(result.values.values(), float)


def with_integers_held(problem: rv.Problem, point: Floats) -> rv.Problem:
    """The LP that is left when the same units run as at the point."""
    lower, upper = np.where(problem.integer, point, [problem.lower, problem.upper])
    return replace(problem, lower=lower, upper=upper, integer=np.zeros_like(problem.integer))
