"""The one form that solvers and learned parts see."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from resolvent.arrays import Floats
from resolvent.problem import Problem

_WIDEST_SWITCHED_RANGE = 1e4  # beyond this ratio, a binary's tolerance lets a value leak through


def standard_form(problem: Problem) -> Problem:
    """An equivalent minimisation with whole bounds on integers and no semi-continuous variables.

    The original variables and rows come first.
    """
    if problem.maximize:
        problem = replace(problem, cost=-problem.cost, offset=-problem.offset, maximize=False)
    problem = replace(
        problem,
        lower=np.where(problem.integer, np.ceil(problem.lower - 1e-9), problem.lower),
        upper=np.where(problem.integer, np.floor(problem.upper + 1e-9), problem.upper),
    )
    return _without_semis(problem) if problem.semi.any() else problem


def _without_semis(problem: Problem) -> Problem:
    """Tie each semi-continuous x to a new integer k by `near * k <= |x| <= far * k`.

    For a moderate range, k is binary and `far` is the outer bound. Otherwise k is any natural
    number and `far` is twice `near`: these intervals cover all from `near` on, with no big M.
    """
    empty = problem.semi & (problem.lower > problem.upper)
    lower = np.where(empty, 0.0, problem.lower)
    upper = np.where(empty, 0.0, problem.upper)
    columns = np.flatnonzero(problem.semi & ((lower > 0) | (upper < 0)))
    count = len(columns)
    sign = np.sign(lower[columns])
    near, outer = np.sort(abs(np.array([lower[columns], upper[columns]])), axis=0)
    binary = outer <= _WIDEST_SWITCHED_RANGE * near
    plain = replace(
        problem,
        lower=np.where(problem.semi, np.minimum(lower, 0.0), lower),
        upper=np.where(problem.semi, np.maximum(upper, 0.0), upper),
        semi=np.zeros_like(problem.semi),
    ).with_columns(np.zeros(count), np.zeros(count), np.where(binary, 1.0, np.inf), integer=True)

    def size_minus(multiple: Floats) -> csr_array:
        rows = np.arange(count)
        switches = problem.shape[1] + np.arange(count)
        places = np.r_[rows, rows], np.r_[columns, switches]
        return csr_array((np.r_[sign, -multiple], places), (count, plain.shape[1]))

    zero = np.zeros(count)
    infinite = np.full(count, np.inf)
    far = np.where(binary, outer, 2 * near)
    at_least_near = plain.with_rows(size_minus(near), zero, infinite)
    return at_least_near.with_rows(size_minus(far), -infinite, zero)
