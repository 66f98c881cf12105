"""The extension point for LP warm starts."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from resolvent.arrays import Bools, Floats, Ints
from resolvent.problem import Problem

AT_LOWER, BASIC, AT_UPPER = range(3)


class Iterate(NamedTuple):
    """A value for each variable, and a dual for each row: the objective's slope in its bound."""

    point: Floats
    duals: Floats

    @property
    def is_finite(self) -> bool:
        """Whether it holds no infinity and no NaN."""
        return bool(np.isfinite(self.point).all() and np.isfinite(self.duals).all())


@dataclass(frozen=True)
class WarmStart:
    """A basis, a point with or without duals, or both. Only the simplex method can use a basis.

    `basis` has a status for each variable, then each row: 0 at lower, 1 basic, 2 at upper. It need
    not be a valid basis, nor the point a feasible one.
    """

    basis: Ints | None = None
    point: Floats | None = None
    duals: Floats | None = None

    def iterate(self, problem: Problem) -> Iterate | None:
        """The point and duals, checked against the problem's shape. None without a point."""
        if self.point is None:
            return None
        m, n = problem.shape
        point = np.asarray(self.point, float)
        duals = np.zeros(m) if self.duals is None else np.asarray(self.duals, float)
        if (point.shape, duals.shape) != ((n,), (m,)):
            raise ValueError(
                f"a start needs {n} values and {m} duals, not {point.shape} and {duals.shape}"
            )
        return Iterate(point, duals)


class LPStart(Protocol):
    """A part that predicts where an LP's optimum lies."""

    def predict(self, problem: Problem) -> WarmStart | None:
        """A start for this problem's relaxation, or None if it is not of the known kind."""


def limits(problem: Problem) -> tuple[Floats, Floats]:
    """The bounds of each variable, then each row: the order of a basis."""
    lower = np.concatenate([problem.lower, problem.row_lower])
    return lower, np.concatenate([problem.upper, problem.row_upper])


def ranked_basis(merit: Floats, at_upper: Bools, rows: int) -> Ints:
    """The statuses in which those of the highest merit are basic, one for each row."""
    statuses = np.where(at_upper, AT_UPPER, AT_LOWER).astype(np.int8)
    statuses[np.argpartition(-merit, rows - 1)[:rows]] = BASIC
    return statuses


def origin(problem: Problem) -> Iterate:
    """Where a first-order method starts when it knows nothing."""
    return Iterate(np.clip(0.0, problem.lower, problem.upper), np.zeros(problem.shape[0]))
